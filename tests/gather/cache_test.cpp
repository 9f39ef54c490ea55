#include <gmock/gmock.h>

#include "base/archive.h"
#include "base/files.h"
#include "gather/describe.h"
#include "rooms.h"

namespace lambent::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Cache : public ::testing::Test {
 protected:
  Scene cached(const Scene& scene, const std::vector<std::string>& settings = {}) const {
    return with(under_gather(scene, {"gi.view_rate=16", "gi.cache=" + file_.string()}), settings);
  }

  Image render_and_warn(const Scene& scene) {
    Warnings warnings;
    Image image = Renderer(scene, warnings).render({.on_progress = {}, .warnings = &warnings}).image;
    warnings_ = warnings.messages();
    return image;
  }

  std::string fact(const std::string& name) const {
    const auto facts = gathering::describe_cache(file_);
    return std::map(facts.begin(), facts.end()).at(name);
  }
  int visible_points() const { return std::stoi(fact("points")); }

  ScratchFolder folder_;
  std::filesystem::path file_ = folder_ / "room.gi";
  std::vector<std::string> warnings_;
};

TEST_F(Cache, BuiltTwiceAndLoadedOnceGivesThreeEqualImages) {
  const Scene scene = cached(room(32, 2));
  const Image first = render(scene);
  const std::string bytes = read_file(file_);
  remove(file_);
  EXPECT_EQ(largest_difference(first, render(with(scene, {"render.threads=3"}))), 0);
  EXPECT_TRUE(read_file(file_) == bytes);
  const auto saved = last_write_time(file_);
  EXPECT_EQ(largest_difference(first, render(scene)), 0);
  EXPECT_TRUE(last_write_time(file_) == saved);
  EXPECT_EQ(largest_difference(first, render(with(scene, {"gi.cache="}))), 0);
}

TEST_F(Cache, OutlastsSamplesFilterExposureAndTheEnergyFilter) {
  const Scene scene = cached(room(32, 1));
  render(scene);
  const auto saved = last_write_time(file_);
  render(with(scene, {"render.spp=2", "render.seed=5", "film.filter=gaussian", "color.exposure=2",
                      "illumination.diffuse_multiplier=2", "illumination.direct=false"}));
  render(with(scene, {"illumination.indirect=false"}));
  EXPECT_TRUE(last_write_time(file_) == saved);
}

TEST_F(Cache, TakesNewPassesAndKeepsTheBeauty) {
  Scene scene = cached(room(24, 2));
  render(scene);
  scene.cameras[0].transform.origin.x += 0.5;
  const Image beauty = render(scene);
  for (const char* set : {"classic", "lightgroups", "lightgroups"}) {
    const RenderResult result = render_passes(scene, {set});
    expect_sets_to_add_up(result);
    EXPECT_EQ(largest_difference(result.image, beauty), 0);
  }
  const auto saved = last_write_time(file_);
  const RenderResult result = render_passes(scene, {"lightgroups"});
  EXPECT_EQ(mean(layer(result, "light_red")).z + mean(layer(result, "light_blue")).x, 0);
  EXPECT_TRUE(last_write_time(file_) == saved);
}

TEST_F(Cache, TakesNewPassesAtEachPointsOwnRate) {
  const Scene scene = cached(room(12, 2), {"gi.view_rate=auto", "gi.sec_rate=8"});
  const Image beauty = render(scene);
  const RenderResult result = render_passes(scene, {"lightgroups"});
  expect_sets_to_add_up(result);
  EXPECT_EQ(largest_difference(result.image, beauty), 0);
  render_and_warn(with(scene, {"gi.view_rate=512"}));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("gi.view_rate")));
}

TEST_F(Cache, OfAPreviewHasFewerPointsAndTheSameLight) {
  const Scene scene = cached(room(48, 8), {"film.crop=[3, 5, 46, 42]", "gi.min=-3", "gi.contrast=25"});
  const Color full = mean(render(scene));
  const int points = visible_points();
  remove(file_);
  const Image preview = render(with(scene, {"gi.preset=preview"}));
  EXPECT_LT(visible_points(), points);
  EXPECT_TRUE(near(mean(preview), full, 0.05f));
  EXPECT_EQ(largest_difference(render(with(scene, {"gi.preset=preview", "gi.cache=", "render.threads=3"})),
                               preview),
            0);
}

TEST_F(Cache, KeepsPhotonsForAnyPasses) {
  const Scene scene = cached(room(16, 2), {"gi.photons=5000", "render.clamp=2"});
  const Image beauty = render(scene);
  EXPECT_GT(std::stoi(fact("photons")), 1000);
  const RenderResult result = render_passes(scene, {"lightgroups", "classic"});
  EXPECT_EQ(largest_difference(result.image, beauty), 0);
  expect_sets_to_add_up(result);
  EXPECT_EQ(mean(layer(result, "light_red")).z + mean(layer(result, "light_blue")).x, 0);
  remove(file_);
  EXPECT_EQ(largest_difference(render(with(scene, {"render.threads=3"})), beauty), 0);
}

TEST_F(Cache, AddsOnlyWhatAnotherViewLacksAndDoesNotFlicker) {
  const Scene scene = cached(room(64, 4), {"illumination.direct=false"});
  const Image before = render(scene);
  const int points = visible_points();
  Scene moved = scene;
  moved.cameras[0].transform.origin.x += 0.002;
  const float flicker = mean_difference(render(moved), before);
  EXPECT_LT(visible_points(), 1.15 * points);
  EXPECT_LT(flicker, 0.3f * mean_difference(render(with(moved, {"gi.cache="})), before));

  const int so_far = visible_points();
  render(with(scene, {"film.resolution=32x32"}));
  EXPECT_LT(visible_points(), 1.05 * so_far);
  render(with(scene, {"film.resolution=256x256", "render.spp=1"}));
  EXPECT_GT(visible_points(), 2 * so_far);
  EXPECT_EQ(fact("views"), "4");
}

TEST_F(Cache, IsNeverUsedStale) {
  const Scene scene = cached(room(16, 1));
  const std::vector<std::pair<std::string, std::function<void(Scene&)>>> changes{
      {"geometry", [](Scene& other) { other.objects[1].transform.origin.x += 0.1; }},
      {"lights", [](Scene& other) { other.lights[0].intensity *= 2; }},
      {"materials", [](Scene& other) { other.materials[0].color.value.x = 0.1f; }},
      {"gi.view_rate", [](Scene& other) { other.settings.gather.view_rate = 20; }},
      {"render.max_depth", [](Scene& other) { other.settings.render.max_depth = 3; }}};
  for (const auto& [cause, change] : changes) {
    remove(file_);
    render(scene);
    Scene other = scene;
    change(other);
    EXPECT_EQ(largest_difference(render_and_warn(other), render(with(other, {"gi.cache="}))), 0);
    EXPECT_THAT(warnings_, ElementsAre(HasSubstr(cause)));
  }
}

TEST_F(Cache, IsMadeAnewIfDamaged) {
  const Scene scene = cached(room(16, 1));
  const Image image = render(scene);
  const std::string bytes = read_file(file_);
  std::string flipped = bytes;
  flipped[bytes.size() / 2] ^= 1;
  for (const std::string& damaged : {flipped, bytes.substr(0, bytes.size() / 2)}) {
    write_file(file_, damaged);
    EXPECT_THROW(gathering::describe_cache(file_), Error);
    EXPECT_EQ(largest_difference(render_and_warn(scene), image), 0);
    EXPECT_THAT(warnings_, ElementsAre(HasSubstr("damaged")));
    EXPECT_TRUE(read_file(file_) == bytes);
  }
}

TEST_F(Cache, NeverReplacesAnotherFile) {
  const auto expect_refusal = [&] {
    const std::string bytes = read_file(file_);
    EXPECT_THROW(render(cached(room(16, 1))), Error);
    EXPECT_TRUE(read_file(file_) == bytes);
  };
  for (const char* text : {"my notes\n", ""}) {
    write_file(file_, text);
    expect_refusal();
  }
  for (const ArchiveKind& kind : {ArchiveKind{"checkpoint", 1}, {"light cache", 99}}) {
    write_archive(file_, kind, [](ArchiveWriter& /*writer*/) {});
    expect_refusal();
  }
  EXPECT_THROW(render(cached(room(16, 1), {"gi.cache=" + (folder_ / "absent/room.gi").string()})), Error);
}

TEST_F(Cache, ASceneFileNamesItOnlyWithinItsFolder) {
  EXPECT_THAT(parse("[gi]\ncache = 'caches/room.gi'").settings.gather.cache, HasSubstr("caches/room.gi"));
  EXPECT_THROW(parse("[gi]\ncache = '../room.gi'"), Error);
  EXPECT_THROW(parse(fmt::format("[gi]\ncache = '{}'", file_.string())), Error);
}

TEST_F(Cache, ShowsProgressAndCanBeStopped) {
  for (const char* setting : {"gi.photons=0", "gi.photons=2000"}) {
    SCOPED_TRACE(setting);
    const Scene scene = cached(room(32, 1), {setting});
    Warnings warnings;
    std::vector<double> fractions;
    const Image whole = Renderer(scene, warnings)
                            .render({.on_progress = [&](double done) { fractions.push_back(done); }})
                            .image;
    EXPECT_TRUE(std::ranges::is_sorted(fractions));
    EXPECT_GT(std::ranges::count_if(fractions, [](double done) { return done > 0 && done < 0.8; }), 3);

    const size_t midway = std::ranges::lower_bound(fractions, 0.4) - fractions.begin();
    for (const size_t calls : {size_t{2}, midway}) {
      remove(file_);
      Renderer renderer(scene, warnings);
      std::atomic<bool> stop = false;
      size_t heard = 0;
      const RenderResult cut =
          renderer.render({.on_progress = [&](double) { stop = ++heard >= calls; }, .stop = &stop});
      EXPECT_TRUE(cut.interrupted);
      EXPECT_FALSE(exists(file_));
      EXPECT_TRUE(near(mean(cut.image), mean(whole), 0.15f));
      EXPECT_EQ(largest_difference(renderer.render().image, whole), 0);
    }
    remove(file_);
  }
}

TEST_F(Cache, GivesWayToTheTimeLimit) {
  render_and_warn(cached(room(256, 0), {"gi.view_rate=16384", "render.time=0.05"}));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("time limit")));
  EXPECT_FALSE(exists(file_));
}

TEST_F(Cache, StaysWithinItsMemoryOnA500KilometrePlane) {
  const Scene scene = parse(R"(
[camera]
position = [0, 0.1, 0.4]
look_at = [0, 0.05, 0]
[lights]
sky = { type = "environment" }
[objects]
ground = { shape = "rectangle", size = 500000, rotate = [-90, 0, 0] }
ball = { shape = "sphere", radius = 0.05, position = [0, 0.05, 0] }
)",
                            64, 16);
  const Color truth = mean(render(scene));
  EXPECT_TRUE(near(mean(render(cached(scene))), truth, 0.01f));
  EXPECT_LT(file_size(file_), 1 << 20);

  remove(file_);
  EXPECT_TRUE(near(mean(render_and_warn(cached(scene, {"gi.cache_memory=0.05"}))), truth, 0.01f));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("gi.cache_memory")));
  EXPECT_LT(file_size(file_), 0.05 * (1 << 20));
}

}  // namespace
}  // namespace lambent::testing
