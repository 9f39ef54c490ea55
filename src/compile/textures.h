#pragma once

#include <functional>
#include <map>
#include <span>
#include <tuple>

#include "base/memo.h"
#include "compile/pieces.h"
#include "image/packed.h"
#include "kernel/types/scene.h"

namespace lambent::compiler {

class TexelTables;

// A colour is decoded to the working space; data is read as it is stored.
// Relief is data that is read in its own space even if it is an image. A direction is in object space.
// Normals are data that is flat where a tile is missing.
enum class TextureUse { kColor, kData, kRelief, kDirection, kNormals };

// Hands out the kernel's texture indices, then reads each image once, however many use it.
class TextureTable {
 public:
  TextureTable(const Scene& scene, kernel::FlatScene& flat, Memo& memo)
      : scene_(scene), flat_(flat), memo_(memo) {}

  // For what is costly to make, and should last from one update to the next.
  Memo& memo() const { return memo_; }

  // The pieces, whose geometry is compiled, from which textures read attributes. Call it before `add`.
  void read_attributes_of(std::span<const Piece> pieces) { pieces_ = pieces; }

  // `texture` indexes Scene::textures.
  uint32_t add(uint32_t texture, TextureUse use);
  uint32_t add_environment(const Light& light, std::shared_ptr<const TextureImage> pixels);
  // A map of photometric_map's. If `mirrored`, it is read the other way around.
  uint32_t add_photometry(std::shared_ptr<const DecodedImage> map, bool mirrored);

  bool is_solid(uint32_t texture) const { return scene_.textures[texture].kind >= TextureKind::kNoise; }
  bool uses_object_space() const;

  // Reads the files in parallel and completes the tables. Call it once, after every `add`. It may take the
  // texels of `previous`, the scene whose round the memo follows; see compile/row_pool.h.
  void load(Warnings& warnings, kernel::FlatScene* previous = nullptr);

 private:
  struct Source {
    std::filesystem::path file;
    std::string color_space;
    std::shared_ptr<const TextureImage> pixels;
    bool emits;  // Its values must not be negative.
    Location location;
    std::shared_ptr<const std::string> embedded{};
    std::shared_ptr<const DecodedImage> decoded{};  // In place of `pixels`.
  };

  uint32_t add(Source source, const kernel::Texture& texture);
  uint32_t add_tiles(const Source& source, kernel::Texture texture, TextureUse use);
  Memo::Key key_of(const Source& source) const;
  // Calls read(index) for those sources in parallel, and throws the first one's Error.
  void read_each(std::span<const size_t> sources, const std::function<void(size_t)>& read) const;
  void decode(TexelTables& tables);
  void read_in_place(TexelTables& tables, std::vector<size_t> sources);
  // Returns the first texel of each source.
  std::vector<size_t> store(TexelTables& tables, Warnings& warnings);
  uint32_t attribute_rows(const std::string& name, float otherwise);

  const Scene& scene_;
  kernel::FlatScene& flat_;
  Memo& memo_;
  std::span<const Piece> pieces_;
  std::map<std::pair<std::string, float>, uint32_t> known_attributes_;
  std::vector<Source> sources_;
  std::vector<uint32_t> source_of_texture_;
  std::map<std::tuple<std::filesystem::path, std::string, const void*, bool>, uint32_t> known_sources_;
  std::map<std::pair<uint32_t, TextureUse>, uint32_t> known_textures_;
};

// The mean of a loaded texture's channels over its image, from a sparse grid.
float mean_brightness(const kernel::SceneView& view, uint32_t texture);

}  // namespace lambent::compiler
