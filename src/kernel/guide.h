#pragma once

// Path guiding. Each cell of space learns where its diffuse bounces found light, as a density over the unit
// square that sample_cosine maps to the hemisphere. So it is a product with the cosine, keeps the samples
// stratified, and changes nothing while it is even. The idea is that of Mueller et al. 2017, "Practical path
// guiding"; a hashed grid of full quadtrees takes the place of their adaptive trees, to suit lanes.

#include "kernel/types/guide.h"
#include "math/sobol.h"
#include "math/warp.h"

namespace lambent::kernel {

// Cells grow with the distance from the camera, by powers of two, and tell normals apart. Two that share a
// row blur each other's guides, which costs noise and never bias.
template <class F>
LM_INLINE Uint<F> guide_cell(const GuideView& guide, const Vec3<F>& position, const Vec3<F>& normal) {
  const F wanted = guide.least_size + guide.size_per_distance * length(position - as<F>(guide.eye));
  const Uint<F> exponent = bits_of(wanted) & 0x7f800000u;
  const Vec3<F> place = position * float_from_bits(0x7f000000u - exponent);
  Uint<F> key = exponent;
  for (int axis = 0; axis < 3; ++axis) {
    // The odd offset keeps walls at round coordinates off the cells' faces.
    key = (key ^ bits_of(floor(place[axis] + 0.37f) + 0.5f)) * 0x9e3779b1u;
    key = (key ^ (key >> 15)) + bits_of(floor(normal[axis] * 1.4f + 2.5f));
  }
  return hash(key) & (guide.cell_count - 1);
}

// The bin, among those of all cells, of a direction in the frame_around the normal.
template <class F>
LM_INLINE Uint<F> guide_bin(Uint<F> cell, const Vec3<F>& direction) {
  const Vec2<F> u = square_from_disc<F>({direction.x, direction.y});
  const auto step = [](F x) { return to_uint(clamp(x, 0.f, kBelowOne) * float{kGuideSide}); };
  return cell * uint32_t{kGuideBins} + step(u.y) * uint32_t{kGuideSide} + step(u.x);
}

template <class F>
LM_KERNEL Vec2<F> warp_by_guide(const Vec4f* splits, Uint<F> cell, const Vec2<F>& u) {
  const QuadtreePoint<F> end = descend_quadtree(kGuideLevels, u, [&](uint32_t level, Uint<F> x, Uint<F> y) {
    return fetch<F>(splits + first_split_of(level), cell * uint32_t{kGuideSplits} + (y << level) + x);
  });
  return Vec2<F>{to_float(end.x) + end.within.x, to_float(end.y) + end.within.y} * (1.f / kGuideSide);
}

inline constexpr float kGreatestCredit = 0x1p24f;

// What a bounce is credited with, for the light that its path gathered afterwards. It is in fixed point, so
// that the order of the additions does not matter.
LM_INLINE GuideMoments guide_credit(float luminance, float dark_level) {
  const uint64_t amount = to_uint(clamp(luminance / dark_level * 256, 0.f, float{kGreatestCredit}));
  return {amount, amount * amount};
}

// Makes one cell's splits and densities from what its bins have been credited with.
//
// Going down the quadtree, the differences between four quarters count only as far as they stand out from
// their own noise (a James-Stein shrinkage). A cell thus gets the resolution that its samples can bear, a
// lone firefly moves nothing, and where light is even no guiding happens.
LM_KERNEL void fit_guide(const GuideMoments* bins, Vec4f* splits, float* densities) {
  constexpr float kNoise = 4.5f;  // Noise alone gives a spread of 3, as does one firefly.
  constexpr float kEven = 0.35f;  // The share of bounces left as they were, which bounds a weight.
  constexpr uint32_t kNodes = first_split_of(kGuideLevels) + kGuideBins;
  std::array<Vec2f, kNodes> sums;  // Of the credits, and of their squares.
  const auto quarter = [](uint32_t level, uint32_t node, uint32_t which) {
    const uint32_t x = node & ((1u << level) - 1), y = node >> level;
    return first_split_of(level + 1) + ((2 * y + which / 2) << (level + 1)) + 2 * x + which % 2;
  };
  for (uint32_t i = 0; i < kGuideBins; ++i) {
    // The squares are at most the sum times the greatest credit. Where that may have wrapped around, it
    // stands in for them, and is still no noise to speak of.
    const auto sum = static_cast<float>(bins[i].sum);
    const float bound = sum * kGreatestCredit;
    sums[kNodes - kGuideBins + i] = {sum, bound < 0x1p64f ? static_cast<float>(bins[i].squares) : bound};
  }
  for (uint32_t level = kGuideLevels; level-- > 0;) {
    for (uint32_t node = 0; node < 1u << 2 * level; ++node) {
      Vec2f& sum = sums[first_split_of(level) + node] = {0, 0};
      for (uint32_t i = 0; i < 4; ++i) sum = sum + sums[quarter(level, node, i)];
    }
  }

  std::array<float, kNodes> learned;  // Each node's density, before some evenness is mixed in.
  learned[0] = 1;
  for (uint32_t level = 0; level < kGuideLevels; ++level) {
    for (uint32_t node = 0; node < 1u << 2 * level; ++node) {
      const uint32_t index = first_split_of(level) + node;
      const float mean = sums[index].x / 4;
      float spread = 0;
      for (uint32_t i = 0; i < 4; ++i) spread += square(sums[quarter(level, node, i)].x - mean);
      const float trust = spread > 0 ? max(1 - kNoise * sums[index].y / 4 / spread, 0.f) / mean : 0;
      std::array<float, 4> mixed;
      for (uint32_t i = 0; i < 4; ++i) {
        const uint32_t part = quarter(level, node, i);
        learned[part] = learned[index] * (1 + trust * (sums[part].x - mean));
        mixed[i] = 1 + (learned[part] - 1) * (1 - kEven);
        if (level + 1 == kGuideLevels) densities[part - first_split_of(kGuideLevels)] = mixed[i];
      }
      const float left = mixed[0] + mixed[2], right = mixed[1] + mixed[3];
      splits[index] = {left / (left + right), mixed[0] / left, mixed[1] / right, 0};
    }
  }
}

}  // namespace lambent::kernel
