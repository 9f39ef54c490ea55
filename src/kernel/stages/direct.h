#pragma once

// The two ways in which a path gets the light of a surface or a lamp: by finding it, and by aiming at it.

#include "kernel/lights/lights.h"
#include "kernel/photons/caustics.h"
#include "kernel/stages/vertex.h"

namespace lambent::kernel {

template <class F>
LM_KERNEL void collect_emission(const SceneView& scene, const SampleSums& film, const Path<F>& path,
                                const Surface<F>& surface, Uint<F> index, Mask<F> active) {
  const Light<F> light = fetch<F>(scene.lights, index);
  const Emitter<F> emitter = emitter_of<F>(scene, index + scene.distant_light_count);
  active = active && is_seen(scene, emitter, path.account);
  active = active && ((light.flags & uint32_t{kLightsNothing}) == 0u || path.density == kHuge);
  const Rgb<F> radiance = emitted(scene, index, light, dot(path.ray.direction, surface.normal) < 0.f, active,
                                  [&](uint32_t texture) { return color_at(scene, texture, surface); });
  const Mask<F> rivalled = active && path.density != kHuge && max_component(radiance) > 0.f;
  F rival = 0.f;
  if (scene.has_light_tree && any(rivalled)) {
    rival =
        local_light_chance(scene, path.receiver, index, rivalled) *
        local_light_density(scene, light, path.receiver.position, surface.position, surface.normal, rivalled);
  }
  F weight = finding_weight(scene, path, rival);
  if (scene.caustics != nullptr)
    weight *= share_of_found_light(scene, path, index + scene.distant_light_count, surface.position, active);
  add_light(scene, film, path.account, emitter, path.throughput * radiance * weight, active);
}

// `index` is that of an ambient light.
template <class F>
LM_KERNEL void collect_ambient(const SceneView& scene, const SampleSums& film, const Path<F>& path,
                               const PathVertex<F>& vertex, uint32_t index, const Mask<F>& active) {
  const MaterialForm& form = *vertex.bsdf.form;
  const Emitter<F> emitter = emitter_of<F>(scene, index + scene.distant_light_count);
  for (uint32_t i = 0; i < form.lobe_count; ++i) {
    if (form.lobes[i].kind != LobeKind::kAmbient) continue;
    Account<F> account = vertex.account;
    if (scene.sweep.automaton_count > 0) {
      const Uint<F> event = gather(scene.event_classes + 1 + i, vertex.rules.first_class);
      account.states = advance<F>(scene, account.states, {event, event, event});
    }
    const Mask<F> seen =
        (emitter.visibility & uint32_t{kSeenByDiffuse}) != 0u && is_linked(scene, emitter, account);
    add_light(scene, film, account, emitter,
              path.throughput * vertex.bsdf.views[i].scale * as<F>(scene.lights[index].emission),
              active && seen);
  }
}

// Gives the diffuse lobes' light the shadow ray's own history, and the glossy lobes' that of its branch.
template <class F>
LM_KERNEL void split_direct_light(const SceneView& scene, const PathVertex<F>& vertex,
                                  const LobeParts<F>& parts, ShadowRay<F>& shadow) {
  const auto follow = [&](EventMode mode, Rgb<F>& total) {
    const auto among = [mode](const LobeForm& lobe) { return lobe.event.mode == mode; };
    const AutomatonStates<F> classes = assign_to_lobes(scene, *vertex.bsdf.form, vertex.rules.first_class,
                                                       parts, vertex.u_assign, among, total);
    return any(max_component(total) > 0.f) ? advance(scene, vertex.account.states, classes)
                                           : AutomatonStates<F>{0u, 0u, 0u};
  };
  Rgb<F> diffuse, glossy;
  shadow.account.states = follow(EventMode::kDiffuse, diffuse);
  shadow.branch.states = follow(EventMode::kGlossy, glossy);
  const Rgb<F> sum = diffuse + glossy;
  shadow.branch.share = {ratio_or_zero(glossy.x, sum.x), ratio_or_zero(glossy.y, sum.y),
                         ratio_or_zero(glossy.z, sum.z)};
}

// Where each kind of lobe scatters rays of its own, each is weighed against the light by itself. Weighs the
// parts, leaves out those that the light does not reach, and returns their sum.
template <class F>
LM_KERNEL Rgb<F> weigh_by_kind(const SceneView& scene, const MaterialForm& form, Uint<F> reached,
                               F light_density, LobeParts<F>& parts) {
  Rgb<F> sum{0.f, 0.f, 0.f};
  for (uint32_t i = 0; i < form.lobe_count; ++i) {
    if (form.lobes[i].is_delta()) continue;
    const uint32_t kind = visibility_of(form.lobes[i]);
    F rival = 0.f;
    for (uint32_t j = 0; j < form.lobe_count && (scene.sweep.aims_only & kind) == 0; ++j) {
      if (!form.lobes[j].is_delta() && visibility_of(form.lobes[j]) == kind) rival += parts[j].density;
    }
    parts[i].value = only((reached & kind) != 0u, parts[i].value * mis_weight(light_density, rival));
    sum += parts[i].value;
  }
  return sum;
}

// Makes the shadow ray to a sample of a light. Returns the lanes in which it carries light, and sets `rival`
// to the BSDF's density there.
template <class F>
LM_INLINE Mask<F> aim_at_light(const SceneView& scene, const Path<F>& path, const PathVertex<F>& vertex,
                               const LightSample<F>& light, Mask<F> active, ShadowRay<F>& shadow,
                               F* rival = nullptr) {
  const Bsdf<F>& bsdf = vertex.bsdf;
  const Emitter<F> emitter = emitter_of<F>(scene, light.index);
  active = active && max_component(light.weight) > 0.f && is_linked(scene, emitter, vertex.account);
  if (!any(active)) return active;

  LobeParts<F> parts;
  const Response<F> response = bsdf.evaluate(light.direction, scene.has_rules ? &parts : nullptr);
  if (rival != nullptr) *rival = response.density;
  shadow.bin = uint32_t{kNone};
  shadow.light =
      path.throughput * light.weight *
      (scene.separates_lobes ? weigh_by_kind(scene, *bsdf.form, emitter.visibility, light.density, parts)
                             : response.value * mis_weight(light.density, response.density));

  const Mask<F> crosses = bsdf.crosses(light.direction);
  const Vec3<F> origin = leave(scene, vertex.surface, bsdf.front != crosses, light.direction);
  const Vec3<F> span = light.end - origin;
  const F distance = length(span);
  const Mask<F> untested =
      Mask<F>(scene.sweep.unoccluded) || (emitter.flags & uint32_t{kCastsNoShadows}) != 0u;
  shadow.ray = {origin, select(untested, 0.f, select(light.distant, kHuge, distance * (1 - 16 * kEpsilon))),
                select(light.distant || distance == 0.f, light.direction, span / distance), path.ray.time};
  shadow.light_index = light.index;
  shadow.account = vertex.account;
  shadow.media = path.media;
  if (scene.has_media) shadow.media.cross(vertex.media, bsdf.front, crosses);
  if (scene.sweep.automaton_count > 0) split_direct_light(scene, vertex, parts, shadow);
  return active && max_component(shadow.light) > 0.f;
}

}  // namespace lambent::kernel
