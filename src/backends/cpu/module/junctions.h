#pragma once

#include <algorithm>
#include <vector>

#include "backends/cpu/stage_table.h"
#include "kernel/reuse.h"
#include "kernel/stages/shade.h"

namespace lambent::cpu {

// What a tile's paths note for path reuse (kernel/reuse.h), as they are shaded.
template <class F>
class Junctions {
 public:
  // The facing of a sample that can join no group.
  static constexpr uint32_t kAlone = 0;

  void begin_sweep(const kernel::SceneView& scene, const Tile& tile) {
    reuse_ = scene.sweep.is_plain ? tile.reuse : Reuse::kNothing;
    if (reuse_ == Reuse::kNothing) return;
    slots_ = tile.pixel_count * tile.sample_count;
    merge_odds_ = scene.caustics != nullptr ? scene.merge_odds : nullptr;
    facings_.assign(slots_, kAlone);
    rows_.resize(std::max(rows_.size(), size_t{slots_} * kernel::kHaulCount));
    widths_.resize(rows_.size());
  }

  uint32_t slot_of(kernel::Haul haul, uint32_t own) const { return own + haul * slots_; }
  // Equal for samples whose first surfaces face alike.
  uint32_t facing(uint32_t slot) const { return facings_[slot]; }
  // By the slot of a haul. That of a sample's own is its first surface.
  const kernel::Junction<float>* rows() const { return rows_.data(); }

  // The lobes by which a haul left its sample's first surface.
  uint32_t first_lobes(kernel::Haul haul, uint32_t own) const {
    return rows_[haul == kernel::kDirectHaul ? slot_of(haul, own) : own].lobes;
  }

  // By the slot of a haul: the channels that may be dealt out are 1, and the others 0.
  Color wide_channels(uint32_t slot) const {
    const uint32_t bits = widths_[slot];
    return {to_float(bits & 1), to_float(bits >> 1 & 1), to_float(bits >> 2 & 1)};
  }
  // That of the narrower of its two lobes.
  float width(uint32_t slot) const { return to_float(uint32_t{widths_[slot]} >> 3) / kernel::kWidest; }

  // Call it before `shade`, which calls the next two.
  LM_INLINE void arrive(const kernel::SceneView& scene, const kernel::MaterialForm& form, const Hit<F>& hit,
                        Mask<F> active, kernel::Path<F>& path) {
    is_first_ = is_second_ = glows_ = false;
    if (reuse_ == Reuse::kNothing) return;
    active = active && path.crossings == 0u && path.media.current() == 0u;
    const Mask<F> joins = kernel::may_join(scene, form), bounced = has_bounced(path, active);
    is_first_ = joins && active && path.depth == 0u;
    is_second_ = joins && bounced;
    if (!any(is_first_ || bounced)) return;
    u_assign_ = form.lobe_count > 1 ? one_random(path, kernel::Dimension::kAssignment) : F(0.f);
    junction_ = {path.ray.origin, hit.distance, path.ray.direction, 0u, hit.u,
                 hit.v,           hit.object,   hit.triangle,       {}, 0.f};
    if (reuse_ != Reuse::kAllLight || !any(bounced)) return;
    glows_ = bounced && fetch<F>(scene.finishes, hit.object).first_light != uint32_t{kNone};
    if (any(glows_)) begin_haul(kernel::kFoundHaul, junction_, glows_, path.account);
  }

  LM_INLINE void after_emission(kernel::PathVertex<F>& vertex, kernel::Path<F>& path) const {
    path.account.slot -= select(glows_, Uint<F>(slot_of(kernel::kFoundHaul, 0)), 0u);
    vertex.account.slot = path.account.slot;
  }

  LM_INLINE void after_scattering(const kernel::SceneView& scene, const kernel::PathVertex<F>& vertex,
                                  const kernel::Shaded<F>& shaded, kernel::Path<F>& path,
                                  kernel::ShadowRay<F>& shadow) {
    if (any(is_first_ || is_second_)) note(scene, vertex, shaded, path, shadow);
  }

  // Returns the paths as `escape` is to see them.
  LM_INLINE kernel::Path<F> escaping(kernel::Path<F> path, const Mask<F>& active) {
    if (reuse_ != Reuse::kAllLight) return path;
    const Mask<F> bounced = has_bounced(path, active && path.crossings == 0u);
    if (any(bounced)) begin_haul(kernel::kFoundHaul, along(path.ray, kHuge, 0u), bounced, path.account);
    return path;
  }

  // Direct light that has come through something is not dealt out, since that is part of its history.
  LM_INLINE void keep_dimmed(kernel::ShadowRay<F>& shadow, const Mask<F>& dimmed) const {
    if (reuse_ != Reuse::kAllLight) return;
    const Uint<F> own = shadow.account.slot - slot_of(kernel::kDirectHaul, 0);
    shadow.account.slot = select(dimmed && own < slots_, own, shadow.account.slot);
  }

 private:
  // The lanes whose ray comes from a first surface that can join a group.
  LM_INLINE Mask<F> has_bounced(const kernel::Path<F>& path, Mask<F> active) const {
    active = active && path.depth == 1u && path.density != kHuge;
    if (!any(active)) return active;
    return active && gather(facings_.data(), select(active, path.account.slot, 0u)) != kAlone;
  }

  static kernel::Junction<F> along(const Ray<F>& ray, F distance, Uint<F> light) {
    return {ray.origin, distance, ray.direction, 0u, 0.f, 0.f, light, 0u, {}, 0.f};
  }

  LM_APART void begin_haul(kernel::Haul haul, const kernel::Junction<F>& junction, const Mask<F>& lanes,
                           kernel::Account<F>& account) {
    Uint<F> channels = 0u, width = 0u;
    for (int c = 0; c < 3; ++c) {
      const Uint<F> one = kernel::width_in_channel(junction.lobes, c);
      channels |= select(one != 0u, Uint<F>(1u << c), 0u);
      width = max(width, one);
    }
    if (haul == kernel::kFoundHaul) {
      channels = 7u;
      width = to_uint(kernel::kWidest);
    }
    if (haul >= kernel::kFoundHaul) {
      const Uint<F> first = gather(widths_.data(), select(lanes, account.slot, 0u));
      channels = channels & first;
      width = min(width, first >> 3);
    }
    const Uint<F> widths = width << 3 | channels, own = account.slot;
    account.slot += select(lanes, Uint<F>(slot_of(haul, 0)), 0u);
    std::array<kernel::Junction<float>, Lanes<F>::kWidth> rows;
    put(rows.data(), junction);
    for_each_lane(lanes, [&](uint32_t i) {
      rows_[lane(account.slot, i)] = rows[i];
      widths_[lane(account.slot, i)] = lane(widths, i);
      if (merge_odds_ != nullptr) merge_odds_[lane(account.slot, i)] = merge_odds_[lane(own, i)];
    });
  }

  LM_APART void note(const kernel::SceneView& scene, const kernel::PathVertex<F>& vertex,
                     const kernel::Shaded<F>& shaded, kernel::Path<F>& path, kernel::ShadowRay<F>& shadow) {
    const kernel::Bsdf<F>& bsdf = vertex.bsdf;
    // Whether a sample can join a group must not depend on what its own rays do.
    Mask<F> starts = false;
    for (uint32_t i = 0; i < bsdf.form->lobe_count; ++i) starts = starts || width_of(bsdf, i) != 0u;
    starts = starts && is_first_ && !vertex.gives_way;

    kernel::LobeParts<F> parts;
    const Mask<F> direct = starts && shaded.lit && Mask<F>(reuse_ == Reuse::kAllLight);
    if (const Mask<F> aimed = is_second_ && shaded.lit; any(direct || aimed)) {
      junction_.onward = shadow.ray.direction;
      junction_.lobes = lobes_towards(bsdf, junction_.onward, u_assign_, parts);
      if (scene.sweep.automaton_count > 0 && kernel::sole_spread_lobe(*bsdf.form) == kNone)
        give_one_history(scene, vertex, parts, direct || aimed, shadow);
      if (any(aimed)) begin_haul(kernel::kAimedHaul, junction_, aimed, shadow.account);
      kernel::Junction<F> light = along(shadow.ray, shadow.ray.reach, shadow.light_index);
      light.lobes = junction_.lobes;
      if (any(direct)) begin_haul(kernel::kDirectHaul, light, direct, shadow.account);
    }

    const Mask<F> goes_on = is_second_ && shaded.goes_on && path.depth == 2u && path.density != kHuge;
    if (!any(starts || goes_on)) return;
    junction_.onward = path.ray.direction;
    junction_.lobes = lobes_towards(bsdf, junction_.onward, u_assign_, parts);
    const Uint<F> own = path.account.slot;
    if (any(goes_on)) begin_haul(kernel::kOnwardHaul, junction_, goes_on, path.account);
    if (!any(starts)) return;
    begin_haul(kernel::kOwnHaul, junction_, starts, path.account);
    Uint<F> facing = 0u;  // No normal along an axis lies near a step.
    for (int axis = 0; axis < 3; ++axis)
      facing = facing << 3 | to_uint(bsdf.plain_normal[axis] * 1.4f + 2.5f);
    for_each_lane(starts, [&](uint32_t i) { facings_[lane(own, i)] = lane(facing, i); });
  }

  // A shadow ray's light is otherwise split between its diffuse and its glossy lobes.
  static void give_one_history(const kernel::SceneView& scene, const kernel::PathVertex<F>& vertex,
                               const kernel::LobeParts<F>& parts, const Mask<F>& lanes,
                               kernel::ShadowRay<F>& shadow) {
    Rgb<F> total;
    const auto among = [](const kernel::LobeForm& lobe) { return !lobe.is_delta(); };
    const kernel::AutomatonStates<F> next =
        advance(scene, vertex.account.states,
                assign_to_lobes(scene, *vertex.bsdf.form, vertex.rules.first_class, parts, vertex.u_assign,
                                among, total));
    kernel::AutomatonStates<F>& states = shadow.account.states;
    states = {select(lanes, next.red, states.red), select(lanes, next.green, states.green),
              select(lanes, next.blue, states.blue)};
    shadow.branch.share = only(!lanes, shadow.branch.share);
  }

  Reuse reuse_ = Reuse::kNothing;
  uint32_t slots_ = 0;
  Vec4f* merge_odds_ = nullptr;  // They go by slot, so they must follow a path into its hauls.
  std::vector<uint32_t> facings_;
  std::vector<kernel::Junction<float>> rows_;
  std::vector<uint32_t> widths_;  // A bit for each wide channel, and above them the width.

  // Of the batch that is being shaded.
  Mask<F> is_first_, is_second_, glows_;
  kernel::Junction<F> junction_;
  F u_assign_;
};

}  // namespace lambent::cpu
