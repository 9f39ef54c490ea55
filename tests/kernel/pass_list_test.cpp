#include "compile/pass_list.h"

#include <gmock/gmock.h>

#include "lpe/automaton.h"
#include "lpe/passes.h"
#include "scene/names.h"

namespace lambent {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

class Passes : public ::testing::Test {
 protected:
  // Each is NAME or NAME=EXPRESSION.
  PassList list(const std::vector<std::string>& asked) {
    scene.passes.clear();
    for (const std::string& text : asked) {
      const size_t equals = text.find('=');
      scene.passes.push_back({text.substr(0, equals),
                              {"s.toml", 3},
                              equals == std::string::npos ? "" : text.substr(equals + 1),
                              ""});
    }
    return list_passes(scene, warnings);
  }

  void expect_refused(const std::vector<std::string>& asked, const std::string& message) {
    EXPECT_THAT([&] { list(asked); }, ThrowsMessage<Error>(HasSubstr(message)));
  }

  Light& add_light(const std::string& name, const std::string& group = "") {
    Light& light = scene.lights.emplace_back();
    light.name = name;
    light.traits.light_group = group;
    return light;
  }

  Scene scene;
  Warnings warnings;
};

TEST_F(Passes, EveryBuiltInNameCanBeAskedForAtOnce) {
  std::vector<std::string> all = lpe::built_in_pass_names();
  const size_t singles = all.size();
  for (const std::string& set : lpe::built_in_set_names()) all.push_back(set);
  const PassList passes = list(all);
  EXPECT_EQ(passes.light.size(), singles + 1);  // And `ungrouped`.
  EXPECT_EQ(passes.sets.size(), lpe::built_in_set_names().size());
  EXPECT_THAT(warnings.messages(), IsEmpty());
}

TEST_F(Passes, TheSamePassTwiceIsOne) {
  const PassList passes =
      list({"direct", "bounces", "Bounces", "depth", "depth=depth", "crypto_asset", "cryptomatte"});
  EXPECT_THAT(names_of(passes.light), ElementsAre("direct", "visible", "indirect"));
  EXPECT_THAT(passes.sets, ElementsAre(ElementsAre("visible", "direct", "indirect")));
  EXPECT_THAT(names_of(passes.data),
              ElementsAre("depth", "crypto_asset", "crypto_object", "crypto_material"));
}

TEST_F(Passes, BuiltInOnesCanBeRenamed) {
  const PassList passes = list({"Z=depth", "bounce=indirect", "mine=C.*"});
  EXPECT_EQ(passes.data.at(0).name, "Z");
  EXPECT_EQ(passes.data.at(0).kind, DataKind::kDepth);
  EXPECT_THAT(names_of(passes.light), ElementsAre("bounce", "mine"));
  EXPECT_TRUE(passes.light[0].built_in);
  EXPECT_FALSE(passes.light[1].built_in);
}

TEST_F(Passes, DenoisingAddsItsGuidesUnlessTheyAreThere) {
  scene.settings.render.denoise = true;
  const PassList passes = list({"N=normal", "albedo=CDA"});
  EXPECT_THAT(names_of(passes.data), ElementsAre("N", "albedo_2"));
  EXPECT_EQ(passes.data[1].kind, DataKind::kAlbedo);
}

TEST_F(Passes, TexturesAndAttributesAreFoundByName) {
  scene.textures.resize(2);
  scene.textures[1].name = "oak/Grain";
  Mesh mesh;
  mesh.attributes.push_back({"heat", {}});
  scene.objects.emplace_back().mesh = std::make_shared<const Mesh>(mesh);
  const PassList passes = list({"texture:oak/Grain", "t=attribute:heat"});
  EXPECT_THAT(names_of(passes.data), ElementsAre("texture_oak_Grain", "t"));
  EXPECT_EQ(passes.data[0].texture, 1u);
  EXPECT_EQ(passes.data[1].attribute, "heat");
  expect_refused({"texture:oak/grain"}, "did you mean 'oak/Grain'");
  expect_refused({"attribute:head"}, "did you mean 'heat'");
}

TEST_F(Passes, EachIrayOutputIsAPass) {
  EXPECT_THAT(names_of(list({"rest=caust: L.*SDE, ^$caust; ET*Le"}).light), ElementsAre("caust", "rest"));
  EXPECT_THAT(warnings.messages(), ElementsAre(HasSubstr("'rest': its alpha expression is unused")));
  expect_refused({"both=LE, LDE"}, "only the last");
}

TEST_F(Passes, NamesBecomeOnesThatCompositorsGroup) {
  EXPECT_THAT(names_of(list({"0=CL", "key light=CDL", "a.b=CSL", "é=CB"}).light),
              ElementsAre("pass_0", "key_light", "a_b", "_"));
  ASSERT_EQ(warnings.messages().size(), 4u);
  EXPECT_THAT(warnings.messages()[2], HasSubstr("s.toml:3: the pass 'a.b' is written as 'a_b'"));
}

TEST_F(Passes, MistakesAreNamed) {
  expect_refused({"difuse"}, "did you mean 'diffuse'");
  expect_refused({"z=dept"}, "did you mean 'depth'");
  expect_refused({"C.*L"}, "a name and an expression");
  expect_refused({"x=C<RD"}, "s.toml:3: pass 'x': ");
  expect_refused({"x=classic"}, "its own name");
  expect_refused({"direct=CDL", "bounces"}, "would stand for both");
  expect_refused({"a.b=CL", "A_b=CDL"}, "would stand for both");
  expect_refused({"rgba=C.*"}, "the beauty");
  expect_refused({"catcher_shadow=C.*"}, "shadow catcher");
  expect_refused({"noisy_key=C.*"}, "before denoising");
  expect_refused({"crypto_object", "crypto_object01=C.*"}, "Cryptomatte");
  expect_refused({"crypto_object01=C.*", "crypto_object"}, "Cryptomatte");
  std::vector<std::string> many(kMostPasses + 1);
  for (size_t i = 0; i < many.size(); ++i) many[i] = fmt::format("p{}=CL", i);
  expect_refused(many, "limit of 256");
}

TEST_F(Passes, LightGroupsComeFromTheEmittersThatShow) {
  add_light("key light");
  add_light("key.light");
  add_light("off").hidden = true;
  add_light("left", "fill");
  add_light("right", "fill");
  add_light("").kind = LightKind::kSky;
  scene.materials.resize(2);
  scene.materials[0].name = "neon";
  scene.materials[1].name = "unused";
  for (Material& material : scene.materials) material.emission.value = {1, 0, 0};
  Object& tube = scene.objects.emplace_back();
  tube.shape = Shape::kSphere;
  tube.material = 0;
  EXPECT_THAT(list({"lightgroups", "light_fill=CL"}).sets,
              ElementsAre(ElementsAre("light_fill_2", "light_key_light", "light_key_light_2", "light_neon",
                                      "light_sky", "ungrouped")));
}

TEST_F(Passes, AnEmitterIsInOneGroupEvenIfItIsNamedAfterAnother) {
  add_light("key", "warm");
  add_light("spot", "key");
  const PassList passes = list({"lightgroups"});
  const auto takers = [&](const char* path) {
    std::vector<std::string> names;
    for (const LightPass& pass : passes.light) {
      if (lpe::matches(pass.expression, lpe::parse_path(path))) names.push_back(pass.name);
    }
    return names;
  };
  EXPECT_THAT(takers("C RD Lp:key:warm"), ElementsAre("light_warm"));
  EXPECT_THAT(takers("C RD Lp:spot:key"), ElementsAre("light_key"));
  add_light("warm", "key");
  expect_refused({"lightgroups"}, "rename a group");
}

}  // namespace
}  // namespace lambent
