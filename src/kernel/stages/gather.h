#pragma once

// What the `gather` integrator adds to `shade`. Diffuse lobes take their indirect light from a cache or from
// photons, and their own ray then looks only for direct light. Where neither serves, the path goes on as
// ever.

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

namespace gather_detail {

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
      scene, map, {kinds}, path, vertex, active, [&](PhotonShare<F>& share, const Mask<F>& lanes) {
        const Rgb<F> response = keep_lobes<F>(*vertex.bsdf.form, uint32_t{kSeenByDiffuse}, share.parts).value;
        add_photon(scene, film, map, vertex, share, path.throughput * share.arriving * response, lanes);
      });
}

}  // namespace gather_detail

// Adds the indirect light of the vertex's diffuse lobes, and sets its `bounces_left`. Returns the lanes that
// go on.
template <class F>
LM_CALL Mask<F> gather_at(const SceneView& scene, const SampleSums& film, const Path<F>& path, F travelled,
                          const Mask<F>& active, PathVertex<F>& vertex) {
  using namespace gather_detail;
  const Gathering& gathering = *scene.gathering;
  const Bsdf<F>& bsdf = vertex.bsdf;
  const Uint<F> limit = scene.max_depth;
  vertex.bounces_left = min(limit - min(path.depth + 1u, limit), Uint<F>(gathering.bounces));
  // A catcher's light is told apart by what it has met, which a cache does not keep.
  const Mask<F> wanted =
      active && vertex.bounces_left > 0u && !vertex.gives_way && !vertex.account.has(kOnCatcher | kOnHoldout);
  if (!scene.sweep.is_plain || !takes_cached_light(*bsdf.form) || !any(wanted)) return active;

  const CacheQuery<F> query{vertex.surface.position, bsdf.plain_normal, bsdf.frames[0].z,
                            vertex.surface.margin, vertex.bounces_left};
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
  vertex.bounces_left = select(served, 0u, vertex.bounces_left);
  return active;
}

// Comes between sampling `next` and turning the path. A diffuse lobe's ray is left only the vertex's
// `bounces_left`, so no ray can stand for the whole mixture. Returns the account's flags that are to outlast
// the event.
template <class F>
LM_CALL Uint<F> limit_bounces(const SceneView& scene, const PathVertex<F>& vertex, LobeParts<F>& parts,
                              Scatter<F>& next, Path<F>& path) {
  const MaterialForm& form = *vertex.bsdf.form;
  const Mask<F> spread = next.density != kHuge;
  Mask<F> diffuse = false;
  for (uint32_t i = 0; i < form.lobe_count; ++i) {
    if (form.lobes[i].event.mode == EventMode::kDiffuse) diffuse = diffuse || (spread && next.lobe == i);
  }
  if (form.lobe_count > 1 && any(spread)) {
    const Uint<F> kind = select(diffuse, uint32_t{kSeenByDiffuse}, uint32_t{kSeenByPaths & ~kSeenByDiffuse});
    const Response<F> own = keep_lobes(form, kind, parts);
    next.weight = select(spread, own.value * ratio_or_zero(1.f, own.density), next.weight);
  }
  path.depth = select(diffuse && !vertex.gives_way && path.depth < scene.max_depth,
                      scene.max_depth - 1 - vertex.bounces_left, path.depth);
  // The caustic map has the light that comes to a cache point by sharp events alone.
  return select(!spread && Mask<F>(scene.gathering->has_photons),
                path.account.flags & uint32_t{kLeavesCachePoint}, 0u);
}

}  // namespace lambent::kernel
