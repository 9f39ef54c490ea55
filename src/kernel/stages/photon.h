#pragma once

// The life of a photon: it is emitted, marched as a path is, and bounced at each hit.

#include "kernel/stages/arrive.h"
#include "kernel/stages/march.h"
#include "kernel/stages/scatter.h"
#include "kernel/stages/start.h"

namespace lambent::kernel {

// It is a record.
template <class F>
struct alignas(kRecordAlignment<F>) PhotonPath {
  Path<F> path;  // Its slot is its number, and its throughput starts with a greatest channel of 1.
  F power;
  Uint<F> light, history;
  Uint<F> flags;          // As Photon's, without depth and moment.
  LaunchOdds<F> odds;     // Until its first event.
  F rivalry, later_odds;  // After that.
  Vec3<F> unused;
};

// The objects that a photon's ray meets.
template <class F>
LM_INLINE Uint<F> photon_visibility(const PhotonJob& job, const PhotonPath<F>& photon) {
  if (job.mode != PhotonMode::kImportance) return uint32_t{kSeenByPaths | kBlocksShadows | kDimsShadows};
  return select((photon.flags & uint32_t{kDirectPhoton}) != 0u, uint32_t{kSeenByCamera},
                uint32_t{kSeenByDiffuse});
}

// The photon with this `number`. Lanes that carry nothing leave `active`.
template <class F, class Tracer>
LM_KERNEL PhotonPath<F> emit_photon(const SceneView& scene, const PhotonJob& job, Uint<F> number,
                                    Mask<F>& active, Tracer& tracer) {
  PhotonPath<F> photon{};
  Path<F>& path = photon.path;
  path.seed = hash(job.seed + (number >> kSobolBits));
  path.index_and_branch = reverse_bits(number & 0xffffu);
  photon.history = uint32_t{kNone};
  photon.flags = uint32_t{kDirectPhoton | kSeenByLobes};
  const Vec4<F> u = random(path, Dimension::kFilmAndLens);
  if (job.mode == PhotonMode::kImportance) {
    const Window& window = scene.window;
    path = camera_path<F>(scene, to_uint(u.x * to_float(window.width)) + window.x,
                          to_uint(u.y * to_float(window.height)) + window.y, number, active);
    path.account.slot = number;
    photon.power = 1.f;
    return photon;
  }

  const Emission& emission = job.emission;
  const Aim<F> aim = aim_photon(job, number, u);
  const Uint<F> index = photon.light = aim.light, chosen = aim.target;
  const Vec4<F> target = fetch<F>(emission.targets.data(), chosen);
  const PhotonSource<F> source = fetch<F>(emission.sources, index, true);
  const Vec4<F> u_light = random(path, Dimension::kTime);
  path.ray.direction = {0.f, 0.f, 1.f};
  const auto take = [&](const Launch<F>& launch, const Mask<F>& lanes) {
    path.ray.origin = select(lanes, launch.origin, path.ray.origin);
    path.ray.direction = select(lanes, launch.direction, path.ray.direction);
    path.throughput = select(lanes, launch.power, path.throughput);
    photon.odds = {select(lanes, launch.odds.density, photon.odds.density),
                   select(lanes, launch.odds.extent, photon.odds.extent), source.share};
  };
  const Mask<F> distant = index < scene.distant_light_count;
  if (any(active && !distant)) {
    const Uint<F> row = select(distant, 0u, index - scene.distant_light_count);
    const Light<F> light = fetch<F>(scene.lights, row, true);
    for_each_distinct(local_detail::kind_of(light), active && !distant,
                      [&](uint32_t kind, const Mask<F>& lanes) {
                        take(launch_from_local<F>(scene, emission, static_cast<LightKind>(kind), row, light,
                                                  source, chosen, target, aim.u, u_light, lanes),
                             lanes);
                      });
  }
  for_each_distinct(index, active && distant, [&](uint32_t one, const Mask<F>& lanes) {
    take(launch_from_distant<F>(scene, emission, one, chosen, target, aim.u, u_light), lanes);
  });
  path.ray.reach = kHuge;
  path.ray.time = scene.has_motion ? u_light.w : F(0.f);
  path.media = {source.inner_media, source.outer_media};
  active = active && photon.odds.density > 0.f;
  if (any(active && distant)) {
    // Planes and the atmosphere have no end.
    const Ray<F> back{path.ray.origin, kHuge, -path.ray.direction, path.ray.time};
    const Mask<F> open = tracer.unblocked(back, kBlocksShadows, active && distant);
    active = active && (open || !distant);
    if (scene.has_media) path.throughput *= medium_transmittance(scene, path.media, back, F(kHuge), open);
  }

  const F greatest = max_component(path.throughput);
  photon.power = ratio_or_zero(greatest, photon.odds.density);
  photon.flags &= emitter_of<F>(scene, index).visibility | ~uint32_t{kSeenByLobes};
  path.throughput *= ratio_or_zero(1.f, greatest);
  path.receiver.position = path.ray.origin;
  path.worth_scale = 1.f;
  path.account.slot = number;
  active = active && photon.power > 0.f && photon.power < kHuge;
  return photon;
}

template <class F>
struct PhotonBounce {
  Mask<F> lands = false;     // `landed` is set.
  Mask<F> turns = false;     // So is `event`, which the back end must make the photon's `history`.
  Mask<F> goes_on = false;   // The photon has a new ray.
  Mask<F> is_first = false;  // `first_hit` is set.
  Photon<F> landed;
  PhotonEvent<F> event;
  Vec4<F> first_hit;  // In w, the area across the beam that one photon path has to itself there.
};

namespace photon_detail {

// A photon's next direction, and what a path from the camera would make of it.
template <class F>
struct Turn {
  Scatter<F> next;
  F density;      // With which such a path would go back along the photon's way; kHuge if it is sharp.
  Uint<F> lobes;  // See PhotonEvent.
};

template <class F>
LM_INLINE Uint<F> pack_lobes(const AutomatonStates<F>& lobes) {
  return lobes.red | lobes.green << kLobeBits | lobes.blue << (2 * kLobeBits);
}

// Gives the lanes that took a spread lobe the weight of the BSDF as the camera would see it.
template <class F>
LM_APART void turn_back(const SceneView& scene, const PathVertex<F>& vertex, const Vec3<F>& source,
                        Uint<F> visibility, F u, const Mask<F>& spread, Turn<F>& turn) {
  const MaterialForm& form = *vertex.bsdf.form;
  const Vec3<F>& normal = vertex.surface.normal;
  Scatter<F>& next = turn.next;
  LobeParts<F> parts;
  // A phase function is its own adjoint, and a hair's lobes nearly so.
  const bool symmetric = form.is_volume || form.is_fibre;
  Response<F> back = symmetric ? vertex.bsdf.evaluate(next.direction, &parts)
                               : vertex.bsdf.reversed(next.direction).evaluate(source, &parts);
  turn.density = select(spread, back.density, turn.density);
  if (scene.separates_lobes) back = keep_lobes(form, visibility, parts);
  const F cosines =
      symmetric ? F(1.f) : ratio_or_zero(abs(dot(next.direction, normal)), abs(dot(source, normal)));
  next.weight = select(spread, back.value * (cosines / next.density), next.weight);
  if (form.lobe_count == 1) return;
  const auto among = [](const LobeForm& lobe) { return !lobe.is_delta(); };
  Rgb<F> total;
  const AutomatonStates<F> lobes =
      choose_lobes(form, parts, u, among, [](uint32_t i) { return Uint<F>(i); }, total);
  turn.lobes = select(spread, pack_lobes(lobes), turn.lobes);
}

// Whether a photon of a caustic may turn at an object with these `traits`, after going at least `distance`.
template <class F>
LM_INLINE Mask<F> may_turn(const PhotonJob& job, const PhotonPath<F>& photon, Uint<F> traits, F distance) {
  const Mask<F> goes_on = Mask<F>(job.mode == PhotonMode::kCasting) &&
                          ((photon.flags & uint32_t{kDirectPhoton}) == 0u || distance < job.reach.lamp_reach);
  return (traits & select(goes_on, uint32_t{kRelaysPhotons}, uint32_t{kCastsCaustics})) != 0u;
}

// `u.z` chooses the lobe, and `u_assign` those of the history. Lanes with nowhere to go leave `active`.
template <class F>
LM_INLINE Turn<F> choose_turn(const SceneView& scene, const PhotonJob& job, const PhotonPath<F>& photon,
                              const PathVertex<F>& vertex, const Mask<F>& turns, const Vec4<F>& u, F u_assign,
                              Mask<F>& active) {
  const Bsdf<F>& bsdf = vertex.bsdf;
  const MaterialForm& form = *bsdf.form;
  Turn<F> turn{bsdf.sample({u.x, u.y}, u.z, active), kHuge, 0u};
  Scatter<F>& next = turn.next;
  turn.lobes = pack_lobes<F>({next.lobe, next.lobe, next.lobe});
  give_way(vertex.gives_way, next);
  const Mask<F> sunk = sinks<F>(form, next.lobe) && !next.straight;
  const Mask<F> spread = next.density != kHuge;
  if (job.mode >= PhotonMode::kSharp) {
    const Mask<F> casts = turns && !sunk && (!spread || Mask<F>(job.mode == PhotonMode::kCasting));
    active = active && (next.straight || casts);
  }
  const Mask<F> sharp = !spread && !next.straight && !sunk;
  if (job.mode != PhotonMode::kImportance) {
    if (any(active && spread))
      turn_back(scene, vertex, -photon.path.ray.direction, photon.flags, u_assign, spread, turn);
    if (any(active && sharp))
      next.weight = select(sharp, bsdf.sharp_adjoint_weight(next, vertex.surface.normal), next.weight);
  }
  for (uint32_t i = 0; i < form.lobe_count; ++i) {
    if (scene.separates_lobes)
      active = active && !(sharp && next.lobe == i && (photon.flags & visibility_of(form.lobes[i])) == 0u);
    if (form.lobes[i].kind != LobeKind::kSubsurface) continue;
    // In place of a walk, it comes out where it went in.
    const Mask<F> lanes = sunk && next.lobe == i;
    const Vec3<F>& normal = bsdf.frames[form.lobes[i].frame].z;
    next.direction = select(lanes, -reflect(next.direction, normal), next.direction);
    next.weight = select(lanes, next.weight * bsdf.lobes[i].color, next.weight);
    next.density = select(lanes, 1.f, next.density);
    next.crosses = next.crosses && !lanes;
  }
  return turn;
}

// Brings a photon's odds up to date. Returns the lanes that go on.
template <class F>
LM_INLINE Mask<F> weigh_turn(const PhotonReach& reach, const PathVertex<F>& vertex, Uint<F> traits,
                             const MergeSite<F>& site, F distance2, F closeness, const Turn<F>& turn, F u,
                             PhotonPath<F>& photon) {
  const Mask<F>& straight = turn.next.straight;
  const Mask<F> is_first = (photon.flags & uint32_t{kDirectPhoton}) != 0u;
  const F eta = 1.f / index_ratio(vertex.bsdf, turn.next.crosses);
  const F share = select(is_first && !straight,
                         casting((traits & uint32_t{kCastsCaustics}) != 0u, turn.density, closeness), 1.f);
  const F odds = share * relay_odds(traits, eta);
  const F rival = select(is_first, rivalry(reach, photon.odds, distance2, turn.density), photon.rivalry);
  const F later = merge_odds(site, vertex, -photon.path.ray.direction, turn.density) +
                  openness(*vertex.bsdf.form, turn.density) * photon.later_odds;
  photon.rivalry = select(straight, photon.rivalry, min(rival / odds, kHuge));
  photon.later_odds = select(straight || is_first, photon.later_odds, min(later / odds, kHuge));
  const F chance = max(share, 0.25f);
  photon.path.throughput = photon.path.throughput / chance;
  return straight || (odds > 0.f && u < chance);
}

template <class F>
LM_INLINE Photon<F> land(const SceneView& scene, const PhotonJob& job, const PhotonPath<F>& photon,
                         const Surface<F>& surface, bool in_medium, F radius, const Mask<F>& active) {
  const Path<F>& path = photon.path;
  Rgb<F> power = path.throughput * photon.power;
  if (in_medium && job.mode != PhotonMode::kImportance) {
    const Rgb<F> scattering = scattering_at(scene, path.media.current(), surface.position, active);
    for (int c = 0; c < 3; ++c) power[c] = ratio_or_zero(power[c], scattering[c]);
  }
  const Uint<F> flags = photon.flags | (in_medium ? uint32_t{kPhotonInMedium} : 0u) |
                        path.depth << kPhotonDepthShift |
                        moment_of(job.reach.moments, path.ray.time) << kPhotonMomentShift;
  const bool merges = job.mode == PhotonMode::kCasting && !in_medium;
  const Vec3<F> place =
      merges ? meeting_place(scene, job.reach.moments, surface, in_medium) : surface.position;
  return {place,
          merges ? photon_radius(job.reach, place) : radius,
          power,
          photon.history,
          -path.ray.direction,
          flags,
          pack_normal(surface.normal * sign_of(-dot(surface.normal, path.ray.direction))),
          photon.light,
          photon.rivalry,
          photon.later_odds};
}

}  // namespace photon_detail

// Every lane, active or not, must hold a hit from a queue of the form `form`.
//
// An object that some rays do not see is both met and passed, each by half of the photons, and a photon notes
// which rays can have come its way. So the joined path has just the visibility that a camera's would.
template <class F>
LM_KERNEL void bounce_photon(const SceneView& scene, const PhotonJob& job, const MaterialForm& form,
                             const Hit<F>& hit, Mask<F> active, PhotonPath<F>& photon,
                             PhotonBounce<F>& bounce) {
  using namespace photon_detail;
  Path<F>& path = photon.path;
  const bool from_light = job.mode != PhotonMode::kImportance, weighs = job.mode == PhotonMode::kCasting;
  const bool only_caustics = job.mode >= PhotonMode::kSharp;
  const Uint<F> traits = gather(job.emission.objects, hit.object);
  const Mask<F> direct = (photon.flags & uint32_t{kDirectPhoton}) != 0u;
  const Uint<F> passers = photon.flags &
                          select(direct, traits >> kPassesDirectShift, traits >> kPassesShift) &
                          uint32_t{kSeenByLobes};
  const Mask<F> may_pass = active && Mask<F>(from_light) && passers != 0u;
  const Mask<F> turns = active && may_turn(job, photon, traits, hit.distance);
  const bool opens =
      form.lobe_count > 0 && (!only_caustics || form.is_sheer || scene.has_nesting || any(turns));
  bounce.lands = active && (traits & uint32_t{kReceivesPhotons}) != 0u && !(direct && Mask<F>(only_caustics));
  bounce.turns = bounce.goes_on = bounce.is_first = false;
  if (!opens && !any(bounce.lands || may_pass)) return;

  PathVertex<F> vertex;
  const Surface<F>& surface = vertex.surface =
      form.is_volume ? point_in_medium(path.ray, hit.distance)
                     : surface_at(scene, path.ray, hit, form.needs_tangents, active);
  vertex.gives_way = false;
  vertex.account = path.account;
  vertex.media = 0u;
  vertex.bsdf.front = dot(path.ray.direction, surface.normal) < 0.f;
  if (opens) {
    open_material<F>(scene, {}, form, fetch<F>(scene.finishes, hit.object).material, path, false, active,
                     vertex);
  }
  Mask<F> lit = true;
  if (scene.has_links && from_light) {
    vertex.account.flags = fetch<F>(scene.rules, hit.object).link_column << kLinkColumnShift;
    lit = !direct || is_linked(scene, emitter_of<F>(scene, photon.light), vertex.account);
  }
  const Mask<F> distant = photon.light < scene.distant_light_count;
  const F distance2 = select(distant, 1.f, length_squared(surface.position - path.receiver.position));
  bounce.is_first = active && direct;
  bounce.first_hit = {surface.position.x, surface.position.y, surface.position.z,
                      distance2 / photon.odds.density};

  MergeSite<F> site{0.f, 0.f};
  if (weighs && any(bounce.lands))
    site = merge_site(scene, job.reach, form.is_volume, path, surface.position, active);
  site.catchment = select(bounce.lands, site.catchment, 0.f);
  bounce.lands = bounce.lands && lit && !vertex.gives_way;
  if (any(bounce.lands))
    bounce.landed = land(scene, job, photon, surface, form.is_volume, site.radius, active);

  if (!opens && !any(may_pass)) return;
  const Vec4<F> u_fate = random(path, Dimension::kAssignment);
  const Mask<F> may_meet =
      active && Mask<F>(opens) && ((traits & uint32_t{kSeenByLobes}) != 0u || Mask<F>(!from_light));
  const Mask<F> passes = may_pass && (!may_meet || u_fate.x < 0.5f);
  path.throughput *= select(may_pass && may_meet, F(2.f), F(1.f));
  active = may_meet && !passes;

  const Vec4<F> u = random(path, Dimension::kScatter);
  Turn<F> turn{{path.ray.direction, {0.f, 0.f, 0.f}, kHuge, 1.f, 0.f, 0u, false, false}, kHuge, 0u};
  if (any(active)) turn = choose_turn(scene, job, photon, vertex, turns, u, u_fate.y, active);
  active = active || passes;
  if (!any(active)) return;
  give_way(passes, turn.next);
  vertex.media = select(passes, 0u, vertex.media);
  const Scatter<F>& next = turn.next;
  const Mask<F> straight = next.straight, sharp = next.density == kHuge;
  if (weighs && opens)
    active = active && weigh_turn(job.reach, vertex, traits, site, distance2,
                                  closeness(job.reach, distance2, distant), turn, u_fate.z, photon);
  // The event next to the light must find the path within its depth, so that one is never free.
  move_path(scene, vertex, next, hit.distance, refracts_freely(scene, path, next) && !direct, path);
  if (from_light) path.worth_scale = 1.f;
  const Uint<F> kind = select(sharp && (photon.flags & uint32_t{kIndirectPhoton}) == 0u,
                              uint32_t{kCausticPhoton}, uint32_t{kIndirectPhoton});
  const Uint<F> seers = select(passes, passers, traits & uint32_t{kSeenByLobes});
  photon.flags = select(straight, photon.flags & (seers | ~uint32_t{kSeenByLobes}), kind | seers);
  bounce.goes_on = active && (lit || straight) && path.depth < scene.max_depth &&
                   path.crossings < uint32_t{kMaxCrossings} && survives(path, 1.f, u.w);
  bounce.turns = bounce.goes_on && !vertex.gives_way && !passes;
  bounce.event = {photon.history, hit.object, turn.lobes, 0u};
}

// The media around a light, by the boundaries between it and the camera. `light` counts the distant ones.
template <class F, class Tracer>
LM_KERNEL MediumStack<F> media_around(const SceneView& scene, Uint<F> light, Mask<F> active, Tracer& tracer) {
  const Vec3<F> eye = as<F>(scene.camera.to_world.origin);
  // Askew, since boundaries tend to have their edges on the axes.
  Ray<F> ray{eye, kHuge, normalize(Vec3<F>{0.013f, 1.f, 0.021f}), 0.f};
  const Mask<F> local = active && light >= scene.distant_light_count;
  if (any(local)) {
    const Uint<F> row = select(local, light - scene.distant_light_count, 0u);
    const Light<F> lamp = fetch<F>(scene.lights, row);
    for_each_distinct(local_detail::kind_of(lamp), local, [&](uint32_t id, const Mask<F>& lanes) {
      const auto kind = static_cast<LightKind>(id);
      if (kind >= LightKind::kAmbient) return;
      const auto point = point_on_light<F>(scene, kind, row, lamp, {0.43f, 0.37f}, lanes);
      const Vec3<F> offset =
          point.position + point.normal * light_margin(scene, kind, lamp, point.position) - eye;
      ray.direction = select(lanes, normalize_or(offset, ray.direction), ray.direction);
      ray.reach = select(lanes, length(offset), ray.reach);
    });
  }
  MediumStack<F> media{scene.camera.inner_media, scene.camera.outer_media};
  for (uint32_t crossing = 0; crossing < kMaxCrossings; ++crossing) {
    Hit<F> hit = tracer.closest_hit(ray, uint32_t{kSeenByPaths}, active);
    active = active && hit.object != uint32_t{kNone};
    if (!any(active)) break;
    hit.object = select(active, hit.object, 0u);
    const Surface<F> surface = surface_at(scene, ray, hit, false, active);
    const Material<F> material = fetch<F>(scene.materials, fetch<F>(scene.finishes, hit.object).material);
    const F along = dot(ray.direction, surface.normal);
    for_each_distinct(material.form, active, [&](uint32_t form, const Mask<F>& lanes) {
      if (scene.forms[form].transmits || scene.forms[form].is_sheer)
        media.cross(material.media, along < 0.f, lanes);
    });
    ray.origin = surface.position + surface.normal * copysign(surface.margin, along);
    ray.reach = max(ray.reach - hit.distance, 0.f);
  }
  return media;
}

}  // namespace lambent::kernel
