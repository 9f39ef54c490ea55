#pragma once

// Patterns that need no table, and so no gather. Sprites and voxels share them, to look alike.

#include "math/sobol.h"
#include "math/vector.h"

namespace lambent::effects {

// Like a sine of period 1, from two parabolas.
template <class F>
LM_INLINE F wave(F x) {
  const F t = x - floor(x) - 0.5f;
  return t * (16.f * abs(t) - 8.f);
}

// From -1 to 1, with two or three lumps across the unit disc. Each octave bends the next, which hides the
// grid.
template <class F>
LM_INLINE F lumps(F u, F v, F w, const std::array<float, 3>& phases) {
  const F a = wave(u * 0.55f + w * 0.3f + phases[0]), b = wave(v * 0.6f - w * 0.35f + phases[1]);
  const F c = wave((u + v) * 0.8f + w * 0.7f + b * 0.22f + phases[2]);
  const F d = wave((u - v) * 0.9f - w * 0.6f + a * 0.22f - phases[0]);
  const F e = wave(u * 2.3f + w * 1.3f + d * 0.3f - phases[1]);
  const F f = wave(v * 2.1f - w * 1.5f + c * 0.3f - phases[2]);
  return a * b * 0.45f + c * d * 0.35f + e * f * 0.2f;
}

// `body` is 1 - r^2, or 0 outside. The lumps swell the middle and eat into the rim.
template <class F>
LM_INLINE F ragged(F body, F lump, float billow) {
  return max(body + billow * (lump * (0.6f + body * 0.6f) - 0.6f * square(1.f - body)), 0.f);
}

template <class F>
LM_INLINE F smooth_step(F x) {
  const F t = clamp(x, 0.f, 1.f);
  return t * t * (3.f - 2.f * t);
}

// A stream of numbers from 0 to 1 that depends on its seed alone.
class Dice {
 public:
  explicit Dice(uint32_t seed) : state_(hash(seed)) {}

  float operator()() { return to_float(hash(state_ += 0x9e3779b9u) >> 8) * 0x1p-24f; }
  Vec2f pair() { return {(*this)(), (*this)()}; }
  // From 1 - spread to 1 + spread.
  float around_one(float spread) { return 1 + spread * (2 * (*this)() - 1); }

 private:
  uint32_t state_;
};

// Smooth noise from -1 to 1, with a lump for each unit of length.
inline float value_noise(float x, float y, uint32_t seed = 0) {
  const auto corner = [&](float i, float j) {
    return 2 * Dice(hash(bits_of(floor(x) + i) + seed) ^ bits_of(floor(y) + j))() - 1;
  };
  const float s = smooth_step(x - floor(x)), t = smooth_step(y - floor(y));
  return mix(mix(corner(0, 0), corner(1, 0), s), mix(corner(0, 1), corner(1, 1), s), t);
}

}  // namespace lambent::effects
