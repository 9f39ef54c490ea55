// Compiled once per instruction set. It must have no static initialiser: that would run on any CPU.

#include <algorithm>

#include "effects/module/lane_type.h"

namespace lambent::effects {
namespace {

constexpr int32_t kAcross = std::min(kWidth, Tile::kColumn), kDown = kWidth / kAcross;
constexpr int32_t kSide = Tile::kSide;
constexpr float kOpaque = 1e-4f;  // A transmittance behind which nothing is drawn.

// Calls visit(index, u, v, body) for each vector of pixels that the splat touches; body is 1 - r^2, or 0.
template <class Visit>
LM_INLINE void for_each_patch(const Tile& tile, const Splat& splat, const Visit& visit) {
  const Uint<Float> lanes = Lanes<Float>::lane_numbers();
  const Float dx = to_float(lanes & 3u) + (static_cast<float>(tile.x) + 0.5f - splat.centre.x);
  const Float dy = to_float(lanes >> 2) + (static_cast<float>(tile.y) + 0.5f - splat.centre.y);
  const Float u0 = dx * splat.to_u.x + dy * splat.to_u.y, v0 = dx * splat.to_v.x + dy * splat.to_v.y;
  const int32_t x1 = std::min(splat.x1 - tile.x, kSide), y1 = std::min(splat.y1 - tile.y, kSide);
  const int32_t y0 = std::max(splat.y0 - tile.y, 0) / kDown * kDown;
  for (int32_t x = std::max(splat.x0 - tile.x, 0) / kAcross * kAcross; x < x1; x += kAcross) {
    Float u = u0 + (static_cast<float>(x) * splat.to_u.x + static_cast<float>(y0) * splat.to_u.y);
    Float v = v0 + (static_cast<float>(x) * splat.to_v.x + static_cast<float>(y0) * splat.to_v.y);
    uint32_t index = Tile::index(x, y0);
    for (int32_t y = y0; y < y1; y += kDown, index += kDown * Tile::kColumn) {
      visit(index, u, v, max(1.f - u * u - v * v, 0.f));
      u += kDown * splat.to_u.y;
      v += kDown * splat.to_v.y;
    }
  }
}

// The share of a puff that lies before the scene. It is smooth in the depth, so a surface cuts no line in it.
LM_INLINE Float share_before(const Splat& splat, Float depth) {
  return smooth_step((depth - splat.front) * splat.per_depth);
}

// exp(-x) as (1 - x / 32)^32, within 0.009.
LM_INLINE Float transmittance(Float x) {
  return square(square(square(square(square(max(1.f - x * (1.f / 32), 0.f))))));
}

LM_INLINE void add(float& sum, Float value) { store(sum, load(sum) + value); }

// Lays `alpha` of the splat's colour, times `shade`, and `flame` of its glow, under what is there.
LM_INLINE void lay_under(Tile& tile, uint32_t i, const Splat& splat, Float alpha, Float shade, Float flame) {
  auto& [red, green, blue, clear, depths] = tile.sums;
  const Float open = load(clear[i]), covered = open * alpha, lit = covered * shade, glow = open * flame;
  add(red[i], lit * splat.color.x + glow * splat.glow.x);
  add(green[i], lit * splat.color.y + glow * splat.glow.y);
  add(blue[i], lit * splat.color.z + glow * splat.glow.z);
  add(depths[i], covered * (splat.front + 0.5f / splat.per_depth));
  store(clear[i], open - covered);
}

LM_INLINE Float shade_at(const Splat& splat, Float u, Float v) {
  return u * splat.shading.x + v * splat.shading.y + 1.f;
}

template <bool kBillows>
LM_INLINE void draw_puff(Tile& tile, const Splat& splat) {
  for_each_patch(tile, splat, [&](uint32_t i, Float u, Float v, Float body) {
    const Float share = share_before(splat, load(tile.depth[i]));
    if constexpr (kBillows) {
      if (!any(body * share > 0.f && load(tile.sums[3][i]) > kOpaque)) return;
      body = ragged(body, lumps(u, v, Float(0.f), splat.phases), splat.billow);
    }
    const Float amount = square(body) * share;
    const Float alpha = 1.f - transmittance(amount * splat.opacity);
    lay_under(tile, i, splat, alpha, shade_at(splat, u, v), amount * (1.f - 0.5f * alpha));
  });
}

LM_INLINE void draw_solid(Tile& tile, const Splat& splat) {
  const float middle = splat.front + 0.5f / splat.per_depth;
  for_each_patch(tile, splat, [&](uint32_t i, Float u, Float v, Float body) {
    const Float lump = splat.billow > 0 ? lumps(u, v, Float(0.f), splat.phases) * splat.billow : Float(0.f);
    const Float depth = load(tile.depth[i]);
    const Float inside = clamp((body - 0.4f * (splat.billow - lump)) * splat.sharpness, 0.f, 1.f);
    const Float alpha = select(depth > middle - body * (0.5f / splat.per_depth), inside * splat.opacity, 0.f);
    lay_under(tile, i, splat, alpha, shade_at(splat, u, v) * (1.f + lump), alpha);
    store(tile.depth[i], select(alpha > 0.9f, min(depth, middle + 0.5f / splat.per_depth), depth));
  });
}

void draw(Tile& tile, const Splat* splats, const uint32_t* order, size_t count) {
  constexpr size_t kAhead = 6;
  for (size_t n = 0; n < count; ++n) {
    const char* coming = reinterpret_cast<const char*>(splats + order[std::min(n + kAhead, count - 1)]);
    for (const size_t byte : {size_t{0}, size_t{64}, sizeof(Splat) - 1}) __builtin_prefetch(coming + byte);
    const Splat splat = splats[order[n]];  // A copy, which no store to the tile can be taken to change.
    if (splat.sharpness > 0) {
      draw_solid(tile, splat);
    } else if (splat.billow > 0) {
      draw_puff<true>(tile, splat);
    } else {
      draw_puff<false>(tile, splat);
    }
  }
}

void bend(Tile& tile, const Splat* splats, const uint32_t* order, size_t count) {
  for (size_t n = 0; n < count; ++n) {
    const Splat splat = splats[order[n]];
    for_each_patch(tile, splat, [&](uint32_t i, Float u, Float v, Float body) {
      const Float amount = square(body) * share_before(splat, load(tile.depth[i]));
      if (!any(amount > 0.f)) return;
      const Float a = wave(u * 1.3f + splat.phases[0]), b = wave(v * 1.5f + splat.phases[1]);
      const Float shift = amount * splat.distortion;
      add(tile.sums[0][i], shift * wave(v * 2.6f + a * 0.3f + splat.phases[2]));
      add(tile.sums[1][i], shift * wave(u * 2.2f + b * 0.3f - splat.phases[2]));
      add(tile.sums[2][i], amount * splat.blur);
      const Float nearest = load(tile.sums[3][i]);
      store(tile.sums[3][i],
            select(amount > 0.f, min(nearest, splat.front + 0.5f / splat.per_depth), nearest));
    });
  }
}

}  // namespace
}  // namespace lambent::effects

extern "C" constinit const lambent::effects::Routines LM_ROUTINES{
    lambent::effects::advance, lambent::effects::draw, lambent::effects::bend};
