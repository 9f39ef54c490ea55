#pragma once

// Interpolation in an irradiance cache: Ward et al. 1988, "A ray tracing solution for diffuse
// interreflection", with the gradients of Ward and Heckbert 1992.

#include "kernel/types/gather.h"
#include "math/warp.h"

namespace lambent::kernel {

template <class F>
struct CacheQuery {
  Vec3<F> position;
  Vec3<F> normal;  // Without bumps.
  Vec3<F> bumped_normal;
  F margin;
  Uint<F> bounces;
};

// A cache point, as it serves a query.
template <class F>
struct Neighbour {
  uint32_t index;
  const CachePoint<float>& point;
  F closeness;  // 1 at the point itself, and 0 where it no longer serves.
  F weight;
  Rgb<F> light;  // Carried to the query's position and normal.
};

namespace irradiance_detail {

template <class F>
LM_INLINE Uint<F> leaf_of(const CacheView& cache, const Vec3<F>& position) {
  Uint<F> node = 1u;
  for (uint32_t level = 0; level < cache.levels; ++level) {
    const Uint<F> split = gather_coherent(cache.splits, node), axis = split & 3u;
    const F coordinate = select(axis == 0u, position.x, select(axis == 1u, position.y, position.z));
    node = select(coordinate < float_from_bits(split), node + node, node + node + 1u);
  }
  return node - (1u << cache.levels);
}

// 0 at the point, and 1 on its fence.
template <class F>
LM_INLINE F way_to_fence(const std::array<float, kFencePosts>& posts, F x, F y) {
  const auto either = [&](const Mask<F>& first, size_t a, size_t b) {
    return select(first, F(posts[a]), F(posts[b]));
  };
  const Mask<F> right = x > 0.f, up = y > 0.f;
  const F straight = select(abs(x) > abs(y), either(right, 0, 4), either(up, 2, 6));
  const F diagonal = select(up, either(right, 1, 3), either(right, 7, 5));
  return abs(abs(x) - abs(y)) * straight + min(abs(x), abs(y)) * 1.4142136f * diagonal;
}

}  // namespace irradiance_detail

// Calls visit(neighbour, lanes) for each point that serves the query, until their closeness adds up to
// `enough`. A lane's order is its own. Leaves are taken one by one, since reading a different point for each
// lane costs ten times as much as all the rest.
template <class F, class Visit>
LM_INLINE void for_each_neighbour(const CacheView& cache, const CacheQuery<F>& query, float enough,
                                  const Mask<F>& active, Visit&& visit) {
  using namespace irradiance_detail;
  // Weights fade over these shares of the way to a limit, so that no limit shows as an edge.
  constexpr float kFenceFade = 0.25f, kSlopeFade = 0.5f;
  if (cache.point_count == 0 || !any(active)) return;
  const Uint<F> bounces = min(query.bounces, Uint<F>(uint32_t{kEnoughBounces}));
  F coverage = 0.f;
  for_each_distinct(leaf_of(cache, query.position), active, [&](uint32_t leaf, Mask<F> wanting) {
    for (uint32_t member = cache.leaf_starts[leaf]; member < cache.leaf_starts[leaf + 1]; ++member) {
      const uint32_t index = cache.members[member];
      const Vec4f& ball = cache.balls[index];
      const Vec3<F> offset = query.position - as<F>(ball.xyz());
      const F distance2 = length_squared(offset), inside = 1.f - distance2 * square(ball.w);
      const CachePoint<float>& point = cache.points[index];
      const Vec3<F> normal = as<F>(point.normal);
      const F agreement = dot(normal, query.normal) - kCacheAgreement;
      Mask<F> lanes = wanting && min(inside, agreement) > 0.f;
      if (!any(lanes)) continue;

      const Vec3<F> tangent = as<F>(point.tangent), across = as<F>(cross(point.normal, point.tangent));
      const F x = dot(offset, tangent), y = dot(offset, across);
      // Along the mean normal, the points of one sphere or cylinder are level with each other.
      const F height = 0.5f * abs(dot(offset, normal + query.normal));
      const F level = 1.f - height / (kCacheSlope * sqrt(distance2) + 8.f * query.margin);
      const auto fade = [](F left, float share) { return clamp(left * (1 / share), 0.f, 1.f); };
      const F closeness = square(inside) * fade(agreement, 1 - kCacheAgreement) * fade(level, kSlopeFade) *
                          fade(1.f - way_to_fence(point.fence, x, y), kFenceFade);
      lanes = lanes && closeness > 0.f && bounces == point.bounces;
      const Rgb<F> light = as<F>(point.light) + as<F>(point.by_x) * x + as<F>(point.by_y) * y +
                           as<F>(point.by_tilt_x) * dot(query.bumped_normal, tangent) +
                           as<F>(point.by_tilt_y) * dot(query.bumped_normal, across);
      visit(Neighbour<F>{index, point, closeness, closeness * ball.w, max(light, all_three(F(0.f)))}, lanes);
      if (enough == kHuge) continue;
      coverage += select(lanes, closeness, 0.f);
      wanting = wanting && coverage < enough;
      if (!any(wanting)) break;
    }
  });
}

template <class F>
struct CachedLight {
  Rgb<F> light;  // Irradiance over pi.
  Mask<F> found;
  // For each channel, a point that was drawn by what it gave. Its history stands for them all.
  std::array<Uint<F>, 3> sources;
};

// `u` draws the sources, if `draws`.
template <class F>
LM_APART CachedLight<F> interpolate(const CacheView& cache, const CacheQuery<F>& query, bool draws, F u,
                                    const Mask<F>& active) {
  CachedLight<F> cached{{0.f, 0.f, 0.f}, false, {0u, 0u, 0u}};
  F total = 0.f;
  Vec3<F> us = all_three(u);
  for_each_neighbour(cache, query, cache.enough, active, [&](const Neighbour<F>& next, const Mask<F>& lanes) {
    const Rgb<F> part = only(lanes, next.light * next.weight);
    cached.light += part;
    total += select(lanes, next.weight, 0.f);
    for (int c = 0; draws && c < 3; ++c) {
      const Mask<F> drawn = choose_first(ratio_or_zero(part[c], cached.light[c]), us[c]);
      cached.sources[c] = select(drawn, Uint<F>(next.index), cached.sources[c]);
    }
  });
  cached.light *= ratio_or_zero(1.f, total);
  cached.found = total > 0.f;
  return cached;
}

// The light of the one point that serves best, as it is.
template <class F>
LM_APART CachedLight<F> nearest_light(const CacheView& cache, const CacheQuery<F>& query,
                                      const Mask<F>& active) {
  Rgb<F> light{0.f, 0.f, 0.f};
  Uint<F> source = 0u;
  F most = 0.f;
  for_each_neighbour(cache, query, kHuge, active, [&](const Neighbour<F>& next, Mask<F> lanes) {
    lanes = lanes && next.weight > most;
    most = select(lanes, next.weight, most);
    light = select(lanes, as<F>(next.point.light), light);
    source = select(lanes, Uint<F>(next.index), source);
  });
  return {light, most > 0.f, {source, source, source}};
}

}  // namespace lambent::kernel
