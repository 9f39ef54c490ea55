#include "formats/bundle.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/archive.h"
#include "base/files.h"
#include "formats/load.h"
#include "formats/native/native.h"
#include "image/udim.h"
#include "scene/animation.h"
#include "scene/environment.h"
#include "scene/film_size.h"
#include "scene/still.h"

namespace lambent {
namespace {

namespace fs = std::filesystem;

constexpr ArchiveKind kRigsKind{"list of rigs", 1};

fs::path rigs_beside(const fs::path& scene) { return scene.parent_path() / "rigs"; }

// These two take the same calls, so that a rig's members are listed once.

struct Writing {
  ArchiveWriter& file;

  template <class Number, class Row, class Member = std::identity>
  void rows(const std::string& name, std::vector<Row>& list, Member member = {}) const {
    file.add<Number>(name, list, member);
  }
  void text(const std::string& name, std::string& text) const { file.add_text(name, text); }
  void size(const std::string& name, auto& list) const {
    file.add<uint8_t>(name, std::string(list.size(), 0));
  }
};

struct Reading {
  const ArchiveReader& file;

  template <class Number, class Row, class Member = std::identity>
  void rows(const std::string& name, std::vector<Row>& list, Member member = {}) const {
    list.resize(file.count<std::remove_reference_t<std::invoke_result_t<Member, Row&>>>(name));
    file.read_into<Number>(name, list, member);
  }
  void text(const std::string& name, std::string& text) const { text = file.text(name); }
  void size(const std::string& name, auto& list) const { list.resize(file.count<uint8_t>(name)); }
};

template <class Way>
void carry(const Way& way, const std::string& name, Mesh& mesh) {
  way.template rows<float>(name + "positions", mesh.positions);
  way.template rows<float>(name + "normals", mesh.normals);
  way.template rows<float>(name + "uvs", mesh.uvs);
  way.template rows<uint32_t>(name + "triangles", mesh.triangles);
  way.size(name + "attributes", mesh.attributes);
  for (size_t i = 0; i < mesh.attributes.size(); ++i) {
    way.text(fmt::format("{}name.{}", name, i), mesh.attributes[i].name);
    way.template rows<float>(fmt::format("{}values.{}", name, i), mesh.attributes[i].values);
  }
}

template <class Way>
void carry(const Way& way, const std::string& name, Rig& rig) {
  carry(way, name + "rest.", rig.rest);
  way.size(name + "targets", rig.targets);
  for (size_t i = 0; i < rig.targets.size(); ++i) carry(way, fmt::format("{}{}.", name, i), rig.targets[i]);
  way.template rows<uint32_t>(name + "joint", rig.influences, &Rig::Influence::joint);
  way.template rows<float>(name + "weight", rig.influences, &Rig::Influence::weight);
  way.text(name + "tangents", rig.tangents);
}

// What drives a rig. `keys` are those of its weights.
template <class Way>
void carry(const Way& way, const std::string& name, Animation& animation, std::vector<Keyframe>& keys) {
  way.template rows<double>(name + "weights", animation.weights);
  way.template rows<uint32_t>(name + "joints", animation.joints);
  way.template rows<double>(name + "inverse_binds", animation.inverse_binds);
  way.template rows<double>(name + "times", keys, &Keyframe::time);
  way.template rows<uint32_t>(name + "interpolations", keys, &Keyframe::interpolation);
  for (size_t i = 0; i < keys.size(); ++i) {
    way.template rows<double>(fmt::format("{}value.{}", name, i), keys[i].value);
    way.template rows<double>(fmt::format("{}in.{}", name, i), keys[i].slope_in);
    way.template rows<double>(fmt::format("{}out.{}", name, i), keys[i].slope_out);
  }
}

void write_rigs(const Scene& scene, ArchiveWriter& file) {
  std::map<const Rig*, uint32_t> numbers;
  for (size_t i = 0; i < scene.objects.size(); ++i) {
    if (!scene.objects[i].animation || !scene.objects[i].animation->rig) continue;
    Animation animation = *scene.objects[i].animation;
    const auto [number, is_new] = numbers.try_emplace(animation.rig.get(), numbers.size());
    if (is_new) {
      Rig rig = *animation.rig;
      carry(Writing{file}, fmt::format("rig.{}.", number->second), rig);
    }
    const Track* weights = animation.find(Property::kWeights);
    std::vector<Keyframe> keys = weights != nullptr ? weights->keys : std::vector<Keyframe>();
    file.add_number(fmt::format("{}.rig", i), number->second);
    carry(Writing{file}, fmt::format("{}.", i), animation, keys);
  }
}

void read_rigs(const ArchiveReader& file, Scene& scene) {
  std::map<uint32_t, std::shared_ptr<Rig>> rigs;
  for (size_t i = 0; i < scene.objects.size(); ++i) {
    if (!file.has(fmt::format("{}.rig", i))) continue;
    const auto number = file.number<uint32_t>(fmt::format("{}.rig", i));
    std::shared_ptr<Rig>& rig = rigs[number];
    if (!rig) carry(Reading{file}, fmt::format("rig.{}.", number), *(rig = std::make_shared<Rig>()));
    Object& object = scene.objects[i];
    Animation animation = object.animation ? *object.animation : Animation();
    animation.rig = rig;
    std::vector<Keyframe> keys;
    carry(Reading{file}, fmt::format("{}.", i), animation, keys);
    if (!keys.empty()) animation.tracks.push_back({Property::kWeights, std::move(keys)});
    object.animation = std::make_shared<const Animation>(std::move(animation));
  }
}

// Those that the native scene names, as it names them: a link keeps its own name.
std::set<fs::path> named_files(const Scene& scene) {
  std::vector<fs::path> files = files_of_lights(scene);
  for (const Texture& texture : scene.textures) {
    if (!texture.pixels && !texture.embedded)
      std::ranges::copy(files_of_image(texture.file), std::back_inserter(files));
  }
  for (const Material& material : scene.materials) {
    for (const auto* field :
         {&material.medium.density, &material.medium.albedo, &material.medium.glow_field}) {
      if (*field) files.push_back((*field)->file);
    }
  }
  std::set<fs::path> found;
  for (const fs::path& file : files) {
    if (fs::is_regular_file(file))
      found.insert(fs::canonical(fs::absolute(file).parent_path()) / file.filename());
  }
  return found;
}

}  // namespace

void write_bundle(Scene scene, const fs::path& folder, Warnings& warnings) {
  Settings& settings = scene.settings;
  if (!std::exchange(settings.gather.cache, {}).empty())
    warnings.add({}, "gi.cache is not used on a cluster, whose workers each make their own");
  std::string contents;
  const auto list = [&](const char* key, const auto& value) {
    (contents += fmt::format("{}={}", key, value)) += '\0';
  };
  const auto [width, height] = rendered_size(settings.film);
  list("pixels", width * height);
  list("spp", settings.render.spp);
  list("frame", settings.animation.frame);
  list("last_frame",
       std::llround(std::min<double>(end_of_animation(scene) * settings.animation.fps, kLastFrame)));
  list("parts", settings.cluster.parts);
  list("workers", settings.cluster.workers);
  list("threads", settings.render.threads);
  // The scene that is sent, and so its hash, is the same for any cluster.
  settings.cluster = {};
  settings.render.threads = 0;

  const fs::path native = fs::canonical(folder) / "scene.toml";
  write_native(scene, native);
  write_archive(rigs_beside(native), kRigsKind, [&](ArchiveWriter& file) { write_rigs(scene, file); });
  list("scene", native.string());
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(native.parent_path())) {
    if (entry.is_regular_file()) list("file", entry.path().string());
  }
  for (const fs::path& file : named_files(scene)) list("file", file.string());
  for (const fs::path& file : scene.sources) list("input", fs::absolute(file).string());
  write_file(folder / "contents", contents);
}

Scene read_bundle(const fs::path& file) {
  Warnings shown_by_the_sender;
  Scene scene = read_scene(file, shown_by_the_sender);
  scene.settings.gather.cache.clear();  // Whoever sent it, a scene writes nothing here.
  read_rigs(ArchiveReader(rigs_beside(file), kRigsKind), scene);
  validate(scene);
  return scene;
}

}  // namespace lambent
