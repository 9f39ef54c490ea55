#pragma once

#include <filesystem>
#include <vector>

#include "image/write.h"
#include "render/render.h"

namespace lambent {

// Whether `file`, by any path or link, is one of the scene's own: a source, a texture or a map.
bool is_input(const Scene& scene, const std::filesystem::path& file);

// Throws Error unless `file` can be written and is none of the scene's inputs.
void check_output(const Scene& scene, const std::filesystem::path& file);

// Writes renders of one scene, with its colour settings, its crop window and its camera in the header.
class ImageWriter {
 public:
  // Throws Error for bad colour settings. `ocio_config` is ViewSettings::config. Keeps no reference.
  explicit ImageWriter(const Scene& scene, const std::filesystem::path& ocio_config = {});

  // Throws Error if `write` would refuse the file. Call it before the render, when nothing is lost.
  void check(const std::filesystem::path& file) const;

  // Throws Error.
  void write(const std::filesystem::path& file, const RenderResult& result) const;

 private:
  std::vector<std::filesystem::path> inputs_;
  WriteOptions options_;
};

}  // namespace lambent
