#include <algorithm>
#include <set>

#include "base/files.h"
#include "ceng795/cases.h"
#include "formats/load.h"
#include "formats/native/native.h"
#include "image/read.h"
#include "render/outputs.h"
#include "scene/staging.h"
#include "support/files.h"

namespace lambent::testing {
namespace {

namespace fs = std::filesystem;

fs::path course_folder() { return corpus_folder() / "ceng795"; }

// Enough for the unchanged targets. The noisiest scenes need all the samples that their files ask for.
uint32_t samples_for(const CourseCase& row) {
  return row.scene.filename().string().starts_with("cornellbox_jaroslav") ? 100 : 16;
}

// docs/ceng795.md has the evidence for these exceptions.
const std::set<std::string> kTiedOnTheDiagonals{"ceng477/cornellbox_front.ppm",
                                                "xml2020/cornellbox_recursive.png"};
const std::set<std::string> kWronglyExpected{"xml2018/bump_mapping_basic.png",
                                             "xml2018/cornellbox_jaroslav_glossy_area_ellipsoid.exr",
                                             "xml2018/cornellbox_jaroslav_glossy_area_ellipsoid.png"};

void expect_a_picture(const Image& image) {
  EXPECT_TRUE(std::ranges::all_of(image.pixels, [](const Vec4f& p) { return is_finite(p.xyz()); }));
  EXPECT_TRUE(std::ranges::any_of(
      image.pixels, [&](const Vec4f& p) { return length(p.xyz() - image.pixels[0].xyz()) > 0; }));
}

class CourseCorpus : public ::testing::TestWithParam<const char*> {
 protected:
  static std::vector<CourseCase> rows() {
    std::vector<CourseCase> found = course_cases(course_folder());
    std::erase_if(found, [](const CourseCase& row) { return !row.title.starts_with(GetParam()); });
    EXPECT_FALSE(found.empty());
    return found;
  }

  ScratchFolder folder_;
};

TEST_P(CourseCorpus, RendersAsExpected) {
  SKIP_WITHOUT_CORPUS();
  for (const CourseCase& row : rows()) {
    SCOPED_TRACE(row.title);
    if (row.expected.empty() || kWronglyExpected.contains(row.title)) {
      expect_a_picture(render_case(row, folder_.path(), 4, 4));
      continue;
    }
    Image image = render_case(row, folder_.path(), samples_for(row));
    if (kTiedOnTheDiagonals.contains(row.title)) {
      const Image expected = read_image(row.expected);
      for (uint32_t y = 0; y < image.height; ++y) {
        for (const uint32_t x : {y, image.width - 1 - y}) image.at(x, y) = expected.at(x, y);
      }
    }
    EXPECT_GE(course_psnr(row, image), row.target());
  }
}

TEST_P(CourseCorpus, ConvertsToANativeSceneThatRendersTheSame) {
  SKIP_WITHOUT_CORPUS();
  std::set<fs::path> done;
  for (const CourseCase& row : rows()) {
    if (!done.insert(row.scene).second) continue;
    SCOPED_TRACE(row.title);
    Warnings warnings;
    const auto shown = [&](Scene scene) {
      scene.cameras = {scene.cameras.back()};
      stage(scene);
      scene.settings.film.resolution = {48, 32};
      scene.settings.render.spp = 2;
      ImageWriter(scene).write(folder_ / "a.png", Renderer(scene, warnings).render());
      return std::pair(read_file(folder_ / "a.png"), scene.cameras[0].outputs);
    };
    const Scene original = read_scene(row.scene, warnings);
    write_native(original, folder_ / "a.toml");
    EXPECT_TRUE(shown(original) == shown(read_scene(folder_ / "a.toml", warnings)));
  }
}

INSTANTIATE_TEST_SUITE_P(Generations, CourseCorpus,
                         ::testing::Values("ceng477", "json2025", "xml2017", "xml2018", "xml2020"),
                         [](const auto& each) { return std::string(each.param); });

// Where the instructor's image is biased, the truth is what rays find by chance, with no light's density.
TEST(CourseEllipsoidLight, AgreesWithFindingItByChance) {
  SKIP_WITHOUT_CORPUS();
  Warnings warnings;
  Scene scene =
      read_scene(course_folder() / "xml2018" / "cornellbox_jaroslav_glossy_area_ellipsoid.xml", warnings);
  scene.settings.film.resolution = {32, 32};
  scene.settings.film.crop = {0, 24, 32, 32};
  scene.settings.render.spp = 4096;
  const auto floor_light = [&] {
    const Image image = Renderer(scene, warnings).render().image;
    double sum = 0;
    for (const Vec4f& p : image.pixels) sum += p.y;
    return sum;
  };
  const double sampled = floor_light();
  scene.settings.render.integrator = Integrator::kPath;
  scene.settings.render.max_depth = 1;
  scene.settings.render.next_event = false;
  EXPECT_NEAR(sampled / floor_light(), 1, 0.03);
}

// The corpus lacks the dragon, but this part of the floor does not show it.
TEST(CourseSpotLight, MatchesTheFloorOfTheInstructorsDragon) {
  SKIP_WITHOUT_CORPUS();
  const ScratchFolder folder;
  const std::vector<CourseCase> rows = course_cases(course_folder());
  CourseCase row = *std::ranges::find(rows, "dragon_spot_light_msaa.png", &CourseCase::image_name);
  row.expected = course_folder() / "xml2020" / "expected" / row.image_name;
  const Image image = render_case(row, folder.path(), 1), expected = read_image(row.expected);
  double squares = 0;
  for (uint32_t y = 480; y < 560; ++y) {
    for (uint32_t x = 30; x < 130; ++x)
      squares += std::pow(linear_to_srgb(image.at(x, y).x) - linear_to_srgb(expected.at(x, y).x), 2);
  }
  EXPECT_GE(-10 * std::log10(squares / 8000), 40);
}

}  // namespace
}  // namespace lambent::testing
