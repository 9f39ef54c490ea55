#include "formats/obj/obj.h"

#include <gmock/gmock.h>

#include <map>

#include "formats/ply/ply.h"
#include "image/write.h"
#include "support/files.h"
#include "support/meshes.h"

namespace lambent {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::numbers_of;
using ::testing::ThrowsMessage;

class Obj : public ::testing::Test {
 protected:
  Mesh mesh_of(std::string_view text) { return read_obj_mesh(folder.write("m.obj", text), warnings); }

  Scene scene_of(std::string_view text) {
    Scene scene = read_obj(folder.write("m.obj", text), warnings);
    validate(scene);
    return scene;
  }

  testing::ScratchFolder folder;
  Warnings warnings;
  const std::string three = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
  // With the faces 1 2 3 and 1 4 2: a right-angled fold between +Z and +Y.
  const std::string four = three + "v 0 0 1\n";
};

TEST_F(Obj, NegativeIndicesCountFromTheVerticesSoFar) {
  const Mesh mesh = mesh_of(three + "f -3 -2 -1\nv 0 0 5\nv 1 0 5\nv 0 1 5\nf -3 -2 -1\n");
  EXPECT_THAT(mesh.triangles, ElementsAre(ElementsAre(0, 1, 2), ElementsAre(3, 4, 5)));
  EXPECT_EQ(mesh.positions.at(3), (Vec3f{0, 0, 5}));
}

TEST_F(Obj, OneMeshIgnoresNamesMaterialsAndSmoothing) {
  const Mesh mesh = mesh_of("mtllib gone.mtl\n" + four + "s 1\no a\nusemtl x\nf 1 2 3\no b\nf 1 4 2\n");
  EXPECT_EQ(mesh.positions.size(), 4);
  EXPECT_EQ(mesh.triangles.size(), 2);
  EXPECT_TRUE(mesh.normals.empty() && mesh.uvs.empty() && warnings.messages().empty());
}

TEST_F(Obj, VerticesAreDistinctByTheirThreeIndices) {
  std::string text = three;
  for (int i = 1; i <= 40; ++i) text += fmt::format("vt {0} 0.25\nf 1/{0} 2/1 3/1\nf 3/1 2/1 1/{0}\n", i);
  const Mesh mesh = mesh_of(text);
  EXPECT_EQ(mesh.positions.size(), 42);
  const Vec2f last = mesh.uvs.at(mesh.triangles.back()[2]);
  EXPECT_EQ(last.x, 40);
  EXPECT_EQ(last.y, 0.25f);
}

TEST_F(Obj, FacesWithoutUsableNormalsAreFlatBesideThoseWith) {
  const Mesh mesh = mesh_of(four + "vn 1 0 0\nvn nan 0 0\nvt 1 1\nf 1/1/1 2/1/1 3/1/1\nf 1 4 2//2\n");
  for (const uint32_t i : mesh.triangles.at(0)) EXPECT_EQ(mesh.normals.at(i), (Vec3f{1, 0, 0}));
  for (const uint32_t i : mesh.triangles.at(1)) EXPECT_EQ(mesh.normals.at(i), (Vec3f{0, 1, 0}));
  EXPECT_EQ(mesh.uvs.size(), mesh.positions.size());
  EXPECT_THAT(warnings.messages(), ElementsAre(HasSubstr("m.obj:6: normals")));
}

TEST_F(Obj, ConcaveFacesKeepTheirArea) {
  EXPECT_EQ(testing::area(mesh_of("v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nf 1 2 3 4\n")), 4);
}

TEST_F(Obj, TextAsPeopleSaveItGivesTheSameMesh) {
  const auto expected = numbers_of(mesh_of(three + "f 1 2 3\n"));
  for (const char* text :
       {"\xEF\xBB\xBFv 0 0 0\r\n\r\n  v\t1 0 0 \r\nv 0 1 0\r\nf 1 2 3",
        "v 0 0 0\rv 1 0 0\rv 0 1 0\rf 1 2 3\r",
        "# C:\\models\\\nv 0 1e-60 .0 # origin\nv +1. 0 0 1\nv 0 \\\r\n1E+0 0\nf 1 2\\\n3\n"}) {
    EXPECT_EQ(numbers_of(mesh_of(text)), expected) << text;
  }
}

TEST_F(Obj, FaultsAreNamedWithTheirLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"v 0,5 0 0\n", "m.obj:1: expected a number, not \"0,5\"; write decimals with a point"},
      {"\r\nv 0 \\\n0 1x\n", "m.obj:3: expected a number, not \"1x\""},
      {"v 0 0\nv 1 1 1\n", "m.obj:1: the line ends where a number should be"},
      {"v 0 0 1e60\n", "m.obj:1: a number is inf"},
      {"v0 0 0\n", "m.obj:1: \"v0\" is not an OBJ statement"},
      {three + "f 1 2 4\n", "m.obj:4: the face uses vertex 4, but 3 come before it"},
      {three + "f 0 1 2\n", "m.obj:4: the face uses vertex 0"},
      {three + "f 1 2 -4\n", "m.obj:4: the face uses vertex -4"},
      {three + "f 1 2 4294967299\n", "m.obj:4: the face uses vertex 4294967299"},
      {three + "f 1//1 2//1 3//1\n", "m.obj:4: the face uses normal 1"},
      {three + "f 1 2 3.5\n", "m.obj:4: expected a corner"},
      {three + "f 1 2", "m.obj:4: a face needs three corners"},
      {three, "there are no faces"},
      {std::string("\xFF\xFEv\0 \0", 6), "UTF-8"},
      {std::string("#\0 \0", 4), "UTF-16"},
  };
  for (const auto& fault : cases) {
    EXPECT_THAT([&] { mesh_of(fault.first); }, ThrowsMessage<Error>(HasSubstr(fault.second)));
  }
}

TEST_F(Obj, VertexColoursFollowTheirVerticesInEitherRange) {
  for (const char* colors :
       {"v 1 0 0 1 0 0\nv 0 1 0 0 0.7372549 0\n", "v 1 0 0 255 0 0\nv 0 1 0 0 188 0\n"}) {
    const Mesh::Attribute color = mesh_of(std::string("v 0 0 0\n") + colors + "f 3 2 1\n").attributes.at(0);
    EXPECT_EQ(color.name, "color");
    EXPECT_LT(length(color.values.at(0) - Vec3f{0, 0.5029f, 0}), 1e-4);
    EXPECT_LT(length(color.values.at(1) - Vec3f{1, 0, 0}), 1e-6);
    EXPECT_EQ(color.values.at(2), all_three(1.f));
  }
}

TEST_F(Obj, WhatIsLeftOutIsNamedOnce) {
  mesh_of(three + "v 0 0 0 1 0 0\nv 0 0 0 1 0 0\nl 1 2\nl 2 3\nf 1 2 3\n");
  EXPECT_THAT(warnings.messages(), ElementsAre(HasSubstr(":6: 'l'")));
}

TEST_F(Obj, SmoothingGroupsCrossMaterialsButNotEachOther) {
  const auto normal_at_fold = [&](const std::string& between) {
    return scene_of(four + "s 1\nf 1 2 3\n" + between + "\nf 1 4 2\n").objects.back().mesh->normals.at(0);
  };
  EXPECT_LT(length(normal_at_fold("usemtl other") - normalize(Vec3f{0, 1, 1})), 1e-6);
  EXPECT_EQ(normal_at_fold("s 2"), (Vec3f{0, 0, 1}));
  EXPECT_EQ(normal_at_fold("s off"), (Vec3f{0, 0, 1}));
  EXPECT_TRUE(scene_of(four + "f 1 2 3\nf 1 4 2\n").objects.at(0).mesh->normals.empty());
}

TEST_F(Obj, ObjectsHoldGroupsWhichAreSplitByMaterial) {
  folder.write("My Library.MTL", "newmtl Material #25\nKd 1 0 0\nnewmtl steel\nnewmtl unused\nKe 1 1 1\n");
  const Scene scene = scene_of("mtllib my library.mtl\n" + three +
                               "f 1 2 3\no Old chair\ng seat\nusemtl Material #25\nf 1 2 3\ng leg\nf 1 2 3\n"
                               "usemtl steel # cold\nf 1 2 3\ng seat\nusemtl Material #25\nf 3 2 1\n");
  std::vector<std::string> outline;
  outline.reserve(scene.objects.size());
  for (const Object& object : scene.objects) {
    outline.push_back(fmt::format("{}/{} {} {}", object.parent ? scene.objects[*object.parent].name : "",
                                  object.name, object.mesh ? object.mesh->triangles.size() : 0,
                                  object.material ? scene.materials[*object.material].name : "-"));
  }
  EXPECT_THAT(outline,
              ElementsAre("/m 1 -", "/Old chair 0 -", "Old chair/seat 2 Material #25", "Old chair/leg 0 -",
                          "leg/leg_Material #25 1 Material #25", "leg/leg_steel 1 steel"));
  EXPECT_EQ(scene.materials.size(), 2);
  EXPECT_THAT(scene.sources, ElementsAre(folder / "m.obj", folder / "My Library.MTL"));
  EXPECT_THAT(warnings.messages(), ElementsAre());
}

TEST_F(Obj, MissingLibrariesAndMaterialsLeaveAGreyModel) {
  folder.write("a.mtl", "newmtl steel\n");
  EXPECT_FALSE(scene_of("mtllib a.mtl b.mtl\nusemtl stele\n" + three + "f 1 2 3\n").objects.at(0).material);
  EXPECT_THAT(warnings.messages(), ElementsAre(AllOf(HasSubstr("m.obj:1:"), HasSubstr("b.mtl")),
                                               AllOf(HasSubstr("m.obj:2:"), HasSubstr("mean 'steel'"))));
}

TEST_F(Obj, ReadsThePublicModels) {
  SKIP_WITHOUT_CORPUS();
  const Scene water = read_obj(testing::corpus_folder() / "obj/CornellBox/CornellBox-Water.obj", warnings);
  EXPECT_EQ(water.materials.back().kind, MaterialKind::kDielectric);
  EXPECT_EQ(water.materials.back().ior, 1.33f);
  const Scene spider = read_obj(testing::corpus_folder() / "obj/spider/spider.obj", warnings);
  EXPECT_EQ(spider.objects.size(), 19);
  EXPECT_EQ(spider.textures.size(), 4);
  EXPECT_NO_THROW(validate(spider));
}

TEST_F(Obj, EveryPublicModelHasAllItsTriangles) {
  SKIP_WITHOUT_CORPUS();
  std::map<std::string, size_t> triangles;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(testing::corpus_folder() / "obj")) {
    const std::filesystem::path& file = entry.path();
    if (file.extension() == ".ply") triangles[file.stem()] = read_ply_mesh(file, warnings).triangles.size();
    if (file.extension() != ".obj") continue;
    const Scene scene = read_obj(file, warnings);
    EXPECT_NO_THROW(validate(scene)) << file;
    for (const Object& object : scene.objects) {
      if (!object.mesh) continue;
      EXPECT_TRUE(object.material) << file << ' ' << object.name;
      triangles[file.stem()] += object.mesh->triangles.size();
    }
  }
  // Counted from the files' faces.
  const std::map<std::string, size_t> expected{{"CornellBox-Original", 36}, {"CornellBox-Sphere", 2188},
                                               {"CornellBox-Water", 7088},  {"spider", 1368},
                                               {"cube_binary", 12},         {"cube_uv", 12}};
  EXPECT_EQ(triangles, expected);
}

class Mtl : public Obj {
 protected:
  Material material_of(const std::string& statements, const std::string& header = "") {
    folder.write("m.mtl", header + "newmtl a\n" + statements);
    scene = scene_of("mtllib m.mtl\nusemtl a\n" + three + "f 1 2 3\n");
    return scene.materials.back();
  }
  const Material& part(size_t index) const {
    return scene.materials.at(scene.materials.back().parts.at(index));
  }

  Scene scene;
};

TEST_F(Mtl, WithoutAHighlightItIsDiffuse) {
  for (const char* text : {"Kd 0.5\n", "KD .5 .5 .5\nKs 0 0 0\nillum 2\n", "Kd 0.5\nKs 1 1 1\nillum 1\n",
                           "illum 4\nKd 0.5\nTf 1 1 1\nNi 1\n"}) {
    const Material material = material_of(text);
    EXPECT_EQ(material.kind, MaterialKind::kDiffuse) << text;
    EXPECT_EQ(material.color.value, all_three(0.5f));
  }
}

TEST_F(Mtl, AHighlightMakesPlasticAsRoughAsItsExporterMeant) {
  const Material plastic = material_of("Ks 0.5\nNs 198\nNi 1\n");
  EXPECT_EQ(plastic.kind, MaterialKind::kPlastic);
  EXPECT_EQ(plastic.ior, 1.5f);
  EXPECT_FLOAT_EQ(square(plastic.roughness.value), 0.1f);
  EXPECT_FLOAT_EQ(material_of("Ks 0.5\nNs 250\n", "# Blender 4.2 MTL File\n").roughness.value, 0.5f);
}

TEST_F(Mtl, AMirrorKeepsBothOfItsColours) {
  const float amount = material_of("illum 3\nKd 0.2 0.1 0\nKs 0.6 0.3 0.3\n").amount.value;
  EXPECT_LT(length(part(0).color.value * (1 - amount) - Color{0.2f, 0.1f, 0}), 1e-6);
  EXPECT_LT(length(part(1).color.value * amount - Color{0.6f, 0.3f, 0.3f}), 1e-6);
  EXPECT_EQ(part(1).kind, MaterialKind::kConductor);
}

TEST_F(Mtl, GlassPanesAndDissolves) {
  const Material glass = material_of("illum 7\nNi 1.33\nTf 0.2 0.4 0.2\nd 0.1\n");
  EXPECT_EQ(glass.kind, MaterialKind::kDielectric);
  EXPECT_EQ(glass.transmission_tint.value, (Color{0.5f, 1, 0.5f}));
  EXPECT_EQ(glass.opacity.value, 1);
  EXPECT_EQ(material_of("illum 4\nd 0.25\n").amount.value, 0.75f);
  EXPECT_TRUE(part(1).thin);
  EXPECT_EQ(material_of("Tr 0.25\n").opacity.value, 0.75f);
  EXPECT_EQ(material_of("d 1\nTr 1\n").opacity.value, 1);
}

TEST_F(Mtl, MetalnessMixesPlasticWithMetal) {
  const Material mixed = material_of("Pr 0.3\nPm 0.25\nKe 1 2 3\n");
  EXPECT_EQ(mixed.amount.value, 0.25f);
  EXPECT_EQ(mixed.emission.value, (Color{1, 2, 3}));
  EXPECT_EQ(part(0).kind, MaterialKind::kPlastic);
  EXPECT_EQ(part(1).roughness.value, 0.3f);
  EXPECT_EQ(material_of("Pm 1\n").kind, MaterialKind::kConductor);
  EXPECT_EQ(material_of("Ka 1 1 1\nillum 3\n", "# Blender MTL File\n").kind, MaterialKind::kConductor);
}

TEST_F(Mtl, MapsTakeOptionsAndNamesFromWindows) {
  const auto file = folder.write("Maps/2 oak.PNG", "");
  const Material wood =
      material_of("Kd 0 0 0\nmap_Kd -s 2 3 -o 0.5 -clamp on -blendu off maps\\2 Oak.png \r\n");
  EXPECT_EQ(wood.color.value, all_three(1.f));
  EXPECT_EQ(scene.textures.at(0).file, file);
  EXPECT_THAT(scene.textures[0].uv_matrix, ElementsAre(2, 0, 0.5f, 0, 3, 0));
  EXPECT_EQ(scene.textures[0].wrap, Wrap::kClamp);

  const auto beside = folder.write("1.png", "");
  material_of("map_Kd -s 2 2 1.png\nmap_Ke \"C:\\Users\\me\\1.png\"\n");
  EXPECT_THAT(scene.textures, AllOf(::testing::SizeIs(2), Each(::testing::Field(&Texture::file, beside))));
}

TEST_F(Mtl, TheImageSaysWhatABumpOrADissolveMapIs) {
  write_image(folder / "blue.exr", Image(2, 2, {0.5f, 0.5f, 1, 0.5f}));
  write_image(folder / "grey.exr", Image(2, 2, {0.5f, 0.5f, 0.5f, 1}));
  const Material first = material_of("map_d blue.exr\nmap_Bump -bm 0.5 blue.exr\n");
  EXPECT_EQ(scene.textures.at(0).channel, Channel::kAlpha);
  EXPECT_TRUE(first.normal_map.texture && !first.bump.texture);
  EXPECT_EQ(first.normal_map.value, 0.5f);
  const Material second = material_of("map_d grey.exr\nbump grey.exr -bm 2\n");
  EXPECT_EQ(scene.textures.at(0).channel, Channel::kRgb);
  EXPECT_TRUE(second.bump.texture && !second.normal_map.texture);
  EXPECT_FLOAT_EQ(second.bump.value, 0.004f);
}

TEST_F(Mtl, ADissolveMapIsMultipliedByD) {
  write_image(folder / "grey.exr", Image(2, 2, {0.5f, 0.5f, 0.5f, 1}));
  EXPECT_EQ(material_of("d 0.25\nmap_d grey.exr\n").opacity.value, 0.25f);
  EXPECT_EQ(material_of("d 0\nmap_d grey.exr\n").opacity.value, 1);
  EXPECT_EQ(material_of("d 0.25\nmap_d grey.exr\n", "# Blender 4.2 MTL File\n").opacity.value, 1);
}

TEST_F(Mtl, FaultsAndOmissionsAreNamedWithTheirLine) {
  EXPECT_THAT([&] { material_of("Kd 0,5 0,5 0,5\n"); },
              ThrowsMessage<Error>(HasSubstr("m.mtl:2: expected a")));
  EXPECT_THAT([&] { material_of("map_d a.png\nmap_Kd b.png\n"); },
              ThrowsMessage<Error>(AllOf(HasSubstr("m.mtl:2:"), HasSubstr("m.mtl:3:"))));
  material_of("disp height.png\nmap_Ns gloss.png\nPs 0\nKa 1 1 1\n");
  EXPECT_THAT(warnings.messages(), ElementsAre(HasSubstr("m.mtl:2: 'disp'"), HasSubstr("m.mtl:3: 'map_ns'")));
}

}  // namespace
}  // namespace lambent
