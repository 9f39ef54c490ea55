#pragma once

#include "kernel/guide.h"
#include "kernel/lobes/layers.h"
#include "math/frame.h"

namespace lambent::kernel {

template <class F>
struct Scatter {
  Vec3<F> direction;
  Rgb<F> weight;  // Value over density; zero where no direction was found.
  F density;      // Of the whole mixture; kHuge after a delta lobe.
  F eta;          // The index of the side entered over that of the side left.
  F spread;       // Roughly the lobe's width in radians.
  Uint<F> lobe;   // The one that was chosen, whose form has the event.
  Mask<F> crosses;
  Mask<F> straight;
};

// What each lobe adds to a mixture's response. Only the lobes that were asked about are set.
template <class F>
using LobeParts = std::array<Response<F>, kMaxLobes>;

// The weighted lobes at a hit, seen from one direction. Directions are in world space.
template <class F>
struct Bsdf {
  const MaterialForm* form;
  const Vec4f* albedos;
  std::array<Lobe<F>, kMaxLobes> lobes;
  std::array<Frame<F>, kMaxFrames> frames;  // On the side that is seen.
  Vec3<F> plain_normal;                     // Without bumps, on that side.
  bool shades_bumps;
  Mask<F> emerges;  // From a walk under the surface.
  // If `splits` is set, the lobes that follow_guide are sampled as it has learned in this cell.
  struct {
    const Vec4f* splits;
    const float* densities;
    Uint<F> cell;
    Frame<F> frame;
  } guide;

  Mask<F> front;
  std::array<Vec3<F>, kMaxFrames> outs;  // The view in each frame.
  std::array<LobeView<F>, kMaxLobes> views;
  F chance_scale;  // Turns a lobe's importance into its probability.

  // Call once the members above `front` are set. `out` must be above every frame that is not fixed.
  LM_INLINE void look_from(const Vec3<F>& out, const Mask<F>& from_front) {
    front = from_front;
    for (uint32_t i = 0; i < form->frame_count; ++i) {
      outs[i] = frames[i].to_local(out);
      if (!form->fixed_normal) outs[i].z = max(outs[i].z, 1e-7f);
    }
    F total = 0.f;
    const bool layered = form->is_layered;
    if (layered) view_layers(albedos, *form, lobes.data(), outs.data(), front, views.data());
    for (uint32_t i = 0; i < form->lobe_count; ++i) {
      if (!layered)
        views[i] = view_lobe(albedos, form->lobes[i], lobes[i], outs[form->lobes[i].frame], front);
      if (form->has_subsurface) keep_to_exit(i);
      total += views[i].importance;
      views[i].pooled = views[i].importance;
      if (!form->lobes[i].is_paired || !form->lobes[i].transmits()) continue;
      views[i].pooled = views[i - 1].pooled = views[i].importance + views[i - 1].importance;
      views[i].rival = average(views[i - 1].scale);
      views[i - 1].rival = average(views[i].scale);
    }
    chance_scale = select(total > 1e-20f, 1.f / total, 0.f);
  }

  // A walk has had its colour on the way, so it leaves through a white lobe, and through nothing else.
  LM_INLINE void keep_to_exit(uint32_t i) {
    bool is_exit = form->lobes[i].part == Part::kExit;
    const Mask<F> kept = Mask<F>(!is_exit) && !emerges;
    for (uint32_t earlier = 0; earlier < i; ++earlier) is_exit &= form->lobes[earlier].part != Part::kExit;
    const F otherwise = select(Mask<F>(is_exit) && emerges, F(1.f), F(0.f));
    views[i].scale = select(kept, views[i].scale, all_three(otherwise));
    views[i].importance = select(kept, views[i].importance, otherwise);
  }

  LM_INLINE Mask<F> is_black() const { return chance_scale == 0.f; }

  LM_INLINE bool is_guided(const LobeForm& lobe) const {
    return guide.splits != nullptr && lobe.follows_guide();
  }
  LM_INLINE Uint<F> guide_bin_of(const Vec3<F>& in) const {
    return guide_bin(guide.cell, guide.frame.to_local(in));
  }

  // Whether light from `in` comes through the surface.
  LM_INLINE Mask<F> crosses(const Vec3<F>& in) const {
    return Mask<F>(form->transmits) && dot(in, frames[form->crossing_frame].z) < 0.f;
  }

  // Uncorrected bumps let no light through the surface, and dim it at a graze as unseen bumps would: Conty
  // Estevez et al., "A microfacet-based shadowing function to solve the bump terminator problem", Ray Tracing
  // Gems.
  LM_KERNEL F bump_shadow(const LobeForm& lobe, const Vec3<F>& in) const {
    const auto tan2 = [](F cosine) -> F { return max(1.f / max(cosine * cosine, 1e-12f) - 1.f, 0.f); };
    const F cosine = dot(in, plain_normal);
    const F alpha2 = min(0.125f * tan2(dot(frames[lobe.frame].z, plain_normal)), 1.f);
    return select(lobe.transmits() ? cosine < 0.f : cosine > 0.f,
                  2.f / (1.f + sqrt(1.f + alpha2 * tan2(cosine))), 0.f);
  }

  // All lobes but the deltas.
  LM_KERNEL Response<F> evaluate(const Vec3<F>& in, LobeParts<F>* parts = nullptr) const {
    Response<F> sum{{0.f, 0.f, 0.f}, 0.f};
    for (uint32_t i = 0; i < form->lobe_count; ++i) {
      const LobeForm& lobe = form->lobes[i];
      if (lobe.is_delta()) continue;
      Response<F> one =
          evaluate_lobe(albedos, lobe, lobes[i], views[i], outs[lobe.frame], frames[lobe.frame].to_local(in));
      if (shades_bumps) one.value *= bump_shadow(lobe, in);
      if (is_guided(lobe)) one.density *= gather(guide.densities, guide_bin_of(in));
      if (parts != nullptr) (*parts)[i] = {one.value, one.density * views[i].pooled * chance_scale};
      sum.value += one.value;
      sum.density += one.density * views[i].pooled;
    }
    sum.density *= chance_scale;
    return sum;
  }

  // What passes straight through, as a shadow ray does.
  LM_INLINE Rgb<F> transmittance(LobeParts<F>* parts = nullptr) const {
    Rgb<F> sum{0.f, 0.f, 0.f};
    for (uint32_t i = 0; i < form->lobe_count; ++i) {
      const LobeForm& lobe = form->lobes[i];
      if (lobe.kind != LobeKind::kStraight) continue;
      const Rgb<F> one = delta_weight(lobe, lobes[i], views[i], outs[lobe.frame].z);
      if (parts != nullptr) (*parts)[i] = {one, 0.f};
      sum += one;
    }
    return sum;
  }

  // Chooses a lobe by `u_lobe` and a direction in it by `u`, and weighs that against the whole mixture.
  LM_KERNEL Scatter<F> sample(const Vec2<F>& u, F u_lobe, const Mask<F>& active,
                              LobeParts<F>* parts = nullptr) const {
    Scatter<F> scatter{frames[0].z, {0.f, 0.f, 0.f}, kHuge, 1.f, 0.f, 0u, false, false};
    Mask<F> waiting = active;
    Mask<F> spread = false;
    for (uint32_t i = 0; i < form->lobe_count; ++i) {
      const LobeForm& lobe = form->lobes[i];
      F chance = views[i].pooled * chance_scale;
      if (lobe.is_paired) chance *= share_of_pair(lobe, lobes[i], views[i], outs[lobe.frame], u);
      Mask<F> chosen = waiting && chance > 0.f;
      if (i + 1 < form->lobe_count) chosen = chosen && u_lobe < chance;
      u_lobe -= chance;
      waiting = waiting && !chosen;
      if (!any(chosen)) continue;

      const Vec3<F>& out = outs[lobe.frame];
      const Vec3<F> in =
          is_guided(lobe)
              ? guide.frame.to_world(sample_cosine(warp_by_guide(guide.splits, guide.cell, u)))
              : frames[lobe.frame].to_world(sample_lobe(lobe, lobes[i], views[i], out, u, chosen));
      scatter.direction = select(chosen, in, scatter.direction);
      scatter.lobe = select(chosen, i, scatter.lobe);
      if (lobe.transmits()) scatter.crosses = scatter.crosses || chosen;
      if (lobe.kind == LobeKind::kStraight) scatter.straight = scatter.straight || chosen;
      if (lobe.kind == LobeKind::kRefraction && !lobe.keeps_radiance)
        scatter.eta = select(chosen, views[i].eta, scatter.eta);
      if (lobe.is_delta()) {
        if (shades_bumps && lobe.kind != LobeKind::kStraight)
          chance = chance / bump_shadow(lobe, scatter.direction);
        scatter.weight =
            select(chosen, delta_weight(lobe, lobes[i], views[i], out.z) / chance, scatter.weight);
      } else {
        spread = spread || chosen;
        const F width = lobe.event.mode == EventMode::kDiffuse ? F(1.f) : lobes[i].alpha_u + lobes[i].alpha_v;
        scatter.spread = select(chosen, width, scatter.spread);
      }
    }
    // Each of a hair's lobes reaches all around it.
    if (form->is_fibre) scatter.crosses = crosses(scatter.direction);
    if (any(spread)) {
      const Response<F> response = evaluate(scatter.direction, parts);
      spread = spread && response.density > kTiny;
      scatter.weight = select(spread, response.value / response.density, scatter.weight);
      scatter.density = select(spread, response.density, scatter.density);
    }
    return scatter;
  }

  // The ray of one delta lobe, with its whole weight. Lanes where there is none leave `active`.
  LM_KERNEL Scatter<F> follow(uint32_t i, const Vec2<F>& u, Mask<F>& active) const {
    const LobeForm& lobe = form->lobes[i];
    const Vec3<F>& out = outs[lobe.frame];
    const Vec3<F> in = sample_lobe(lobe, lobes[i], views[i], out, u, active);
    const bool scales = lobe.kind == LobeKind::kRefraction && !lobe.keeps_radiance;
    return {frames[lobe.frame].to_world(in),
            delta_weight(lobe, lobes[i], views[i], out.z),
            kHuge,
            scales ? views[i].eta : F(1.f),
            0.f,
            i,
            lobe.transmits(),
            lobe.kind == LobeKind::kStraight};
  }

  // The same surface seen from `in`. Its `evaluate` of the first view gives the reverse density.
  LM_KERNEL Bsdf reversed(const Vec3<F>& in) const {
    Bsdf other = *this;
    other.guide.splits = nullptr;
    const Mask<F> behind = crosses(in);
    for (uint32_t i = 0; i < form->frame_count; ++i) {
      other.frames[i].z = select(behind, -frames[i].z, frames[i].z);
    }
    other.plain_normal = select(behind, -plain_normal, plain_normal);
    other.look_from(in, front != behind);
    return other;
  }

  // Turns the weight of a delta lobe's direction from `sample` into that for a path that starts at a light.
  LM_INLINE Rgb<F> sharp_adjoint_weight(const Scatter<F>& scatter, const Vec3<F>& normal) const {
    const Vec3<F> out = frames[0].to_world(outs[0]);
    const Vec3<F>& in = scatter.direction;
    const F cosines =
        ratio_or_zero(outs[0].z * abs(dot(in, normal)), abs(dot(out, normal) * dot(in, frames[0].z)));
    return scatter.weight * (square(scatter.eta) * cosines);
  }
};

}  // namespace lambent::kernel
