#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "math/vector.h"

namespace lambent {

// The front of a triangle is the side that its vertex normals point to or, without them, the side
// from which it winds anticlockwise.
struct Mesh {
  // Up to three numbers per position, such as a colour; a single number is held three times.
  struct Attribute {
    std::string name;
    std::vector<Vec3f> values;
  };

  // An edge that subdivision keeps sharp for so many levels; from 10 on, for ever.
  struct Crease {
    uint32_t from, to;
    float sharpness;
  };

  std::vector<Vec3f> positions;
  std::vector<Vec3f> normals;  // One per position, or none for flat shading.
  std::vector<Vec2f> uvs;      // One per position, or none.
  std::vector<std::array<uint32_t, 3>> triangles;
  std::vector<Attribute> attributes{};
  // The corners of each polygon, whose triangles, two fewer, come one after another. Empty if all have three.
  std::vector<uint32_t> face_sizes{};
  std::vector<Crease> creases{};
};

// What is done to an object's mesh before it is rendered, in this order. Lengths are in the mesh's own space.
struct Refinement {
  uint32_t subdivisions = 0;  // Levels of Catmull-Clark.
  double crease_angle = 180;  // Degrees. Faces that meet at more than this keep a sharp edge.
  double edge_length = 0;     // Longer edges are split before displacement; 0 splits none.
  // A texture, whose value less the midlevel, times the scale, moves each vertex along its normal.
  std::optional<uint32_t> displacement;
  double displacement_scale = 1;
  double displacement_midlevel = 0;

  friend bool operator==(const Refinement&, const Refinement&) = default;
};

inline constexpr size_t kMostAttributes = 32;
inline constexpr const char* kColorAttribute = "color";  // Linear.
inline constexpr const char* kVertexColorWarning =
    "vertex colours show only in the pass attribute:color; to colour the surface, give its material the "
    "texture "
    "{ type = \"attribute\", attribute = \"color\" }";

// Sets attribute values that are not finite to 0, with a warning.
void repair_attributes(Mesh& mesh, const Location& where, Warnings& warnings);

// What a face's normal counts for at a vertex: its angle there, its area, or the same as any other.
enum class NormalWeighting { kAngle, kArea, kEqual };

// Replaces the normals by the weighted mean of the faces at each vertex index.
void compute_smooth_normals(Mesh& mesh, NormalWeighting weighting = NormalWeighting::kAngle);

Bounds bounds_of(const Mesh& mesh);

// The meshes of Shape::kRectangle and Shape::kCube.
const Mesh& rectangle_mesh();
const Mesh& cube_mesh();

}  // namespace lambent
