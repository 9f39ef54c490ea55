#include "support/files.h"

#include <map>

#include "image/ids.h"
#include "image/read.h"
#include "render/outputs.h"
#include "render/pass_header.h"
#include "render/pictures.h"
#include "render/relight.h"
#include "results.h"

namespace lambent::testing {
namespace {

using enum Layer::Kind;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class PassFiles : public ::testing::Test {
 protected:
  PassFiles() {
    scene.cameras.emplace_back();
    scene.settings.film.resolution = {5, 300};
    Layer& key = add_flat(result, "key", "RGB", kLight, {0.25f, 0.125f, 0});
    key.expression = "C.*<L.'key'>";
    key.dialect = "osl";
    add_flat(result, "fill", "RGB", kLight, {0.25f, 0.125f, 0.5f});
    add_flat(result, "albedo", "RGB", kData, {0.5f, 0.25f, 1});
    add_flat(result, "normal", "XYZ", kData, {0, 1, -0.5f});
    add_layer(result, "depth", "Z", kExact,
              [](uint32_t x, uint32_t y, size_t) { return float(y) + float(x) / 7; });
    add_flat(result, "id", "Y", kExact, {16777215});
    for (const char* rank : {"crypto00", "crypto01", "crypto02"})
      add_flat(result, rank, "RGBA", kExact, {kBunny, 1, 0, 0});
    result.manifests = {{"crypto", true, {{"bunny", kBunny}, {"\"é\"", 1}}},
                        {"id", false, {{"bunny", 16777215}}}};
    result.sets = {{"key", "fill"}};
  }

  size_t write(const std::string& name) const {
    return 1 + ImageWriter(scene).write(folder / name, result).pass_files;
  }
  StoredRender read(const std::string& name) const {
    return read_render(folder / name, [](const std::string&) { return true; });
  }
  std::map<std::string, std::string> header(const std::string& name) const {
    std::map<std::string, std::string> texts;
    for (const Attribute& attribute :
         read_layers(folder / name, [](const std::string&) { return false; }).attributes) {
      if (const auto* text = std::get_if<std::string>(&attribute.value)) texts[attribute.name] = *text;
    }
    return texts;
  }
  Color shown(const std::string& layer, uint32_t y = 0) const {
    return picture_of(result, *find_layer(result, layer), {}).image.at(0, y).xyz();
  }

  const float kBunny = cryptomatte_id("bunny");
  Scene scene;
  RenderResult result = blank(5, 300, {0.5f, 0.25f, 0.5f, 1});
  ScratchFolder folder;
  Warnings warnings;
};

TEST_F(PassFiles, AHalfFloatExrGivesBackEveryLayerAndExactOnesExactly) {
  scene.settings.film.resolution = {10, 400};
  scene.settings.film.crop = {2, 50, 7, 350};
  scene.settings.color.space = "ACEScg";
  scene.settings.color.exposure = 2;
  EXPECT_EQ(write("a.exr"), 1);
  const StoredRender stored = read("a.exr");
  ASSERT_EQ(stored.result.layers.size(), result.layers.size());
  for (const Layer& layer : result.layers) {
    EXPECT_THAT(*find_layer(stored.result, layer.name),
                ::testing::FieldsAre(layer.name, layer.channels, layer.values, layer.kind, layer.expression,
                                     layer.dialect));
  }
  EXPECT_EQ(stored.result.sets, result.sets);
  EXPECT_TRUE(stored.options.half);
  EXPECT_EQ(stored.options.color.working_space, "lin_ap1_scene");
  EXPECT_EQ(stored.options.color.exposure, 2);
  EXPECT_THAT(stored.options.crop.value_or(Crop{}).origin, ElementsAre(2, 50));
}

TEST_F(PassFiles, TheHeaderHasCryptomattesMetadata) {
  write("a.exr");
  auto texts = header("a.exr");
  const std::string key =
      fmt::format("cryptomatte/{:07x}/", std::bit_cast<uint32_t>(cryptomatte_id("crypto")) >> 4);
  EXPECT_EQ(texts[key + "name"], "crypto");
  EXPECT_EQ(texts[key + "hash"], "MurmurHash3_32");
  EXPECT_EQ(texts[key + "conversion"], "uint32_to_float32");
  EXPECT_EQ(texts[key + "manifest"], R"({"\"\u00e9\"":"3f800000","bunny":"13851a76"})");
  EXPECT_EQ(texts["lambent:pass/id/manifest"], R"({"bunny":16777215})");
}

TEST_F(PassFiles, SeparateFilesHaveBareChannelsAndKeepCryptomatteTogether) {
  scene.settings.film.separate_passes = true;
  EXPECT_EQ(write("a.exr"), 8);
  EXPECT_THAT(read_image_info(folder / "a.exr", warnings).channels, ElementsAre("R", "G", "B", "A"));
  EXPECT_THAT(read_image(folder / "a.normal.exr").at(0, 0), ::testing::FieldsAre(0, 1, -0.5f, 1));
  EXPECT_EQ(read_image(folder / "a.depth.exr").at(1, 299).x, 299 + 1.f / 7);
  EXPECT_EQ(header("a.key.exr")["lambent:pass/key/expression"], "C.*<L.'key'>");
  EXPECT_EQ(read_image_info(folder / "a.crypto.exr", warnings).channels.size(), 12);
  EXPECT_EQ(write("a.png"), 8);
  EXPECT_NEAR(read_image(folder / "a.key.png").at(0, 0).x, 0.25, 0.005);

  scene.sources = {folder / "a.albedo.png"};
  EXPECT_THAT([&] { write("a.png"); }, refuses("the scene reads that file"));
}

TEST_F(PassFiles, ACatchersPngOverThePlateIsTheComposite) {
  // Nothing; a shadow with red bounce light in it; the object's edge over that; light with no shadow.
  result = blank(4, 1, {0, 0, 0, 0});
  result.image.at(2, 0) = {0.1f, 0.2f, 0.3f, 0.5f};
  add_layer(result, kCatcherShadow, "RGB", kData,
            [](uint32_t x, uint32_t, size_t) { return x % 3 == 0 ? 1 : 0.25f; });
  add_layer(result, kCatcherLight, "RGB", kLight,
            [](uint32_t x, uint32_t, size_t c) { return x > 0 && c == 0 ? 0.1f : 0; });
  write("a.png");
  write("a.hdr");
  const Color plate{0.6f, 0.5f, 0.4f};
  for (uint32_t x = 0; x < 4; ++x) {
    const Vec4f front = result.image.at(x, 0);
    const auto composite = [&](const Color& behind) {
      return front.xyz() +
             (behind * color_at(result.layers[0], x) + color_at(result.layers[1], x)) * (1 - front.w);
    };
    const Vec4f png = read_image(folder / "a.png").at(x, 0);
    EXPECT_LT(length(png.xyz() + plate * (1 - png.w) - composite(x < 3 ? plate : plate * 0.9f)), 0.006f) << x;
    EXPECT_LT(length(read_image(folder / "a.hdr").at(x, 0).xyz() - composite({0, 0, 0})), 0.006f) << x;
  }
}

TEST_F(PassFiles, DataAreDrawnWithinRange) {
  EXPECT_THAT(shown("normal"),
              ::testing::FieldsAre(srgb_to_linear(0.5f), srgb_to_linear(1), srgb_to_linear(0.25f)));
  EXPECT_NEAR(linear_to_srgb(shown("depth", 150).x), 0.5, 0.02);
  EXPECT_GT(length(shown("id") - shown("crypto00")), 0.05f);
  ImageWriter(scene).write_contact_sheet(folder / "sheet.png", result);
  const Image sheet = read_image(folder / "sheet.png");
  const auto count = [&](const Color& color) {
    return std::ranges::count_if(sheet.pixels,
                                 [&](const Vec4f& p) { return length(p.xyz() - color) < 0.01f; });
  };
  for (const char* layer : {"key", "fill", "albedo", "normal", "id", "crypto00"})
    EXPECT_EQ(count(shown(layer)), 1500) << layer;
}

TEST_F(PassFiles, RelightAddsGainLessOneTimesThePass) {
  add_flat(result, "key_noisy", "RGB", kLight, {9, 9, 9});
  relight(result, std::vector<Gain>{{"*", {0, 0, 0}}, {"key", {2, 4, 1}}}, warnings);
  EXPECT_THAT(result.image.at(4, 299), ::testing::FieldsAre(0.5f, 0.5f, 0, 1));
  EXPECT_THAT(warnings.messages(), ElementsAre());

  const auto gain = [&](const char* name) {
    relight(result, std::vector<Gain>{{name, {2, 2, 2}}}, warnings);
  };
  EXPECT_THAT([&] { gain("fil"); }, refuses("did you mean 'fill'"));
  EXPECT_THAT([&] { gain("albedo"); }, refuses("takes no gain"));
  add_flat(result, "direct", "RGB", kLight, {0, 0, 0});
  result.sets.push_back({"direct"});
  gain("*");
  EXPECT_THAT(warnings.messages(), ElementsAre(HasSubstr("not of one set")));
}

}  // namespace
}  // namespace lambent::testing
