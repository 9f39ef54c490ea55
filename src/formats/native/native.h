#pragma once

#include <filesystem>

#include "scene/scene.h"

namespace lambent {

// The newest version of the format, which is the one that is written.
inline constexpr int kNativeVersion = 1;

// How a native scene reaches the files that it names, in whatever format they are. Both throw Error.
class SceneFiles {
 public:
  virtual ~SceneFiles() = default;
  // The file on its own. It is read once, and the result lives as long as this object.
  virtual const Scene& asset(const std::filesystem::path& file, const Location& cited_at) = 0;
  virtual void lay_over(Scene& scene, const std::filesystem::path& file, const Location& cited_at) = 0;
};

// Lays a TOML scene (docs/scene-format.md) over `scene`, which may be empty. Throws Error.
void read_native(Scene& scene, const std::filesystem::path& file, SceneFiles& files, Warnings& warnings);

namespace native {
struct Value;
}

// The same for a document that a program has made. Its paths start from the current folder.
void read_native(Scene& scene, const native::Value& document, SceneFiles& files, Warnings& warnings);

// The scene as TOML for a program to read: with every key that applies, even at its default, and with an
// empty name in place of each file that `write_native` would make. Throws Error.
std::string describe_native(const Scene& scene);

// Writes a valid scene as TOML that read_scene turns back into an equal one, less the values that a
// part's type does not use. Meshes, and images that exist only in memory, go to a folder beside `file`;
// image files are named by relative path. No file that the scene was made from is replaced. Throws Error.
void write_native(const Scene& scene, const std::filesystem::path& file);

}  // namespace lambent
