#include "formats/ply/ply.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>

#include "base/files.h"
#include "scene/names.h"
#include "support/files.h"
#include "support/meshes.h"

namespace lambent {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::numbers_of;
using ::testing::ThrowsMessage;

// Writes values in any of the three encodings.
struct PlyBytes {
  PlyBytes(const std::string& encoding, std::string_view header)
      : format(encoding), bytes(fmt::format("ply\nformat {} 1.0\n{}end_header\n", encoding, header)) {}

  template <class... T>
  void row(T... values) {
    (put(values), ...);
    if (format == "ascii") bytes += "\n";
  }
  template <class T>
  void put(T value) {
    auto raw = std::bit_cast<std::array<char, sizeof value>>(value);
    if ((format == "binary_big_endian") != (std::endian::native == std::endian::big))
      std::ranges::reverse(raw);
    bytes += format == "ascii" ? fmt::format("{} ", value) : std::string(raw.data(), raw.size());
  }

  std::string format, bytes;
};

class Ply : public ::testing::Test {
 protected:
  Mesh read(std::string_view bytes) { return read_ply_mesh(folder.write("m.ply", bytes), warnings); }

  // The data starts on line 10.
  static std::string ascii(int vertices, int64_t faces, std::string_view data,
                           std::string_view kind = "face") {
    return fmt::format(
        "ply\nformat ascii 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n"
        "element {} {}\nproperty list uchar int vertex_indices\nend_header\n{}",
        vertices, kind, faces, data);
  }

  testing::ScratchFolder folder;
  Warnings warnings;
  const std::string three = "0 0 0\n1 0 0\n0 1 0\n";
};

class PlyEncoding : public Ply, public ::testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(All, PlyEncoding,
                         ::testing::Values("ascii", "binary_little_endian", "binary_big_endian"));

TEST_P(PlyEncoding, QuadsAndPentagonsGiveTheSameMesh) {
  Mesh expected;
  expected.positions = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {2, 0, 0}, {2.5f, 0.5f, 0}, {2, 1, 0}};
  expected.triangles = {{0, 1, 2}, {0, 2, 3}, {1, 4, 5}, {1, 5, 6}, {1, 6, 2}};
  PlyBytes ply(GetParam(),
               "element vertex 7\nproperty float x\nproperty float y\nproperty float z\n"
               "element face 2\nproperty list uchar uint vertex_indices\n");
  for (const Vec3f& p : expected.positions) ply.row(p.x, p.y, p.z);
  ply.row(uint8_t{4}, 0u, 1u, 2u, 3u);
  ply.row(uint8_t{5}, 1u, 4u, 5u, 6u, 2u);
  EXPECT_EQ(numbers_of(read(ply.bytes)), numbers_of(expected));
  EXPECT_THAT(warnings.messages(), ElementsAre());
}

TEST_P(PlyEncoding, AnyTypesInAnyOrderAmongUnknownData) {
  PlyBytes ply(GetParam(),
               "comment from C:\\scans\\\nelement face 1\nproperty list int float weights\n"
               "property list ushort int8 vertex_index\nproperty int64 id\n"
               "element edge 1\nproperty list uint8 short ends\n"
               "element vertex 3\nproperty uchar red\nproperty short z\nproperty double x\nproperty char y\n"
               "property ushort texture_u\nproperty uint texture_v\n");
  ply.row(1, 0.5f, uint16_t{3}, int8_t{2}, int8_t{1}, int8_t{0}, int64_t{7});
  ply.row(uint8_t{2}, int16_t{0}, int16_t{1});
  for (const double x : {0.25, 1.0, 2.0})
    ply.row(uint8_t{255}, int16_t{-300}, x, int8_t{-2}, uint16_t{40000}, 5u);
  const Mesh mesh = read(ply.bytes);
  EXPECT_EQ(mesh.positions.at(0), (Vec3f{0.25f, -2, -300}));
  EXPECT_EQ(mesh.uvs.at(2).x, 40000);
  EXPECT_THAT(mesh.triangles, ElementsAre(ElementsAre(2, 1, 0)));
  EXPECT_THAT(warnings.messages(), ElementsAre(HasSubstr("'edge'")));
}

TEST_P(PlyEncoding, OtherVertexNumbersBecomeAttributes) {
  PlyBytes ply(GetParam(),
               "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
               "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\n"
               "property short Quality\nproperty float wind_x\nproperty float wind_y\nproperty float wind_z\n"
               "element face 1\nproperty list uchar int vertex_indices\n");
  for (const float x : {0.f, 1.f, std::numeric_limits<float>::infinity()}) {
    ply.row(0.f, 0.f, 0.f, uint8_t{255}, uint8_t{188}, uint8_t{0}, uint8_t{51}, int16_t{-7}, x, 2.f, 3.f);
  }
  ply.row(uint8_t{3}, 0, 1, 2);
  const std::vector<Mesh::Attribute> found = read(ply.bytes).attributes;
  ASSERT_THAT(names_of(found), ElementsAre("color", "alpha", "quality", "wind"));
  EXPECT_LT(length(found[0].values.at(2) - Vec3f{1, 0.5029f, 0}), 1e-4);
  EXPECT_EQ(found[1].values.at(0), all_three(0.2f));
  EXPECT_EQ(found[2].values.at(0), all_three(-7.f));
  EXPECT_THAT(found[3].values, ElementsAre(Vec3f{0, 2, 3}, Vec3f{1, 2, 3}, Vec3f{0, 0, 0}));
  EXPECT_THAT(warnings.messages(), ElementsAre(HasSubstr("'wind'")));
}

TEST_F(Ply, WindowsTextGivesTheSameMesh) {
  const std::string clean = ascii(3, 1, three + "3 0 1 2");
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : clean) windows += c == '\n' ? " \r\n" : c == ' ' ? "\t" : std::string(1, c);
  EXPECT_EQ(numbers_of(read(windows)), numbers_of(read(clean)));
}

TEST_F(Ply, StripsKeepOneWinding) {
  const Mesh mesh = read(ascii(4, 1, three + "1 1 0\n9 0 1 2 3 -1 0 1 2 2\n", "tristrips"));
  EXPECT_THAT(mesh.triangles, ElementsAre(ElementsAre(0, 1, 2), ElementsAre(2, 1, 3), ElementsAre(0, 1, 2)));
}

TEST_F(Ply, ConcaveFacesKeepTheirArea) {
  EXPECT_EQ(testing::area(read(ascii(4, 1, "0 0 0\n2 1 0\n4 0 0\n2 3 0\n4 0 1 2 3\n"))), 4);
}

TEST_F(Ply, WhatIsWrittenIsReadBackExactlyAndNoPartOfItIs) {
  Mesh mesh = cube_mesh();
  mesh.positions[0].x = 0.1f;
  compute_smooth_normals(mesh);
  write_ply(mesh, folder / "cube.ply");
  const std::string bytes = read_file(folder / "cube.ply");
  EXPECT_EQ(numbers_of(read(bytes)), numbers_of(mesh));
  for (size_t size = 0; size < bytes.size(); size += 7)
    EXPECT_THROW(read(bytes.substr(0, size)), Error) << size;
}

TEST_F(Ply, FaultsAreNamedWithTheirLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"solid cube\n", "m.ply:1: this is not a PLY file"},
      {"ply\nformat ascii 1.0\nelement vertex 1\nproperty real x\n", "m.ply:4: expected a type"},
      {ascii(-3, 1, three), "m.ply:3: expected a number"},
      {ascii(2'000'000'000, 1, three), "m.ply:3: 2000000000 of 'vertex' do not fit"},
      {ascii(3, INT64_MAX, three), "m.ply:7: 9223372036854775807 of 'face' do not fit"},
      {ascii(2, 1, three + "3 0 1 2\n"), "m.ply:12: expected the end of the line"},
      {ascii(3, 2, three + "3 0 1 2\n"), "ends after 1 of 2"},
      {ascii(3, 1, three + "3 0 1 3\n"), "m.ply:13: face 0 uses vertex 3"},
      {ascii(3, 1, three + "3 0 1 -1\n"), "m.ply:13: face 0 uses vertex -1"},
      {ascii(3, 1, three + "-3 0 1 2\n"), "m.ply:13: face 0 has a list of length -3"},
      {ascii(3, 1, "0 0,5 0\n" + three), "m.ply:10: expected a number, not \"0,5\"; write decimals"},
      {ascii(3, 1, "0 nan 0\n" + three), "m.ply:10: the position of vertex 0 is not finite"},
      {ascii(3, 0, three), "point cloud"},
      {ascii(3, 1, three + "3 0 1 2\n3 2 1 0\n"), "m.ply:14: there is more data"},
  };
  for (const auto& fault : cases) {
    EXPECT_THAT([&] { read(fault.first); }, ThrowsMessage<Error>(HasSubstr(fault.second)));
  }
}

TEST_F(Ply, ReadsThePublicCubes) {
  SKIP_WITHOUT_CORPUS();
  for (const char* name : {"cube_uv.ply", "cube_binary.ply"}) {
    const Mesh mesh = read_ply_mesh(testing::corpus_folder() / "obj/ply" / name, warnings);
    EXPECT_EQ(mesh.triangles.size(), 12);
    Bounds bounds;
    for (const Vec3f& position : mesh.positions) bounds.grow(position);
    EXPECT_NEAR(testing::area(mesh), 6 * square(bounds.size().x), 1e-3);
  }
}

}  // namespace
}  // namespace lambent
