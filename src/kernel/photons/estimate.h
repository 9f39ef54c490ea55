#pragma once

// The light that photons bring to a path's vertex.

#include "kernel/photons/search.h"
#include "kernel/stages/vertex.h"

namespace lambent::kernel {

template <class F>
LM_INLINE Uint<F> pack_normal(const Vec3<F>& normal) {
  const auto bits = [](F x) { return to_uint(x * 511.f + 512.5f); };
  return bits(normal.x) | bits(normal.y) << 10 | bits(normal.z) << 20;
}

template <class F>
LM_INLINE Vec3<F> unpack_normal(Uint<F> word) {
  const auto axis = [](Uint<F> bits) { return (to_float(bits & 1023u) - 512.f) * (1.f / 511); };
  return {axis(word), axis(word >> 10), axis(word >> 20)};
}

template <class F>
LM_INLINE Uint<F> moment_of(uint32_t moments, F time) {
  return to_uint(clamp(time, 0.f, kBelowOne) * to_float(moments));
}

// Where a point of a surface is in the middle of its moment. Photons and paths meet there, so that a surface
// that moves takes its photons along.
template <class F>
LM_INLINE Vec3<F> meeting_place(const SceneView& scene, uint32_t moments, const Surface<F>& surface,
                                bool in_medium) {
  if (!scene.has_motion || in_medium) return surface.position;
  Hit<F> hit{};
  hit.object = surface.object;
  hit.triangle = select(surface.triangle == uint32_t{kNone}, 0u, surface.triangle);
  hit.u = surface.weights.x;
  hit.v = surface.weights.y;
  const F middle = (to_float(moment_of(moments, surface.time)) + 0.5f) / to_float(moments);
  return surface.position + shift_between<F>(scene, hit, surface.position, surface.time, middle);
}

// The area of a photon's disc or, in a medium, the volume of its ball.
template <class F>
LM_INLINE F photon_extent(F radius, bool in_medium) {
  return in_medium ? (4 * kPi / 3) * radius * radius * radius : kPi * radius * radius;
}

template <class F>
struct PhotonQuery {
  uint32_t kinds;
  Vec3<F> position;
  F least_radius = 0.f, most_radius = kHuge;  // Of the photons there, if that is known.
};

// What one photon gives.
template <class F>
struct PhotonShare {
  Photon<F> photon;
  Rgb<F> arriving;     // Radiance times solid angle, from photon.direction.
  Rgb<F> light;        // What the vertex sends on of that, towards the camera.
  LobeParts<F> parts;  // The BSDF's response to that direction.
};

// Calls take(share, lanes) for each photon near the vertex that makes, with `path`, a path within the limit
// of depth. The shares' light adds up to the radiance, without the path's throughput.
template <class F, class Take>
LM_INLINE void estimate_radiance(const SceneView& scene, const PhotonMapView& map,
                                 const PhotonQuery<F>& query, const Path<F>& path,
                                 const PathVertex<F>& vertex, const Mask<F>& active, Take&& take) {
  // Less would take in the photons of the next wall, and more would darken curved surfaces.
  constexpr float kLeastAgreement = 0.5f;
  const Bsdf<F>& bsdf = vertex.bsdf;
  const MaterialForm& form = *bsdf.form;
  const Surface<F>& surface = vertex.surface;
  const Vec3<F> normal = surface.normal * sign_of(-dot(surface.normal, path.ray.direction));
  const Uint<F> moment = moment_of(map.moments, path.ray.time);
  const auto visit = [&](Uint<F> index, Mask<F> lanes) {
    PhotonShare<F> share;
    const Photon<F>& photon = share.photon = fetch<F>(map.photons, index);
    const Uint<F> depth = (photon.flags >> kPhotonDepthShift) & uint32_t{kPhotonDepthMask};
    lanes = lanes && (photon.flags & query.kinds) != 0u && path.depth + depth < scene.max_depth &&
            (photon.flags >> kPhotonMomentShift) == moment;
    // Epanechnikov's kernel.
    F density = (1.f - length_squared(photon.position - query.position) / square(photon.radius)) *
                ((form.is_volume ? 2.5f : 2.f) * to_float(map.moments)) /
                photon_extent(photon.radius, form.is_volume);
    if (!form.is_volume) {
      const F agreement = dot(unpack_normal<F>(photon.normal), normal);
      lanes = lanes && (form.transmits ? abs(agreement) : agreement) > kLeastAgreement;
      density = density / max(abs(dot(photon.direction, normal)), 1e-2f);
    }
    if (!any(lanes)) return;
    Response<F> response = bsdf.evaluate(photon.direction, &share.parts);
    if (scene.separates_lobes) {
      // Only values are dropped: the densities are those of the whole mixture.
      response.value = {0.f, 0.f, 0.f};
      for (uint32_t i = 0; i < form.lobe_count; ++i) {
        if (form.lobes[i].is_delta()) continue;
        Rgb<F>& value = share.parts[i].value;
        response.value += value = only((photon.flags & visibility_of(form.lobes[i])) != 0u, value);
      }
    }
    share.arriving = photon.power * max(density, 0.f);
    share.light = share.arriving * response.value;
    take(share, lanes);
  };
  find_photons(map, query.position, form.is_volume, query.least_radius, query.most_radius, active, visit);
}

// Takes an account along a photon's events, from its latest to the light, as a path from the camera would go.
template <class F>
LM_KERNEL Account<F> follow_history(const SceneView& scene, const PhotonMapView& map, Uint<F> history,
                                    Account<F> account, Mask<F> active) {
  while (any(active = active && history != uint32_t{kNone})) {
    const PhotonEvent<F> event = fetch<F>(map.events, select(active, history, 0u));
    const Rules<F> rules = fetch<F>(scene.rules, event.object);
    const auto class_of = [&](int channel) {
      return gather(scene.event_classes + 1,
                    rules.first_class + ((event.lobes >> (channel * kLobeBits)) & ((1u << kLobeBits) - 1)));
    };
    AutomatonStates<F>& states = account.states;
    const AutomatonStates<F> next = advance<F>(scene, states, {class_of(0), class_of(1), class_of(2)});
    states = {select(active, next.red, states.red), select(active, next.green, states.green),
              select(active, next.blue, states.blue)};
    account.flags |=
        select(active && (rules.flags & uint32_t{kIsOrdinaryObject}) != 0u, uint32_t{kMetOrdinary}, 0u);
    history = event.earlier;
  }
  return account;
}

// Adds `light`, which is a share's times whatever weighs it, under the history of the joined path.
template <class F>
LM_INLINE void add_photon(const SceneView& scene, const SampleSums& film, const PhotonMapView& map,
                          const PathVertex<F>& vertex, const PhotonShare<F>& share, const Rgb<F>& light,
                          const Mask<F>& active) {
  Account<F> account = vertex.account;
  if (scene.sweep.automaton_count > 0) {
    const F u = to_float(hash(bits_of(vertex.u_assign) + bits_of(share.photon.position.x)) >> 8) * 0x1p-24f;
    const auto among = [](const LobeForm& lobe) { return !lobe.is_delta(); };
    Rgb<F> total;
    account.states = advance(
        scene, account.states,
        assign_to_lobes(scene, *vertex.bsdf.form, vertex.rules.first_class, share.parts, u, among, total));
  }
  if (scene.sweep.automaton_count > 0 || scene.has_catcher)
    account = follow_history(scene, map, share.photon.history, account, active);
  add_light(scene, film, account, emitter_of<F>(scene, share.photon.light), light, active);
}

}  // namespace lambent::kernel
