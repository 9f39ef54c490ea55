#include "compile/fingerprint.h"

#include "render/harness.h"
#include "scene/settings_table.h"

namespace lambent::testing {
namespace {

template <class Change>
std::string causes(const Change& change) {
  Scene scene = scene_with_everything(8, 4);
  const Fingerprint before = fingerprint_of(scene);
  change(scene);
  return differences(before, fingerprint_of(scene));
}

TEST(Fingerprint, NamesWhatChanged) {
  EXPECT_EQ(causes([](Scene& s) { s.objects.back().transform.origin.x += 1e-3; }), "the geometry differs");
  EXPECT_EQ(causes([](Scene& s) { s.materials[0].opacity.value = 0.3f; }), "the materials differ");
  EXPECT_EQ(causes([](Scene& s) { s.lights[0].traits.visibility.diffuse = false; }), "the lights differ");
  EXPECT_EQ(causes([](Scene& s) { s.cameras[0].near_clip += 1; }), "the camera differs");
  EXPECT_EQ(causes([](Scene& s) { s.passes.push_back({"depth", {}, {}, {}}); }), "the passes differ");
  EXPECT_EQ(causes([](Scene& s) { s.settings.render.seed = 3; }), "render.seed was 0 and is now 3");
}

TEST(Fingerprint, IgnoresLimitsMachinesAndLooks) {
  EXPECT_EQ(causes([](Scene& scene) {
              for (const char* key : {"render.spp", "render.time", "render.threads", "color.exposure",
                                      "checkpoint.interval", "bloom.strength"})
                set_setting(scene.settings, key, "1");
            }),
            "");
}

TEST(Fingerprint, ComparesOnlyTheAspectsAskedFor) {
  Scene scene = scene_with_everything(8, 4);
  const Fingerprint before = fingerprint_of(scene);
  scene.cameras[0].fov += 1;
  scene.settings.film.resolution = {9, 9};
  EXPECT_EQ(differences(before, fingerprint_of(scene), std::array{Aspect::kGeometry, Aspect::kSettings}), "");
  EXPECT_NE(differences(before, fingerprint_of(scene), std::array{Aspect::kFilm}), "");
}

TEST(Fingerprint, KnowsFilesAndMeshesByTheirContents) {
  const ScratchFolder here, there;
  const auto with = [](const std::filesystem::path& texture, int levels) {
    Scene scene = parse(kFloorProbe);
    scene.textures.emplace_back().file = texture;
    scene.objects[0].shape = Shape::kMesh;
    scene.objects[0].mesh = icosphere(levels);
    return fingerprint_of(scene);
  };
  const Fingerprint first = with(here.write("a.png", "one"), 1);
  EXPECT_EQ(differences(first, with(there.write("b.png", "one"), 1)), "");
  EXPECT_EQ(differences(first, with(here.write("a.png", "two"), 2)),
            "the geometry differs; the materials differ");
}

}  // namespace
}  // namespace lambent::testing
