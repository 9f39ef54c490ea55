#include <gmock/gmock.h>

#include <random>

#include "base/files.h"
#include "formats/load.h"
#include "formats/native/native.h"
#include "image/write.h"
#include "render/harness.h"
#include "scene/placements.h"
#include "scene/staging.h"

namespace lambent::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using Triangle = std::array<uint32_t, 3>;

constexpr int kByte = 5121, kShort = 5122, kFloat = 5126;

// A file that starts as a square from -1 to 1 in the XY plane: accessor 0 holds its strip of corners, and 1
// their uvs.
class Gltf : public ::testing::Test {
 protected:
  Gltf() {
    add<float>({-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0}, kFloat, "VEC3", 4);
    add<float>({0, 1, 1, 1, 0, 0, 1, 0}, kFloat, "VEC2", 4);
  }

  size_t add_view(std::string bytes) {
    views += fmt::format(R"({}{{"buffer":0,"byteOffset":{},"byteLength":{}}})", views.empty() ? "" : ",",
                         binary.size(), bytes.size());
    bytes.resize((bytes.size() + 3) / 4 * 4);
    binary += bytes;
    return view_count++;
  }
  template <class T>
  size_t add_view(const std::vector<T>& numbers) {
    return add_view(std::string(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T)));
  }
  template <class T>
  void add(const std::vector<T>& numbers, int type, const char* shape, size_t count,
           const std::string& more = "") {
    accessors += fmt::format(R"({}{{"bufferView":{},"componentType":{},"type":"{}","count":{}{}}})",
                             accessors.empty() ? "" : ",", add_view(numbers), type, shape, count, more);
  }
  // Texture 0 is 2x2: red and green above, blue and white below.
  void add_texture(const char* sampler = "") {
    Image image(2, 2);
    image.pixels = {{1, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 1, 1}, {1, 1, 1, 1}};
    write_image(folder / "made.png", image, {});
    rest += fmt::format(
        R"(,"images":[{{"bufferView":{}}}],"textures":[{{"source":0,"sampler":0}}],"samplers":[{{"magFilter":9728{}}}])",
        add_view(read_file(folder / "made.png")), sampler);
  }
  void unlit(const std::string& core, const std::string& more = "") {
    primitive += R"(,"material":0)";
    rest += fmt::format(
        R"(,"materials":[{{"extensions":{{"KHR_materials_unlit":{{}}}},"pbrMetallicRoughness":{{{}}}{}}}])",
        core, more);
  }

  std::string json(const std::string& uri = "") const {
    return fmt::format(
        R"({{"asset":{{"version":"2.0"}},"buffers":[{{"byteLength":{}{}}}],"bufferViews":[{}],"accessors":[{}],
        "meshes":[{{"primitives":[{{"attributes":{{{}}},{}}}]}}],"nodes":[{}]{}}})",
        binary.size(), uri, views, accessors, attributes, primitive, nodes, rest);
  }
  std::string glb() const {
    const auto word = [](size_t value) {
      const auto bytes = std::bit_cast<std::array<char, 4>>(static_cast<uint32_t>(value));
      return std::string(bytes.data(), 4);
    };
    std::string text = json();
    text.resize((text.size() + 3) / 4 * 4, ' ');
    return "glTF" + word(2) + word(28 + text.size() + binary.size()) + word(text.size()) + "JSON" + text +
           word(binary.size()) + std::string("BIN\0", 4) + binary;
  }
  Scene read(const std::string& bytes, const char* name = "model.GLB") {
    return load_scene(std::array{folder.write(name, bytes)}, warnings, options);
  }
  Scene read() { return read(glb()); }
  Mesh mesh() { return *read().objects.back().mesh; }
  void expect_refused(const char* cause) {
    EXPECT_THAT([&] { read(); }, ThrowsMessage<Error>(HasSubstr(cause)));
  }

  // The square on 4x4 pixels, with no light.
  static Image picture(Scene scene, double from_z = 1) {
    Camera& camera = scene.cameras.emplace_back();
    camera.projection = Projection::kOrthographic;
    camera.transform = look_at({0, 0, from_z}, {0, 0, 0}, {0, 1, 0});
    scene.lights.clear();
    scene.settings.film.resolution = {4, 4};
    scene.settings.film.filter = Filter::kBox;
    scene.settings.render.spp = 64;
    return render(scene);
  }

  ScratchFolder folder;
  Warnings warnings;
  ReadOptions options;
  std::string binary, views, accessors, rest;
  size_t view_count = 0;
  std::string attributes = R"("POSITION":0,"TEXCOORD_0":1)", primitive = R"("mode":5)",
              nodes = R"({"mesh":0})";
};

TEST_F(Gltf, StripsAndFansKeepTheirWinding) {
  EXPECT_THAT(mesh().triangles, ElementsAre(Triangle{0, 1, 2}, Triangle{1, 3, 2}));
  add<uint8_t>({0, 1, 3, 2}, kByte, "SCALAR", 4);
  primitive = R"("mode":6,"indices":2)";
  EXPECT_THAT(mesh().triangles, ElementsAre(Triangle{0, 1, 3}, Triangle{0, 3, 2}));
  primitive = R"("mode":1)";
  EXPECT_TRUE(placements(read()).empty());
  EXPECT_THAT(warnings.messages(), ElementsAre(HasSubstr("lines")));
}

TEST_F(Gltf, ReadsQuantisedAndSparseAccessors) {
  const size_t rows = add_view<uint8_t>({3}), values = add_view<int16_t>({32767, 0, -32767});
  add<int16_t>(
      {-32768, 0, 0, 0, 16384, 0, 0, 0, 0, 0, 0, 0}, kShort, "VEC3", 4,
      fmt::format(
          R"(,"normalized":true,"sparse":{{"count":1,"indices":{{"bufferView":{},"componentType":5121}},"values":{{"bufferView":{}}}}})",
          rows, values));
  attributes = R"("POSITION":2)";
  const std::vector<Vec3f> positions = mesh().positions;
  EXPECT_EQ(positions[0].x, -1);
  EXPECT_NEAR(positions[1].y, 0.5, 1e-4);
  EXPECT_EQ(positions[3], (Vec3f{1, 0, -1}));
}

TEST_F(Gltf, ReadsBuffersFromLocalFilesAndDataAlone) {
  const auto with_uri = [&](const std::string& uri) {
    return read("\xef\xbb\xbf" + json(fmt::format(R"(,"uri":"{}")", uri)), "model.gltf");
  };
  folder.write("my data.bin", binary);
  EXPECT_THAT(with_uri("my%20data.bin").sources, ::testing::Contains(folder / "my data.bin"));
  // Six floats of 1 are 24 bytes.
  std::string ones = "data:application/octet-stream;base64,";
  for (int i = 0; i < 8; ++i) ones += "AACAPwAAgD8AAIA/";
  EXPECT_EQ(with_uri(ones).objects[0].mesh->positions[3], (Vec3f{1, 1, 1}));
  EXPECT_THAT([&] { with_uri("other:data.bin"); }, ThrowsMessage<Error>(HasSubstr("only local files")));
  EXPECT_THAT([&] { with_uri("absent.bin"); }, ThrowsMessage<Error>(HasSubstr("absent.bin")));
  EXPECT_THAT([&] { with_uri("data:;base64,AAAA"); },
              ThrowsMessage<Error>(HasSubstr("buffers[0] is cut short")));
}

TEST_F(Gltf, MorphsAndThenSkins) {
  add<float>({0, 0, 2, 0, 0, 2, 0, 0, 2, 0, 0, 2}, kFloat, "VEC3", 4);
  add<uint8_t>({0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0}, kByte, "VEC4", 4);
  add<float>({1, 0, 0, 0, 0, 1, 0, 0, 0.5f, 0.5f, 0, 0, 1, 0, 0, 0}, kFloat, "VEC4", 4);
  attributes += R"(,"JOINTS_0":3,"WEIGHTS_0":4)";
  primitive += R"(,"targets":[{"POSITION":2}])";
  nodes = R"({"translation":[10,0,0],"children":[1]},{"rotation":[0,0.70710678,0,0.70710678]},
             {"mesh":0,"skin":0,"weights":[0.5],"translation":[0,99,0]})";
  rest = R"(,"skins":[{"joints":[0,1]}])";
  const Scene scene = read();
  const Placement placed = placements(scene).at(0);
  const auto corner = [&](size_t i) {
    return as<float>(placed.transform.point(as<double>(scene.objects[placed.object].mesh->positions[i])));
  };
  EXPECT_TRUE(near(corner(0), Vec3f{9, -1, 1}, 1e-6f));
  EXPECT_TRUE(near(corner(1), Vec3f{11, -1, -1}, 1e-6f));
  EXPECT_TRUE(near(corner(2), Vec3f{10, 1, 1}, 1e-6f));
  rest = R"(,"skins":[{"joints":[0]}])";
  expect_refused("uses joint 1 of a skin that has 1");
}

TEST_F(Gltf, InstancesShareAMesh) {
  nodes =
      R"({"mesh":0,"scale":[2,2,2],"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":0}}}})";
  const Scene scene = read();
  const std::vector<Placement> placed = placements(scene);
  ASSERT_EQ(placed.size(), 4);
  EXPECT_EQ(placed[1].transform.origin, (Vec3d{2, -2, 0}));
  EXPECT_EQ(scene.objects[placed[0].object].mesh, scene.objects[placed[3].object].mesh);
}

TEST_F(Gltf, ATextureIsUprightAndSurvivesConversion) {
  add_texture();
  unlit(R"("baseColorTexture":{"index":0})");
  const Image image = picture(read());
  EXPECT_TRUE(near(image.at(0, 0).xyz(), Color{1, 0, 0}, 1e-3f));
  EXPECT_TRUE(near(image.at(0, 3).xyz(), Color{0, 0, 1}, 1e-3f));
  EXPECT_EQ(max_component(mean(picture(read(), -1))), 0);
  write_native(read(), folder / "native.toml");
  EXPECT_EQ(largest_difference(picture(read_scene(folder / "native.toml", warnings)), image), 0);
}

TEST_F(Gltf, TransformsATextureAndWrapsEachAxisByItself) {
  add_texture(R"(,"wrapS":33071)");
  // (u, v) reads at (v + 0.5, -u).
  unlit(
      R"("baseColorTexture":{"index":0,"extensions":{"KHR_texture_transform":{"rotation":1.5707963,"offset":[0.5,0]}}})");
  const Image image = picture(read());
  EXPECT_TRUE(near(image.at(0, 3).xyz(), 1, 1e-3f));
  EXPECT_TRUE(near(image.at(3, 3).xyz(), Color{0, 1, 0}, 1e-3f));
}

TEST_F(Gltf, VertexColoursAndASecondUvSetColourTheSurface) {
  add<float>({0.5f, 1, 1, 0, 0.5f, 1, 1, 1, 0.5f, 1, 1, 0, 0.5f, 1, 1, 1}, kFloat, "VEC4", 4);
  add<float>({0.2f, 0.2f, 0.2f, 0.2f, 0.2f, 0.2f, 0.2f, 0.2f}, kFloat, "VEC2", 4);
  attributes += R"(,"COLOR_0":2,"TEXCOORD_1":3)";
  add_texture();
  unlit(R"("baseColorTexture":{"index":0,"texCoord":1},"baseColorFactor":[1,1,1,0.8])",
        R"(,"alphaMode":"MASK","alphaCutoff":0.6,"normalTexture":{"index":0})");
  const Image image = picture(read());
  EXPECT_TRUE(near(mean(image, 3, 0, 4, 4), Color{0.5f, 0, 0}, 1e-3f));
  EXPECT_EQ(max_component(mean(image, 0, 0, 3, 4)), 0);
}

TEST_F(Gltf, ChoosesAVariant) {
  primitive +=
      R"(,"material":0,"extensions":{"KHR_materials_variants":{"mappings":[{"material":1,"variants":[1]}]}})";
  rest =
      R"(,"materials":[{"name":"plain"},{"name":"blue"}],"extensions":{"KHR_materials_variants":{"variants":[{"name":"Red"},{"name":"Navy"}]}})";
  EXPECT_EQ(read().materials.at(0).name, "plain");
  assume(options, "variant=Navy");
  EXPECT_EQ(read().materials.at(0).name, "blue");
  assume(options, "variant=Navi");
  expect_refused("did you mean 'Navy'");
}

TEST_F(Gltf, LightsAndCamerasIgnoreScaleAndOnlyAModelGetsTheStudio) {
  nodes += R"(,{"translation":[0,0,2],"scale":[3,3,3],"extensions":{"KHR_lights_punctual":{"light":0}}})";
  primitive += R"(,"material":0)";
  rest =
      R"(,"materials":[{"pbrMetallicRoughness":{"metallicFactor":0},"extensions":{"KHR_materials_specular":{"specularFactor":0}}}],
      "extensions":{"KHR_lights_punctual":{"lights":[{"type":"spot","intensity":8,"spot":{"innerConeAngle":0.5}}]}},
      "cameras":[{"type":"perspective","perspective":{"yfov":0.01,"znear":0.1,"aspectRatio":2}}])";
  EXPECT_EQ(read().lights.back().name, kStudioName);
  nodes += R"(,{"camera":0,"translation":[0,0,1],"scale":[50,50,50]})";
  Scene scene = read();
  stage(scene);
  EXPECT_THAT(scene.settings.film.resolution, ElementsAre(1280, 640));
  scene.settings.film.resolution = {2, 2};
  EXPECT_TRUE(near(mean(render(scene)), 8.0 / 4 / kPi, 2e-3f));
}

TEST_F(Gltf, RefusesWhatIsWrongAndSaysWhere) {
  const std::string whole = glb();
  EXPECT_THAT([&] { read(whole.substr(0, whole.size() - 5)); }, ThrowsMessage<Error>(HasSubstr("cut short")));
  EXPECT_THAT([&] { read("{\n\"asset\": }"); }, ThrowsMessage<Error>(HasSubstr("model.GLB:2:")));
  add<float>({0, 0, 0}, kFloat, "VEC3", 1'000'000'000);
  add<uint8_t>({0, 1, 4}, kByte, "SCALAR", 3);
  add<float>({0, 0, 1}, kFloat, "VEC3", 1);
  const auto with = [&](std::string& part, const char* text, const char* cause) {
    const std::string before = std::exchange(part, text);
    expect_refused(cause);
    part = before;
  };
  with(attributes, R"("POSITION":2)", "accessors[2] needs 12000000000 bytes");
  with(attributes, R"("POSITION":1)", "accessors[1].type is VEC2");
  with(attributes, R"("POSITION":0,"NORMAL":4)", "NORMAL has 1 rows for 4 vertices");
  with(primitive, R"("indices":3)", "uses vertex 4 of 4");
  with(primitive, R"("material":0)", "material is 0, but materials has 0 items");
  with(nodes, R"({"children":[1]},{"children":[0]})", "cycle");
  with(nodes, R"({"children":[2]},{"children":[2]},{})", "one parent");
  with(nodes, R"({"mesh":-1})", "nodes[0].mesh must be a whole number");
  with(nodes, R"({"scale":[1,1]})", "list of 3 numbers");
  with(rest, R"(,"extensionsRequired":["ACME_voxels"])", "ACME_voxels");
}

TEST_F(Gltf, ADamagedFileIsReadOrRefused) {
  add_texture();
  unlit(R"("baseColorTexture":{"index":0})");
  const std::string whole = glb();
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  int refused = 0;
  for (int i = 0; i < 500; ++i) {
    std::string damaged = whole;
    char& byte = damaged[random() % damaged.size()];
    byte = static_cast<char>(i % 2 == 0 ? random() : '0' + random() % 10);
    try {
      validate(read(damaged));
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

TEST_F(Gltf, UnpacksDracoAndMeshopt) {
  SKIP_WITHOUT_CORPUS();
  const Scene box = read_scene(corpus_folder() / "gltf/BoxMeshopt/BoxMeshopt.glb", warnings);
  EXPECT_TRUE(near(world_bounds(box).size(), 1, 1e-3f));
  const Scene figure = read_scene(corpus_folder() / "gltf/RiggedFigure/RiggedFigure.gltf", warnings);
  EXPECT_EQ(figure.objects[placements(figure).at(0).object].mesh->triangles.size(), 256);
  EXPECT_NEAR(world_bounds(figure).size().y, 1.45, 0.05);
}

TEST_F(Gltf, OtherFormatsComeThroughAssimp) {
  const Scene scene = read(
      "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 3 "
      "0\nendloop\nendfacet\nendsolid a\n",
      "part.STL");
  EXPECT_TRUE(near(world_bounds(scene).size(), Vec3f{2, 3, 0}, 1e-6f));
  EXPECT_EQ(scene.materials.at(0).openpbr.base_metalness.value, 0);
  EXPECT_THAT([&] { read("not a model", "part.fbx"); },
              ThrowsMessage<Error>(HasSubstr("part.fbx: it is damaged")));
}

}  // namespace
}  // namespace lambent::testing
