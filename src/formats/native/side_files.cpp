#include "formats/native/side_files.h"

#include "base/files.h"
#include "base/text.h"
#include "base/utf8.h"
#include "formats/native/document.h"
#include "formats/ply/ply.h"
#include "formats/voxels/voxels.h"
#include "image/floats.h"
#include "image/write.h"
#include "scene/inputs.h"

namespace lambent::native {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& file) {
  std::error_code failure;
  const fs::path absolute = fs::absolute(file, failure);
  fs::path canonical = fs::weakly_canonical(absolute, failure);
  return failure ? absolute : canonical;
}

// Small letters, digits and _ alone: it cannot leave its folder, and is distinct on any file system.
std::string safe_stem(const std::string& name) {
  constexpr size_t kLongestStem = 60;
  std::string stem = lower_case(name.substr(0, kLongestStem));
  for (char& c : stem) c = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') ? c : '_';
  return stem;
}

}  // namespace

SideFiles::SideFiles(const Scene& scene, const fs::path& scene_file)
    : base_(resolved(scene_file.has_parent_path() ? scene_file.parent_path() : ".")),
      folder_(base_ / (scene_file.stem().string() + "_files")) {
  for (const fs::path& file : inputs_of(scene)) inputs_.insert(resolved(file));
  if (inputs_.contains(resolved(scene_file))) {
    throw Error("cannot write '{}': the scene was read from it; choose another name", scene_file.string());
  }
  check_writable(scene_file);
}

std::string SideFiles::existing(const fs::path& file) const {
  if (!writes()) return file.string();
  // The name stays as it is, since a link's target may have another extension.
  const fs::path folder = resolved(file.has_parent_path() ? file.parent_path() : ".");
  std::string path = (folder / file.filename()).lexically_proximate(base_).generic_string();
  if (!is_utf8(path))
    throw Error("TOML cannot hold the path '{}', which is not UTF-8; rename the file", path);
  return path;
}

fs::path SideFiles::new_file(const std::string& user, std::string_view extension) {
  std::error_code failure;
  fs::create_directory(folder_, failure);
  if (failure) throw Error("cannot make the folder '{}': {}", folder_.string(), failure.message());
  const std::string stem = safe_stem(user);
  for (;;) {
    const uint32_t uses = ++uses_of_stem_[stem];
    fs::path file =
        folder_ / fmt::format("{}{}{}", stem, uses > 1 ? fmt::format("-{}", uses) : "", extension);
    if (!inputs_.contains(resolved(file))) return file;
  }
}

std::string SideFiles::add_once(const void* data, const std::string& user, std::string_view extension,
                                const std::function<void(const fs::path&)>& write) {
  if (!writes()) return "";
  std::string& path = written_[data];
  if (!path.empty()) return path;
  const fs::path file = new_file(user, extension);
  write(file);
  return path = existing(file);
}

std::string SideFiles::add(const Mesh& mesh, const std::string& user) {
  return add_once(&mesh, user, ".ply", [&](const fs::path& file) { write_ply(mesh, file); });
}

std::string SideFiles::add(const VoxelGrid& voxels, const std::string& user) {
  return add_once(&voxels, user, ".vol", [&](const fs::path& file) { write_vol(voxels, file); });
}

std::string SideFiles::add_bytes(const std::string& bytes, std::string_view extension,
                                 const std::string& user) {
  return add_once(&bytes, user, extension, [&](const fs::path& file) { write_file(file, bytes); });
}

std::string SideFiles::add(const TextureImage& image, const std::string& user) {
  return add_once(&image, user, ".exr", [&](const fs::path& file) {
    Image floats = as_floats(image);
    for (Vec4f& p : floats.pixels) {
      if (p.w > 0) p = {p.x * p.w, p.y * p.w, p.z * p.w, p.w};  // As OpenEXR stores colour.
    }
    WriteOptions options;
    options.half = false;
    write_image(file, floats, options);
  });
}

}  // namespace lambent::native
