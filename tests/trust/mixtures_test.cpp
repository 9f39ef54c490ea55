// Random small scenes that mix features, and what must hold of them all.

#include <tbb/global_control.h>

#include <cstdlib>
#include <random>

#include "farm/results.h"
#include "formats/load.h"
#include "formats/native/native.h"
#include "render/checkpoint.h"
#include "render/finish.h"
#include "render/part_file.h"
#include "scene/still.h"

namespace lambent::testing {
namespace {

// A line of the scene is one from each list.
const std::vector<std::vector<const char*>> kChoices{
    {"", "gi.caustics = 'on'", "render.integrator = 'whitted'", "render.integrator = 'lookup'",
     "render.integrator = 'gather'\ngi = { preset = 'preview' }",
     "render.integrator = 'gather'\ngi = { view_rate = 8, photons = 300 }"},
    {"", "render.smooth = true", "render.clamp = 2", "render.noise = 0.2",
     "illumination.diffuse_multiplier = 2"},
    {"", "film.transparent = true", "film.filter_radius = 3", "film.crop = [1, 2, 11, 9]"},
    {"", "", "animation.shutter = 1"},
    {"", "", "bloom = { strength = 0.3, threshold = 0.2 }"},
    {"", "", "camera.aperture_radius = 0.1", "camera.type = 'fisheye'", "camera.medium = 'haze'"},
    {"lights.a = { type = 'environment', color = [0.3, 0.4, 0.6] }",
     "lights.a = { type = 'environment', file = 'tiles.ppm', projection = 'ground' }",
     "lights.a = { type = 'environment', file = 'tiles.ppm', lights = 3, extraction = 'median-cut' }",
     "lights.a = { type = 'directional', direction = [1, -2, -1], angular_diameter = 3 }"},
    {"lights.b = { type = 'point', position = [1, 3, 1], intensity = 9 }",
     "lights.b = { type = 'spot', position = [-1, 3, 1], look_at = [0, 0, 0], intensity = 20, indirect = "
     "false }",
     "lights.b = { type = 'area', position = [0, 3, 0], look_at = [0, 0, 0], intensity = 4, shines_on = "
     "'left' }",
     "lights.b = { type = 'area', shape = 'sphere', radius = 0.3, position = [0, 2, 1], intensity = 9 }"},
    {"", "", "objects.floor.shadow_catcher = true", "objects.floor.holdout = true"},
    {"objects.left.shape = 'sphere'", "objects.left.shape = 'cube'",
     "objects.left.shape = 'cube'\nobjects.left.subdivisions = 1"},
    {"", "objects.left.visibility.shadow = false", "objects.left.visibility.camera = false",
     "objects.left.keyframes = [{ frame = 0, rotate = [0, 0, 0] }, { frame = 8, rotate = [0, 90, 30] }]"},
    {"", "objects.right.motion = [0, 0.3, 0]",
     "objects.twin = { instance = 'left', position = [0, 0, -2], scale = [1, 1, -1] }"},
    {"", "", "effects = [{ type = 'smoke', position = [0, 0.5, 1], burst = 9, size = 0.4 }]",
     "effects = [{ type = 'flare', position = [0, 0.3, 1], scale = 0.3 }]",
     "effects = [{ mode = 'traced', voxels = 8 }, { type = 'fire', position = [0, 0.3, 1], burst = 9 }]"},
};

constexpr std::array kMaterials{
    "{ type = 'diffuse', color = { file = 'tiles.ppm' }, translucency = 0.1 }",
    "{ type = 'plastic', roughness = 0.3, bump = { type = 'noise', factor = 0.05 } }",
    "{ type = 'conductor', metal = 'gold' }",
    "{ type = 'dielectric', absorption = [0.1, 1, 2] }",
    "{ type = 'dielectric', roughness = 0.3, scattering = 2, priority = 1 }",
    "{ type = 'dielectric', thin = true }",
    "{ type = 'diffuse', emission = [2, 1, 0.5], opacity = 0.6 }",
    "{ type = 'volume', scattering = [1, 2, 3], glow = 0.2 }",
    "{ type = 'openpbr', coat_weight = 1, fuzz_weight = 0.5, base_metalness = 0.4 }",
    "{ type = 'openpbr', subsurface_weight = 1, subsurface_radius = 0.2 }",
    "{ type = 'openpbr', subsurface_weight = 1, subsurface_radius = 0.1, subsurface_method = 'diffusion' }"};

constexpr std::array kSets{"classic", "lightgroups",    "bounces", "lobes",
                           "modes",   "caustics_split", "emitters"};
constexpr std::array kOtherPasses{"cryptomatte", "depth", "normal", "motion", "variance", "albedo", "ao"};

std::string random_scene(uint32_t seed) {
  std::mt19937 random(seed);
  const auto one_of = [&](const auto& choices) { return choices[random() % choices.size()]; };
  std::string text = R"(render.spp = 5
render.max_depth = 5
film.resolution = [12, 10]
animation.frame = 4
camera.position = [0, 1.5, 4]
camera.look_at = [0, 0.5, 0]
materials.haze = { type = 'volume', scattering = 0.05 }
objects.floor.shape = 'rectangle'
objects.floor.size = 6
objects.floor.rotate = [-90, 0, 0]
objects.floor.material = { type = 'plastic', roughness = 0.4 }
objects.left.position = [-0.6, 0.61, 0]
objects.left.scale = 0.6
objects.right.shape = 'sphere'
objects.right.position = [0.6, 0.71, 0.3]
objects.right.radius = 0.7
)";
  for (const auto& choices : kChoices) text += fmt::format("{}\n", one_of(choices));
  for (const char* name : {"left", "right"})
    text += fmt::format("objects.{}.material = {}\n", name, one_of(kMaterials));
  // A shape with `motion` may not give light.
  if (const size_t motion = text.find("objects.right.motion"); motion != std::string::npos) {
    if (text.find("emission", text.find("objects.right.material")) != std::string::npos)
      text.insert(motion, "# ");
  }
  text += fmt::format("passes.{} = true\n", one_of(kSets));
  return text + fmt::format("passes.{} = true\n", one_of(kOtherPasses));
}

class Mixture : public ::testing::TestWithParam<uint32_t> {
 protected:
  Scene still_of(const Scene& scene) { return still_at(scene, scene.settings.animation.frame, warnings); }

  RenderResult finished(RenderResult result, const Scene& scene) {
    finish(result, finishing_of(scene, warnings));
    return result;
  }

  RenderResult rendered(const Scene& scene, Checkpoint* checkpoint = nullptr) {
    return finished(Renderer(scene, warnings).render({.on_progress = {}, .checkpoint = checkpoint}), scene);
  }

  RenderResult resumed(Scene scene) {
    const uint32_t samples = std::exchange(scene.settings.render.spp, 3);
    Checkpoint checkpoint(folder / "a.checkpoint", scene);
    rendered(scene, &checkpoint);
    scene.settings.render.spp = samples;
    return rendered(scene, &checkpoint);
  }

  RenderResult in_parts(const Scene& scene) {
    Renderer renderer(scene, warnings);
    const std::array files{folder / "1.part", folder / "2.part"};
    for (const Part& part : {Part{1, 2}, Part{2, 2}})
      PartWriter(scene).write(files[part.number - 1], part,
                              renderer.render({.on_progress = {}, .part = part}));
    Merged merged = merge_parts(files);
    return finished(std::move(merged.result), merged.outline);
  }

  const tbb::global_control room_for_threads{tbb::global_control::max_allowed_parallelism, 3};
  ScratchFolder folder;
  Warnings warnings;
};

void expect_finite_layers_that_add_up(const RenderResult& result) {
  EXPECT_TRUE(is_finite(mean(result.image)));
  for (const Layer& one : result.layers)
    EXPECT_TRUE(std::ranges::all_of(one.values, [](float value) { return std::isfinite(value); }))
        << one.name;
  ASSERT_FALSE(result.sets.empty());
  for (const std::vector<std::string>& set : result.sets) {
    std::vector<Vec4f> rest = result.image.pixels;
    for (const std::string& name : set)
      std::ranges::transform(rest, layer(result, name).pixels, rest.begin(), std::minus());
    float worst = 0;
    for (size_t i = 0; i < rest.size(); ++i)
      worst =
          max(worst, max_component(abs(rest[i].xyz())) / (1 + max_component(result.image.pixels[i].xyz())));
    EXPECT_LT(worst, 1e-4) << "the set of " << set.front();
  }
}

TEST_P(Mixture, KeepsEveryPromise) {
  const std::string text = random_scene(GetParam());
  SCOPED_TRACE(text);
  std::filesystem::copy(source_folder() / "tests/samples/maps", folder.path());
  const Scene moving = read_scene(folder.write("scene.toml", text), warnings);
  Scene scene = still_of(moving);
  scene.settings.render.threads = 1;
  const RenderResult whole = rendered(scene);
  expect_finite_layers_that_add_up(whole);

  EXPECT_TRUE(identical(resumed(scene), whole)) << "after a checkpoint";
  EXPECT_LT(largest_difference(in_parts(scene).image, whole.image), 1e-4) << "in parts";

  write_native(moving, folder / "converted.toml");
  EXPECT_LT(largest_difference(rendered(still_of(read_scene(folder / "converted.toml", warnings))).image,
                               whole.image),
            1e-4)
      << "after convert";

  scene.settings.render.threads = 3;
  EXPECT_TRUE(identical(rendered(scene), whole)) << "on three threads";
  scene.passes.clear();
  EXPECT_EQ(largest_difference(rendered(scene).image, whole.image), 0) << "without passes";
}

uint32_t mixture_count() {
  const char* count = std::getenv("LAMBENT_MIXTURES");
  return count != nullptr ? static_cast<uint32_t>(std::stoul(count)) : 24;
}

INSTANTIATE_TEST_SUITE_P(Seed, Mixture, ::testing::Range(0u, mixture_count()));

}  // namespace
}  // namespace lambent::testing
