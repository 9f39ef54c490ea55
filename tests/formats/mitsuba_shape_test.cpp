#include <zlib.h>

#include "formats/mitsuba_support.h"
#include "support/bytes.h"

namespace lambent::testing {
namespace {

class MitsubaShape : public MitsubaTest {
 protected:
  static std::string from_file(const std::string& type, const std::string& file,
                               const std::string& inside = "") {
    return "<shape type='" + type + "'><string name='filename' value='" + file + "'/>" + inside + "</shape>";
  }

  // Mitsuba's texture coordinates at the first vertex that lies at a point of the world.
  Vec3f uv_at(const Vec3d& point) const {
    const Object& object = scene.objects.at(0);
    const Mesh& mesh = object.mesh ? *object.mesh : rectangle_mesh();
    for (size_t i = 0; i < mesh.positions.size(); ++i) {
      if (length(object.transform.point(as<double>(mesh.positions[i])) - point) > 1e-5) continue;
      return {mesh.uvs.at(i).x, 1 - mesh.uvs.at(i).y, 0};
    }
    return all_three(kHuge);
  }
};

constexpr const char* kTriangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0.25\nvn 0 0 1\n";
constexpr const char* kChecker =
    "<bsdf type='diffuse'><texture type='checkerboard' name='reflectance'/></bsdf>";

// One triangle of the given size, with uvs and colours.
template <class Real>
std::string serialized_mesh(uint16_t version, Real size, uint64_t vertices = 3, uint32_t last_index = 2) {
  const Real zero = 0;
  std::string plain = bytes_of(uint32_t{sizeof(Real) == 8 ? 0x200a : 0x100a});
  if (version == 4) plain += bytes_of('a', '\0');
  plain += bytes_of(vertices, uint64_t{1}, zero, zero, zero, size, zero, zero, zero, size, zero);
  for (int i = 0; i < 6 + 9; ++i) plain += bytes_of(Real{0.25});
  plain += bytes_of(0u, 1u, last_index);
  uLongf packed_size = compressBound(plain.size());
  std::string packed(packed_size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &packed_size,
           reinterpret_cast<const Bytef*>(plain.data()), plain.size());
  return bytes_of(uint16_t{0x041c}, version) + packed.substr(0, packed_size);
}

TEST_F(MitsubaShape, CurvesAreTubesWhoseRadiusIsNotScaled) {
  folder.write("hair.txt", "0 0 0 0.1\r\n1 0 0 0.1\r\n2 0 0 0.1\r\n3 0 0 0.1\r\n\r\n");
  const auto far_corner = [&](const std::string& type) {
    read(from_file(type, "hair.txt", "<transform name='to_world'><scale value='2'/></transform>"));
    Bounds box;
    for (const Vec3f& position : scene.objects.at(0).mesh->positions)
      box.grow(as<float>(scene.objects[0].transform.point(as<double>(position))));
    return box.upper;
  };
  EXPECT_THAT(far_corner("linearcurve"), is_within(6.1, 0.1, 0.1, 1e-3));
  EXPECT_THAT(far_corner("bsplinecurve"), is_within(4, 0.1, 0.1, 1e-3));
  folder.write("hair.txt", "0 0 0 1\n1 0 0 1\n\n2 0 0 1\n");
  EXPECT_THAT(error_of(from_file("linearcurve", "hair.txt")), HasSubstr("hair.txt:4: the curve has 1 point"));
  folder.write("hair.txt", "0 0 0\n");
  EXPECT_THAT(error_of(from_file("linearcurve", "hair.txt")), HasSubstr("hair.txt:1: a curve's point"));
}

TEST_F(MitsubaShape, AFileIsReadOnceAndGetsSmoothNormals) {
  folder.write("tri.obj", std::string(kTriangle) + "f 1/1 2/1 3/1\n");
  read(from_file("obj", "tri.obj") +
       from_file("obj", "tri.obj", "<boolean name='face_normals' value='true'/>") +
       "<shape type='cube' id='tri_2'/>");
  EXPECT_EQ(scene.objects.at(0).mesh, scene.objects.at(1).mesh);
  EXPECT_THAT(scene.objects[0].mesh->normals.at(0), is_about(0, 0, 1));
  EXPECT_FALSE(scene.objects[0].flat);
  EXPECT_TRUE(scene.objects[1].flat);
  EXPECT_EQ(scene.objects[0].name, "tri");
  EXPECT_EQ(scene.objects[1].name, "tri_3");
  EXPECT_THAT(scene.sources, ElementsAre(folder / "scene.xml", folder / "tri.obj"));
}

TEST_F(MitsubaShape, OnlyObjFlipsVByDefault) {
  folder.write("tri.obj", std::string(kTriangle) + "f 1/1 2/1 3/1\n");
  folder.write(
      "tri.ply",
      "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
      "property float z\nproperty float u\nproperty float v\nelement face 1\n"
      "property list uchar int vertex_indices\nend_header\n0 0 0 0 0.25\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2\n");
  read(from_file("obj", "tri.obj"));
  EXPECT_EQ(uv_at({0, 0, 0}).y, 0.75f);
  read(from_file("obj", "tri.obj", "<boolean name='flip_tex_coords' value='false'/>"));
  EXPECT_EQ(uv_at({0, 0, 0}).y, 0.25f);
  read(from_file("ply", "tri.ply"));
  EXPECT_EQ(uv_at({0, 0, 0}).y, 0.25f);
}

TEST_F(MitsubaShape, AMirrorTurnsOverNormalsThatComeFromWinding) {
  folder.write("bare.obj", std::string(kTriangle) + "f 1 2 3\n");
  folder.write("normals.obj", std::string(kTriangle) + "f 1//1 2//1 3//1\n");
  const std::string mirror = "<transform name='to_world'><scale x='-1'/></transform>";
  read(from_file("obj", "bare.obj", mirror) + from_file("obj", "normals.obj", mirror) +
       from_file("obj", "normals.obj", mirror + "<boolean name='face_normals' value='true'/>") +
       from_file("obj", "bare.obj", mirror + "<boolean name='flip_normals' value='true'/>") +
       "<shape type='rectangle'>" + mirror + "</shape><shape type='sphere'>" + mirror + "</shape>");
  std::vector<bool> flipped;
  flipped.reserve(scene.objects.size());
  for (const Object& object : scene.objects) flipped.push_back(object.flip_normals);
  EXPECT_THAT(flipped, ElementsAre(true, false, true, false, false, true));
}

TEST_F(MitsubaShape, TheFirstBadFileInTheSceneIsTheOneReported) {
  folder.write("bad.obj", "v 0 0 0\nf 1 2 3\n");
  EXPECT_THAT(error_of("\n" + from_file("obj", "bad.obj") + from_file("obj", "gone.obj")),
              AllOf(HasSubstr("scene.xml:3: "), HasSubstr("bad.obj:2: ")));
}

TEST_F(MitsubaShape, PrimitivesHaveMitsubasTextureCoordinates) {
  const auto textured = [&](const std::string& type, const std::string& inside = "") {
    read("<shape type='" + type + "'>" + kChecker + inside + "</shape>");
  };
  textured("rectangle");
  EXPECT_THAT(uv_at({1, -1, 0}), is_about(1, 0, 0));
  textured("disk");
  EXPECT_THAT(uv_at({0, 0.5, 0}), is_about(0.5, 0.25, 0));
  textured("cube");
  EXPECT_THAT(uv_at({1, 1, 1}), is_about(1, 0, 0));
  textured("cylinder", "<point name='p1' value='0, 2, 0'/><float name='radius' value='3'/>");
  EXPECT_THAT(uv_at({0, 2, 3}), is_about(0.75, 1, 0));

  // Our sphere has u = 0.75 at +X and its top at +Y; Mitsuba's has them at -Y and +Z.
  textured("sphere", "<point name='center' x='5' y='0' z='0'/><float name='radius' value='2'/>");
  EXPECT_THAT(scene.objects[0].transform.point({1, 0, 0}), is_about(5, -2, 0));
  EXPECT_THAT(scene.objects[0].transform.point({0, 1, 0}), is_about(5, 0, 2));
}

TEST_F(MitsubaShape, TessellatedPrimitivesAreCompleteAndFaceOutwards) {
  for (const auto& [type, expected] : {std::pair{"cube", 24.f}, {"disk", kPi}, {"cylinder", 2 * kPi}}) {
    read(fmt::format("<shape type='{}'>{}</shape>", type, kChecker));
    const Mesh& mesh = *scene.objects.at(0).mesh;
    double area = 0;
    for (const auto& [a, b, c] : mesh.triangles) {
      const Vec3f normal =
          cross(mesh.positions[b] - mesh.positions[a], mesh.positions[c] - mesh.positions[a]);
      ASSERT_GT(dot(normal, mesh.positions[a] + Vec3f{0, 0, 0.5f}), 0) << type;
      area += length(normal) / 2;
    }
    EXPECT_NEAR(area / expected, 1, 2e-4) << type;
  }
}

TEST_F(MitsubaShape, InstancesShareAHiddenGroup) {
  read(
      R"(<shape type='instance'><ref id='tree'/><transform name='to_world'><translate y='4'/></transform></shape>
      <shape type='shapegroup' id='tree'><shape type='disk'/></shape><shape type='instance'><ref id='tree'/></shape>)");
  ASSERT_EQ(scene.objects.size(), 4u);
  EXPECT_TRUE(scene.objects[0].hidden);
  EXPECT_EQ(scene.objects[1].shape, Shape::kDisc);
  EXPECT_EQ(scene.objects[1].parent, 0u);
  EXPECT_THAT(scene.objects[2].transform.origin, is_about(0, 4, 0));
  EXPECT_EQ(scene.objects[3].prototype, 0u);
  EXPECT_FALSE(scene.objects[3].material);
  EXPECT_THAT(warnings.messages(), IsEmpty());
}

TEST_F(MitsubaShape, SerializedFilesOfBothVersionsAndPrecisions) {
  for (const uint16_t version : {uint16_t{3}, uint16_t{4}}) {
    const std::string first = serialized_mesh(version, 2.f);
    const std::string offsets = version == 4 ? bytes_of(uint64_t{0}, uint64_t{first.size()})
                                             : bytes_of(0u, static_cast<uint32_t>(first.size()));
    folder.write("a.serialized",
                 fmt::format("{}{}{}{}", first, serialized_mesh(version, 5.0), offsets, bytes_of(2u)));
    read(from_file("serialized", "a.serialized") +
         from_file("serialized", "a.serialized", "<integer name='shapeIndex' value='1'/>"));
    EXPECT_THAT(uv_at({2, 0, 0}), is_about(0.25, 0.25, 0));
    EXPECT_THAT(scene.objects.at(1).mesh->positions.at(2), is_about(0, 5, 0));
    EXPECT_THAT(scene.objects.at(1).mesh->triangles, ElementsAre(ElementsAre(0, 1, 2)));
    EXPECT_THAT(error_of(from_file("serialized", "a.serialized", "<integer name='shape_index' value='2'/>")),
                HasSubstr("holds 2 meshes"));
  }
}

TEST_F(MitsubaShape, AMirroredSerializedMeshKeepsItsOutsideInOldFilesAlone) {
  folder.write("a.serialized", serialized_mesh(4, 1.f));
  folder.write("bare.obj", std::string(kTriangle) + "f 1 2 3\n");
  const std::string mirror = "<transform name='toWorld'><scale x='-1'/></transform>";
  const std::string shapes =
      from_file("serialized", "a.serialized", mirror) + from_file("obj", "bare.obj", mirror);
  read(shapes, "0.6.0");
  EXPECT_FALSE(scene.objects.at(0).flip_normals);
  EXPECT_TRUE(scene.objects.at(1).flip_normals);
  read(shapes);
  EXPECT_TRUE(scene.objects.at(0).flip_normals);
}

TEST_F(MitsubaShape, DamagedSerializedFilesAreRefused) {
  const auto error_with = [&](const std::string& bytes) {
    folder.write("a.serialized", bytes);
    return error_of(from_file("serialized", "a.serialized"));
  };
  const std::string whole = serialized_mesh(4, 1.f);
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(error_with(whole.substr(0, size)), HasSubstr("a.serialized: ")) << size;
  }
  EXPECT_THAT(error_with(serialized_mesh(4, 1.f, 4'000'000'000)), HasSubstr("cut short"));
  EXPECT_THAT(error_with(serialized_mesh(4, 1.f, 3, 3)), HasSubstr("uses vertex 3 of 3"));
}

}  // namespace
}  // namespace lambent::testing
