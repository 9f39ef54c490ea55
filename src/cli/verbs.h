#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

// Each verb returns the program's exit status, or throws Error or UsageError.
namespace lambent::cli {

using Paths = std::vector<std::filesystem::path>;

inline constexpr int kDone = 0;
inline constexpr int kFailed = 1;
inline constexpr int kWrongUsage = 2;

// A command line that is wrong whatever the files hold.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// One setting from the command line.
struct Override {
  std::string option;  // As typed, for messages: "--spp".
  std::string key;
  std::string value;
};

// A scene, and what the command line changes in it.
struct SceneOptions {
  Paths files;
  std::vector<Override> overrides;  // In the order typed.
  std::filesystem::path environment;
};

struct RenderOptions {
  SceneOptions scene;
  Paths outputs;
  std::filesystem::path stats;
};
int render(const RenderOptions& options);

int info(const Paths& files);

int convert(const SceneOptions& scene, const std::filesystem::path& output);

struct CompareOptions {
  std::filesystem::path image;
  std::filesystem::path reference;
  std::filesystem::path output;
};
int compare(const CompareOptions& options);

}  // namespace lambent::cli
