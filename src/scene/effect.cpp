#include "scene/effect.h"

#include "base/text.h"

namespace lambent {

bool EffectSetup::has(EmitterRole role) const {
  if (role == EmitterRole::kOwn) return kind < EffectKind::kFallingSoil;
  return role >= EmitterRole::kGrains ? is_soil() : kind == EffectKind::kFlare;
}

double EffectSetup::throttle_at(double time) const {
  if (time < start || time >= stop) return 0;
  if (throttle.empty()) return 1;
  const auto after = std::ranges::upper_bound(throttle, time, {}, &Vec2<double>::x);
  if (after == throttle.begin()) return after->y;
  const Vec2<double>& before = *std::prev(after);
  return after == throttle.end() ? before.y
                                 : mix(before.y, after->y, (time - before.x) / (after->x - before.x));
}

std::string effect_title(const Scene& scene, size_t index) {
  const Effect& effect = scene.effects[index];
  if (!effect.name.empty()) return effect.name;
  return fmt::format("{} {}", kEffectKindNames.at(static_cast<size_t>(effect.setup->kind)), index + 1);
}

std::optional<size_t> effect_pass(const Pass& pass) {
  const auto* found =
      std::ranges::find(kEffectPasses, lower_case(pass.expression.empty() ? pass.name : pass.expression));
  return found != kEffectPasses.end() ? std::optional<size_t>(found - kEffectPasses.begin()) : std::nullopt;
}

double end_of_effects(const Scene& scene) {
  double end = 0;
  for (const Effect& effect : scene.effects) {
    const EffectSetup& setup = *effect.setup;
    if (!setup.throttle.empty()) end = std::max(end, setup.throttle.back().x);
    for (size_t i = 0; setup.stop < kHuge && i < setup.emitters.size(); ++i) {
      if (setup.has(static_cast<EmitterRole>(i))) end = std::max(end, setup.stop + setup.emitters[i].life);
    }
  }
  return end;
}

void place_effects(Scene& scene, const Scene& asset, uint32_t group, uint32_t first_object,
                   uint32_t first_material) {
  const std::string prefix = scene.objects[group].name + "/";
  for (size_t i = 0; i < asset.effects.size(); ++i) {
    Effect& effect = scene.effects.emplace_back(asset.effects[i]);
    effect.name = prefix + effect_title(asset, i);
    EffectSetup setup = *effect.setup;
    setup.parent = setup.parent ? *setup.parent + first_object : group;
    for (auto* object : {&setup.empty, &setup.full}) {
      if (*object) **object += first_object;
    }
    if (setup.material) *setup.material += first_material;
    if (!setup.from.empty()) setup.from = prefix + setup.from;
    effect.setup = std::make_shared<const EffectSetup>(std::move(setup));
  }
}

}  // namespace lambent
