#include "backends/cuda/light_cache.h"

#include <tbb/parallel_for.h>

#include <utility>

namespace lambent::cuda {
namespace {

using kernel::kLightSlots;
using kernel::LightTally;
using kernel::SlotClaim;

template <class Row>
void upload(Executor& executor, const std::vector<Row>& rows, const Memory& to) {
  executor.upload(to.get(), rows.data(), rows.size() * sizeof(Row));
}

// Calls add(row, the device's) for each row.
template <class Row, class Add>
void add_up(Executor& executor, std::vector<Row>& rows, const Memory& from, const Add& add) {
  const auto copy = std::make_unique_for_overwrite<Row[]>(rows.size());  // NOLINT(modernize-avoid-c-arrays)
  executor.download(copy.get(), from.get(), rows.size() * sizeof(Row));
  tbb::parallel_for(size_t{0}, rows.size(), [&](size_t i) { add(rows[i], copy[i]); });
}

}  // namespace

size_t LightCacheCopy::bytes() const {
  if (tutor_.most_rows() == 0) return 0;
  return sizeof view_ + kLightSlots * (sizeof(uint32_t) + sizeof(SlotClaim)) +
         tutor_.most_bins() * (sizeof(Vec4f) / 2 + sizeof(LightTally));
}

void LightCacheCopy::allocate(Executor& executor) {
  if (tutor_.most_rows() == 0) return;
  device_view_ = executor.allocate(sizeof view_);
  slots_ = executor.allocate(kLightSlots * sizeof(uint32_t));
  claims_ = executor.allocate(kLightSlots * sizeof(SlotClaim));
  leanings_ = executor.allocate(tutor_.most_bins() / 2 * sizeof(Vec4f));
  tallies_ = executor.allocate(tutor_.most_bins() * sizeof(LightTally));
}

void LightCacheCopy::prepare(Executor& executor, transport::RenderState& state, bool is_new) {
  view_ = tutor_.view(state);
  if (view_.slots == nullptr) return;
  if (std::exchange(is_stale_, false) || is_new) {
    upload(executor, state.lights.slots, slots_);
    upload(executor, state.lights.leanings, leanings_);
  }
  view_.slots = static_cast<const uint32_t*>(slots_.get());
  view_.leanings = static_cast<const Vec4f*>(leanings_.get());
  if (view_.tallies != nullptr) {
    view_.tallies = static_cast<LightTally*>(tallies_.get());
    view_.claims = static_cast<SlotClaim*>(claims_.get());
  }
  executor.upload(device_view_.get(), &view_, sizeof view_);
}

const kernel::LightCacheView* LightCacheCopy::view_for(const kernel::Sweep& sweep) const {
  return transport::follows(view_, sweep) ? static_cast<const kernel::LightCacheView*>(device_view_.get())
                                          : nullptr;
}

void LightCacheCopy::begin_batch(Executor& executor, const transport::LightCache& cache) const {
  if (view_.tallies == nullptr) return;
  executor.clear(tallies_.get(), cache.tallies.size() * sizeof(LightTally));
  executor.clear(claims_.get(), cache.claims.size() * sizeof(SlotClaim));
}

void LightCacheCopy::end_batch(Executor& executor, transport::LightCache& cache) const {
  if (view_.tallies == nullptr) return;
  add_up(executor, cache.tallies, tallies_, [](LightTally& sum, const LightTally& more) {
    sum = {sum.tries_and_mass + more.tries_and_mass, sum.squares + more.squares};
  });
  add_up(executor, cache.claims, claims_, [](SlotClaim& sum, const SlotClaim& more) {
    sum = {sum.count + more.count, max(sum.entry, more.entry)};
  });
}

}  // namespace lambent::cuda
