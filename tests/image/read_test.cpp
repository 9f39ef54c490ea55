#include "image/read.h"

#include <OpenImageIO/imageio.h>

#include <numeric>

#include "base/files.h"
#include "image/color.h"
#include "pixels.h"
#include "support/files.h"

namespace lambent::testing {
namespace {

namespace fs = std::filesystem;
using OIIO::ImageSpec;

class ReadImage : public ::testing::Test {
 protected:
  // `values` repeat until the image is full, and are stored as they are.
  fs::path make(const std::string& name, ImageSpec spec, const std::vector<float>& values) {
    std::vector<float> all(spec.image_pixels() * spec.nchannels);
    for (size_t i = 0; i < all.size(); ++i) all[i] = values[i % values.size()];
    if (!spec.find_attribute("oiio:UnassociatedAlpha")) spec.attribute("oiio:UnassociatedAlpha", 1);
    const auto output = OIIO::ImageOutput::create(name);
    EXPECT_TRUE(output->open((folder / name).string(), spec) &&
                output->write_image(OIIO::TypeFloat, all.data()) && output->close())
        << output->geterror();
    return folder / name;
  }

  static ByteImage bytes(const fs::path& file, const std::string& color_space = "auto") {
    return std::get<ByteImage>(read_texture(file, color_space, "lin_rec709"));
  }
  static Image floats(const fs::path& file, const std::string& color_space = "auto",
                      const std::string& working_space = "lin_rec709") {
    return std::get<Image>(read_texture(file, color_space, working_space));
  }

  ScratchFolder folder;
};

TEST_F(ReadImage, OnePngIsSrgbAsColourAndUntouchedAsData) {
  const fs::path file = make("flat.png", {2, 2, 3, OIIO::TypeUInt8}, {128 / 255.f, 64 / 255.f, 1});
  EXPECT_TRUE(bytes(file).srgb);
  EXPECT_FALSE(bytes(file, "raw").srgb);
  EXPECT_EQ(bytes(file).pixels, std::vector<uint32_t>(4, 0xffff4080));
  EXPECT_EQ(bytes(file, "raw").pixels, bytes(file).pixels);
  EXPECT_THAT(read_image(file).at(1, 1), is_pixel({0.21586f, 0.05127f, 1, 1}));
}

TEST_F(ReadImage, GreyFillsAllThreeColours) {
  EXPECT_EQ(bytes(make("y.png", {1, 1, 1, OIIO::TypeUInt8}, {0.2f})).pixels[0], 0xff333333);
  ImageSpec with_alpha(1, 1, 2, OIIO::TypeUInt8);
  with_alpha.channelnames = {"Y", "A"};
  with_alpha.alpha_channel = 1;
  EXPECT_EQ(bytes(make("ya.png", with_alpha, {0.2f, 0.4f})).pixels[0], 0x66333333u);
}

TEST_F(ReadImage, SixteenBitsKeepTheirPrecision) {
  const fs::path file = make("deep.png", {1, 1, 3, OIIO::TypeUInt16}, {0.5f, 0.501f, 0});
  EXPECT_THAT(floats(file, "raw").at(0, 0), is_pixel({0.5f, 0.501f, 0, 1}));
  EXPECT_THAT(floats(file).at(0, 0), is_pixel({0.21404f, 0.21497f, 0, 1}));
}

TEST_F(ReadImage, CmykBecomesRgb) {
  ImageSpec spec(1, 1, 3, OIIO::TypeUInt8);
  spec.attribute("tiff:ColorSpace", "CMYK");
  EXPECT_EQ(bytes(make("ink.tif", spec, {1, 0.2f, 0})).pixels[0], 0xff0033ff);
}

TEST_F(ReadImage, TexturesAreNeverMultipliedByAlpha) {
  for (const char* name : {"a.png", "a.tif", "a.tga", "a.webp"}) {
    const fs::path file = make(name, {4, 4, 4, OIIO::TypeUInt8}, {1, 1, 1, 0.2f});
    EXPECT_EQ(bytes(file).pixels[0], 0x33ffffffu) << name;
    EXPECT_THAT(read_image(file).at(0, 0), is_pixel({0.2f, 0.2f, 0.2f, 0.2f})) << name;
  }
  ImageSpec multiplied(1, 1, 4, OIIO::TypeUInt8);
  multiplied.attribute("oiio:UnassociatedAlpha", 0);
  EXPECT_EQ(bytes(make("b.tif", multiplied, {0.2f, 0.2f, 0, 0.2f})).pixels[0], 0x3300ffffu);
  const fs::path exr = make("a.exr", {1, 1, 4, OIIO::TypeFloat}, {1, 0.5f, 0, 0.25f});
  EXPECT_THAT(floats(exr).at(0, 0), is_pixel({4, 2, 0, 0.25f}));
  EXPECT_THAT(read_image(exr).at(0, 0), is_pixel({1, 0.5f, 0, 0.25f}));
}

TEST_F(ReadImage, TexturesArriveInTheWorkingSpace) {
  const fs::path red = make("red.png", {1, 1, 3, OIIO::TypeUInt8}, {1, 0, 0});
  EXPECT_THAT(floats(red, "auto", "ACEScg").at(0, 0), is_pixel({0.6131f, 0.0702f, 0.0206f, 1}));
  const fs::path grey = make("grey.png", {1, 1, 1, OIIO::TypeUInt8}, {0.2f});
  const float decoded = std::pow(0.2f, 2.2f);
  EXPECT_THAT(floats(grey, "g22_rec709").at(0, 0), is_pixel({decoded, decoded, decoded, 1}));
}

TEST_F(ReadImage, ChromaticitiesAgreeWithTheNamedSpace) {
  ImageSpec spec(1, 1, 3, OIIO::TypeFloat);
  const Chromaticities ap1{0.713f, 0.293f, 0.165f, 0.83f, 0.128f, 0.044f, 0.32168f, 0.33767f};
  spec.attribute("chromaticities", {OIIO::TypeDesc::FLOAT, 8}, ap1.data());
  const fs::path file = make("ap1.exr", spec, {0.6f, 0.3f, 0.1f});
  EXPECT_THAT(floats(file).at(0, 0), is_pixel(floats(file, "ACEScg").at(0, 0)));
  EXPECT_THAT(floats(file, "auto", "ACEScg").at(0, 0), is_pixel({0.6f, 0.3f, 0.1f, 1}, 0));
}

TEST_F(ReadImage, AnUnfamiliarInteropIdIsTriedWithOciosPrefixAndThenPassedOver) {
  ImageSpec spec(1, 1, 3, OIIO::TypeFloat);
  const Chromaticities ap1 = chromaticities_of("ACEScg");
  spec.attribute("chromaticities", {OIIO::TypeDesc::FLOAT, 8}, ap1.data());
  const auto warnings_with = [&](const std::string& id, const std::string& meant) {
    spec.attribute("colorInteropID", id);
    const fs::path file = make(meant + ".exr", spec, {0.6f, 0.3f, 0.1f});
    EXPECT_THAT(floats(file).at(0, 0), is_pixel(floats(file, meant).at(0, 0))) << id;
    Warnings warnings;
    read_image_info(file, warnings);
    return warnings.messages();
  };
  EXPECT_THAT(warnings_with("lin_awg4_scene", "Linear ARRI Wide Gamut 4"), ::testing::IsEmpty());
  EXPECT_THAT(warnings_with("studio:own", "ACEScg"),
              ::testing::ElementsAre(::testing::HasSubstr("studio:own")));
}

TEST_F(ReadImage, FindsTheColoursAmongLayers) {
  ImageSpec spec(1, 1, 6, OIIO::TypeFloat);
  spec.channelnames = {"View.AO.R",       "View.AO.G",       "View.AO.B",
                       "View.Combined.R", "View.Combined.G", "View.Combined.B"};
  spec.alpha_channel = -1;
  const fs::path file = make("layers.exr", spec, {9, 9, 9, 1, 2, 3});
  EXPECT_THAT(read_image(file).at(0, 0), is_pixel({1, 2, 3, 1}));
  const LayeredImage layered = read_layers(file, [](const std::string&) { return true; });
  EXPECT_THAT(layered.image.at(0, 0), is_pixel({1, 2, 3, 1}));
  ASSERT_EQ(layered.layers.size(), 1);
  EXPECT_EQ(layered.layers[0].name, "View.AO");
  EXPECT_THAT(layered.layers[0].values, ::testing::ElementsAre(9, 9, 9));
}

TEST_F(ReadImage, TilesAndBandsLandInPlace) {
  std::vector<float> ramp(size_t{70} * 600);
  std::iota(ramp.begin(), ramp.end(), 0.f);
  for (const int tile : {0, 32}) {
    ImageSpec spec(70, 600, 1, OIIO::TypeFloat);
    spec.tile_width = spec.tile_height = tile;
    // The data window sticks out to the left and above.
    spec.x = -3;
    spec.y = -5;
    const Image image = read_image(make("ramp.exr", spec, ramp));
    for (uint32_t y = 0; y < 600; ++y) {
      for (uint32_t x = 0; x < 70; ++x) {
        ASSERT_EQ(image.at(x, y).x, x < 67 && y < 595 ? ramp[(y + 5) * 70 + x + 3] : 0) << x << ',' << y;
      }
    }
  }
}

TEST_F(ReadImage, AWrongOrUpperCaseExtensionChangesNothing) {
  const fs::path png = make("a.png", {1, 1, 3, OIIO::TypeUInt8}, {1, 0, 0});
  for (const char* name : {"Côté gauche.PNG", "really a png.jpg"}) {
    EXPECT_EQ(bytes(folder.write(name, read_file(png))).pixels[0], 0xff0000ff) << name;
  }
}

TEST_F(ReadImage, RefusesFilesThatAreCutShort) {
  std::vector<float> noise(10007);
  for (size_t i = 0; i < noise.size(); ++i) noise[i] = float(i * i % 251) / 251;
  for (const std::string name :
       {"cut.png", "cut.jpg", "cut.exr", "cut.hdr", "cut.tif", "cut.tga", "cut.bmp"}) {
    const std::string whole = read_file(make(name, {96, 96, 3, OIIO::TypeUInt8}, noise));
    for (const size_t size : {size_t{0}, size_t{10}, whole.size() / 2, whole.size() * 9 / 10}) {
      const fs::path file = folder.write(name, whole.substr(0, size));
      EXPECT_THAT([&] { read_image(file); }, refuses(name)) << name << " at " << size;
    }
  }
}

TEST_F(ReadImage, NamesWhatIsWrong) {
  EXPECT_THAT([&] { read_image(folder / "gone.png"); }, refuses("gone.png': No such file"));
  EXPECT_THAT([&] { read_image(folder.path()); }, refuses("directory"));
  EXPECT_THAT([&] { read_image(folder.write("a.png", "<html>Not found</html>")); }, refuses("not an image"));
  EXPECT_THAT([&] { read_image(folder.write("a.pgm", "P5 30000 30000 255\nabc")); }, refuses("limit"));
  const fs::path file = make("b.png", {1, 1, 3, OIIO::TypeUInt8}, {1});
  EXPECT_THAT([&] { bytes(file, "ACESgc"); }, refuses("did you mean 'ACES"));
}

TEST(CorpusImages, DataWindowsLieInTheirDisplayWindows) {
  SKIP_WITHOUT_CORPUS();
  const Image plain = read_image(corpus_folder() / "images/t01.exr");
  for (const auto& [name, width, left, top] :
       {std::tuple{"t07.exr", 481u, 40u, 40u}, {"t08.exr", 501, 30, 40}}) {
    const Image framed = read_image(corpus_folder() / "images" / name);
    ASSERT_EQ(framed.width, width);
    EXPECT_THAT(framed.at(left - 1, top), is_pixel({0, 0, 0, 0}));
    for (uint32_t y = 0; y < plain.height; ++y) {
      for (uint32_t x = 0; x < plain.width; ++x) {
        ASSERT_TRUE(framed.at(x + left, y + top).xyz() == plain.at(x, y).xyz()) << name;
      }
    }
  }
}

TEST(CorpusImages, EveryOneIsRead) {
  SKIP_WITHOUT_CORPUS();
  for (const char* folder : {"images", "hdri"}) {
    for (const auto& entry : fs::directory_iterator(corpus_folder() / folder)) {
      if (!is_image_file(entry.path())) continue;
      const Image image = read_image(entry.path());
      EXPECT_TRUE(std::ranges::any_of(image.pixels, [](const Vec4f& p) { return p.x > 0; })) << entry.path();
      const bool finite =
          std::ranges::all_of(image.pixels, [](const Vec4f& p) { return is_finite(p.xyz()); });
      EXPECT_EQ(finite, entry.path().stem() != "BrightRingsNanInf") << entry.path();
    }
  }
}

TEST(CorpusImages, LuminanceChromaInCieXyzBecomesRec709) {
  SKIP_WITHOUT_CORPUS();
  // The file's second channel is CIE Y, which is luminance.
  const Image image = read_image(corpus_folder() / "images/XYZ_YC.exr");
  const auto raw = std::get<Image>(read_texture(corpus_folder() / "images/XYZ_YC.exr", "raw", "lin_rec709"));
  for (size_t i = 0; i < image.pixels.size(); ++i) {
    ASSERT_NEAR(luminance(image.pixels[i].xyz()), raw.pixels[i].y, 1e-3);
  }
}

TEST(CorpusImages, ACubeMapIsNotTakenForALatitudeLongitudeMap) {
  SKIP_WITHOUT_CORPUS();
  EXPECT_THAT([] { read_texture(corpus_folder() / "hdri/WavyLinesCube.exr", "auto", "lin_rec709"); },
              refuses("cube maps"));
  EXPECT_EQ(read_image(corpus_folder() / "hdri/WavyLinesCube.exr").height, 6 * 256u);
}

}  // namespace
}  // namespace lambent::testing
