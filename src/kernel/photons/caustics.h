#pragma once

// Caustics in the path tracer. A path whose event next to the light is sharp or narrow, or lies right beside
// it, can be made from the camera alone, or by merging any other of its rough vertices with a photon. The
// balance heuristic shares its light among these ways (Georgiev et al. 2012, "Light transport simulation with
// vertex connection and merging").
//
// The weights need only add up to one, so they take a lobe to be as likely in both directions. Then no
// reverse density enters, and against the camera's way a merge at a vertex has as its odds the product of
//
//   openness     at each vertex between the camera and it,
//   merge_odds   at the vertex itself,
//   relay_odds   at each vertex after it,
//   casting      at the last, and 1 / rivalry.
//
// Paths and photons each keep running sums of these. Neither guiding nor roulette is part of them.

#include "kernel/media/volume.h"
#include "kernel/photons/estimate.h"
#include "kernel/photons/launch.h"

namespace lambent::kernel {

// In a medium, a photon's radius is up to this many times that on a surface.
inline constexpr float kMostSwelling = 6;

// The mean of what read_field gives at a point.
template <class F>
LM_KERNEL Rgb<F> mean_of_field(const SceneView& scene, const Field& field, const Vec3<F>& position,
                               const Mask<F>& active) {
  RandomStream<F> stream{0u};
  if (field.blur == 0) return read_field(scene, field, position, stream, active);
  Field voxels = field;
  voxels.to_voxels = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}};
  voxels.blur = 0;
  const Vec3<F> point = as<F>(field.to_voxels).point(position);
  Rgb<F> sum{0.f, 0.f, 0.f};
  for (uint32_t corner = 0; corner < 8; ++corner) {
    Vec3<F> centre = point;
    F weight = 1.f;
    for (int axis = 0; axis < 3; ++axis) {
      centre[axis] = floor(point[axis] - 0.5f) + ((corner >> axis & 1) != 0 ? 1.5f : 0.5f);
      weight *= 1.f - abs(centre[axis] - point[axis]);
      if (!field.fades) centre[axis] = clamp(centre[axis], 0.f, field.size[axis]);
    }
    sum += read_field(scene, voxels, centre, stream, active) * weight;
  }
  return sum;
}

// The scattering coefficient at a point of the media `index`.
template <class F>
LM_KERNEL Rgb<F> scattering_at(const SceneView& scene, Uint<F> index, const Vec3<F>& position,
                               const Mask<F>& active) {
  const Medium<F> medium = fetch<F>(scene.media, index, true);
  Rgb<F> scattering = medium.scattering;
  for_each_distinct(
      medium.volume, active && medium.volume != uint32_t{kNone}, [&](uint32_t id, const Mask<F>& lanes) {
        const Volume& volume = scene.volumes[id];
        if (volume.density.channels > 0)
          scattering *= select(lanes, mean_of_field(scene, volume.density, position, lanes).x, 1.f);
        if (volume.albedo.channels > 0)
          scattering *=
              select(lanes, mean_of_field(scene, volume.albedo, position, lanes), all_three(F(1.f)));
      });
  return scattering;
}

// The radius of a photon on a surface, unless it is widened.
template <class F>
LM_INLINE F photon_radius(const PhotonReach& reach, const Vec3<F>& position) {
  return max(max(length(position - as<F>(reach.eye)) * reach.radius_per_distance, reach.least_radius),
             64 * kEpsilon * max_component(abs(position)));
}

// The photons at a vertex.
template <class F>
struct MergeSite {
  F radius;
  F catchment;  // The cross-section that they offer, times their worth.
};

template <class F>
LM_KERNEL MergeSite<F> merge_site(const SceneView& scene, const PhotonReach& reach, bool in_medium,
                                  const Path<F>& path, const Vec3<F>& position, const Mask<F>& active) {
  const F radius = photon_radius(reach, position);
  if (!in_medium) return {radius, photon_extent(radius, false) * reach.worth};
  // A ball that scatters as many rays as the disc would meet.
  const Uint<F> medium = path.media.current();
  const F depth = max(average(fetch<F>(scene.media, medium, true).scattering) * radius, kTiny);
  const F swollen = radius * clamp(exp(log(0.75f / depth) * (1.f / 3)), 1.f, float{kMostSwelling});
  return {swollen, photon_extent(swollen, true) * average(scattering_at(scene, medium, position, active)) *
                       reach.worth};
}

// In what follows, `density` is that with which a path from the camera, unguided, takes `in`.
template <class F>
LM_INLINE F merge_odds(const MergeSite<F>& site, const PathVertex<F>& vertex, const Vec3<F>& in, F density) {
  const F cosine = vertex.bsdf.form->is_volume ? F(1.f) : abs(dot(in, vertex.surface.normal));
  return select(density == kHuge, 0.f, ratio_or_zero(site.catchment * cosine, density));
}

// 0 where a lobe is not much narrower than a diffuse one, and 1 if it is sharp.
template <class F>
LM_INLINE F narrowness(F density) {
  return max(1.f - 0.5f / max(density, kTiny), 0.f);
}

// The index of refraction on the far side over that on the view's, where a ray `crosses`.
template <class F>
LM_INLINE F index_ratio(const Bsdf<F>& bsdf, const Mask<F>& crosses) {
  for (uint32_t i = 0; i < bsdf.form->lobe_count; ++i) {
    if (bsdf.form->lobes[i].kind == LobeKind::kRefraction) return select(crosses, bsdf.views[i].eta, 1.f);
  }
  return 1.f;
}

// A diffuse bounce that happens on a focus takes all its photons at once, and makes a firefly. So their light
// is better left to those that bounce on, and land where the camera looks. A thin medium catches few of them.
template <class F>
LM_INLINE F openness(const MaterialForm& form, F density) {
  return max(narrowness(density), form.is_volume ? 1.f / 32 : 0.f);
}

// `eta` is the index on the light's side over that on the camera's.
template <class F>
LM_INLINE F relay_odds(Uint<F> traits, F eta) {
  return select((traits & uint32_t{kRelaysPhotons}) != 0u, 1.f / square(eta), 0.f);
}

// A lamp's shade, or the fog around it, is as hard to find as a caustic: it is small and very bright.
template <class F>
LM_INLINE F closeness(const PhotonReach& reach, F distance2, const Mask<F>& distant) {
  return select(distant, 0.f, max(1.f - distance2 / square(reach.lamp_reach), 0.f));
}

// How far photons follow a path whose event next to the light has these.
template <class F>
LM_INLINE F casting(const Mask<F>& is_caster, F density, F closeness) {
  return max(select(is_caster, narrowness(density), 0.f), closeness);
}

// The density of finding a light or aiming at it, over that of its photon. `density` is that at the vertex
// next to it, and `distance2` is 1 if it is distant.
template <class F>
LM_INLINE F rivalry(const PhotonReach& reach, const LaunchOdds<F>& odds, F distance2, F density) {
  const F width = select(density == kHuge, 0.f, 1.f / max(density, 1e-12f));
  const F gain = select(density != kHuge, F(reach.gain), 1.f);
  return select(odds.density > 0.f,
                min((odds.extent + odds.share * distance2 * width) / (odds.density * gain), kHuge), kHuge);
}

namespace caustics_detail {

// What a path keeps in SceneView::merge_odds.
template <class F>
struct PathOdds {
  F before_last;  // The sum over its merges but that at its last vertex,
  F all;          // and with it.
  F density;      // At its last vertex. It is negative if that casts no caustics.
  F openness;
};

template <class F>
LM_INLINE PathOdds<F> odds_so_far(const SceneView& scene, const Path<F>& path, const Mask<F>& active) {
  const Mask<F> has_some = active && !path.account.has(kSeenByCamera);
  if (!any(has_some)) return {0.f, 0.f, 0.f, 1.f};
  const Vec4<F> odds = fetch<F>(scene.merge_odds, select(has_some, path.account.slot, 0u));
  return {select(has_some, odds.x, 0.f), select(has_some, odds.y, 0.f), odds.z,
          select(has_some, odds.w, 1.f)};
}

// It starts afresh behind a vertex that no photon gets past.
template <class F>
LM_INLINE F onward_openness(const MaterialForm& form, const PathOdds<F>& odds, F relay, F density) {
  return select(relay > 0.f, odds.openness * openness(form, density), 1.f);
}

template <class F>
LM_INLINE F unguided_density(const Bsdf<F>& bsdf, const Vec3<F>& in, const LobeParts<F>& parts) {
  F density = 0.f;
  for (uint32_t i = 0; i < bsdf.form->lobe_count; ++i) {
    const LobeForm& lobe = bsdf.form->lobes[i];
    if (lobe.is_delta()) continue;
    density += bsdf.is_guided(lobe)
                   ? ratio_or_zero(parts[i].density, gather(bsdf.guide.densities, bsdf.guide_bin_of(in)))
                   : parts[i].density;
  }
  return density;
}

template <class F>
LM_KERNEL F unguided_density(const Bsdf<F>& bsdf, const Vec3<F>& in) {
  LobeParts<F> parts;
  bsdf.evaluate(in, &parts);
  return unguided_density(bsdf, in, parts);
}

// What is left to a path of the light `index`, which lies at `position` or in the direction `towards`.
// `merges` is the sum of the odds up to the vertex `from`, and `density` is the BSDF's there.
template <class F>
LM_KERNEL F camera_share(const SceneView& scene, Uint<F> index, const Vec3<F>& from, const Vec3<F>& position,
                         const Vec3<F>& towards, F merges, const Mask<F>& is_caster, F density,
                         Mask<F> active) {
  const CausticsView& caustics = *scene.caustics;
  const Mask<F> distant = index < scene.distant_light_count;
  const F distance2 = select(distant, 1.f, length_squared(position - from));
  merges *= casting(is_caster, density, closeness(caustics.reach, distance2, distant));
  active = active && merges > 0.f;
  F rival = kHuge;
  if (any(active && !distant)) {
    rival =
        rivalry(caustics.reach,
                local_launch_odds(scene, caustics.emission, index, position, -towards, active && !distant),
                distance2, density);
  }
  for_each_distinct(index, active && distant, [&](uint32_t one, const Mask<F>& lanes) {
    rival = select(lanes,
                   rivalry(caustics.reach, distant_launch_odds(scene, caustics.emission, one, from, towards),
                           distance2, density),
                   rival);
  });
  return select(active, rival / (rival + merges), 1.f);
}

}  // namespace caustics_detail

// What is left to a path of the light `index` that its ray finds, at `position` unless it is distant.
template <class F>
LM_CALL F share_of_found_light(const SceneView& scene, const Path<F>& path, Uint<F> index,
                               const Vec3<F>& position, const Mask<F>& active) {
  using namespace caustics_detail;
  const PathOdds<F> odds = odds_so_far(scene, path, active);
  if (!any(odds.before_last > 0.f)) return 1.f;
  return camera_share(scene, index, path.receiver.position, position, path.ray.direction, odds.before_last,
                      odds.density > 0.f, abs(odds.density), active);
}

// The same for a light that it aims at.
template <class F>
LM_CALL F share_of_aimed_light(const SceneView& scene, const Path<F>& path, const PathVertex<F>& vertex,
                               const LightSample<F>& light, Mask<F> active) {
  using namespace caustics_detail;
  const Uint<F> traits = gather(scene.caustics->emission.objects, vertex.object);
  const Vec3<F>& position = vertex.surface.position;
  const Mask<F> is_caster = (traits & uint32_t{kCastsCaustics}) != 0u;
  active = active && !path.account.has(kSeenByCamera) &&
           (is_caster ||
            closeness(scene.caustics->reach, length_squared(light.end - position), light.distant) > 0.f);
  if (!any(active)) return 1.f;
  const Bsdf<F>& bsdf = vertex.bsdf;
  const F merges = odds_so_far(scene, path, active).all *
                   relay_odds(traits, index_ratio(bsdf, bsdf.crosses(light.direction)));
  return camera_share(scene, light.index, position, light.end, light.direction, merges, is_caster,
                      unguided_density(bsdf, light.direction), active);
}

// Brings a path's sums up to date. Call it before the path takes `next`, in the lanes where that is an event.
template <class F>
LM_CALL void note_event(const SceneView& scene, const Path<F>& path, const PathVertex<F>& vertex,
                        const Scatter<F>& next, const Mask<F>& sinks, const Mask<F>& active) {
  using namespace caustics_detail;
  const Bsdf<F>& bsdf = vertex.bsdf;
  const MaterialForm& form = *bsdf.form;
  const Uint<F> traits = gather(scene.caustics->emission.objects, vertex.object);
  const Mask<F> spread = next.density != kHuge;
  F density = next.density, latest = 0.f;
  if (any(active && spread)) {
    if (bsdf.guide.splits != nullptr) density = select(spread, unguided_density(bsdf, next.direction), kHuge);
    const MergeSite<F> site =
        merge_site(scene, scene.caustics->reach, form.is_volume, path, vertex.surface.position, active);
    latest = select((traits & uint32_t{kReceivesPhotons}) != 0u,
                    merge_odds(site, vertex, next.direction, density), 0.f);
  }
  const PathOdds<F> odds = odds_so_far(scene, path, active);
  const F relay = select(sinks, 0.f, relay_odds(traits, index_ratio(bsdf, next.crosses)));
  const Vec4<F> row{odds.all * relay, odds.all * relay + odds.openness * latest,
                    select((traits & uint32_t{kCastsCaustics}) != 0u, density, -density),
                    onward_openness(form, odds, relay, density)};
  for_each_lane(active, [&](uint32_t i) {
    scene.merge_odds[lane(path.account.slot, i)] = {lane(row.x, i), lane(row.y, i), lane(row.z, i),
                                                    lane(row.w, i)};
  });
}

// Adds the photons' part of the light at a vertex.
template <class F>
LM_CALL void merge_with_photons(const SceneView& scene, const SampleSums& film, const Path<F>& path,
                                const PathVertex<F>& vertex, Mask<F> active) {
  using namespace caustics_detail;
  const CausticsView& caustics = *scene.caustics;
  const Bsdf<F>& bsdf = vertex.bsdf;
  const bool in_medium = bsdf.form->is_volume;
  const Uint<F> traits = gather(scene.caustics->emission.objects, vertex.object);
  active = active && (traits & uint32_t{kReceivesPhotons}) != 0u && path.depth + 1u < scene.max_depth;
  const PathOdds<F> odds = odds_so_far(scene, path, active);
  active = active && odds.openness > 0.f;
  if (!any(active)) return;
  const MergeSite<F> site =
      merge_site(scene, caustics.reach, in_medium, path, vertex.surface.position, active);
  // Where earlier vertices have most of the weight, the search is seldom worth its time.
  const F usual = odds.openness * site.catchment * kPi;
  const F chance = min(ratio_or_zero(2.f * usual, usual + odds.all * relay_odds(traits, F(1.f))), 1.f);
  if (any(active && chance < 1.f)) active = active && one_random(path, Dimension::kTime) < chance;
  const Rgb<F> throughput = path.throughput / chance;
  // By how much a photon's radius, which goes by its own place, can differ.
  const float widening = in_medium ? 1 : caustics.reach.widening;
  const float slack =
      1.001f + 2 * caustics.reach.radius_per_distance * (in_medium ? float{kMostSwelling} : widening);
  const auto take = [&](const PhotonShare<F>& share, const Mask<F>& lanes) {
    const Vec3<F>& in = share.photon.direction;
    const F density = unguided_density(bsdf, in, share.parts);
    const F own = odds.openness * merge_odds(site, vertex, in, density);
    const F relay = relay_odds(traits, index_ratio(bsdf, bsdf.crosses(in)));
    const F others = odds.all * relay +
                     onward_openness(*bsdf.form, odds, relay, density) * share.photon.later_odds +
                     share.photon.rivalry;
    add_photon(scene, film, caustics.map, vertex, share,
               throughput * share.light * ratio_or_zero(own, own + others), lanes);
  };
  const Vec3<F> place = meeting_place(scene, caustics.reach.moments, vertex.surface, in_medium);
  const F radius = in_medium ? site.radius : photon_radius(caustics.reach, place);
  estimate_radiance<F>(scene, caustics.map, {kAnyPhoton, place, radius / slack, radius * (slack * widening)},
                       path, vertex, active, take);
}

}  // namespace lambent::kernel
