#include "formats/curve_mesh.h"

#include <algorithm>

#include "formats/parametric.h"
#include "math/frame.h"

namespace lambent {
namespace {

using Points = std::array<Vec3f, 4>;

struct Detail {
  size_t most_segments;
  uint32_t sides, most_steps;
  float tolerance;  // How far a chord may lie from the curve, in widths.
};
constexpr std::array<Detail, 3> kDetails{
    {{2'000, 24, 48, 0.004f}, {100'000, 6, 12, 0.1f}, {SIZE_MAX, 3, 4, 0.5f}}};

struct Station {
  Vec3f point, tangent;
};

// By de Casteljau's steps.
Station station_at(const Points& p, float u) {
  const Vec3f middle = mix(p[1], p[2], u);
  const Vec3f a = mix(mix(p[0], p[1], u), middle, u), b = mix(middle, mix(p[2], p[3], u), u);
  return {mix(a, b, u), normalize_or(b - a, normalize_or(p[3] - p[0], {0, 0, 1}))};
}

// Wang's bound.
uint32_t steps_for(const CurveSegment& segment, const Detail& detail) {
  const Points& p = segment.points;
  const float bend = std::max(length(p[0] - p[1] * 2.f + p[2]), length(p[1] - p[2] * 2.f + p[3]));
  const float twist = length(segment.normals[1] - segment.normals[0]);
  const float width = std::max(segment.widths[0], segment.widths[1]);
  const float steps = std::sqrt((0.75f * bend / width + twist) / detail.tolerance);
  return to_uint(std::ceil(clamp(steps, 1.f, to_float(detail.most_steps))));
}

Vec3f turn_between(const Vec3f& from, const Vec3f& to, float share) {
  const float angle = acos(clamp(dot(from, to), -1.f, 1.f));
  return normalize_or(from * std::sin((1 - share) * angle) + to * std::sin(share * angle), from);
}

void add_ribbon(Mesh& mesh, const CurveSegment& segment, uint32_t steps) {
  add_grid(mesh, steps, 1, [&](const Vec2f& uv) {
    const auto [point, tangent] = station_at(segment.points, uv.x);
    const Vec3f across =
        normalize_or(cross(turn_between(segment.normals[0], segment.normals[1], uv.x), tangent), {});
    mesh.normals.push_back(cross(tangent, across));
    return point + across * (mix(segment.widths[0], segment.widths[1], uv.x) * (uv.y - 0.5f));
  });
}

// A corner of a cross-section of width 1, and its normal. x is towards the eye.
struct Corner {
  Vec3f place, normal;
  float v;
};
// Anticlockwise. Where two corners coincide, the normal jumps.
using Section = std::vector<Corner>;

Section round_section(uint32_t sides) {
  // A convex outline is on average its perimeter over pi wide.
  const float radius = kPi / (to_float(sides) * length(on_circle(1 / to_float(sides)) - on_circle(0)));
  Section section;
  for (uint32_t i = 0; i <= sides; ++i) {
    const Vec3f direction = on_circle(to_float(i) / to_float(sides));
    section.push_back({direction * radius, direction, to_float(i) / to_float(sides)});
  }
  return section;
}

// An equilateral triangle. Across its front, a pbrt cylinder's normal turns by half a turn, as in a groove.
// v spans each face, so that a hair is met at all offsets alike, from wherever it is seen.
Section facing_section(uint32_t front_steps, bool is_cylinder) {
  Section section;
  for (uint32_t i = 0; i <= front_steps; ++i) {
    const float across = to_float(i) / to_float(front_steps) - 0.5f;
    section.push_back({{0, across, 0}, on_circle(is_cylinder ? -across * 0.49f : 0), across + 0.5f});
  }
  const Vec3f left = section.front().place, right = section.back().place;
  section.insert(section.end(),
                 {{right, {0, 1, 0}, 1}, {{-std::sqrt(0.75f), 0, 0}, {-1, 0, 0}, 0}, {left, {0, -1, 0}, 1}});
  return section;
}

// With no eye, `front` is carried along the curve and on to the next, so that neither it nor a joint is
// twisted.
void add_sweep(Mesh& mesh, const CurveSegment& segment, uint32_t steps, const Section& section,
               const std::optional<Vec3f>& eye, Vec3f& front) {
  const auto size = static_cast<uint32_t>(section.size());
  for (uint32_t step = 0; step <= steps; ++step) {
    const float u = to_float(step) / to_float(steps);
    const auto [point, tangent] = station_at(segment.points, u);
    if (eye) front = *eye - point;
    front = normalize_or(front - tangent * dot(front, tangent), frame_around(tangent).x);
    const Frame<float> frame{front, cross(tangent, front), tangent};
    for (uint32_t i = 0; i < size; ++i) {
      const auto here = static_cast<uint32_t>(mesh.positions.size());
      mesh.positions.push_back(point + frame.to_world(section[i].place) *
                                           mix(segment.widths[0], segment.widths[1], u));
      mesh.normals.push_back(frame.to_world(section[i].normal));
      mesh.uvs.push_back({u, section[i].v});
      if (step == steps || i + 1 == size || section[i].place == section[i + 1].place) continue;
      mesh.triangles.push_back({here, here + 1, here + size + 1});
      mesh.triangles.push_back({here, here + size + 1, here + size});
    }
  }
}

void add_ball(Mesh& mesh, const Vec3f& centre, float radius, uint32_t sides) {
  add_grid(mesh, sides, sides / 2, [&](const Vec2f& uv) {
    const Vec3f up = on_circle(uv.y / 2);
    mesh.normals.push_back(on_circle(uv.x) * up.y - Vec3f{0, 0, up.x});
    return centre + mesh.normals.back() * radius;
  });
}

}  // namespace

std::array<Vec3f, 4> cubic_bezier(const Vec3f* p, int degree, bool is_bspline) {
  if (degree == 3 && !is_bspline) return {p[0], p[1], p[2], p[3]};
  if (degree == 3) {
    return {(p[0] + p[1] * 4.f + p[2]) / 6.f, mix(p[1], p[2], 1 / 3.f), mix(p[1], p[2], 2 / 3.f),
            (p[1] + p[2] * 4.f + p[3]) / 6.f};
  }
  const Vec3f first = is_bspline ? mix(p[0], p[1], 0.5f) : p[0];
  const Vec3f last = is_bspline ? mix(p[1], p[2], 0.5f) : p[2];
  return {first, mix(first, p[1], 2 / 3.f), mix(last, p[1], 2 / 3.f), last};
}

Mesh curve_mesh(std::span<const CurveSegment> segments, const std::optional<Vec3f>& eye,
                size_t segments_in_scene) {
  const Detail& detail = *std::ranges::lower_bound(kDetails, segments_in_scene, {}, &Detail::most_segments);
  const Section flat = eye ? facing_section(1, false) : round_section(detail.sides);
  // One step has no room for the normal to turn.
  const Section cylinder = eye && detail.sides >= 6 ? facing_section(detail.sides / 3, true) : flat;
  Mesh mesh;
  Vec3f front{};
  for (size_t i = 0; i < segments.size(); ++i) {
    const CurveSegment& segment = segments[i];
    const float width = std::max(segment.widths[0], segment.widths[1]);
    if (i > 0 && length(segment.points[0] - segments[i - 1].points[3]) > width) {
      // Each strand turns by the golden angle, so that coarse ones do not all show the same facets.
      const Vec3f tangent = station_at(segment.points, 0).tangent;
      front = frame_around(tangent, front).to_world(on_circle(0.381966f));
    }
    if (length_squared(segment.normals[0]) > 0) {
      add_ribbon(mesh, segment, steps_for(segment, detail));
    } else {
      add_sweep(mesh, segment, steps_for(segment, detail), segment.is_cylinder ? cylinder : flat, eye, front);
    }
    for (size_t end = 0; end < 2 && detail.sides >= 6; ++end) {
      if (segment.round_ends[end])
        add_ball(mesh, segment.points[3 * end], segment.widths[end] / 2, detail.sides);
    }
  }
  return mesh;
}

}  // namespace lambent
