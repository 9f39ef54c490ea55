#pragma once

// Path reuse. What a sample finds at its second surface would light the first surfaces of the samples around
// it too. So its light is dealt out among a group of them, in proportion to the integrand F that each has
// when it is joined to that surface by a shadow ray. Member j gets F_j / sum(F) of every member's light, and
// member i's light has the expectation of F_i, so that j's share has that of F_j: there is no bias, whatever
// the densities were. The idea is that of Bekaert et al. 2002, "Accelerating path tracing by re-using paths".
//
// Each colour channel is put down to a lobe at both surfaces, as it is for passes, and F is that of those
// lobes alone. The members of a group are on one object. So light keeps its history when it changes hands.

#include "kernel/lights/local.h"
#include "kernel/stages/vertex.h"

namespace lambent::kernel {

// A sample has several sums, a whole tile apart: what stays its own, and four that may be dealt out.
enum Haul : uint32_t {
  kOwnHaul,
  kDirectHaul,  // By the shadow ray of its first surface.
  kFoundHaul,   // The emission that its first bounce finds.
  kAimedHaul,   // By the shadow ray of its second surface.
  kOnwardHaul,  // By the path that goes on from there.
  kHaulCount
};

LM_INLINE bool is_direct(Haul haul) { return haul <= kFoundHaul; }

// Where a path has met a surface. It is a record.
template <class F>
struct alignas(kRecordAlignment<F>) Junction {
  Vec3<F> origin;
  F distance;
  Vec3<F> direction;
  Uint<F> lobes;  // A byte for each channel: the lobe that takes `onward`, and above that its width.
  F u, v;
  Uint<F> object, triangle;
  Vec3<F> onward;
  F unused;

  LM_INLINE Surface<F> surface(const SceneView& scene, const MaterialForm& form) const {
    Hit<F> hit{};
    hit.distance = distance;
    hit.u = u;
    hit.v = v;
    hit.object = object;
    hit.triangle = triangle;
    return surface_at<F>(scene, {origin, kHuge, direction, 0.f}, hit, form.needs_tangents, true);
  }
};

inline constexpr int kWidthShift = 3;
static_assert(kMaxLobes <= 1 << kWidthShift);
inline constexpr float kWidest = 31;

LM_INLINE bool may_join(const SceneView& scene, const MaterialForm& form) {
  return form.has_spread && !form.is_volume && !form.is_fibre && !(scene.has_media && form.transmits);
}

// kNone if several of its lobes are not deltas.
LM_INLINE uint32_t sole_spread_lobe(const MaterialForm& form) {
  uint32_t sole = kNone;
  for (uint32_t i = 0; i < form.lobe_count; ++i) {
    if (form.lobes[i].is_delta()) continue;
    if (sole != kNone) return kNone;
    sole = i;
  }
  return sole;
}

// A lobe's roughness, in steps of 1 / kWidest. It is 0 if the lobe's light would come to few of the members,
// so that the sample keeps it.
template <class F>
LM_INLINE Uint<F> width_of(const Bsdf<F>& bsdf, uint32_t i) {
  constexpr float kLeastRoughness = 0.06f;
  const LobeForm& form = bsdf.form->lobes[i];
  if (form.is_delta()) return 0u;
  const F alpha =
      form.event.mode == EventMode::kDiffuse ? F(1.f) : min(bsdf.lobes[i].alpha_u, bsdf.lobes[i].alpha_v);
  return to_uint(select(alpha >= kLeastRoughness, min(alpha, 1.f) * kWidest + 0.5f, 0.f));
}

// Junction::lobes. It chooses as record_event does. If there is a choice, it sets `parts`.
template <class F>
LM_KERNEL Uint<F> lobes_towards(const Bsdf<F>& bsdf, const Vec3<F>& in, F u, LobeParts<F>& parts) {
  const auto name = [&](uint32_t i) { return width_of(bsdf, i) << kWidthShift | i; };
  if (const uint32_t sole = sole_spread_lobe(*bsdf.form); sole != kNone) return name(sole) * 0x10101u;
  bsdf.evaluate(in, &parts);
  Rgb<F> total;
  const auto among = [](const LobeForm& lobe) { return !lobe.is_delta(); };
  const AutomatonStates<F> chosen = choose_lobes(*bsdf.form, parts, u, among, name, total);
  return chosen.red | chosen.green << 8 | chosen.blue << 16;
}

LM_INLINE uint32_t lobe_in_channel(uint32_t lobes, int channel) {
  return lobes >> 8 * channel & ((1u << kWidthShift) - 1);
}
template <class U>
LM_INLINE U width_in_channel(U lobes, int channel) {
  return (lobes >> 8 * channel & 0xffu) >> kWidthShift;
}

// Each channel's value of its lobe among `lobes`, where that is wide.
template <class F>
LM_KERNEL Rgb<F> value_of_lobes(const Bsdf<F>& bsdf, const Vec3<F>& in, uint32_t lobes) {
  LobeParts<F> parts;
  bsdf.evaluate(in, &parts);
  Rgb<F> value{0.f, 0.f, 0.f};
  for (int c = 0; c < 3; ++c) {
    const uint32_t i = lobe_in_channel(lobes, c);
    if (width_in_channel(lobes, c) > 0) value[c] = select(width_of(bsdf, i) != 0u, parts[i].value[c], 0.f);
  }
  return value;
}

// A junction, shaded again. All lanes are on one object.
template <class F>
struct JoinedSurface {
  const MaterialForm* form;
  uint32_t material;
  Surface<F> surface;
  Bsdf<F> bsdf;

  LM_INLINE void place(const SceneView& scene, const Junction<F>& junction) {
    material = scene.finishes[lane(junction.object, 0)].material;
    form = &scene.forms[scene.materials[material].form];
    surface = junction.surface(scene, *form);
  }
  // Whether it looks the same from everywhere on one side.
  LM_INLINE bool is_matte() const {
    return form->lobe_count == 1 && form->lobes[0].kind == LobeKind::kDiffuse && !form->is_layered &&
           !form->is_bumped && all(dot(surface.normal, surface.shading_normal) > 0.999999f);
  }
  LM_INLINE void look_from(const SceneView& scene, const Vec3<F>& out) {
    make_bsdf<F>(scene, *form, material, scene.materials[material].first_lobe, surface, out, true, bsdf);
  }
};

// Where the light of a haul comes from, the same in every lane.
template <class F>
struct Target {
  Vec3<F> end;     // Just clear of it.
  Vec3<F> facing;  // Its normal on the side that was found; zero for a point.
  bool is_distant;
  const Light<float>* lamp;  // If it is a point or a spot.
};

template <class F>
LM_INLINE Target<F> target_on(const Surface<F>& surface, const Vec3f& found_along) {
  const Vec3<F> facing = surface.normal * -sign_of(dot(surface.normal, as<F>(found_along)));
  return {surface.position + facing * surface.margin, facing, false, nullptr};
}

// That of a kDirectHaul, or of a kFoundHaul that has left the scene.
template <class F>
LM_INLINE Target<F> target_of_light(const SceneView& scene, const Junction<float>& source) {
  if (source.distance == kHuge) return {as<F>(source.origin), as<F>(-source.direction), true, nullptr};
  const Light<float>& light = scene.lights[source.object - scene.distant_light_count];
  const auto kind = static_cast<LightKind>(light.flags & kLightKindBits);
  const Vec3f end = source.origin + source.direction * source.distance;
  if (kind <= LightKind::kSpot) return {as<F>(end), {0.f, 0.f, 0.f}, false, &light};
  const Vec3f normal = kind == LightKind::kSphere ? normalize(end - light.shape.origin) : light.shape.z;
  return {as<F>(end), as<F>(normal * -sign_of(dot(normal, source.direction))), false, nullptr};
}

// The way from some members to a target.
template <class F>
struct Link {
  Ray<F> ray;
  Rgb<F> value;  // F, but for what is in the way and for the lobes of a second surface.
};

// The lane `is_finder` has traced its way there already, along `source`.
template <class F>
LM_KERNEL Link<F> link_to(const SceneView& scene, const Target<F>& target, const Junction<float>& source,
                          const JoinedSurface<F>& first, uint32_t lobes, const Mask<F>& is_finder) {
  const Vec3<F> found = as<F>(source.direction);
  const Vec3<F> roughly =
      target.is_distant ? found : normalize_or(target.end - first.surface.position, found);
  Ray<F> ray{leave(scene, first.surface, first.bsdf.front != first.bsdf.crosses(roughly), roughly), kHuge,
             found, 0.f};
  F falloff = 1.f;
  if (!target.is_distant) {
    const Vec3<F> span = target.end - ray.origin;
    const F distance = max(length(span), kTiny);
    ray.reach = distance * (1 - 16 * kEpsilon);
    ray.direction = select(is_finder, found, normalize_or(span, found));
    // Against the finder's own distance, so that the scene's scale cancels.
    falloff = square(min(source.distance / distance, 1e6f));
    if (target.lamp == nullptr) {
      falloff *= max(-dot(ray.direction, target.facing), 0.f);
    } else {
      Light<F> lamp = fetch<F>(target.lamp, Uint<F>(0u), true);
      lamp.emission = all_three(F(1.f));
      const auto kind = static_cast<LightKind>(target.lamp->flags & kLightKindBits);
      falloff *= lamp_intensity<F>(scene, kind, lamp, -ray.direction, true).x;
    }
  }
  return {ray, value_of_lobes(first.bsdf, ray.direction, lobes) * falloff};
}

}  // namespace lambent::kernel
