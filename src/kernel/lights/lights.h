#pragma once

#include "kernel/lights/cache.h"
#include "kernel/lights/distant.h"

namespace lambent::kernel {

// The chance of sampling a distant light in place of the light tree. It leaves the lamps a good share,
// since nothing here knows whether the point is indoors.
template <class F>
LM_INLINE F distant_chance(const SceneView& scene, const Receiver<F>& receiver) {
  if (scene.distant_irradiance == 0) return 0.f;
  if (!scene.has_light_tree) return 1.f;
  const LightNode<float>& root = scene.light_nodes[0];
  const F distance2 = max(length_squared(receiver.position - as<F>(root.centre)) + 4 * root.softening, kTiny);
  const float intensity = root.power * (1 + 3 * length(root.facing)) / 4;
  return clamp(1.f / (1.f + sqrt(intensity / (distance2 * scene.distant_irradiance))), 1e-4f, 0.625f);
}

LM_INLINE float chance_of(const SceneView& scene, const DistantLight& light) {
  return scene.sweep.aims_only != 0 ? light.sole_chance : light.chance;
}

// How a receiver chooses between the light tree and each distant light.
template <class F>
class SourceOdds {
 public:
  LM_INLINE SourceOdds(const SceneView& scene, const Receiver<F>& receiver, Uint<F> row)
      : far_(distant_chance(scene, receiver)) {
    if (scene.light_cache == nullptr || scene.distant_light_count + (scene.has_light_tree ? 1 : 0) < 2)
      return;
    const Vec4<F> factors = fetch<F>(scene.light_cache->leanings, first_leaning<F>(*scene.light_cache, row));
    boosts_ = {factors.x, factors.y, factors.z, factors.w};
    F total = of_tree();
    for (uint32_t i = 0; i < scene.distant_light_count; ++i) total += of_distant(scene, i);
    for (F& boost : boosts_) boost = boost / total;
  }

  LM_INLINE F boost(uint32_t source) const { return boosts_[source]; }
  LM_INLINE F of_tree() const { return (1.f - far_) * boosts_[0]; }
  LM_INLINE F of_distant(const SceneView& scene, uint32_t light) const {
    return far_ * chance_of(scene, scene.distant_lights[light]) * boosts_[source_of_distant(light)];
  }

 private:
  F far_;
  std::array<F, kLightSources> boosts_{1.f, 1.f, 1.f, 1.f};
};

// One direction towards one of all the lights. `u.x` and `u.y` place it; `u.z` and `u.w` choose the light.
// `row` is the receiver's in the light cache, if there is one.
template <class F>
LM_INLINE LightSample<F> sample_lights(const SceneView& scene, const Receiver<F>& receiver, Uint<F> row,
                                       const Vec4<F>& u, const Mask<F>& active) {
  const Vec3<F> zero{0.f, 0.f, 0.f};
  LightSample<F> sample{{0.f, 0.f, 1.f}, zero, 0.f, zero, false};
  const SourceOdds<F> odds(scene, receiver, row);
  F chance = 0.f;
  F u_choice = u.z;
  const F far = 1.f - odds.of_tree();
  const Mask<F> distant = scene.distant_irradiance > 0 ? choose_first(far, u_choice) : Mask<F>(false);
  if (scene.has_light_tree && any(active && !distant)) {
    Steering<F> steering = tree_steering<F>(scene, row);
    const uint32_t turns = steering.turns;
    const LightChoice<F> choice = choose_light(scene, receiver, u_choice, u.w, active && !distant, steering);
    chance = choice.chance * odds.of_tree();
    sample_local_light<F>(scene, choice.light, receiver.position, {u.x, u.y}, chance > 0.f, sample);
    sample.index = choice.light + scene.distant_light_count;
    sample.boost = odds.boost(0) * steering.boost;
    if (turns > 0)
      sample.bin = steering.leaf() + (scene.light_cache->layout.first_tree_bin() - (1u << turns));
  }
  Mask<F> waiting = active && distant;
  F left = u.z;
  for (uint32_t i = 0; i < scene.distant_light_count && any(waiting); ++i) {
    const F share = odds.of_distant(scene, i);
    const Mask<F> chosen = waiting && (left < share || Mask<F>(i + 1 == scene.distant_light_count));
    left -= share;
    waiting = waiting && !chosen;
    if (!any(chosen)) continue;
    Steering<F> steering = map_steering<F>(scene, i, row);
    const bool is_steered = steering.turns > 0;
    assign(chosen,
           sample_distant_light<F>(scene, scene.distant_lights[i], receiver.position, {u.x, u.y}, steering),
           sample);
    chance = select(chosen, share, chance);
    sample.index = select(chosen, i, sample.index);
    sample.boost = select(chosen, odds.boost(source_of_distant(i)) * steering.boost, sample.boost);
    const Uint<F> bin = is_steered
                            ? steering.leaf() + (kLightSources - (1u << scene.light_cache->layout.map_turns))
                            : Uint<F>(source_of_distant(i));
    sample.bin = select(chosen, bin, sample.bin);
  }
  sample.weight *= ratio_or_zero(1.f, chance);
  sample.density = select(sample.density == kHuge, kHuge, sample.density * chance);
  return sample;
}

// The chance that sample_lights takes the local light `light`.
template <class F>
LM_INLINE F local_light_chance(const SceneView& scene, const Receiver<F>& receiver, Uint<F> light,
                               const Mask<F>& active) {
  const Uint<F> row = light_cell(scene, receiver, active).row;
  return SourceOdds<F>(scene, receiver, row).of_tree() *
         light_chance(scene, receiver, light, active, tree_steering<F>(scene, row));
}

// One of the rows `range`, for each of which `shares` holds the share of the range up to its own end.
template <class F>
LM_INLINE LightChoice<F> choose_by_shares(const float* shares, const LightRange& range, F u) {
  Uint<F> index = range.first;
  if (range.count == 1) return {index, 1.f};
  for (uint32_t left = range.count; left > 1; left -= left / 2) {
    const Uint<F> middle = index + left / 2;
    index = select(gather(shares, middle - 1u) <= u, middle, index);
  }
  const F before = gather(shares, max(index, range.first + 1u) - 1u);
  return {index, gather(shares, index) - select(index == range.first, 0.f, before)};
}

// One direction towards one lamp, whose lights are chosen by `u.z` in proportion to their area.
template <class F>
LM_KERNEL LightSample<F> sample_lamp(const SceneView& scene, const LightRange& lamp, const Vec3<F>& from,
                                     const Vec4<F>& u, const Mask<F>& active) {
  const auto [index, chance] = choose_by_shares(scene.lamp_shares, lamp, u.z);
  const Vec3<F> zero{0.f, 0.f, 0.f};
  LightSample<F> sample{{0.f, 0.f, 1.f}, zero, 0.f, zero, false, index + scene.distant_light_count};
  sample_local_light<F>(scene, index, from, {u.x, u.y}, active, sample);
  sample.weight *= ratio_or_zero(1.f, chance);
  return sample;
}

// Integrators that take every light count the *sources*: the distant lights, then the lamps.
LM_INLINE bool has_extent(const SceneView& scene, uint32_t source) {
  if (source < scene.distant_light_count)
    return scene.distant_lights[source].texture != kNone || scene.distant_lights[source].cap_height > 0;
  const Light<float>& first = scene.lights[scene.lamps[source - scene.distant_light_count].first];
  return static_cast<LightKind>(first.flags & kLightKindBits) > LightKind::kSpot;
}

// One direction towards a source, with which no scattered ray competes.
template <class F>
LM_INLINE LightSample<F> sample_source(const SceneView& scene, uint32_t source, const Vec3<F>& from,
                                       const Vec4<F>& u, const Mask<F>& active) {
  const bool distant = source < scene.distant_light_count;
  LightSample<F> light =
      distant ? sample_distant_light<F>(scene, scene.distant_lights[source], from, {u.x, u.y})
              : sample_lamp(scene, scene.lamps[source - scene.distant_light_count], from, u, active);
  if (distant) light.index = source;
  light.density = kHuge;
  return light;
}

}  // namespace lambent::kernel
