#include <numbers>

#include "base/files.h"
#include "pbrt/reading.h"
#include "scene/placements.h"

namespace lambent::testing {
namespace {

using std::numbers::pi;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// As one stored block (RFC 1951 and 1952).
std::string gzipped(const std::string& bytes) {
  uint32_t crc = ~0u;
  for (const unsigned char byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0xedb88320);
  }
  const auto little = [](size_t value, int count) {
    std::string text;
    for (int i = 0; i < count; ++i) text += static_cast<char>(value >> (8 * i));
    return text;
  };
  return little(0x088b1f, 8) + little(0, 2) + '\1' + little(bytes.size(), 2) + little(~bytes.size(), 2) +
         bytes + little(~crc, 4) + little(bytes.size(), 4);
}

constexpr const char* kSquarePly =
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
    "property float u\nproperty float v\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
    "0 0 0 0 0\n1 0 0 1 0\n1 1 0 1 1\n0 1 0 0 1\n4 0 1 2 3\n";

// Of the first placement, and of its signed volume about the origin.
std::pair<double, double> area_and_volume(const Scene& scene) {
  const Placement placement = placements(scene).at(0);
  const Mesh& mesh = *scene.objects[placement.object].mesh;
  double area = 0, volume = 0;
  for (const auto& triangle : mesh.triangles) {
    const auto corner = [&](size_t i) {
      return placement.transform.point(as<double>(mesh.positions[triangle[i]]));
    };
    const Vec3d normal = cross(corner(1) - corner(0), corner(2) - corner(0));
    area += length(normal) / 2;
    volume += dot(normal, corner(0)) / 6;
  }
  return {area, volume};
}

TEST_F(Pbrt, ReadsTextAsPeopleSaveIt) {
  for (const char* text : {
           "WorldBegin\nTranslate 1 2 3\nShape \"sphere\" \"float radius\" [ 2 ]\n",
           "\xEF\xBB\xBFWorldBegin\r\n\tTranslate +1 2. 3e0\r\nShape \"sphere\" # \"x\r\n\" float  radius \" "
           "2",
           "WorldBegin\r# note\rTranslate 1 2 3 Shape\"sphere\"\"float radius\"[1]\"float radius\"[2#\r]",
       }) {
    const Scene scene = read(text);
    EXPECT_TRUE(is_near(scene.objects.at(0).transform.origin, {1, 2, 3})) << text;
    EXPECT_DOUBLE_EQ(length(scene.objects.at(0).transform.x), 2) << text;
  }
}

TEST_F(Pbrt, ReadsLongListsAndCountsTheirLines) {
  constexpr int kCount = 60'000;
  std::string points, indices;
  for (int i = 0; i < kCount; ++i) {
    points += fmt::format("{} 0.5 -{}\n", i, i);
    indices += fmt::format("{} ", kCount - 1 - i);
  }
  const auto text = [&](const char* inside) {
    return fmt::format("Shape \"trianglemesh\" \"point3 P\" [{}{}] \"integer indices\" [{}]\n", points,
                       inside, indices);
  };
  for (const char* inside : {"", "# 1 ] 2\n"}) {
    const Mesh mesh = *world(text(inside)).objects.at(0).mesh;
    ASSERT_EQ(mesh.positions.size(), kCount);
    for (int i = 0; i < kCount; ++i) {
      ASSERT_TRUE(is_near(mesh.positions[i], {1.0 * i, 0.5, -1.0 * i}, 0));
      ASSERT_EQ(mesh.triangles[i / 3][i % 3], kCount - 1 - i);
    }
  }
  EXPECT_THAT(error_of(text("") + "Shap"),
              HasSubstr(":60002: pbrt has no directive \"Shap\"; did you mean 'Shape'"));
  EXPECT_THAT(error_of(text("1 x 2")), HasSubstr(":60001: expected a finite number, not \"x\""));
}

TEST_F(Pbrt, NamesTheLineAndCauseOfBadInput) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"(Shape "sphere)", "no closing quote"},
      {R"(Shape "spere")", "did you mean 'sphere'"},
      {R"(Shape "sphere" "radius" 1)", "give a type and a name"},
      {R"(Shape "sphere" "flaot radius" 1)", "did you mean 'float'"},
      {R"(Shape "sphere" "float radius" [1 2])", "has 2 values; it needs 1"},
      {R"(Shape "sphere" "float radius" [1,5])", "decimals with a point"},
      {R"(Shape "sphere" "float radius" [nan])", "a finite number"},
      {R"(Shape "sphere" "float radius" [1e99])", "a finite number"},
      {R"(Shape "sphere" "float radius" [1)", "the file ends"},
      {R"(Shape "trianglemesh" "point3 P" [0 0 0 1])", "a multiple of 3"},
      {R"(Shape "trianglemesh" "point3 P" [0 0 0] "integer indices" [0 0 -1])", "uses vertex -1"},
      {R"(Shape "trianglemesh" "point3 P" [0 0 0] "integer indices" [0 0 0.5])", "a whole number"},
      {R"(Shape "loopsubdiv" "integer levels" 40 "point3 P" [0 0 0 1 0 0 0 1 0])", "limit of 200 million"},
      {R"(Shape "curve" "point3 P" [0 0 0 1 0 0 0 1 0])", "it needs 4"},
      {R"(Shape "plymesh" "string filename" "none.ply")", "none.ply"},
      {R"(Shape "nurbs" "integer nu" 2 "integer uorder" 3)", "at least as much"},
      {R"(NamedMaterial "x" Shape "sphere")", "no material is called 'x'"},
      {R"(Material "diffuse" "texture reflectance" "x" Shape "sphere")", "no texture is called 'x'"},
      {R"(MediumInterface "x" "" Shape "sphere")", "no medium is called 'x'"},
      {R"(ObjectInstance "x")", "no object is called 'x'"},
      {R"(MakeNamedMaterial "m" "string type" "mix" "string materials" ["m" "m"] NamedMaterial "m" Shape "disk")",
       "contains itself"},
      {R"(Material "conductor" "spectrum k" "metal-Xx-k" Shape "disk")", "neither a file nor the name"},
      {R"(ObjectBegin "a" AttributeEnd)", "put them in order"},
      {R"(Include "scene.pbrt")", "includes itself"},
      {R"(Camera "perspective")", "after WorldBegin"},
      {R"(LookAt 0 0 0 0 1 0 0 1 0)", "up vector"},
      {R"(Transform [1 0 0 5 0 1 0 0 0 0 1 0 0 0 0 1])", "by columns"},
      {R"(LightSource "spot" "point3 to" [0 0 0])", "no direction"},
      {std::string("\0", 1), "binary data"},
  };
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(error_of("WorldBegin\n" + text), AllOf(HasSubstr("scene.pbrt:2: "), HasSubstr(cause)))
        << text;
  }
  EXPECT_THAT(error_of("# nothing"), HasSubstr("holds no scene"));
  EXPECT_THAT(error_of(R"(Camera "perspective")"), HasSubstr("no WorldBegin"));
}

TEST_F(Pbrt, RefusesWhatDoublesWithEachStep) {
  std::string textures = R"(Texture "0" "float" "fbm")";
  for (int i = 1; i < 40; ++i) {
    folder.write(fmt::format("{}.pbrt", i), fmt::format("Include \"{}.pbrt\"", i + 1));
    textures +=
        fmt::format(R"( Texture "{0}" "float" "scale" "texture tex" "{1}" "texture scale" "{1}")", i, i - 1);
  }
  EXPECT_THAT(error_of(textures), HasSubstr("limit of 256 parts"));
  EXPECT_THAT(error_of(R"(Include "1.pbrt")"), HasSubstr("limit of 32"));
}

TEST_F(Pbrt, EveryPrefixOfASceneIsReadOrRefused) {
  const std::string text =
      R"(LookAt 0 0 -5 0 0 0 0 1 0 Camera "perspective" "float fov" 30 WorldBegin AttributeBegin
    Texture "t" "spectrum" "checkerboard" "rgb tex1" [1 0 0] Material "diffuse" "texture reflectance" ["t"]
    AreaLightSource "diffuse" "bool twosided" true Shape "trianglemesh" "point3 P" [0 0 0 1 0 0 0 1 0] AttributeEnd)";
  for (size_t size = 0; size < text.size(); ++size) {
    EXPECT_THAT(error_of(text.substr(0, size)), ::testing::AnyOf("no error", HasSubstr("scene.pbrt:")));
  }
}

TEST_F(Pbrt, WarnsOnceOfWhatItCannotHonour) {
  read(R"(WorldBegin
    Shape "sphere" "float radios" 2  Shape "sphere" "float radios" 3
    MakeNamedMedium "fog" "string type" "nanovdb"
    MediumInterface "fog" ""  Material "measured" Shape "sphere"  Material "measured" Shape "disk")");
  EXPECT_THAT(warnings.messages(),
              ElementsAre(HasSubstr(":2: \"float radios\" of Shape \"sphere\" has no effect"),
                          HasSubstr(":4: Material \"measured\" is not supported"),
                          HasSubstr(":3: Medium \"nanovdb\" is not supported")));
}

TEST_F(Pbrt, ReadsGzippedScenesAndMeshesOnce) {
  folder.write("Meshes/tile.ply.gz", gzipped(kSquarePly));
  const std::string text = gzipped(R"(Shape "plymesh" "string filename" "Meshes/tile.ply.gz"
                                      Shape "plymesh" "string filename" "meshes\tile.ply.gz")");
  const Scene scene = read(text);
  EXPECT_EQ(scene.objects.at(0).name, "tile");
  EXPECT_EQ(scene.objects.at(0).mesh, scene.objects.at(1).mesh);
  EXPECT_DOUBLE_EQ(area_and_volume(scene).first, 1);
  EXPECT_EQ(scene.sources.size(), 2);
  EXPECT_THAT(error_of(text.substr(0, text.size() - 12)), HasSubstr("cut short"));
}

TEST_F(Pbrt, KeepsTheGraphicsState) {
  folder.write("part.pbrt", "Translate 0 1 0");
  const Scene scene = read(R"(Translate 0 0 5 Camera "perspective" WorldBegin
    Translate 1 0 0 CoordinateSystem "mark"
    AttributeBegin Scale 2 2 2 ReverseOrientation Attribute "shape" "float radius" 3 "float alpha" 0.5
      Translate 1 0 0 Shape "sphere" AttributeEnd
    Import "part.pbrt" Shape "sphere"  Include "part.pbrt" Shape "sphere"
    CoordSysTransform "camera" Shape "sphere"  CoordSysTransform "mark" Rotate 90 0 0 1 Translate 1 0 0 Shape "sphere")");
  const std::vector<Vec3d> origins{{3, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 0, -5}, {1, 1, 0}};
  for (size_t i = 0; i < origins.size(); ++i) {
    EXPECT_TRUE(is_near(scene.objects.at(i).transform.origin, origins[i])) << i;
    EXPECT_EQ(scene.objects[i].flip_normals, i == 0);
    EXPECT_NEAR(length(scene.objects[i].transform.x), i == 0 ? 6 : 1, 1e-9);
    EXPECT_EQ(material_of(scene, i).opacity.value, i == 0 ? 0.5f : 1);
  }
}

TEST_F(Pbrt, NamesMayComeBeforeTheirDefinitions) {
  const Scene scene = world(R"(ObjectInstance "ball"
    ObjectBegin "ball" NamedMaterial "paint" Shape "sphere" ObjectEnd
    MakeNamedMaterial "paint" "string type" "diffuse" "texture reflectance" "red"
    Texture "red" "spectrum" "constant" "rgb value" [1 0 0])");
  const std::vector<Placement> placed = placements(scene);
  ASSERT_EQ(placed.size(), 1);
  EXPECT_EQ(scene.materials.at(*placed[0].material).name, "paint");
  EXPECT_TRUE(is_near(scene.materials.at(*placed[0].material).color.value, {1, 0, 0}));
}

TEST_F(Pbrt, Version3HasScopedNamesAndLetsShapesOverride) {
  const Scene scene = world(R"(Texture "t" "color" "constant" "color value" [0.1 0.1 0.1]
    AttributeBegin Texture "t" "color" "constant" "color value" [0.2 0.2 0.2]
      Material "matte" "texture Kd" "t" Shape "sphere" AttributeEnd
    TransformBegin Material "matte" "texture Kd" "t" TransformEnd
    Shape "sphere"  Shape "sphere" "rgb Kd" [0.3 0.3 0.3]
    Material "metal" "float roughness" 1 Shape "sphere"
    WorldEnd)");
  EXPECT_FLOAT_EQ(material_of(scene, 0).color.value.x, 0.2f);
  EXPECT_FLOAT_EQ(material_of(scene, 1).color.value.x, 0.1f);
  EXPECT_FLOAT_EQ(material_of(scene, 2).color.value.x, 0.3f);
  EXPECT_FLOAT_EQ(material_of(scene, 3).roughness.value, 1.62142f);
  EXPECT_EQ(scene.settings.film.filter, Filter::kBox);
}

TEST_F(Pbrt, ReadsTheFilmAndTheLeftHandedCamera) {
  const Scene scene =
      read(R"(Camera "perspective" "float fov" 90 "float screenwindow" [0 2 -1 1] "float shutterclose" 0.5
    Film "rgb" "integer xresolution" 200 "integer yresolution" 100 "float iso" 400 "string filename" "../out/a.pfm"
      "integer pixelbounds" [10 20 30 400]
    Sampler "stratified" "integer xsamples" 3 Integrator "path" "integer maxdepth" 7
    WorldBegin LightSource "point")");
  const Camera& camera = scene.cameras.at(0);
  const PixelProjection pixels = pixel_projection(camera, scene.settings.film.resolution);
  const Vec3d seen = inverse(camera.transform).point({1.5, 0.5, 1});
  EXPECT_NEAR(pixels.cx + pixels.fx * seen.x / -seen.z, 150, 1e-6);
  EXPECT_NEAR(pixels.cy - pixels.fy * seen.y / -seen.z, 25, 1e-6);
  EXPECT_THAT(camera.outputs, ElementsAre("a.exr"));
  EXPECT_THAT(scene.settings.film.crop.value(), ElementsAre(10, 30, 20, 100));
  EXPECT_EQ(scene.settings.render.spp, 12);
  EXPECT_EQ(scene.settings.render.max_depth, 7);
  EXPECT_FLOAT_EQ(scene.lights.at(0).color.x, 2);
}

TEST_F(Pbrt, CurvedShapesHaveTheirAreasAndFaceOutwards) {
  struct Case {
    const char* shape;
    double area, volume;  // The volume is that of the cone from the origin.
  };
  const double paraboloid = pi / 6 * (std::pow(5, 1.5) - 1), root2 = std::numbers::sqrt2;
  for (const Case& expected : {
           Case{R"("sphere" "float radius" 2 "float zmin" 1 "float phimax" 90)", pi, 2 * pi / 3},
           Case{R"("disk" "float radius" 2 "float innerradius" 1 "float height" 1)", 3 * pi, pi},
           Case{R"("cylinder" "float zmin" 3 "float zmax" 0)", 6 * pi, 2 * pi},
           Case{R"("cone")", root2 * pi, pi / 3},
           Case{R"("paraboloid")", paraboloid, pi / 6},
           Case{R"("hyperboloid" "point p1" [1 0 0] "point p2" [0 0 1])", root2 * pi, pi / 3},
           Case{R"("heightfield" "integer nu" 3 "integer nv" 2 "float Pz" [1 1.5 2 1 1.5 2])", root2,
                1 / 3.0},
           Case{R"("bilinearmesh" "point3 P" [0 0 0 1 0 0 0 1 0 1 1 1])", 1.280789, -1 / 12.0},
           Case{R"("nurbs" "integer nu" 3 "integer uorder" 3 "float uknots" [0 0 0 1 1 1] "integer nv" 2
                   "integer vorder" 2 "float vknots" [0 0 1 1] "float Pw" [1 0 0 1 .70711 .70711 0 .70711 0 1 0 1
                   1 0 1 1 .70711 .70711 .70711 .70711 0 1 1 1])",
                pi / 2, pi / 6},
           Case{R"("curve" "string type" "ribbon" "float width0" 1 "float width1" 3 "normal N" [0 0 1 0 0 1]
                   "string basis" "bspline" "point3 P" [0 0 1 3 0 1 6 0 1 9 0 1])",
                6, 2},
       }) {
    const auto [area, volume] = area_and_volume(world(std::string("Shape ") + expected.shape));
    EXPECT_NEAR(area / expected.area, 1, 2e-3) << expected.shape;
    EXPECT_NEAR(volume / expected.volume, 1, 4e-3) << expected.shape;
  }
}

TEST_F(Pbrt, CurvesShareAMeshAndKeepTheirWidth) {
  const std::string curve = R"(Shape "curve" "float width" 0.5 "point3 P" [0 0 5 0 1 5 0 2 5 0 3 5] )";
  const Scene facing = world(curve + curve);
  ASSERT_EQ(facing.objects.size(), 1);
  EXPECT_TRUE(is_near(world_bounds(facing).lower, {-0.25, 0, 5}));
  const Scene round = world(R"(ObjectBegin "a" )" + curve + R"(ObjectEnd ObjectInstance "a")");
  EXPECT_NEAR(area_and_volume(round).first, pi * 0.5 * 3, 1e-4);
}

TEST_F(Pbrt, SubdivisionReachesLoopsLimit) {
  // With four neighbours that sum to 0, a vertex's limit is half of it, at any level.
  for (const int levels : {0, 3}) {
    const Mesh mesh =
        *world(
             fmt::format(
                 R"(Shape "loopsubdiv" "integer levels" {} "point3 P" [1 0 0 -1 0 0 0 1 0 0 -1 0 0 0 1 0 0 -1]
      "integer indices" [0 2 4 2 1 4 1 3 4 3 0 4 2 0 5 1 2 5 3 1 5 0 3 5])",
                 levels))
             .objects.at(0)
             .mesh;
    EXPECT_EQ(mesh.triangles.size(), 8 << (2 * levels));
    EXPECT_TRUE(is_near(mesh.positions[0], {0.5, 0, 0}));
  }
}

TEST_F(Pbrt, DisplacesAMesh) {
  folder.write("tile.ply", kSquarePly);
  const std::string text = R"(Texture "ramp" "float" "bilerp" "float v10" 1 "float v01" 0
    Shape "plymesh" "string filename" "tile.ply" "texture displacement" "ramp" "float edgelength" )";
  const Mesh mesh = *world(text + "0.1").objects.at(0).mesh;
  EXPECT_EQ(mesh.positions.size(), 17 * 17);
  for (const Vec3f& position : mesh.positions) EXPECT_NEAR(position.z, position.x, 1e-6);
  EXPECT_THAT(error_of(text + "1e-6"), HasSubstr("raise 'edgelength'"));
}

TEST_F(Pbrt, ShapesAndInstancesMoveWhileTheShutterIsOpen) {
  const Scene scene =
      read(R"(TransformTimes 0 4 Camera "perspective" "float shutteropen" 1 "float shutterclose" 2 WorldBegin
    ObjectBegin "a" Shape "sphere" ObjectEnd
    AttributeBegin ActiveTransform EndTime Translate 8 0 0 Shape "sphere" ObjectInstance "a" AttributeEnd
    ActiveTransform EndTime Rotate 120 0 0 1 Shape "disk")");
  const std::vector<Placement> placed = placements(scene);
  ASSERT_EQ(placed.size(), 3);
  for (size_t i = 0; i < 2; ++i) {
    ASSERT_EQ(placed[i].poses->size(), 2);
    EXPECT_TRUE(is_near(placed[i].poses->front().origin, {2, 0, 0}));
    EXPECT_TRUE(is_near(placed[i].poses->back().origin, {4, 0, 0}));
  }
  EXPECT_TRUE(is_near(placed[2].transform.x, {std::sqrt(0.5), std::sqrt(0.5), 0}));
  EXPECT_TRUE(is_near(placed[2].poses->back().x, {0.5, std::sqrt(0.75), 0}));
  EXPECT_TRUE(warnings.messages().empty());
}

TEST_F(Pbrt, TurnsSpectraIntoColours) {
  folder.write("grey.spd", "# nm value\n400 0.25\n700 0.25\n");
  const Scene scene =
      world(R"(LightSource "point" "blackbody I" 2856  LightSource "point" "spectrum I" "stdillum-A"
    Material "diffuse" "spectrum reflectance" "grey.spd" Shape "sphere"
    ColorSpace "rec2020" LightSource "point" "rgb I" [0.6274 0.0691 0.0164])");
  EXPECT_NEAR(luminance(scene.lights.at(0).color), 1, 1e-5);
  EXPECT_TRUE(is_near(scene.lights.at(0).color, as<double>(scene.lights.at(1).color), 2e-3));
  EXPECT_TRUE(is_near(material_of(scene, 0).color.value, {0.25, 0.25, 0.25}, 1e-3));
  EXPECT_TRUE(is_near(scene.lights.at(2).color, {1, 0, 0}, 1e-3));
  // In pbrt-v3 it peaks at its second number, which for the sun is in the green.
  const Scene old = world(R"(LightSource "point" "blackbody I" [5250 3] WorldEnd)");
  EXPECT_NEAR(luminance(old.lights.at(0).color), 2.96, 0.03);
}

TEST_F(Pbrt, CoatsDarkenWhatIsUnderThem) {
  const Scene scene = world(R"(
    Material "coateddiffuse" "float thickness" 0 "integer maxdepth" 100 Shape "sphere"
    Material "coateddiffuse" "float thickness" 0.5 "float eta" 1 Shape "sphere"
    Material "coatedconductor" "float thickness" 0.5 "float interface.eta" 1 "rgb reflectance" [1 1 1] Shape "sphere"
    Material "coatedconductor" "float thickness" 0 "rgb reflectance" [1 1 1] Shape "sphere"
    Material "subsurface" "rgb sigma_a" [0 0 0] "rgb sigma_s" [1 2 4] "float scale" 5 Shape "sphere")");
  EXPECT_NEAR(material_of(scene, 0).color.value.x, 0.5, 1e-3);
  // With the exponential integral: diffuse light keeps 2 E3(0.5) at each crossing, and a mirror is seen
  // through two thicknesses.
  EXPECT_NEAR(material_of(scene, 1).color.value.x, 0.5 * square(0.44321), 1e-3);
  EXPECT_NEAR(material_of(scene, 2).openpbr.coat_color.value.x, std::exp(-1), 1e-3);
  EXPECT_NEAR(material_of(scene, 2).openpbr.base_color.value.x, 1, 2e-3);
  EXPECT_NEAR(material_of(scene, 3).openpbr.base_color.value.x, 1, 0.02);
  // Beam diffusion loses a little, and the profile ends at 200 free paths.
  EXPECT_GT(material_of(scene, 4).openpbr.subsurface_color.value.x, 0.9f);
  EXPECT_FLOAT_EQ(material_of(scene, 4).openpbr.subsurface_radius, 0.2f);
}

TEST_F(Pbrt, FoldsTexturesWithoutReadingThem) {
  folder.write("map.png", "not read");
  const Scene scene =
      world(R"(Texture "map" "spectrum" "imagemap" "string filename" "map.png" "float scale" 0.5
    Texture "pale" "spectrum" "mix" "texture tex1" "map" "rgb tex2" [1 0.5 0] "float amount" 0.2
    Material "diffuse" "texture reflectance" "pale" Shape "sphere")");
  const ColorInput& color = material_of(scene, 0).color;
  const Texture& texture = scene.textures.at(color.texture.value());
  EXPECT_EQ(texture.file.filename(), "map.png");
  EXPECT_TRUE(is_near(color.value, {0.4, 0.4, 0.4}));
  EXPECT_TRUE(is_near(color.value * texture.bias, {0.2, 0.1, 0}));
}

}  // namespace
}  // namespace lambent::testing
