#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "api/scene_options.h"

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

struct RenderOptions {
  SceneOptions scene;
  Paths outputs;
  std::string frames;  // A:B, N or "all".
  std::filesystem::path stats;
  std::filesystem::path contact_sheet;
  std::filesystem::path checkpoint;
  std::string part;     // I/N.
  std::string cluster;  // A scheduler's address, or "local".
};
int render(const RenderOptions& options);

int view(const SceneOptions& scene, const Paths& maps, uint16_t port);

int info(const Paths& files);

void list_devices();

int convert(const SceneOptions& scene, const std::filesystem::path& output);

struct CompareOptions {
  std::filesystem::path image;
  std::filesystem::path reference;
  std::filesystem::path output;
};
int compare(const CompareOptions& options);

struct LpeOptions {
  std::string expression;
  std::string dialect;
  std::string path;
};
int lpe_match(const LpeOptions& options);
int lpe_explain(const LpeOptions& options);

struct RelightOptions {
  std::filesystem::path image;
  std::vector<std::string> gains;  // PASS=R,G,B or PASS=GAIN.
  Paths outputs;
};
int relight(const RelightOptions& options);

struct TonemapOptions {
  std::filesystem::path image;
  std::vector<Override> overrides;
  Paths outputs;
};
int tonemap(const TonemapOptions& options);

int trace(const SceneOptions& options, const std::string& pixel, uint32_t sample);

int contact_sheet(const std::filesystem::path& image, const std::filesystem::path& output);

}  // namespace lambent::cli
