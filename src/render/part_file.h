#pragma once

#include <span>

#include "base/archive.h"
#include "compile/fingerprint.h"
#include "render/outputs.h"

namespace lambent {

inline constexpr ArchiveKind kPartKind{"part", 1};

// Whether it ends in .part, or in .exr: such a file is also a picture of the part's own pixels.
bool is_part_name(const std::filesystem::path& file);

// Writes the parts of one frame, each with all that `merge_parts` needs and with only its own pixels.
class PartWriter {
 public:
  // Of a still. Keeps no reference. Throws Error.
  explicit PartWriter(const Scene& scene, const std::filesystem::path& ocio_config = {},
                      FileDigests* known = nullptr);

  // `result` is what the Renderer gave for that part. Throws Error.
  void write(const std::filesystem::path& file, const Part& part, const RenderResult& result) const;

 private:
  Scene outline_;
  Fingerprint fingerprint_;
  ImageWriter cover_;
};

struct Merged {
  Scene outline;  // The settings, the camera and the passes: enough for `finishing_of` and an ImageWriter.
  RenderResult result;  // Not yet finished.
};

// In any order. Throws Error if parts are missing, doubled, damaged, or of different renders.
Merged merge_parts(std::span<const std::filesystem::path> files);

}  // namespace lambent
