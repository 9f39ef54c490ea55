#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <vector>

#include "image/movie.h"
#include "image/write.h"
#include "render/render.h"

namespace lambent {

// Whether its header says so.
bool is_from_lambent(const std::filesystem::path& image);

// Whether a name that the user has not typed must spare `file`: it is an input of the scene, by any path or
// link, or not an image from Lambent.
bool is_precious(const Scene& scene, const std::filesystem::path& file);

// Throws Error unless `file` can be written and is none of the scene's inputs.
void check_output(const Scene& scene, const std::filesystem::path& file);

// The camera's own output names, less any folder, so that a scene cannot write elsewhere. A name that is
// spared or is `taken` gets a number. Adds them to `taken`.
std::vector<std::filesystem::path> named_outputs(
    const Camera& camera, const std::function<bool(const std::filesystem::path&)>& is_spared,
    std::set<std::filesystem::path>& taken);

// Writes renders of one scene, with its colour settings, its crop window and its camera in the header.
class ImageWriter {
 public:
  // Throws Error for bad colour settings. `ocio_config` is ViewSettings::config. Keeps no reference.
  explicit ImageWriter(const Scene& scene, const std::filesystem::path& ocio_config = {});

  // Throws Error if `write` would refuse the file. Call it before the render, when nothing is lost.
  void check(const std::filesystem::path& file) const;

  // Whether `write` keeps the passes, in that file or beside it.
  bool keeps_passes(const std::filesystem::path& file) const;

  // Where `film.separate_passes` puts a pass: room.diffuse.exr for room.exr.
  static std::filesystem::path file_of_pass(const std::filesystem::path& file, const std::string& pass);

  struct Written {
    size_t pass_files = 0;
    std::vector<std::filesystem::path> numbered;  // Those of them whose own name is another program's file.
  };

  // The beauty, and the passes if it keeps them. Throws Error.
  Written write(const std::filesystem::path& file, const RenderResult& result) const;

  // These throw Error.
  void add_frame(Movie& movie, const RenderResult& result) const;
  void write_contact_sheet(const std::filesystem::path& file, const RenderResult& result) const;

 private:
  Written write_separately(const std::filesystem::path& file, const RenderResult& result,
                           const WriteOptions& options) const;

  bool separate_passes_;
  std::vector<std::filesystem::path> inputs_;
  WriteOptions options_;
};

}  // namespace lambent
