#include "fuzz/parsers.h"

#include <algorithm>
#include <sstream>

#include "api/open.h"
#include "base/files.h"
#include "formats/ply/ply.h"
#include "fuzz/archives.h"
#include "fuzz/binary_samples.h"
#include "lpe/automaton.h"
#include "lpe/explain.h"
#include "render/checkpoint.h"
#include "render/finish.h"
#include "render/part_file.h"
#include "scene/staging.h"
#include "scene/still.h"

namespace lambent::testing {

namespace fs = std::filesystem;

struct Parser {
  const char* name;
  const char* file;   // That holds the input.
  const char* scene;  // That reads it.
  std::optional<Image> (*use)(const fs::path& file, const fs::path& scene, bool renders);
  void (*make)(const fs::path& file, const fs::path& scene) = nullptr;  // If the file is not checked in.
  // Where checksums guard the file: what makes it from an input, and a sample from what `make` wrote.
  std::string (*pack)(const std::string&) = nullptr;
  std::string (*unpack)(const std::string&) = nullptr;
};

namespace {

// Whatever the input asks for, the picture is tiny.
Scene opened(const fs::path& file, std::vector<Override> overrides = {}) {
  overrides.insert(overrides.begin(), {{"--resolution", "film.resolution", "8x8"},
                                       {"--spp", "render.spp", "1"},
                                       {"--threads", "render.threads", "1"}});
  Warnings warnings;
  Scene scene = open_scene({{file}, overrides, {}, {}, {}, {}}, warnings);
  stage(scene);
  const double frame = scene.settings.animation.frame;
  return still_at(std::move(scene), frame, warnings);
}

RenderResult rendered(const Scene& scene, Checkpoint* checkpoint = nullptr) {
  Warnings warnings;
  return Renderer(scene, warnings).render({.on_progress = {}, .checkpoint = checkpoint});
}

Image finished(RenderResult result, const Scene& scene) {
  Warnings warnings;
  finish(result, finishing_of(scene, warnings));
  return std::move(result.image);
}

std::optional<Image> use_scene(const fs::path& /*file*/, const fs::path& scene_file, bool renders) {
  const Scene scene = opened(scene_file);
  return renders ? std::optional(finished(rendered(scene), scene)) : std::nullopt;
}

// One expression a line, each in every dialect.
std::optional<Image> use_expressions(const fs::path& file, const fs::path& /*scene*/, bool /*renders*/) {
  using lpe::Dialect;
  const lpe::Path path = lpe::parse_path("C RD TS:glass RG2 VD La:key");
  std::istringstream lines(read_file(file));
  std::optional<Error> refusal;
  for (std::string line; std::getline(lines, line);) {
    for (const std::optional<Dialect> dialect :
         {std::optional(Dialect::kHeckbert), {Dialect::kArnold}, {Dialect::kRenderMan}, {}}) {
      try {
        const lpe::Expression expression = lpe::parse(line, dialect);
        Warnings warnings;
        lpe::check(expression, {}, warnings);
        lpe::matches(expression, path);
        lpe::explain(expression);
      } catch (const Error& failure) {
        if (!dialect) refusal = failure;
      }
    }
  }
  if (refusal) throw Error(*refusal);
  return {};
}

// Saved work may hold any light at all, so these three give no picture to judge.

std::optional<Image> use_cache(const fs::path& file, const fs::path& scene, bool /*renders*/) {
  rendered(opened(scene, {{"--set", "render.integrator", "gather"},
                          {"--set", "gi.cache", file.string()},
                          {"--set", "gi.max", "-2"},
                          {"--set", "gi.view_rate", "4"},
                          {"--set", "gi.photons", "32"}}));
  return {};
}

void resume(const fs::path& file, const fs::path& scene_file, const char* samples) {
  const Scene scene = opened(scene_file, {{"--spp", "render.spp", samples}});
  Checkpoint checkpoint(file, scene);
  rendered(scene, &checkpoint);
}

std::optional<Image> use_checkpoint(const fs::path& file, const fs::path& scene, bool /*renders*/) {
  resume(file, scene, "4");
  return {};
}

std::optional<Image> use_part(const fs::path& file, const fs::path& /*scene*/, bool /*renders*/) {
  const Merged merged = merge_parts({&file, 1});
  ImageWriter(merged.outline, {}).write(file.parent_path() / "merged.exr", merged.result);
  finished(merged.result, merged.outline);
  return {};
}

std::optional<Image> use_archive(const fs::path& file, const fs::path& /*scene*/, bool /*renders*/) {
  write_file(file, resealed(read_file(file)));
  ArchiveReader(file, kCheckpointKind).verify();
  return {};
}

void make_cache(const fs::path& file, const fs::path& scene) { use_cache(file, scene, true); }

void make_checkpoint(const fs::path& file, const fs::path& scene) { resume(file, scene, "3"); }

void make_part(const fs::path& file, const fs::path& scene_file) {
  const Scene scene = opened(scene_file);
  PartWriter(scene).write(file, {}, rendered(scene));
}

void make_binary_ply(const fs::path& file, const fs::path& /*scene*/) {
  Warnings warnings;
  write_ply(read_ply_mesh(file, warnings), file);
}

constexpr std::array kParsers{
    Parser{"expression", "expressions.txt", "", use_expressions},
    Parser{"native", "native.toml", "native.toml", use_scene},
    Parser{"effects", "effects.toml", "effects.toml", use_scene},
    Parser{"pbrt", "scene.pbrt", "scene.pbrt", use_scene},
    Parser{"mitsuba", "mitsuba.xml", "mitsuba.xml", use_scene},
    Parser{"curves", "curves.txt", "mitsuba.xml", use_scene},
    Parser{"serialized", "a.serialized", "a.xml", use_scene, make_serialized},
    Parser{"serialized_mesh", "a.serialized", "a.xml", use_scene, make_inflated_mesh, deflated_mesh},
    Parser{"vol", "a.vol", "a.xml", use_scene, make_vol},
    Parser{"course_xml", "course.xml", "course.xml", use_scene},
    Parser{"course_json", "course.json", "course.json", use_scene},
    Parser{"gltf", "scene.gltf", "scene.gltf", use_scene},
    Parser{"glb", "a.glb", "a.glb", use_scene, make_glb},
    Parser{"obj", "model.obj", "lit.toml", use_scene},
    Parser{"mtl", "model.mtl", "lit.toml", use_scene},
    Parser{"ply", "mesh.ply", "glass.toml", use_scene},
    Parser{"binary_ply", "mesh.ply", "glass.toml", use_scene, make_binary_ply},
    Parser{"ies", "lamp.ies", "glass.toml", use_scene},
    Parser{"lights", "lights.json", "lit.toml", use_scene},
    Parser{"archive", "a.checkpoint", "glass.toml", use_archive, make_checkpoint},
    Parser{"cache", "a.gi", "glass.toml", use_cache, make_cache, packed, unpacked},
    Parser{"checkpoint", "a.checkpoint", "glass.toml", use_checkpoint, make_checkpoint, packed, unpacked},
    Parser{"part", "a.part", "effects.toml", use_part, make_part, packed, unpacked},
};

const Parser& parser_called(std::string_view name) {
  const auto* found = std::ranges::find(kParsers, name, &Parser::name);
  if (found == kParsers.end()) throw Error("there is no parser '{}'", name);
  return *found;
}

}  // namespace

std::vector<std::string> parser_names() {
  std::vector<std::string> names(kParsers.size());
  std::ranges::transform(kParsers, names.begin(), &Parser::name);
  return names;
}

Trial::Trial(std::string_view parser_name) : parser_(parser_called(parser_name)) {
  fs::copy(source_folder() / "tests/samples", folder_.path(), fs::copy_options::recursive);
  if (parser_.make != nullptr) parser_.make(folder_ / parser_.file, folder_ / parser_.scene);
  sample_ = read_file(folder_ / parser_.file);
  if (parser_.unpack != nullptr) sample_ = parser_.unpack(sample_);
}

void Trial::read(const std::string& input) const { run(input, false); }

std::optional<Image> Trial::render(const std::string& input) const { return run(input, true); }

std::optional<Image> Trial::run(const std::string& input, bool renders) const {
  // Writing over a file makes some file systems wait for the disk.
  fs::remove(folder_ / parser_.file);
  const fs::path file = folder_.write(parser_.file, parser_.pack != nullptr ? parser_.pack(input) : input);
  return parser_.use(file, folder_ / parser_.scene, renders);
}

}  // namespace lambent::testing
