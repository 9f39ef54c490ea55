#pragma once

#include <algorithm>

#include "backends/cpu/module/junctions.h"
#include "backends/cpu/module/tracer.h"

namespace lambent::cpu {

// Samples on one object, among which hauls are dealt out (kernel/reuse.h). A member is a lane.
template <class F>
class Group {
 public:
  static constexpr uint32_t kMostMembers = 64;

  void begin_tile(const kernel::SceneView& scene, const Junctions<F>& junctions,
                  const kernel::SampleSums& film) {
    scene_ = &scene;
    junctions_ = &junctions;
    film_ = film;
  }

  void clear() {
    size_ = 0;
    is_shaded_ = false;
  }
  void add(uint32_t slot) { members_[size_++] = slot; }
  uint32_t size() const { return size_; }

  uint32_t member(uint32_t index) const { return members_[index]; }

  // Adds that share of the sum in one slot, and of its passes, to those of another.
  LM_INLINE void give(uint32_t from, uint32_t to, const Color& share) const {
    const Vec4f light = film_.sums[from];
    film_.sums[to] =
        film_.sums[to] + Vec4f{light.x * share.x, light.y * share.y, light.z * share.z, light.w * 0};
    if (film_.pass_columns == 0) return;
    const float* __restrict source = film_.pass_row(film_.rows[from]);
    float* __restrict target = film_.pass_row(film_.rows[to]);
    for (int c = 0; c < 3; ++c) {
      for (uint32_t pass = 0; pass < film_.pass_columns; pass += kWidth, source += kWidth, target += kWidth) {
        for (uint32_t i = 0; i < kWidth; ++i) target[i] += source[i] * share[c];
      }
    }
  }

  // Gives that share of a haul to all members, in proportion to their integrands.
  void deal(kernel::Haul haul, uint32_t finder, const Color& share, CoherentTracer<F>& tracer) {
    if (!std::exchange(is_shaded_, true)) shade_members();
    const Integrands values = integrands(haul, finder, tracer);
    Color total{0, 0, 0}, scale, kept;
    for (uint32_t i = 0; i < size_; ++i) total += values[i].xyz();
    for (int c = 0; c < 3; ++c) {
      // Only rounding can leave the finder of some light with nothing.
      const bool is_sound = values[finder].xyz()[c] > kTiny;
      scale[c] = is_sound ? share[c] / total[c] : 0;
      kept[c] = is_sound ? 0 : share[c];
    }
    if (max_component(kept) > 0) give(slot_of(haul, finder), members_[finder], kept);
    for (uint32_t i = 0; i < size_; ++i) give(slot_of(haul, finder), members_[i], values[i].xyz() * scale);
  }

 private:
  static constexpr uint32_t kWidth = Lanes<F>::kWidth;
  using Integrands = std::array<Vec4f, kMostMembers>;

  uint32_t slot_of(kernel::Haul haul, uint32_t member) const {
    return junctions_->slot_of(haul, members_[member]);
  }

  void shade_members() {
    std::fill(members_.begin() + size_, members_.end(), members_[0]);
    for (uint32_t first = 0; first < size_; first += kWidth) {
      const auto junction = fetch<F>(junctions_->rows(), Lanes<F>::load(&members_[first]));
      firsts_[first / kWidth].place(*scene_, junction);
      firsts_[first / kWidth].look_from(*scene_, -junction.direction);
    }
  }

  Integrands integrands(kernel::Haul haul, uint32_t finder, CoherentTracer<F>& tracer) {
    const kernel::Junction<float>& source = junctions_->rows()[slot_of(haul, finder)];
    const uint32_t lobes = junctions_->first_lobes(haul, members_[finder]);
    const bool on_surface = haul != kernel::kDirectHaul && source.distance != kHuge;
    if (on_surface) second_.place(*scene_, fetch<F>(&source, Uint<F>(0u), true));
    const kernel::Target<F> target = on_surface ? kernel::target_on(second_.surface, source.direction)
                                                : kernel::target_of_light<F>(*scene_, source);
    const uint32_t obstacles = is_direct(haul) ? kBlocksShadows | kDimsShadows : kSeenByDiffuse;
    const bool depends_on_view = !is_direct(haul) && !second_.is_matte();
    Integrands values;
    for (uint32_t first = 0; first < size_; first += kWidth) {
      const Uint<F> member = Lanes<F>::lane_numbers() + first;
      const Mask<F> is_finder = member == finder;
      auto [ray, value] = kernel::link_to(*scene_, target, source, firsts_[first / kWidth], lobes, is_finder);
      if (depends_on_view) {
        second_.look_from(*scene_, -ray.direction);
        value *= kernel::value_of_lobes(second_.bsdf, as<F>(source.onward), source.lobes);
      }
      Mask<F> open = member < size_ && max_component(value) > 0.f && average(value) < kHuge;
      if (const Mask<F> unsure = open && !is_finder; any(unsure))
        open = (open && is_finder) || tracer.unblocked(ray, obstacles, unsure);
      value = only(open, value);
      put(&values[first], Vec4<F>{value.x, value.y, value.z, 0.f});
    }
    return values;
  }

  const kernel::SceneView* scene_ = nullptr;
  const Junctions<F>* junctions_ = nullptr;
  kernel::SampleSums film_{};

  std::array<uint32_t, kMostMembers> members_{};  // Their own slots.
  uint32_t size_ = 0;
  bool is_shaded_ = false;
  std::array<kernel::JoinedSurface<F>, kMostMembers / kWidth> firsts_;
  kernel::JoinedSurface<F> second_;
};

}  // namespace lambent::cpu
