#include "effects/module/lane_type.h"

namespace lambent::effects {
namespace {

// Arnold, Beltrami and Childress's flow. No component depends on its own axis, so it has no sinks in which
// particles would gather.
LM_INLINE Vec3<Float> swirl(const Vec3<Float>& p, float phase) {
  return {wave(p.z + phase) + wave(p.y - (phase - 0.25f)), wave(p.x + phase) + wave(p.z - (phase - 0.25f)),
          wave(p.y + (phase + 0.4f)) + wave(p.x - (phase - 0.25f))};
}

}  // namespace

bool advance(Block& block, const Forces& forces) {
  const Forces f = forces;
  Mask<Float> expired = false;
  for (uint32_t i = 0; i < block.count; i += kWidth) {
    Vec3<Float> position{load(block.x[i]), load(block.y[i]), load(block.z[i])};
    Vec3<Float> velocity{load(block.vx[i]), load(block.vy[i]), load(block.vz[i])};
    const Float age = load(block.age[i]);
    Vec3<Float> air = as<Float>(f.wind);
    if (f.turbulence > 0) {
      const Vec3<Float> p = position * f.per_eddy;
      air += (swirl(p, f.eddy_phase) + swirl(p * 2.37f, -1.7f * f.eddy_phase) * 0.7f) * (0.5f * f.turbulence);
    }
    velocity = mix(velocity, air, Float(f.catch_up));
    velocity.y += f.lift * (1.f - age) - f.fall;
    position += velocity * f.seconds;
    const Float older = min(age + load(block.pace[i]) * f.seconds, 1.f);
    expired = expired || (older >= 1.f && Lanes<Float>::lane_numbers() + i < block.count);
    store(block.x[i], position.x), store(block.y[i], position.y), store(block.z[i], position.z);
    store(block.vx[i], velocity.x), store(block.vy[i], velocity.y), store(block.vz[i], velocity.z);
    store(block.age[i], older);
  }
  return any(expired);
}

}  // namespace lambent::effects
