#pragma once

#include <memory>

#include "api/scene_options.h"
#include "base/diagnostics.h"

namespace lambent::viewer {

struct ViewerOptions {
  SceneOptions scene;                       // Or one image file.
  std::vector<std::filesystem::path> maps;  // Environment maps, or folders of them, to choose from.
  uint16_t port = 0;                        // 0 is any free one.
  std::filesystem::path ocio_config;
};

// Serves the page and renders for it, on threads of its own, for as long as it lives.
class Viewer {
 public:
  // Throws Error if the files cannot be read the first time.
  Viewer(const ViewerOptions& options, Warnings& warnings);
  ~Viewer();
  Viewer(const Viewer&) = delete;
  Viewer& operator=(const Viewer&) = delete;

  // To open in a browser. Whoever has it controls the viewer.
  std::string address() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lambent::viewer
