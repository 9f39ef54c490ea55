// Compiles a scene and its hierarchy into one file for the runners.

#include <algorithm>
#include <unordered_map>

#include "backends/cuda/bvh/build.h"
#include "compile/compile.h"
#include "formats/load.h"
#include "table_file.h"

namespace lambent::tools {
namespace {

// Keeps every second, third... texel of the 8-bit images that have a side over `longest`, if all are RGBA.
void thin_textures(kernel::FlatScene& scene, uint32_t longest) {
  const auto is_packed = [](const kernel::Texture& texture) {
    return texture.kind == kernel::TextureKind::kPacked || texture.kind == kernel::TextureKind::kTiles;
  };
  if (std::ranges::any_of(scene.textures, is_packed)) return;
  std::vector<uint32_t> kept;
  std::unordered_map<uint64_t, uint64_t> moved;
  for (kernel::Texture& texture : scene.textures) {
    if (texture.kind >= kernel::TextureKind::kFloats) continue;
    const uint32_t step = (std::max(texture.width, texture.height) + longest - 1) / longest;
    const auto [place, is_new] = moved.try_emplace(texture.first_texel, kept.size());
    for (size_t y = 0; is_new && y < texture.height; y += step) {
      for (size_t x = 0; x < texture.width; x += step) {
        kept.push_back(scene.byte_texels[texture.first_texel + y * texture.width + x]);
      }
    }
    texture.first_texel = place->second;
    texture.width = (texture.width + step - 1) / step;
    texture.height = (texture.height + step - 1) / step;
  }
  scene.byte_texels = std::move(kept);
}

void pack(std::span<char*> arguments) {
  if (arguments.size() < 3) throw Error("usage: gpu_pack OUTPUT LONGEST_TEXTURE_SIDE SCENE [OVERLAY...]");
  Warnings warnings;
  const std::vector<std::filesystem::path> files(arguments.begin() + 2, arguments.end());
  Scene scene = load_scene(files, warnings);
  scene.settings.render.reuse = false;  // So that the CPU does what the GPU does.
  Pack pack{compile(scene, warnings), {}};
  for (const std::string& message : warnings.messages()) fmt::println(stderr, "warning: {}", message);
  thin_textures(pack.scene, std::max(std::stoi(arguments[1]), 1));
  pack.bvh = cuda::build_bvh(pack.scene);
  pack.save(arguments[0]);
  fmt::println("{}: {} triangles, {} primitives in {} nodes", arguments[0], pack.scene.triangles.size() - 1,
               pack.bvh.primitives.size(), pack.bvh.nodes.size());
}

}  // namespace
}  // namespace lambent::tools

int main(int count, char** arguments) try {
  lambent::tools::pack({arguments + 1, arguments + count});
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
