#include "gather/sequence.h"

#include "math/sobol.h"

namespace lambent::gathering {
namespace {

float fraction(uint32_t bits) { return to_float(bits >> 8) * 0x1p-24f; }

// The digits of `index` behind the point. Owen's scrambling turns each by a hash of those before it.
float radical_inverse(uint32_t base, uint32_t index, bool owen, uint32_t seed) {
  const float step = 1 / to_float(base);
  float sum = 0;
  float place = 1;
  for (; index > 0 || (owen && place > 0x1p-16f); index /= base) {
    const uint32_t digit = index % base;
    place *= step;
    sum += place * to_float(owen ? (digit + (seed >> 8)) % base : digit);
    seed = hash(seed + digit + 1);
  }
  return sum;
}

// Sobol's second dimension.
uint32_t pascal_bits(uint32_t index) {
  uint32_t bits = 0;
  for (uint32_t column = 1u << 31; index > 0; index >>= 1, column ^= column >> 1)
    bits ^= (index & 1) * column;
  return bits;
}

Vec2f point_of(GatherSequence sequence, bool owen, uint32_t seed, uint32_t index, uint32_t count) {
  switch (sequence) {
    case GatherSequence::kSobol: {
      if (!owen) return {fraction(reverse_bits(index)), fraction(pascal_bits(index))};
      const Vec4f point = sobol<float>(reverse_bits(index), seed);
      return {point.x, point.y};
    }
    case GatherSequence::kHalton:
      return {radical_inverse(2, index, owen, seed), radical_inverse(3, index, owen, hash(seed))};
    case GatherSequence::kHammersley:
      return {(to_float(index) + (owen ? fraction(hash(hash(seed) + index)) : 0.5f)) / to_float(count),
              radical_inverse(2, index, owen, seed)};
    default:
      return {fraction(hash(hash(index) + seed)), fraction(hash(hash(index) + hash(seed)))};
  }
}

}  // namespace

void fill_pattern(GatherSequence sequence, GatherScrambling scrambling, uint32_t seed,
                  std::span<Vec2f> points) {
  const bool owen = scrambling == GatherScrambling::kOwen;
  // Cranley and Patterson's shift. With none, half a cell keeps the first point off the pole and the axis.
  const float nudge = 0.5f / to_float(points.size());
  const Vec2f shift = owen ? Vec2f{0, 0}
                      : scrambling == GatherScrambling::kShift
                          ? Vec2f{fraction(hash(seed)), fraction(hash(seed + 1))}
                          : Vec2f{sequence == GatherSequence::kHammersley ? 0 : nudge, nudge};
  for (uint32_t i = 0; i < points.size(); ++i) {
    const Vec2f point = point_of(sequence, owen, owen ? seed : 1u << 16, i, points.size()) + shift;
    points[i] = {min(point.x - floor(point.x), kBelowOne), min(point.y - floor(point.y), kBelowOne)};
  }
}

}  // namespace lambent::gathering
