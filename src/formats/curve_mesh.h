#pragma once

#include <optional>
#include <span>

#include "scene/mesh.h"

namespace lambent {

// A cubic Bezier piece of a curve.
struct CurveSegment {
  std::array<Vec3f, 4> points;
  std::array<float, 2> widths;
  std::array<Vec3f, 2> normals;  // Zero, unless it is a ribbon.
  bool is_cylinder;
  std::array<bool, 2> round_ends{};  // A ball closes them, in all but the coarsest meshes.
};

// Of the piece of degree 2 or 3 whose control points start at `p`.
std::array<Vec3f, 4> cubic_bezier(const Vec3f* p, int degree, bool is_bspline);

// Ribbons become strips. pbrt's other curves are strips that face each ray; they become prisms with one face
// towards `eye`, which from there look the same and from elsewhere are nearly as wide. With no eye they
// become tubes. The more segments the whole scene has, the coarser they all are. u runs along each
// segment, and v across a strip or a face of a prism, or once around a tube.
Mesh curve_mesh(std::span<const CurveSegment> segments, const std::optional<Vec3f>& eye,
                size_t segments_in_scene);

}  // namespace lambent
