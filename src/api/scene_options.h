#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lambent {

// One setting that is laid over a scene's own.
struct Override {
  // As typed, for messages: "--spp". With "--set" the setting alone changes; a limit that comes by any other
  // way also lifts the scene's own limits.
  std::string option;
  std::string key;
  std::string value;
};

// A scene, and what a front end changes in it.
struct SceneOptions {
  std::vector<std::filesystem::path> files;
  std::vector<Override> overrides;  // In the order typed.
  std::filesystem::path environment;
  std::vector<std::string> passes;       // NAME=EXPR or NAME.
  std::string dialect;                   // Of those expressions.
  std::vector<std::string> assumptions;  // KEY=VALUE, for the readers.
};

}  // namespace lambent
