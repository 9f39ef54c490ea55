#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <unordered_map>

#include "scene/scene.h"

namespace lambent::native {

// The files that a scene needs beside its TOML. Those that must be made go to the folder STEM_files.
// Each function returns the path for the TOML file to hold, and throws Error.
class SideFiles {
 public:
  // Refuses a `scene_file` that the scene was made from.
  SideFiles(const Scene& scene, const std::filesystem::path& scene_file);
  // Makes no file, and leaves paths as they are.
  SideFiles() = default;

  bool writes() const { return !folder_.empty(); }

  std::string existing(const std::filesystem::path& file) const;
  // Shared data is written once, to a file named after its first user.
  std::string add(const Mesh& mesh, const std::string& user);
  std::string add(const TextureImage& image, const std::string& user);
  std::string add(const VoxelGrid& voxels, const std::string& user);
  std::string add_bytes(const std::string& bytes, std::string_view extension, const std::string& user);

 private:
  std::string add_once(const void* data, const std::string& user, std::string_view extension,
                       const std::function<void(const std::filesystem::path&)>& write);
  std::filesystem::path new_file(const std::string& user, std::string_view extension);

  std::filesystem::path base_;
  std::filesystem::path folder_;
  std::set<std::filesystem::path> inputs_;
  std::unordered_map<std::string, uint32_t> uses_of_stem_;
  std::unordered_map<const void*, std::string> written_;
};

}  // namespace lambent::native
