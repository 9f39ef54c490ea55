#include "formats/gltf/gltf.h"

#include <algorithm>

#include "base/files.h"
#include "formats/gltf/nodes.h"
#include "formats/gltf/views.h"
#include "scene/staging.h"

namespace lambent {
namespace {

using gltf::Document;
using gltf::Json;

constexpr auto kKnownExtensions = std::to_array<std::string_view>(
    {"EXT_mesh_gpu_instancing", "EXT_meshopt_compression", "EXT_texture_webp", "KHR_draco_mesh_compression",
     "KHR_lights_punctual", "KHR_materials_anisotropy", "KHR_materials_clearcoat",
     "KHR_materials_diffuse_transmission", "KHR_materials_dispersion", "KHR_materials_emissive_strength",
     "KHR_materials_ior", "KHR_materials_iridescence", "KHR_materials_pbrSpecularGlossiness",
     "KHR_materials_sheen", "KHR_materials_specular", "KHR_materials_transmission", "KHR_materials_unlit",
     "KHR_materials_variants", "KHR_materials_volume", "KHR_mesh_quantization", "KHR_meshopt_compression",
     "KHR_node_visibility", "KHR_texture_transform",
     // A texture that has no other image says so itself.
     "KHR_texture_basisu",
     // These change nothing in a still picture. Pointers are named where they would play.
     "FB_ngon_encoding", "KHR_animation_pointer", "KHR_xmp", "KHR_xmp_json_ld"});

void check_extensions(const Document& document, Warnings& warnings) {
  for (const char* list : {"extensionsRequired", "extensionsUsed"}) {
    for (const Json& item : document[list].items()) {
      const std::string_view name = item.text();
      if (std::ranges::count(kKnownExtensions, name) > 0) continue;
      // Without these the shapes are still right.
      const bool is_a_look = name.find("_materials_") != std::string_view::npos ||
                             name.find("_texture_") != std::string_view::npos;
      if (list == std::string_view("extensionsRequired") && !is_a_look)
        throw Error(item.location(),
                    "the file needs the extension {}, which is not supported; export it without", name);
      warnings.add(item.location(), "the extension {} is not supported, and is left out", name);
    }
  }
}

}  // namespace

Scene parse_gltf(std::string bytes, const std::filesystem::path& file, Warnings& warnings,
                 const ReadOptions& options) {
  const Document document(std::move(bytes), file);
  check_extensions(document, warnings);
  Scene scene = build_scene(document, default_pose(document), options, warnings);
  settle_light_units(document, options, scene, warnings);
  // glTF cannot hold an environment, and models are made for viewers, which bring one.
  if (scene.cameras.empty() || scene.lights.empty()) keep_studio(scene);
  scene.sources = document.buffer_files();
  return scene;
}

Scene read_gltf(const std::filesystem::path& file, Warnings& warnings, const ReadOptions& options) {
  return parse_gltf(read_file(file), file, warnings, options);
}

}  // namespace lambent
