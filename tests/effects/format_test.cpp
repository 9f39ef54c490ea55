#include <gmock/gmock.h>

#include "base/files.h"
#include "formats/load.h"
#include "formats/native/native.h"
#include "render/harness.h"
#include "render/simulate.h"
#include "scene/effect.h"

namespace lambent::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string refusal(const std::string& toml) {
  try {
    simulate(parse(toml), 0, 1);
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(EffectsFormat, KeysChangeAPresetAndOverlaysChangeEffects) {
  const Scene scene = parse(R"(
[[effects]]
mode = "traced"
[[effects]]
name = "flare 1"
type = "flare"
size = [0.1, 0.5]
color = [0.1, 0.2, 0.3]
glow_color = [[1, 0, 0], 0.5, "#000"]
smoke = false
heat.life = 7
[change.effects."flare*"]
rate = 5
hidden = true
)");
  EXPECT_EQ(scene.settings.effects.mode, EffectsMode::kTraced);
  ASSERT_EQ(scene.effects.size(), 1);
  EXPECT_TRUE(scene.effects[0].hidden);
  const EffectSetup& setup = *scene.effects[0].setup;
  const Emitter& own = setup.emitter(EmitterRole::kOwn);
  EXPECT_EQ(own.rate, 5);
  EXPECT_EQ(own.lift, preset(EffectKind::kFire).emitter(EmitterRole::kOwn).lift);
  EXPECT_THAT(own.size, ElementsAre(0.1f, 0.5f));
  EXPECT_THAT(own.color, ElementsAre(Color{0.1f, 0.2f, 0.3f}));
  EXPECT_EQ(own.glow_color.size(), 3);
  EXPECT_EQ(setup.emitter(EmitterRole::kSmoke).rate, 0);
  EXPECT_EQ(setup.emitter(EmitterRole::kHeat).life, 7);
  EXPECT_EQ(parse("[effects]\nseed = 3").settings.effects.seed, 3);
}

TEST(EffectsFormat, TheWorksiteSurvivesConversion) {
  const ScratchFolder folder;
  const auto overlay =
      folder.write("more.toml", "[change.effects.flare]\nsmoke.color = [[1, 0, 0], 0.5]\nhidden = true");
  Warnings warnings;
  const Scene scene = load_scene(std::array{source_folder() / "examples/worksite.toml", overlay}, warnings);
  write_native(scene, folder / "site.toml");
  const Scene again = read_scene(folder / "site.toml", warnings);
  EXPECT_THAT(warnings.messages(), ElementsAre());
  EXPECT_EQ(again.settings.effects.wind, scene.settings.effects.wind);
  EXPECT_THAT(read_file(folder / "site.toml"), HasSubstr("smoke.color = [[1, 0, 0], [0.5, 0.5, 0.5]]"));
  const SimulatedFrame before = simulate(scene, 40, 40).at(0), after = simulate(again, 40, 40).at(0);
  EXPECT_EQ(before.particles, after.particles);
  EXPECT_EQ(before.mass, after.mass);
}

TEST(EffectsFormat, AnAssetBringsItsEffectsAlong) {
  const ScratchFolder folder;
  folder.write("pit.toml",
               "[[effects]]\nname = 'pile'\ntype = 'ground'\nsize = [2, 2]\n"
               "[[effects]]\ntype = 'falling_soil'\nfrom = 'pile'\nposition = [5, 0, 0]\nflow = 24");
  Warnings warnings;
  const Scene scene = read_scene(
      folder.write("site.toml", "[objects.a]\nfile = 'pit.toml'\n[objects.b]\nfile = 'pit.toml'"), warnings);
  const std::vector<SimulatedFrame> frames = simulate(scene, 0, 1);
  EXPECT_EQ(frames[0].mass[1].first, "b/pile");
  EXPECT_NEAR(frames[0].mass[1].second - frames[1].mass[1].second, 1, 1e-9);
}

TEST(EffectsFormat, BadInputIsRefusedWithItsPlaceAndCause) {
  const std::string cube = "\n[objects.cube]\nshape = 'cube'";
  for (const auto& [keys, cause] : std::vector<std::pair<std::string, std::string>>{
           {"position = [0, 0, 0]", "needs a 'type'"},
           {"type = 'smok'", "smoke"},
           {"type = 'smoke'\nlfe = 1", "life"},
           {"type = 'smoke'\nfill = 1", "does not apply"},
           {"type = 'smoke'\nlife = 0", "life is 0"},
           {"type = 'smoke'\nsize = []", "size has no value"},
           {"type = 'smoke'\nrate = 1e9", "past the limit"},
           {"type = 'smoke'\ndirection = [0, 0, 0]", "direction"},
           {"type = 'smoke'\nparent = 'nothing'", "no object 'nothing'"},
           {"type = 'smoke'\nthrottle = [[2, 1], [1, 1]]", "order of time"},
           {"type = 'flare'\nsmoke.opacity = -1", "smoke.opacity"},
           {"type = 'heap'\nname = 'air'", "rename"},
           {"type = 'heap'\ncell = 0.001", "cells"},
           {"type = 'container'", "no shape"},
           {"type = 'container'\nparent = 'cube'\nrepose = 1" + cube, "no soil would stay"},
           {"type = 'container'\nfull = 'cube'" + cube, "has a mesh"},
           {"type = 'conveyor'", "path"},
           {"type = 'conveyor'\npath = [[0, 0, 0], [1e6, 0, 0]]", "times its width"},
           {"type = 'falling_soil'\nfrom = 'pit'", "'pit'"},
           {"type = 'relief'", "material"},
       }) {
    const std::string message = refusal("[[effects]]\n" + keys);
    EXPECT_THAT(message, HasSubstr(cause)) << keys;
    EXPECT_THAT(message, HasSubstr("scene.toml:")) << keys;
  }
  EXPECT_THAT(refusal("[effects.a]\ntype = 'dust'"), HasSubstr("[[effects]]"));
  EXPECT_THROW(simulate(parse("[[effects]]\ntype = 'dust'"), 0, 1'000'000), Error);
}

}  // namespace
}  // namespace lambent::testing
