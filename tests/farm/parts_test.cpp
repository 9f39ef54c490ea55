#include <gmock/gmock.h>

#include "base/files.h"
#include "farm/results.h"
#include "image/read.h"
#include "render/part_file.h"

namespace lambent::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

class Parts : public ::testing::Test {
 protected:
  std::vector<fs::path> render_parts(const Scene& scene, uint32_t count, const char* extension = ".part") {
    Renderer renderer(scene, warnings);
    const PartWriter writer(scene);
    std::vector<fs::path> files;
    for (Part part{1, count}; part.number <= count; ++part.number) {
      files.push_back(folder / fmt::format("{}{}", ++written, extension));
      writer.write(files.back(), part, renderer.render({.on_progress = {}, .part = part}));
    }
    return files;
  }

  ScratchFolder folder;
  Warnings warnings;
  int written = 0;
};

TEST(Dealing, GivesEachPixelToOnePartAndEachPartItsShare) {
  for (const auto [width, height, count] :
       {std::array{1u, 1u, 3u}, {37u, 21u, 2u}, {640u, 360u, 7u}, {512u, 512u, 16u}, {1920u, 1080u, 100u}}) {
    std::vector<int> owners(size_t{width} * height);
    for (uint32_t number = 1; number <= count; ++number) {
      const std::vector<PixelRun> runs = pixels_of({number, count}, width, height);
      for (const PixelRun& run : runs) {
        for (uint32_t i = run.first; i < run.first + run.length; ++i) ++owners.at(i);
      }
      if (width > 100) {
        EXPECT_NEAR(1.0 * count * count_pixels(runs) / owners.size(), 1, 0.03);
      }
    }
    EXPECT_EQ(std::ranges::count(owners, 1), std::ssize(owners));
  }
}

TEST_F(Parts, AreOneRenderWhereNothingIsLearned) {
  Scene scene = scene_with_passes(24, 4);
  scene.settings.film.crop = {1, 2, 22, 24};
  const RenderResult whole = Renderer(scene, warnings).render();
  std::vector<fs::path> files = render_parts(scene, 11, ".exr");  // Two have no pixels.
  std::ranges::reverse(files);
  const RenderResult merged = merge_parts(files).result;
  EXPECT_LT(largest_difference(merged.image, whole.image), 1e-4);
  ASSERT_EQ(merged.layers.size(), whole.layers.size());
  for (const Layer& own : whole.layers)
    EXPECT_LT(largest_difference(layer(merged, own.name), layer(whole, own.name)), 1e-4) << own.name;
  EXPECT_EQ(merged.sets, whole.sets);
  EXPECT_EQ(merged.manifests.at(0).ids, whole.manifests.at(0).ids);
  EXPECT_EQ(merged.samples_per_pixel, 4u);
  EXPECT_NO_THROW(read_image(files[0]));
}

TEST_F(Parts, StopAtANoiseLevelAsOneRenderDoes) {
  Scene scene = scene_with_passes(24, 128);
  scene.settings.render.noise = 0.15;
  const float whole = mean(layer(Renderer(scene, warnings).render(), "samples")).x;
  const float merged = mean(layer(merge_parts(render_parts(scene, 3)).result, "samples")).x;
  EXPECT_LT(whole, 120);
  EXPECT_LE(merged, whole);  // A block's rim has fewer neighbours to wait for.
  EXPECT_GT(merged, 0.85 * whole);
}

TEST_F(Parts, AreNoNoisierThanOneRenderThatLearns) {
  Scene scene = scene_with_everything(128, 16);
  scene.settings.render.max_depth = 3;
  scene.passes.push_back({"samples", {}, {}, {}});
  std::vector<RenderResult> wholes, merges;
  for (const uint32_t seed : {1, 2}) {
    scene.settings.render.seed = seed;
    wholes.push_back(Renderer(scene, warnings).render());
    merges.push_back(merge_parts(render_parts(scene, 2)).result);
  }
  EXPECT_TRUE(near(mean(merges[0].image), mean(wholes[0].image), 0.01f));
  EXPECT_NEAR(mean(layer(merges[0], "samples")).x / mean(layer(wholes[0], "samples")).x, 1, 0.02);
  // The square stands for the mean squared error, and is not at the mercy of a few fireflies.
  EXPECT_LT(square(mean_difference(merges[0].image, merges[1].image) /
                   mean_difference(wholes[0].image, wholes[1].image)),
            1.1);
}

TEST_F(Parts, MustBeAllThereOnceAndOfOneRender) {
  Scene scene = parse(kFloorProbe, 16, 1);
  const std::vector<fs::path> own = render_parts(scene, 3), halves = render_parts(scene, 2);
  scene.settings.render.spp = 2;
  const std::vector<fs::path> longer = render_parts(scene, 3);
  scene.materials[0].color.value.x = 0.1f;
  const std::vector<fs::path> other = render_parts(scene, 3);
  const auto expect_refusal = [](const std::vector<fs::path>& files, const char* cause) {
    EXPECT_THAT([&] { merge_parts(files); }, ::testing::ThrowsMessage<Error>(HasSubstr(cause)));
  };
  expect_refusal({own[0], own[2]}, "1 of the 3 parts is missing: 2.");
  expect_refusal({own[0], own[1], own[2], own[1]}, "2/3 is given twice");
  expect_refusal({own[0], halves[1]}, "of 3 parts and the other of 2");
  expect_refusal({own[0], own[1], longer[2]}, "render.spp=2");
  expect_refusal({longer[0], other[1], longer[2]}, "the materials differ");
  expect_refusal({folder.write("text.exr", "no part")}, "is not a part");
  write_file(own[1], read_file(own[1]).substr(0, 100));
  expect_refusal(own, "is damaged");
}

}  // namespace
}  // namespace lambent::testing
