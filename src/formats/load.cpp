#include "formats/load.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/files.h"
#include "base/text.h"
#include "formats/assimp/assimp.h"
#include "formats/ceng795/ceng795.h"
#include "formats/gltf/gltf.h"
#include "formats/mitsuba/mitsuba.h"
#include "formats/mitsuba/serialized.h"
#include "formats/native/native.h"
#include "formats/obj/obj.h"
#include "formats/pbrt/pbrt.h"
#include "formats/ply/ply.h"
#include "formats/voxels/voxels.h"
#include "scene/assets.h"
#include "scene/names.h"

namespace lambent {
namespace {

namespace fs = std::filesystem;

constexpr size_t kDeepestFile = 32;
constexpr size_t kMostIncludes = 10'000;  // Files that each include two others would otherwise take for ever.
constexpr const char* kNativeExtension = ".toml";

void add_mesh(Scene& scene, Mesh mesh, std::string name, const fs::path& file) {
  Object& object = scene.objects.emplace_back();
  object.name = std::move(name);
  object.location = {file.string()};
  object.shape = Shape::kMesh;
  object.mesh = std::make_shared<const Mesh>(std::move(mesh));
}

Scene read_ply(const fs::path& file, Warnings& warnings) {
  Scene scene;
  add_mesh(scene, read_ply_mesh(file, warnings), file.stem().string(), file);
  return scene;
}

Scene read_all_serialized(const fs::path& file, Warnings& /*warnings*/) {
  const uint32_t count = mitsuba::count_serialized(file);
  Scene scene;
  for (uint32_t i = 0; i < count; ++i) {
    Mesh mesh = mitsuba::read_serialized(file, i);
    for (Vec2f& uv : mesh.uvs) uv.y = 1 - uv.y;  // Mitsuba's v runs down an image.
    add_mesh(scene, std::move(mesh), fmt::format("{}-{}", file.stem().string(), i), file);
  }
  return scene;
}

Scene read_xml(const fs::path& file, Warnings& warnings, const ReadOptions& options) {
  return is_ceng795_xml(file) ? read_ceng795(file, warnings, options) : read_mitsuba(file, warnings);
}

template <Scene (*kRead)(const fs::path&, Warnings&)>
Scene without_options(const fs::path& file, Warnings& warnings, const ReadOptions& /*options*/) {
  return kRead(file, warnings);
}

struct Format {
  const char* extension;
  Scene (*read)(const fs::path&, Warnings&, const ReadOptions&);
};
constexpr std::array kImportedFormats{Format{".xml", read_xml},
                                      Format{".json", read_ceng795},
                                      Format{".obj", without_options<read_obj>},
                                      Format{".ply", without_options<read_ply>},
                                      Format{".serialized", without_options<read_all_serialized>},
                                      Format{".pbrt", without_options<read_pbrt>},
                                      Format{".pbrt.gz", without_options<read_pbrt>},
                                      Format{".vdb", without_options<read_volume>},
                                      Format{".vol", without_options<read_volume>},
                                      Format{".gltf", read_gltf},
                                      Format{".glb", read_gltf},
                                      Format{".fbx", read_with_assimp},
                                      Format{".stl", read_with_assimp},
                                      Format{".dae", read_with_assimp},
                                      Format{".3ds", read_with_assimp},
                                      Format{".3mf", read_with_assimp},
                                      Format{".off", read_with_assimp},
                                      Format{".x3d", read_with_assimp}};

const Format& imported_format(const fs::path& file, const Location& cited_at) {
  std::vector<std::string> extensions{kNativeExtension};
  for (const Format& format : kImportedFormats) {
    if (lower_case(file.filename().string()).ends_with(format.extension)) return format;
    extensions.emplace_back(format.extension);
  }
  throw Error(cited_at, "cannot tell what kind of scene '{}' is; its name must end in {}", file.string(),
              list_of_choices(extensions));
}

// The same for every spelling of the path.
fs::path identity_of(const fs::path& file, const Location& cited_at) {
  std::error_code failure;
  fs::path canonical = fs::canonical(file, failure);
  if (failure) throw Error(cited_at, "cannot read '{}': {}", file.string(), failure.message());
  if (!fs::is_regular_file(canonical, failure)) {
    throw Error(cited_at, "cannot read '{}': it is a folder or a device; name a file", file.string());
  }
  return canonical;
}

class Loader final : public SceneFiles {
 public:
  Loader(Warnings& warnings, const ReadOptions& options) : warnings_(warnings), options_(options) {}

  const Scene& asset(const fs::path& file, const Location& cited_at) override {
    // Two links to one file may lie beside different textures, so only the folder is resolved.
    std::error_code failure;
    const fs::path key =
        fs::weakly_canonical(fs::absolute(file, failure).parent_path(), failure) / file.filename();
    if (const auto known = assets_.find(key); known != assets_.end()) return known->second;
    Scene scene;
    lay_over(scene, file, cited_at);
    return assets_[key] = std::move(scene);
  }

  // A scene's `sources` stay empty until a first file has been laid down in it.
  void lay_over(Scene& scene, const fs::path& file, const Location& cited_at) override {
    const fs::path identity = identity_of(file, cited_at);
    note_source(file);
    if (lower_extension(file) == kNativeExtension) {
      enter(file, identity, cited_at);
      read_native(scene, file, *this, warnings_);
      open_.pop_back();
    } else if (scene.sources.empty()) {
      scene = imported_format(file, cited_at).read(file, warnings_, options_);
      for (const fs::path& source : scene.sources) note_source(source);
    } else {
      Object& group = scene.objects.emplace_back();
      group.name = file.stem().string();
      group.location = {file.string()};
      place_asset(scene, asset(file, cited_at), static_cast<uint32_t>(scene.objects.size() - 1), warnings_);
    }
    scene.sources.push_back(file);
  }

  const std::vector<fs::path>& sources() const { return sources_; }

 private:
  void note_source(const fs::path& file) {
    if (noted_.insert(file.lexically_normal()).second) sources_.push_back(file);
  }

  void enter(const fs::path& file, const fs::path& identity, const Location& cited_at) {
    if (std::ranges::find(open_, identity) != open_.end()) {
      throw Error(cited_at, "'{}' includes or places itself; take this file out of the cycle", file.string());
    }
    if (open_.size() == kDeepestFile) {
      throw Error(cited_at, "files include or place one another deeper than the limit of {}", kDeepestFile);
    }
    if (++native_files_ > kMostIncludes) {
      throw Error(cited_at, "the scene is made of more than the limit of {} TOML files", kMostIncludes);
    }
    open_.push_back(identity);
  }

  Warnings& warnings_;
  ReadOptions options_;
  std::map<fs::path, Scene> assets_;
  std::vector<fs::path> open_;
  size_t native_files_ = 0;
  std::vector<fs::path> sources_;
  std::set<fs::path> noted_;
};

void warn_of_unread_colors(const Scene& scene, Warnings& warnings) {
  if (std::ranges::count(scene.textures, kColorAttribute, &Texture::attribute) > 0) return;
  const auto colored = std::ranges::find_if(scene.objects, [](const Object& object) {
    return object.mesh &&
           std::ranges::count(object.mesh->attributes, kColorAttribute, &Mesh::Attribute::name) > 0;
  });
  if (colored != scene.objects.end()) warnings.add(colored->location, "{}", kVertexColorWarning);
}

}  // namespace

Scene read_scene(const fs::path& file, Warnings& warnings) { return load_scene({&file, 1}, warnings); }

Scene load_scene(std::span<const fs::path> files, Warnings& warnings, const ReadOptions& options) {
  Loader loader(warnings, options);
  Scene scene;
  for (const fs::path& file : files) loader.lay_over(scene, file, {});
  scene.sources = loader.sources();
  warn_of_unread_colors(scene, warnings);
  return scene;
}

void lay_over(Scene& scene, const native::Value& document, Warnings& warnings) {
  std::vector<fs::path> sources = scene.sources;
  // A scene that a program has built counts as a first file, which an included one must not replace.
  const bool has_parts = !(scene.cameras.empty() && scene.lights.empty() && scene.objects.empty() &&
                           scene.materials.empty() && scene.textures.empty());
  if (has_parts) scene.sources.emplace_back();
  Loader loader(warnings, {});
  read_native(scene, document, loader, warnings);
  for (const fs::path& source : loader.sources()) {
    if (std::ranges::count(sources, source) == 0) sources.push_back(source);
  }
  scene.sources = std::move(sources);
}

}  // namespace lambent
