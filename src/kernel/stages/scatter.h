#pragma once

#include "kernel/photons/caustics.h"
#include "kernel/stages/next_event.h"
#include "kernel/stages/subsurface.h"
#include "kernel/stages/vertex.h"

namespace lambent::kernel {

// The sum of the lobes whose rays have a bit of `visibility`. The parts of the others become zero.
template <class F>
LM_KERNEL Response<F> keep_lobes(const MaterialForm& form, Uint<F> visibility, LobeParts<F>& parts) {
  Response<F> sum{{0.f, 0.f, 0.f}, 0.f};
  for (uint32_t i = 0; i < form.lobe_count; ++i) {
    if (form.lobes[i].is_delta()) continue;
    const Mask<F> kept = (visibility & visibility_of(form.lobes[i])) != 0u;
    parts[i] = {only(kept, parts[i].value), select(kept, parts[i].density, 0.f)};
    sum = {sum.value + parts[i].value, sum.density + parts[i].density};
  }
  return sum;
}

// Enters a scattering event in the path's account. Returns the lanes whose light anything still takes.
template <class F>
LM_KERNEL Mask<F> record_event(const SceneView& scene, const PathVertex<F>& vertex, LobeParts<F>& parts,
                               Scatter<F>& next, Account<F>& account) {
  const MaterialForm& form = *vertex.bsdf.form;
  Uint<F> visibility = 0u;
  for (uint32_t i = 0; i < form.lobe_count; ++i)
    visibility = select(next.lobe == i, visibility_of(form.lobes[i]), visibility);
  const Mask<F> spread = next.density != kHuge;
  if (scene.separates_lobes && any(spread)) {
    // What the ray may meet depends on its lobe, so it cannot stand for the whole mixture.
    const Response<F> own = keep_lobes(form, visibility, parts);
    next.weight = select(spread, own.value * ratio_or_zero(1.f, own.density), next.weight);
    next.density = select(spread, own.density, next.density);
  }
  // Through such glass the ray stays that surface's own, which finds no lights. Nothing was aimed from here.
  const Mask<F> through = vertex.already_lit && (next.crosses || !vertex.bsdf.front);
  visibility = select(through, uint32_t{kSeenByDiffuse}, visibility);
  next.density = select(vertex.already_lit, select(through, F(1.f), F(kHuge)), next.density);
  if (scene.sweep.is_bare) visibility = visibility << kWhenBareShift;
  account.flags = select(next.straight, account.flags, vertex.account.flags | visibility);

  if (scene.sweep.automaton_count > 0) {
    AutomatonStates<F> classes{0u, 0u, 0u};
    if (any(spread)) {
      Rgb<F> total;
      const auto among = [](const LobeForm& lobe) { return !lobe.is_delta(); };
      classes = assign_to_lobes(scene, form, vertex.rules.first_class, parts, vertex.u_assign, among, total);
    }
    if (!all(spread)) {
      const Uint<F> chosen = gather(scene.event_classes + 1, vertex.rules.first_class + next.lobe);
      classes = {select(spread, classes.red, chosen), select(spread, classes.green, chosen),
                 select(spread, classes.blue, chosen)};
    }
    account.states = advance(scene, account.states, classes);
  }
  const bool needs_passes = !scene.sweep.is_beauty && !scene.sweep.is_bare;
  return !account.has(kOnHoldout) && !(Mask<F>(needs_passes) && account.states.dead());
}

// Takes the path along `next`. Going straight uses no depth, and nor do the events of `is_free`.
template <class F>
LM_INLINE void move_path(const SceneView& scene, const PathVertex<F>& vertex, const Scatter<F>& next,
                         F travelled, const Mask<F>& is_free, Path<F>& path) {
  const Bsdf<F>& bsdf = vertex.bsdf;
  const Mask<F> straight = next.straight;
  const Vec3<F> direction = select(straight, path.ray.direction, normalize(next.direction));
  path.ray = {leave(scene, vertex.surface, bsdf.front != next.crosses, direction, next.density == kHuge),
              select(straight, max(path.ray.reach - travelled, 0.f), kHuge), direction, path.ray.time};
  path.throughput *= next.weight;
  if (scene.sweep.unweighted) path.throughput = only(max_component(next.weight) > 0.f, all_three(F(1.f)));
  path.worth_scale *= square(next.eta);
  path.cone_width += path.cone_spread * travelled;
  path.cone_spread = max(path.cone_spread, next.spread);
  if (scene.has_media) path.media.cross(vertex.media, bsdf.front, next.crosses);

  // Shadow rays go straight through too, so the last real scattering event still decides the weights.
  path.density = select(straight, path.density, next.density);
  path.receiver = {select(straight, path.receiver.position, vertex.receiver.position),
                   select(straight, path.receiver.normal, vertex.receiver.normal)};
  path.crossings = select(straight || is_free, path.crossings + 1u, path.crossings);
  path.depth = select(straight || is_free, path.depth, path.depth + 1u);
}

// The same, with the event in its account. Returns the lanes whose light anything still takes.
template <class F>
LM_INLINE Mask<F> turn_path(const SceneView& scene, const PathVertex<F>& vertex, LobeParts<F>& parts,
                            Scatter<F>& next, F travelled, Path<F>& path, const Mask<F>& is_free = false) {
  Mask<F> wanted = true;
  if (scene.has_rules) {
    wanted = record_event(scene, vertex, parts, next, path.account);
  } else {
    // With no rules, all that is not the camera sees alike.
    path.account.flags = select(next.straight, path.account.flags, uint32_t{kSeenByDiffuse});
  }
  move_path(scene, vertex, next, travelled, is_free, path);
  return wanted;
}

template <class F>
LM_INLINE Mask<F> refracts_freely(const SceneView& scene, const Path<F>& path, const Scatter<F>& next) {
  if (!scene.refraction_is_free) return false;
  return next.crosses && next.density == kHuge && path.crossings < uint32_t{kMaxCrossings};
}

// Whether `lobe` starts a walk under the surface.
template <class F>
LM_INLINE Mask<F> sinks(const MaterialForm& form, Uint<F> lobe) {
  Mask<F> result = false;
  for (uint32_t i = 0; form.has_subsurface && i < form.lobe_count; ++i) {
    if (form.lobes[i].kind == LobeKind::kSubsurface) result = result || lobe == i;
  }
  return result;
}

// Sends the lanes of `passes` straight on, as if the surface were not there.
template <class F>
LM_INLINE void give_way(const Mask<F>& passes, Scatter<F>& next) {
  next = {next.direction,
          select(passes, all_three(F(1.f)), next.weight),
          select(passes, kHuge, next.density),
          select(passes, 1.f, next.eta),
          select(passes, 0.f, next.spread),
          next.lobe,
          next.crosses || passes,
          next.straight || passes};
}

// As turn_path, where two things are no event: sinking under a surface, and passing one that gives way.
template <class F>
LM_APART Mask<F> turn_in_media(const SceneView& scene, const PathVertex<F>& vertex, LobeParts<F>& parts,
                               Scatter<F>& next, F travelled, Path<F>& path, const Mask<F>& is_free) {
  const MaterialForm& form = *vertex.bsdf.form;
  const Mask<F>& passes = vertex.gives_way;
  give_way(passes, next);
  const AutomatonStates<F> before = path.account.states;
  const Mask<F> silent = passes || sinks<F>(form, next.lobe);
  const Mask<F> wanted = turn_path(scene, vertex, parts, next, travelled, path, is_free || silent);
  for (uint32_t i = 0; i < form.lobe_count; ++i) {
    if (form.lobes[i].kind == LobeKind::kSubsurface)
      begin_walk(vertex.bsdf.lobes[i], next.lobe == i && !passes, path);
  }
  AutomatonStates<F>& states = path.account.states;
  states = {select(silent, before.red, states.red), select(silent, before.green, states.green),
            select(silent, before.blue, states.blue)};
  return wanted || silent;
}

// Gives the path its next ray. Returns the lanes that go on, and sets `guide_bin` in those that a guide can
// learn from.
template <class F>
LM_INLINE Mask<F> scatter(const SceneView& scene, const PathVertex<F>& vertex, F travelled, Mask<F> active,
                          Path<F>& path, Uint<F>& guide_bin) {
  const Vec4<F> u = random(path, Dimension::kScatter);
  LobeParts<F> parts;
  Scatter<F> next = vertex.bsdf.sample({u.x, u.y}, u.z, active, scene.has_rules ? &parts : nullptr);
  active = active && ((next.straight && path.crossings < uint32_t{kMaxCrossings}) ||
                      (!next.straight && path.depth < scene.max_depth));
  if (scene.caustics != nullptr) {
    note_event(scene, path, vertex, next, sinks<F>(*vertex.bsdf.form, next.lobe),
               active && !next.straight && !vertex.gives_way);
  }
  next.density = per_light_sample(scene, *vertex.bsdf.form, next.density);
  const Mask<F> is_free = refracts_freely(scene, path, next);
  const Mask<F> wanted = scene.has_nesting || vertex.bsdf.form->has_subsurface
                             ? turn_in_media(scene, vertex, parts, next, travelled, path, is_free)
                             : turn_path(scene, vertex, parts, next, travelled, path, is_free);
  // A ray that may not scatter again is good for nothing but to find a light.
  const Mask<F> last = path.depth >= scene.max_depth && path.depth > 0u;
  if (scene.light_sphere_count > 0 && !scene.has_backdrop && any(active && last))
    active = active && (!last || may_find_light(scene, path.ray));
  const Bsdf<F>& bsdf = vertex.bsdf;
  const Uint<F> bin = vertex.has_cell ? bsdf.guide_bin_of(next.direction) : Uint<F>(0u);
  const Mask<F> diffuse = next.spread == 1.f && !next.crosses;
  if (bsdf.guide.splits != nullptr) {
    // The root is a compromise: undoing the guide in full keeps too many paths alive.
    path.worth_scale *= select(diffuse, sqrt(gather(bsdf.guide.densities, bin)), 1.f);
  }
  active = active && wanted && survives(path, scene.skips_roulette ? kTiny : kFullWorth, u.w);
  if (vertex.has_cell)
    guide_bin = select(active && next.density != kHuge && !next.crosses && !last, bin, uint32_t{kNone});
  return active;
}

}  // namespace lambent::kernel
