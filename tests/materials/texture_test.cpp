#include <OpenImageIO/imageio.h>
#include <gmock/gmock.h>

#include "base/files.h"
#include "compile/compile.h"
#include "formats/load.h"
#include "image/color.h"
#include "image/floats.h"
#include "image/read.h"
#include "render/harness.h"

namespace lambent::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Textures : public ::testing::Test {
 protected:
  // `values` repeat until the image is full.
  std::string make(const std::string& name, OIIO::ImageSpec spec, const std::vector<float>& values) {
    std::vector<float> all(spec.image_pixels() * spec.nchannels);
    for (size_t i = 0; i < all.size(); ++i) all[i] = values[i % values.size()];
    if (spec.nchannels == 2) spec.channelnames = {"Y", "A"};
    if (spec.nchannels == 2) spec.alpha_channel = 1;
    spec.attribute("oiio:UnassociatedAlpha", 1);
    const auto output = OIIO::ImageOutput::create(name);
    EXPECT_TRUE(output->open((folder / name).string(), spec) &&
                output->write_image(OIIO::TypeFloat, all.data()) && output->close());
    return (folder / name).string();
  }

  // A glowing card that fills the film.
  static Scene card(const std::string& texture, uint32_t side, const std::string& more = "") {
    return parse(
        fmt::format("{}\ncamera = {{ type = 'orthographic', position = [0, 0, 1], size = 2 }}\n"
                    "[objects.card]\nshape = 'rectangle'\nmaterial = {{ type = 'diffuse', color = 0, "
                    "emission = {{ filter = 'nearest', {} }} }}",
                    more, texture),
        side, 1);
  }

  static kernel::FlatScene compiled(const Scene& scene) {
    Warnings warnings;
    return compile(scene, warnings);
  }

  ScratchFolder folder;
};

TEST_F(Textures, LargeOnesAreReadInPlaceAndACutOneIsNamed) {
  for (const int channels : {3, 4}) {
    const std::string file =
        make("a.tga", {1024, 1024, channels, OIIO::TypeUInt8}, {0.9f, 0.1f, 0.4f, 1, 0.6f});
    const Scene scene = card(fmt::format("file = '{}'", file), 4);
    EXPECT_TRUE(compiled(scene).byte_texels ==
                std::get<ByteImage>(read_texture(file, "auto", "lin_rec709")).pixels);
    std::filesystem::resize_file(file, std::filesystem::file_size(file) / 2);
    EXPECT_THAT([&] { compiled(scene); }, ThrowsMessage<Error>(HasSubstr("a.tga")));
  }
}

TEST_F(Textures, StayInTheirPrecisionAndReadAsFloatsWould) {
  const std::vector<float> values{0.9f, 0.02f, 0.4f, 1, 0.65f, 0.00003f, 0.3f};
  for (const auto& [name, type] : {std::pair("a.png", OIIO::TypeUInt8), std::pair("a.png", OIIO::TypeUInt16),
                                   std::pair("a.exr", OIIO::TypeHalf), std::pair("a.exr", OIIO::TypeFloat)}) {
    for (const int channels : {1, 2, 3, 4}) {
      const std::string file = make(name, {5, 5, channels, type}, values);
      for (const char* space : {"lin_rec709", "ACEScg"}) {
        SCOPED_TRACE(fmt::format("{} x {} in {}", channels, type.c_str(), space));
        const Image expected = as_floats(read_texture(file, "auto", space));
        const std::string settings = fmt::format("color.space = '{}'", space);
        const Scene scene = card(fmt::format("file = '{}'", file), 5, settings);
        const kernel::FlatScene flat = compiled(scene);
        const size_t size = 25 * type.size() * (channels == 3 ? 4 : channels);
        EXPECT_EQ(flat.byte_texels.size() * 4 + flat.float_texels.size() * 16, (size + 3) / 4 * 4);
        const Image color = render(scene),
                    alpha = render(card(fmt::format("file = '{}', channel = 'alpha'", file), 5, settings));
        for (size_t i = 0; i < expected.pixels.size(); ++i) {
          ASSERT_TRUE(near(color.pixels[i].xyz(), expected.pixels[i].xyz(), 1e-3f)) << i;
          ASSERT_NEAR(alpha.pixels[i].x, expected.pixels[i].w, 1e-6) << i;
        }
      }
    }
  }
}

TEST_F(Textures, OneFileIsStoredOnceForAllItsUses) {
  make("a.png", {8, 8, 3, OIIO::TypeUInt8}, {0.5f});
  const Scene scene =
      parse(fmt::format("camera.position = [0, 0, 5]\n[objects.a]\nshape = 'sphere'\nmaterial = {{ type = "
                        "'plastic', color.file = "
                        "'{0}/a.png', roughness.file = '{0}/./a.png', opacity = {{ file = '{0}/a.png', "
                        "color_space = 'srgb' }} }}",
                        folder.path().string()));
  EXPECT_EQ(compiled(scene).byte_texels.size(), 64);
}

TEST_F(Textures, TilesLieOnTheirSquaresAndTheMissingAreBlack) {
  make("skin.1001.png", {1, 1, 3, OIIO::TypeUInt8}, {1, 0, 0});
  make("skin.1002.png", {1, 2, 3, OIIO::TypeUInt16}, {0, 1, 0, 0, 0, 1});
  make("SKIN.1011.png", {3, 3, 1, OIIO::TypeUInt8}, {1});
  make("skin.0999.png", {1, 1, 1, OIIO::TypeUInt8}, {1});
  const auto tiled = [&](const char* name) {
    return card(fmt::format("file = '{}', matrix = [2, 0, 0, 0, 2, 0]", (folder / name).string()), 4);
  };
  const Image image = render(tiled("skin.<UDIM>.png"));
  EXPECT_TRUE(near(image.at(1, 3).xyz(), {1, 0, 0}, 1e-3f));
  EXPECT_TRUE(near(image.at(2, 2).xyz(), {0, 1, 0}, 1e-3f));
  EXPECT_TRUE(near(image.at(3, 3).xyz(), {0, 0, 1}, 1e-3f));
  EXPECT_TRUE(near(image.at(0, 0).xyz(), {1, 1, 1}, 1e-3f));
  EXPECT_EQ(max_component(image.at(3, 0).xyz()), 0);

  EXPECT_THAT([&] { validate(tiled("other.<UDIM>.png")); },
              ThrowsMessage<Error>(HasSubstr("other.<UDIM>.png")));
  folder.write("skin.1003.png", "not a picture");
  EXPECT_THAT([&] { compiled(tiled("skin.<UDIM>.png")); }, ThrowsMessage<Error>(HasSubstr("skin.1003.png")));
}

TEST_F(Textures, ADamagedExrGetsOneLineAndPrintsNothing) {
  std::vector<float> values(997);
  for (size_t i = 0; i < values.size(); ++i) values[i] = std::sin(static_cast<float>(i * i));
  const std::string whole = read_file(make("a.exr", {64, 64, 3, OIIO::TypeFloat}, values));
  for (const size_t size : {size_t{100}, whole.size() / 2}) {
    ::testing::internal::CaptureStderr();
    EXPECT_THAT(
        [&] { read_image(folder.write("cut.exr", whole.substr(0, size))); },
        ThrowsMessage<Error>(::testing::AllOf(HasSubstr("damaged"), ::testing::Not(HasSubstr("\n")))));
    EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
  }
}

TEST(WorkingSpace, ColoursKeepTheirLookWhenALaterFileChangesIt) {
  const ScratchFolder folder;
  const auto model = folder.write("model.gltf", R"({"asset": {"version": "2.0"},
    "buffers": [{"byteLength": 36, "uri": "data:application/octet-stream;base64,AACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAAAAAAAAAAAAIA/"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "COLOR_0": 0}, "material": 0}]}],
    "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "color": [1, 0, 0]}]}},
    "nodes": [{"mesh": 0}, {"extensions": {"KHR_lights_punctual": {"light": 0}}}], "scenes": [{"nodes": [0, 1]}]})");
  const auto wide = folder.write(
      "wide.toml", "color.space = 'ACEScg'\nlights.own = { type = 'point', color = 'lin_rec709(1, 0, 0)' }");
  const Color red = rec709_to("ACEScg").x;
  for (const auto& files : {std::array{model, wide}, std::array{wide, model}}) {
    Warnings warnings;
    const Scene scene = load_scene(files, warnings);
    EXPECT_THAT(warnings.messages(), ::testing::IsEmpty());
    EXPECT_TRUE(near(scene.materials.at(0).openpbr.base_color.value, red, 1e-4f));
    const auto is_point = [](const Light& light) { return light.kind == LightKind::kPoint; };
    EXPECT_EQ(std::ranges::count_if(scene.lights, is_point), 2);
    for (const Light& light : scene.lights) EXPECT_TRUE(!is_point(light) || near(light.color, red, 1e-4f));
    const auto mesh = std::ranges::find(scene.objects, Shape::kMesh, &Object::shape)->mesh;
    EXPECT_TRUE(near(mesh->attributes.at(0).values.at(0), red, 1e-4f));
  }
}

TEST(VertexColours, AreNamedOnlyIfNothingReadsThem) {
  const ScratchFolder folder;
  const auto mesh = folder.write(
      "a.ply",
      "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
      "property float red\nproperty float green\nproperty float blue\nelement face 1\nproperty list uchar "
      "int vertex_indices\n"
      "end_header\n0 0 0 1 0 0\n1 0 0 1 0 0\n0 1 0 1 0 0\n3 0 1 2\n");
  Warnings bare, painted;
  read_scene(mesh, bare);
  EXPECT_THAT(bare.messages(), ::testing::ElementsAre(HasSubstr("vertex colours")));
  read_scene(folder.write("a.toml",
                          "[objects.a]\nfile = 'a.ply'\nmaterial = { type = 'diffuse', color = { type = "
                          "'attribute', attribute = 'color' } }"),
             painted);
  EXPECT_THAT(painted.messages(), ::testing::IsEmpty());
}

}  // namespace
}  // namespace lambent::testing
