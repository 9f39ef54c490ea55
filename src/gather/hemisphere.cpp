#include "gather/hemisphere.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "kernel/surface.h"

namespace lambent::gathering {
namespace {

// Polar, with the density of a cosine, so that a grid on the square is one of rings and sectors.
Vec3f direction_of(const Vec2f& u) {
  const Vec2f across = unit_circle(u.y) * sqrt(u.x);
  return {across.x, across.y, sqrt(1 - u.x)};
}

// Ward and Heckbert's gradient along the surface, which follows how the borders between cells move.
std::array<Color, 2> translation_gradient(std::span<const Vec2f> pattern, const Vec4f* sums,
                                          const float* distances, float least_distance) {
  std::array<Color, 2> gradient{};
  // Two rays to a cell at least, and four sectors to a ring. Fewer cells than this give only noise.
  const uint32_t rings = std::bit_floor(to_uint(sqrt(to_float(pattern.size()) / 8))), sectors = 4 * rings;
  if (rings < 2) return gradient;
  struct Cell {
    Color light{};
    float nearness = 0, count = 0;
  };
  std::vector<Cell> cells(size_t{rings} * sectors);
  for (size_t i = 0; i < pattern.size(); ++i) {
    Cell& cell =
        cells[to_uint(pattern[i].x * to_float(rings)) * sectors + to_uint(pattern[i].y * to_float(sectors))];
    cell.light += sums[i].xyz();
    cell.nearness += 1 / max(distances[i], least_distance);
    cell.count += 1;
  }
  const auto add_border = [&](const Cell& ahead, const Cell& behind, const Vec2f& way) {
    if (ahead.count == 0 || behind.count == 0) return;
    const Color step = (ahead.light / ahead.count - behind.light / behind.count) *
                       (max(ahead.nearness / ahead.count, behind.nearness / behind.count) * kInvPi);
    gradient[0] += step * way.x;
    gradient[1] += step * way.y;
  };
  for (uint32_t sector = 0; sector < sectors; ++sector) {
    const Vec2f outwards = unit_circle((to_float(sector) + 0.5f) / to_float(sectors));
    const Vec2f border = unit_circle(to_float(sector) / to_float(sectors));
    for (uint32_t ring = 0; ring < rings; ++ring) {
      const float inner = to_float(ring) / to_float(rings), outer = to_float(ring + 1) / to_float(rings);
      const Cell* row = &cells[size_t{ring} * sectors];
      add_border(row[sector], row[(sector + sectors - 1) % sectors],
                 Vec2f{-border.y, border.x} * (sqrt(outer) - sqrt(inner)));
      if (ring == 0) continue;
      add_border(row[sector], (row - sectors)[sector],
                 outwards * (2 * kPi / to_float(sectors) * sqrt(inner) * (1 - inner)));
    }
  }
  return gradient;
}

// In terms of one over the distance, a straight wall is a cosine of the angle, and the inside of a room is
// the greatest of its walls'.
std::array<float, kernel::kFencePosts> fence_of(const float* distances) {
  constexpr float kCosine = 0.92387953f;  // Of the angle between two feelers.
  // A square corner that lies between two feelers is nearer than both, by up to this factor.
  constexpr float kHiddenCorner = 1.3f;
  const auto nearness = [&](uint32_t feeler) { return 1 / max(distances[feeler % kFeelers], 1e-18f); };
  std::array<float, kFeelers> bounds{};
  for (uint32_t i = 0; i < kFeelers; ++i) {
    const uint32_t before = (i + kFeelers - 1) % kFeelers, after = (i + 1) % kFeelers;
    const bool juts = nearness(before) + nearness(after) < 0.95f * 2 * kCosine * nearness(i);
    bounds[i] = max(bounds[i], nearness(i));
    if (!juts) continue;
    for (const uint32_t j : {before, i, after}) bounds[j] = max(bounds[j], kHiddenCorner * nearness(i));
  }
  std::array<float, kernel::kFencePosts> fence{};
  for (size_t post = 0; post < fence.size(); ++post) {
    const size_t next = (post + 1) % fence.size();
    const float lack =
        max(kCosine * bounds[2 * post + 1] - 0.5f * (bounds[2 * post] + bounds[2 * next]), 0.f);
    fence[post] = max(fence[post], bounds[2 * post] + lack);
    fence[next] = max(fence[next], bounds[2 * next] + lack);
  }
  // The feelers rise, and so are a little longer than the way along the surface.
  for (float& post : fence) post *= 1 + square(kernel::kCacheSlope);
  return fence;
}

// Shortens a gradient until it changes no channel by more than its light, within `reach`.
void limit(const Color& light, float reach, Color& by_x, Color& by_y) {
  for (int c = 0; c < 3; ++c) {
    const float change = std::hypot(by_x[c], by_y[c]) * reach;
    const float scale = change > light[c] ? light[c] / change : 1;
    by_x[c] *= scale;
    by_y[c] *= scale;
  }
}

}  // namespace

Path feeler(const kernel::SceneView& scene, const Ray<float>& ray, uint32_t visibility, uint32_t slot) {
  Path path{};
  path.ray = ray;
  path.density = kHuge;
  path.depth = scene.max_depth;
  path.crossings = kernel::kMaxCrossings;
  path.account = {slot, visibility | kernel::kLeavesCachePoint, {0, 0, 0}};
  return path;
}

void start_rays(const kernel::SceneView& scene, const Site& site, std::span<const Vec2f> pattern,
                uint32_t first_slot, Path* paths, float radius) {
  kernel::Surface<float> surface{};
  surface.position = site.position;
  surface.normal = site.normal;
  surface.shading_normal = site.shading_normal;
  surface.margin = site.margin;
  surface.lift = site.lift;
  const Frame<float> frame = frame_around(site.shading_normal);
  const auto ray = [&](const Vec3f& local) -> Ray<float> {
    const Vec3f direction = normalize(frame.to_world(local));
    return {kernel::leave(scene, surface, true, direction), kHuge, direction, site.time};
  };

  Path path{};
  path.throughput = {1, 1, 1};
  path.receiver = {site.position, site.shading_normal};
  path.worth_scale = 1;
  path.cone_spread = 1;
  path.depth = scene.max_depth - site.bounces;
  path.seed = hash(site.seed);
  path.media = {site.inner_media, site.outer_media};
  const float direct_rays = scene.gathering->direct_rays;
  const uint32_t flags = kSeenByDiffuse | (direct_rays > 0 ? 0 : kernel::kLeavesCachePoint);
  const uint32_t states = scene.sweep.start_states;
  for (uint32_t i = 0; i < pattern.size(); ++i) {
    const Vec3f direction = direction_of(pattern[i]);
    path.ray = ray(direction);
    path.density = max(direct_rays, 1.f) * kInvPi * direction.z;
    path.index_and_branch = reverse_bits(i);
    path.account = {first_slot++, flags, {states, states, states}};
    *paths++ = path;
  }
  for (uint32_t i = 0; i < kFeelers; ++i) {
    const Vec2f way = unit_circle(to_float(i) / kFeelers);
    Ray<float> skimming = ray({way.x, way.y, kernel::kCacheSlope});
    skimming.reach =
        min(radius, kHuge / 4) * 4;  // Walls further off do not shape the fence within the radius.
    *paths++ = feeler(scene, skimming, kSeenByDiffuse | kBlocksShadows, first_slot++);
  }
}

Estimate estimate(const Site& site, std::span<const Vec2f> pattern, const Vec4f* sums, const float* distances,
                  const Vec2f& radii, float wards_limit) {
  const float share = 1 / to_float(pattern.size());
  // A few rays that graze something close must not decide for all.
  const float least_distance = 0.25f * radii.x;
  CachePoint point{};
  point.normal = site.shading_normal;
  point.tangent = frame_around(site.shading_normal).x;
  point.bounces = min(site.bounces, kernel::kEnoughBounces);
  point.spacing = site.spacing;
  point.fence = fence_of(distances + pattern.size());
  Vec3d total{};
  float nearness = 0;
  for (size_t i = 0; i < pattern.size(); ++i) {
    total += as<double>(sums[i].xyz());
    nearness += share / max(distances[i], least_distance);
  }
  point.light = as<float>(total / static_cast<double>(pattern.size()));

  // Even light changes with no tilt, so only what differs from the mean counts.
  constexpr float kLeastCosine = 0.1f;
  double squares = 0;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const Color excess = (sums[i].xyz() - point.light) * share;
    const Vec3f direction = direction_of(pattern[i]);
    point.by_tilt_x += excess * (direction.x / max(direction.z, kLeastCosine));
    point.by_tilt_y += excess * (direction.y / max(direction.z, kLeastCosine));
    squares += square<double>(luminance(excess));
  }
  point.error = pattern.size() > 1 ? static_cast<float>(sqrt(squares / (1 - share))) : luminance(point.light);

  const float radius = clamp(wards_limit / nearness, radii.x, radii.y);
  const auto [by_x, by_y] = translation_gradient(pattern, sums, distances, least_distance);
  point.by_x = by_x;
  point.by_y = by_y;
  limit(point.light, radius, point.by_x, point.by_y);
  limit(point.light, 0.25f, point.by_tilt_x, point.by_tilt_y);
  return {point, radius};
}

}  // namespace lambent::gathering
