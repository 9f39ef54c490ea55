#pragma once

// What the `gather` integrator adds to `shade`. Diffuse lobes take their indirect light from a cache or from
// photons, and their own ray then looks only for direct light. Where neither serves, the path goes on as
// ever. The scene `separates_lobes`, so that no ray stands for both diffuse lobes and others.

#include "kernel/photons/estimate.h"
#include "kernel/stages/scatter.h"
#include "kernel/stages/survey.h"

namespace lambent::kernel {

// Never on a GPU, so that its code is left out there.
LM_INLINE bool gathers([[maybe_unused]] const SceneView& scene) {
#ifdef __CUDA_ARCH__
  return false;
#else
  return scene.gathering != nullptr;
#endif
}

// Whether it has diffuse lobes, and irradiance on one side is all that they need.
LM_INLINE bool takes_cached_light(const MaterialForm& form) {
  bool reflects = false;
  for (uint32_t i = 0; i < form.lobe_count; ++i) {
    const Event& event = form.lobes[i].event;
    if (event.mode != EventMode::kDiffuse) continue;
    if (event.type != EventType::kReflect) return false;
    reflects = true;
  }
  return reflects && !form.is_fibre;
}

// What `gather_at` tells the later steps of shading.
template <class F>
struct Gathered {
  Mask<F> served;         // The diffuse lobes have had their indirect light.
  Uint<F> depth;          // The path's, before it scatters.
  Uint<F> bounces_left;   // For a diffuse lobe's ray.
  Uint<F> lasting_flags;  // Of the account: they outlast a sharp event.
};

namespace gather_detail {

// Makes the other lobes' chances add up to 1, and the diffuse ones' to `chance`. Returns the lanes that have
// no others.
template <class F>
LM_INLINE Mask<F> set_diffuse_chance(float chance, const Mask<F>& active, Bsdf<F>& bsdf) {
  const MaterialForm& form = *bsdf.form;
  F diffuse = 0.f, others = 0.f;
  for (uint32_t i = 0; i < form.lobe_count; ++i)
    (form.lobes[i].event.mode == EventMode::kDiffuse ? diffuse : others) += bsdf.views[i].importance;
  const Mask<F> has_others = others > 1e-20f;
  const F total = select(has_others, others, 1.f);
  bsdf.chance_scale = select(active, 1.f / total, bsdf.chance_scale);
  for (uint32_t i = 0; i < form.lobe_count; ++i) {
    if (form.lobes[i].event.mode != EventMode::kDiffuse) continue;
    LobeView<F>& view = bsdf.views[i];
    view.pooled = select(active, chance * total * ratio_or_zero(view.importance, diffuse), view.pooled);
  }
  return active && !has_others;
}

// Splits `light` by the histories of its sources, and adds each part to the passes that take it.
template <class F>
LM_APART void add_histories(const SceneView& scene, const SampleSums& film, const CacheView& cache,
                            const CachedLight<F>& cached, const Account<F>& account, const Rgb<F>& light,
                            const Mask<F>& active) {
  const Gathering& gathering = *scene.gathering;
  for (uint32_t a = 0; a < scene.sweep.automaton_count; ++a) {
    const HistoryReader& reader = gathering.readers[scene.sweep.first_automaton + a];
    for (uint32_t history = 0; history < reader.automaton.terminal_classes; ++history) {
      Rgb<F> part;
      for (int c = 0; c < 3; ++c) {
        part[c] = light[c] * gather(cache.shares + size_t{3} * (reader.first_class + history) + c,
                                    cached.sources[c] * (3 * gathering.class_count));
      }
      const Mask<F> lanes = active && max_component(part) > 0.f;
      if (!any(lanes)) continue;
      add_to_passes_of<F>(scene, film, reader.automaton, gathering.history_rows, account.slot, account.states,
                          history, part, lanes);
    }
  }
}

// Returns the lanes that the cache serves.
template <class F>
LM_APART Mask<F> collect_cached_light(const SceneView& scene, const SampleSums& film, const CacheView& cache,
                                      const Path<F>& path, const PathVertex<F>& vertex,
                                      const CacheQuery<F>& query, const Mask<F>& active) {
  const Gathering& gathering = *scene.gathering;
  const Vec4<F> u = random(path, Dimension::kAssignment, 1);
  const bool has_passes = gathering.class_count > 0 && scene.sweep.automaton_count > 0;
  const CachedLight<F> cached = gathering.interpolates || &cache == &gathering.later
                                    ? interpolate(cache, query, has_passes, u.z, active)
                                    : nearest_light(cache, query, active);
  if (!any(cached.found)) return cached.found;

  // One direction gives the albedo: exactly for Lambert's lobe, and nearly so for the other diffuse ones.
  const Bsdf<F>& bsdf = vertex.bsdf;
  const Vec3<F> direction = sample_cosine<F>({u.x * 0.998f + 0.001f, u.y * 0.998f + 0.001f});
  LobeParts<F> parts;
  bsdf.evaluate(bsdf.frames[0].to_world(direction), &parts);
  Rgb<F> response = keep_lobes<F>(*bsdf.form, uint32_t{kSeenByDiffuse}, parts).value;
  Account<F> account = vertex.account;
  if (scene.sweep.automaton_count > 0) {
    const auto among = [](const LobeForm& lobe) { return lobe.event.mode == EventMode::kDiffuse; };
    Rgb<F> total;
    account.states = advance(
        scene, account.states,
        assign_to_lobes(scene, *bsdf.form, vertex.rules.first_class, parts, vertex.u_assign, among, total));
  }
  if (scene.sweep.has_controls) response *= gathered_gain(scene, account.states);
  const Rgb<F> light = path.throughput * cached.light * response * (kPi / direction.z);
  const Mask<F> lit = cached.found && average(light) > 0.f && average(light) < kHuge;
  add_to_beauty(scene, film, account.slot, light, lit);
  if (has_passes) add_histories(scene, film, cache, cached, account, light, lit);
  return cached.found;
}

template <class F>
LM_APART void collect_diffuse_photons(const SceneView& scene, const SampleSums& film,
                                      const PhotonMapView& map, uint32_t kinds, const Path<F>& path,
                                      const PathVertex<F>& vertex, const Mask<F>& active) {
  if (!any(active)) return;
  estimate_radiance<F>(
      scene, map, {kinds, vertex.surface.position}, path, vertex, active,
      [&](PhotonShare<F>& share, const Mask<F>& lanes) {
        const Rgb<F> response = keep_lobes<F>(*vertex.bsdf.form, uint32_t{kSeenByDiffuse}, share.parts).value;
        add_photon(scene, film, map, vertex, share, path.throughput * share.arriving * response, lanes);
      });
}

}  // namespace gather_detail

// Adds the indirect light of the vertex's diffuse lobes. Returns the lanes that go on.
template <class F>
LM_CALL Mask<F> gather_at(const SceneView& scene, const SampleSums& film, const Path<F>& path, F travelled,
                          const Mask<F>& active, PathVertex<F>& vertex, Gathered<F>& gathered) {
  using namespace gather_detail;
  const Gathering& gathering = *scene.gathering;
  const Bsdf<F>& bsdf = vertex.bsdf;
  const Uint<F> limit = scene.max_depth;
  // The caustic map has the light that comes to a cache point by sharp events alone.
  gathered = {false, path.depth, min(limit - min(path.depth + 1u, limit), Uint<F>(gathering.bounces)),
              path.account.flags & (gathering.has_photons ? kLeavesCachePoint : 0u)};
  // A catcher's light is told apart by what it has met, which a cache does not keep.
  const Mask<F> wanted = active && gathered.bounces_left > 0u && !vertex.gives_way &&
                         !vertex.account.has(kOnCatcher | kOnHoldout);
  if (!scene.sweep.is_plain || !takes_cached_light(*bsdf.form) || !any(wanted)) return active;

  const CacheQuery<F> query{vertex.surface.position, bsdf.plain_normal, bsdf.frames[0].z,
                            vertex.surface.margin, gathered.bounces_left};
  const Mask<F> visible = path.cone_spread <= gathering.sharp_spread;
  if (gathering.task == GatherTask::kSurveyVisible)
    return active && visible && !survey(scene, path, vertex, query, travelled, wanted && visible);
  if (gathering.task == GatherTask::kSurveyLater)
    return active && !survey(scene, path, vertex, query, travelled, wanted && !visible);

  Mask<F> served = false;
  if (gathering.visible.point_count > 0 && any(wanted && visible))
    served = collect_cached_light(scene, film, gathering.visible, path, vertex, query, wanted && visible);
  // A later point is too coarse to show to the camera itself.
  const Mask<F> left = wanted && !served && path.depth > 0u;
  if (gathering.has_photons) {
    collect_diffuse_photons(scene, film, gathering.caustic, kCausticPhoton, path, vertex, wanted && visible);
    collect_diffuse_photons(scene, film, gathering.global, kIndirectPhoton, path, vertex,
                            wanted && visible && !served);
    collect_diffuse_photons(scene, film, gathering.global, kIndirectPhoton | kCausticPhoton, path, vertex,
                            wanted && !visible);
    served = wanted;
  } else if (gathering.later.point_count > 0 && any(left)) {
    served = served || collect_cached_light(scene, film, gathering.later, path, vertex, query, left);
  }
  gathered.served = served;
  gathered.bounces_left = select(served, 0u, gathered.bounces_left);
  // Aiming at lights is then weighed against the rays that the cache has traced.
  if (gathering.direct_rays > 0) set_diffuse_chance(gathering.direct_rays, served, vertex.bsdf);
  return active;
}

// Comes before `scatter`. If the cache holds what a diffuse lobe's ray could find, the ray goes to the other
// lobes. Returns whether any lane is left.
template <class F>
LM_CALL bool leave_to_cache(const SceneView& scene, const Gathered<F>& gathered, Bsdf<F>& bsdf,
                            Mask<F>& active) {
  if (scene.gathering->direct_rays > 0 && any(gathered.served))
    active = active && !gather_detail::set_diffuse_chance(0, gathered.served, bsdf);
  return any(active);
}

// Comes after `scatter`, and leaves a diffuse lobe's ray only its `bounces_left`. Returns the lanes that go
// on.
template <class F>
LM_CALL Mask<F> limit_bounces(const SceneView& scene, const Gathered<F>& gathered, const Mask<F>& active,
                              Path<F>& path) {
  const Mask<F> sharp = path.density == kHuge;
  const Mask<F> diffuse = !sharp && path.depth > gathered.depth &&
                          path.account.has(kSeenByDiffuse | kSeenByDiffuse << kWhenBareShift);
  path.depth = select(diffuse, scene.max_depth - gathered.bounces_left, path.depth);
  path.account.flags |= select(sharp, gathered.lasting_flags, 0u);
  const Mask<F> last = active && diffuse && gathered.bounces_left == 0u;
  if (scene.light_sphere_count == 0 || scene.has_backdrop || !any(last)) return active;
  return active && (!last || may_find_light(scene, path.ray));
}

}  // namespace lambent::kernel
