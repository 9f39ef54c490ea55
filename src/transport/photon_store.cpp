#include "transport/photon_store.h"

#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>
#include <utility>

#include "kernel/photons/search.h"

namespace lambent::transport {
namespace {

using Photon = kernel::Photon<float>;

bool is_in_medium(const Photon& photon) { return (photon.flags & kernel::kPhotonInMedium) != 0; }

struct Spot {
  Vec3f position;
  Photon* photon;
};

struct RadiusFit {
  float neighbours;
  bool in_medium;
  const std::function<float(const Vec3f&)>& most;

  // Halves the spots' box until few are left in it, and takes those to fill a disc or a ball evenly.
  // `room` is the size of their half of the box before.
  // NOLINTNEXTLINE(misc-no-recursion): a float can be halved only so often.
  void fit(std::span<Spot> spots, float room) const {
    constexpr size_t kMostInBox = 64, kFewestToJudge = 8, kWorthAThread = 4096;
    if (spots.empty()) return;
    Bounds box;
    for (const Spot& spot : spots) box.grow(spot.position);
    const Vec3f size = box.size();
    const int axis = size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    const float middle = box.centre()[axis];
    if (spots.size() > kMostInBox && middle > box.lower[axis]) {
      const size_t upper = std::ranges::partition(spots, [&](const Spot& spot) {
                             return spot.position[axis] < middle;
                           }).size();
      const auto below = [&] { fit(spots.first(spots.size() - upper), size[axis] / 2); };
      const auto above = [&] { fit(spots.last(upper), size[axis] / 2); };
      if (spots.size() > kWorthAThread) return tbb::parallel_invoke(below, above);
      below();
      return above();
    }
    const auto count = static_cast<float>(spots.size());
    Vec3f mean{};
    for (const Spot& spot : spots) mean += (spot.position - box.lower) / count;
    float variance = 0;
    for (const Spot& spot : spots) variance += length_squared(spot.position - box.lower - mean) / count;
    const float filled =
        spots.size() < kFewestToJudge ? room / 2 : std::sqrt(variance * (in_medium ? 5.f / 3 : 2));
    const float radius = filled * std::pow(neighbours / count, in_medium ? 1.f / 3 : 0.5f);
    for (const Spot& spot : spots) {
      const float largest = most(spot.position);
      spot.photon->radius = std::max(std::clamp(radius, largest / 256, largest),
                                     64 * kEpsilon * max_component(abs(spot.position)));
    }
  }
};

}  // namespace

void PhotonStore::trace(PhotonTracer& tracer, const kernel::PhotonJob& job, const PhotonLimits& limits) {
  trace_batches(tracer, job, limits, limits.prefers_lattice);
  if (limits.prefers_lattice && paths_ < limits.paths) trace_batches(tracer, job, limits, false);
}

void PhotonStore::trace_batches(PhotonTracer& tracer, kernel::PhotonJob job, const PhotonLimits& limits,
                                bool as_lattice) {
  // Enough batches to share among threads and to stop near a limit, and long enough to keep a wavefront full.
  const size_t scale =
      std::min({size_t{limits.paths}, limits.photons / 4, limits.bytes / kBytesPerPhoton / 4});
  batch_size_ = std::clamp<size_t>(std::bit_floor(scale / 8), 64, 8192);
  const uint32_t wanted = (limits.paths + batch_size_ - 1) / batch_size_;
  job.lattice_size = as_lattice ? wanted * batch_size_ : 0;
  batch_count_ = 0;
  photons_ = bytes_ = rays_ = 0;
  // A first wave that is safe unless paths leave many photons each; later ones take half of the room left.
  for (size_t wave = std::max<size_t>(scale / batch_size_, 1); wave > 0 && batch_count_ < wanted;) {
    const uint32_t first = batch_count_;
    batch_count_ = std::min<size_t>(first + wave, wanted);
    if (batches_.size() < batch_count_) batches_.resize(batch_count_);
    tbb::parallel_for(first, batch_count_, [&](uint32_t i) {
      PhotonBatch& batch = batches_[i];
      batch.photons.clear();
      batch.events.clear();
      batch.paths.clear();
      batch.rays = 0;
      batch.first_hits.assign(limits.notes_first_hits ? batch_size_ : 0, {});
      tracer.trace(job, i * batch_size_, batch_size_, batch);
    });
    for (const PhotonBatch& batch : batches().subspan(first)) {
      photons_ += batch.photons.size();
      bytes_ += batch.photons.size() * kBytesPerPhoton + batch.events.size() * kBytesPerEvent;
      rays_ += batch.rays;
    }
    const auto room = [&](size_t used, size_t limit) {
      return used >= limit ? 0 : (limit - used) / (used / batch_count_ + 1);
    };
    const size_t left =
        std::min({room(photons_, limits.photons), room(bytes_, limits.bytes), size_t{2} * wanted});
    wave = (left + 1) / 2;
  }
  paths_ = batch_count_ * batch_size_;
}

void PhotonStore::fit_radii(float neighbours, const std::function<float(const Vec3f&)>& most) {
  for (const bool in_medium : {false, true}) {
    std::vector<Spot> spots;
    for (PhotonBatch& batch : batches()) {
      for (Photon& photon : batch.photons) {
        if (is_in_medium(photon) == in_medium) spots.push_back({photon.position, &photon});
      }
    }
    RadiusFit{neighbours, in_medium, most}.fit(spots, kHuge);
  }
}

// The geometric mean of some photons' power.
float PhotonStore::typical_power() {
  constexpr size_t kFromEachBatch = 8;
  double sum = 0, count = 0;
  for (const PhotonBatch& batch : batches()) {
    for (size_t i = 0; i < batch.photons.size(); i += batch.photons.size() / kFromEachBatch + 1, ++count)
      sum += std::log(std::max(average(batch.photons[i].power), kTiny));
  }
  return static_cast<float>(std::exp(sum / std::max(count, 1.0)));
}

void PhotonStore::widen_sparse(const Widening& sharp, const Widening& others, uint32_t seed) {
  // Power is summed in fixed point. The limit on a sum spares threads a fight over the cells of a focus.
  constexpr uint32_t kTypicalWeight = 64, kMostWeight = 1 << 12, kMostSum = 1 << 18;
  const float scale = kTypicalWeight / typical_power();
  const auto weight = [&](const Photon& photon) {
    return to_uint(clamp(average(photon.power) * scale, 1.f, to_float(kMostWeight)));
  };
  const auto is_sharp = [](const Photon& photon) { return (photon.flags & kernel::kIndirectPhoton) == 0; };
  crowds_.assign(std::bit_ceil(photons_ + 1), 0);
  kernel::PhotonGrid grid{};
  grid.level_shift = 23;
  const Vec3f shift = sobol<float>(0, seed).xyz();
  if (entries_.size() < batch_count_) entries_.resize(batch_count_);
  tbb::parallel_for(0u, batch_count_, [&](uint32_t b) {
    entries_[b].clear();
    for (uint32_t i = 0; i < batches_[b].photons.size(); ++i) {
      const Photon& photon = batches_[b].photons[i];
      if (is_in_medium(photon)) continue;
      // A cell is about as wide as the widest photon.
      const uint32_t level =
          kernel::photon_level(grid, 0.7f * photon.radius * (is_sharp(photon) ? sharp : others).most);
      const Vec3f at = kernel::in_photon_cells(grid, level, photon.position) + shift;
      const uint32_t row =
          kernel::photon_row(level, is_sharp(photon), kernel::photon_cell(at.y), kernel::photon_cell(at.z));
      const auto cell = static_cast<uint32_t>((row + kernel::photon_cell(at.x)) & (crowds_.size() - 1));
      entries_[b].push_back({cell, level, b, i});
      const std::atomic_ref crowd(crowds_[cell]);
      if (crowd.load(std::memory_order_relaxed) < kMostSum)
        crowd.fetch_add(weight(photon), std::memory_order_relaxed);
    }
  });
  tbb::parallel_for(0u, batch_count_, [&](uint32_t b) {
    for (const auto& [cell, level, batch, index] : entries_[b]) {
      Photon& photon = batches_[batch].photons[index];
      const Widening& widening = is_sharp(photon) ? sharp : others;
      const float side = 2 * float_from_bits(level << grid.level_shift);
      const float share = to_float(weight(photon)) / to_float(std::min(crowds_[cell], kMostSum));
      photon.radius = std::clamp(side * std::sqrt(widening.neighbours * kInvPi * share), photon.radius,
                                 photon.radius * widening.most);
    }
  });
}

// A stable counting sort in two steps, so that each step is parallel and stays in the cache.
void PhotonStore::build(uint32_t moments, bool fine_levels, PhotonMap& map) {
  constexpr uint32_t kParts = 256;
  const uint32_t bucket_count = std::max<size_t>(std::bit_ceil(photons_ * 2), kParts);
  const uint32_t part_size = bucket_count / kParts;
  const kernel::PhotonGrid blank{bucket_count - 1, 0, fine_levels ? 22u : 23u, {kNone, kNone}, {0, 0},
                                 moments,          {}};

  // A search reads two buckets at a time, so the first comes again after the last, in a part of its own.
  std::vector<std::array<uint32_t, kParts + 1>> places(batch_count_);
  std::vector<kernel::PhotonGrid> grids(batch_count_, blank);
  if (entries_.size() < batch_count_) entries_.resize(batch_count_);
  const int part_shift = std::countr_zero(part_size);
  tbb::parallel_for(0u, batch_count_, [&](uint32_t b) {
    kernel::PhotonGrid grid = blank;
    std::vector<Entry>& entries = entries_[b];
    entries.clear();
    const std::vector<Photon>& photons = batches_[b].photons;
    for (uint32_t i = 0; i < photons.size(); ++i) {
      const Photon& photon = photons[i];
      const uint32_t level = kernel::photon_level(grid, photon.radius), kind = is_in_medium(photon) ? 1 : 0;
      const Vec3f at = kernel::in_photon_cells(grid, level, photon.position);
      const uint32_t key =
          kernel::photon_row(level, kind != 0, kernel::photon_cell(at.y), kernel::photon_cell(at.z));
      const uint32_t bucket = (key + kernel::photon_cell(at.x)) & grid.bucket_mask;
      entries.push_back({bucket, key, b, i});
      if (bucket == 0) entries.push_back({bucket_count, key, b, i});
      grid.first_levels[kind] = std::min(grid.first_levels[kind], level);
      grid.level_ends[kind] = std::max(grid.level_ends[kind], level + 1);
      grid.bounds.grow(
          {photon.position - all_three(photon.radius), photon.position + all_three(photon.radius)});
    }
    for (const Entry& entry : entries) ++places[b][entry.bucket >> part_shift];
    grids[b] = grid;
  });

  map.grid = blank;
  std::vector<uint32_t> first_events(batch_count_ + 1);
  for (uint32_t b = 0; b < batch_count_; ++b) {
    first_events[b + 1] = first_events[b] + batches_[b].events.size();
    map.grid.bounds.grow(grids[b].bounds);
    for (const int kind : {0, 1}) {
      map.grid.first_levels[kind] = std::min(map.grid.first_levels[kind], grids[b].first_levels[kind]);
      map.grid.level_ends[kind] = std::max(map.grid.level_ends[kind], grids[b].level_ends[kind]);
    }
  }
  std::array<uint32_t, kParts + 2> part_starts{};
  uint32_t rows = 0;
  for (uint32_t part = 0; part <= kParts; ++part) {
    for (auto& place : places) rows += std::exchange(place[part], rows);
    part_starts[part + 1] = rows;
  }
  parted_.resize(rows);
  map.photons.resize(rows);
  map.events.resize(first_events.back());
  map.grid.column_size = rows + kernel::kPhotonPadding;
  map.columns.resize(size_t{map.grid.column_size} * kernel::kPhotonColumnCount);
  map.buckets.resize(bucket_count + 2);
  map.buckets.back() = rows;

  tbb::parallel_for(0u, batch_count_, [&](uint32_t b) {
    for (const Entry& entry : entries_[b]) parted_[places[b][entry.bucket >> part_shift]++] = entry;
    std::ranges::transform(batches_[b].events, map.events.data() + first_events[b], [&](auto event) {
      if (event.earlier != kNone) event.earlier += first_events[b];
      return event;
    });
  });
  tbb::parallel_for(0u, kParts + 1, [&](uint32_t part) {
    fill_buckets(std::span(parted_).subspan(part_starts[part], part_starts[part + 1] - part_starts[part]),
                 part_starts[part], part * part_size, std::min((part + 1) * part_size, bucket_count + 1),
                 first_events, map);
  });
}

void PhotonStore::fill_buckets(std::span<const Entry> entries, uint32_t first_row, uint32_t first_bucket,
                               uint32_t end_bucket, std::span<const uint32_t> first_events,
                               PhotonMap& map) const {
  constexpr size_t kAhead = 12;
  uint32_t* buckets = map.buckets.data();
  std::fill(buckets + first_bucket, buckets + end_bucket, 0);
  for (const Entry& entry : entries) ++buckets[entry.bucket];
  std::inclusive_scan(buckets + first_bucket, buckets + end_bucket, buckets + first_bucket, std::plus(),
                      first_row);
  const float share = 1 / static_cast<float>(paths_);
  // Filling from the back turns each bucket's end into its start.
  for (size_t i = entries.size(); i-- > 0;) {
    if (i >= kAhead)
      __builtin_prefetch(&batches_[entries[i - kAhead].batch].photons[entries[i - kAhead].index]);
    const Entry& entry = entries[i];
    const uint32_t row = --buckets[entry.bucket];
    Photon& photon = map.photons[row] = batches_[entry.batch].photons[entry.index];
    photon.power *= share;
    if (photon.history != kNone) photon.history += first_events[entry.batch];
    const std::array words{bits_of(photon.position.x), bits_of(photon.position.y), bits_of(photon.position.z),
                           bits_of(square(photon.radius)), entry.row_key};
    for (size_t column = 0; column < words.size(); ++column)
      map.columns[column * map.grid.column_size + row] = words[column];
  }
}

}  // namespace lambent::transport
