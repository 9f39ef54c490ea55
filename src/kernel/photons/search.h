#pragma once

// Finds the photons that reach a point. A level's cells are as wide as its largest photons, so those lie in
// two cells along each axis. Cells that are neighbours along x have neighbouring buckets, which leaves four
// runs of photons to test, a vector at a time.

#include "kernel/types/photons.h"
#include "math/sobol.h"

namespace lambent::kernel {

template <class F>
LM_INLINE Uint<F> photon_level(const PhotonGrid& grid, F radius) {
  return (bits_of(radius) >> static_cast<int>(grid.level_shift)) + 1u;
}

// A point in units of a level's cells.
template <class F>
LM_INLINE Vec3<F> in_photon_cells(const PhotonGrid& grid, uint32_t level, const Vec3<F>& point) {
  return point * F(0.5f / float_from_bits(level << grid.level_shift));
}

template <class F>
LM_INLINE Uint<F> photon_cell(F coordinate) {
  return to_uint(floor(clamp(coordinate, -1e9f, 1e9f)));
}

// The key of a row of cells. Its cell x has the bucket (key + x) & bucket_mask.
template <class U>
LM_INLINE U photon_row(uint32_t level, bool in_medium, U y, U z) {
  return hash(hash(y + (2 * level + (in_medium ? 1 : 0)) * 0x9e3779b9u) + z);
}

namespace search_detail {

// Each lane's finds, which are handed on together so that they are shaded in full vectors.
template <class F, class Visit>
class Finds {
 public:
  LM_INLINE explicit Finds(Visit& visit) : visit_(visit) {}

  LM_INLINE void add(uint32_t lane, uint32_t photon) {
    if constexpr (kWidth == 1) {
      visit_(photon, true);
    } else {
      rows_[counts_[lane]][lane] = photon;
      if (++counts_[lane] == kRows) hand_on();
    }
  }

  LM_APART void hand_on() {
    if constexpr (kWidth > 1) {
      const Uint<F> counts = Lanes<F>::load(counts_.data());
      for (uint32_t row = 0; any(counts > row); ++row)
        visit_(select(counts > row, Lanes<F>::load(rows_[row].data()), 0u), counts > row);
      counts_ = {};
    }
  }

 private:
  static constexpr uint32_t kWidth = Lanes<F>::kWidth;
  static constexpr uint32_t kRows = kWidth == 1 ? 1 : 128;

  Visit& visit_;
  std::array<uint32_t, kWidth> counts_{};
  std::array<std::array<uint32_t, kWidth>, kRows> rows_;
};

// Calls found(photon) for those from `first` to `end` that are of the row `key` and reach `point`.
template <class F, class Found>
LM_INLINE void test_run(const PhotonMapView& map, uint32_t first, uint32_t end, uint32_t key,
                        const Vec3f& point, Found&& found) {
  for (; first < end; first += Lanes<F>::kWidth) {
    const auto words = [&](PhotonColumn column) {
      return Lanes<F>::load(map.columns + size_t{column} * map.column_size + first);
    };
    const Vec3<F> position{float_from_bits(words(kPhotonX)), float_from_bits(words(kPhotonY)),
                           float_from_bits(words(kPhotonZ))};
    const Mask<F> reaches = length_squared(position - as<F>(point)) < float_from_bits(words(kPhotonReach));
    for_each_lane(reaches && words(kPhotonRow) == key && Lanes<F>::lane_numbers() + first < end,
                  [&](uint32_t i) { found(first + i); });
  }
}

}  // namespace search_detail

// Calls visit(photon, lanes) until each lane has had every photon that reaches its point and has a radius
// from `least` to `most`; it may have a few others that reach it too. A lane's order is its own.
template <class F, class Visit>
LM_INLINE void find_photons(const PhotonMapView& map, const Vec3<F>& point, bool in_medium, F least, F most,
                            Mask<F> active, Visit&& visit) {
  using namespace search_detail;
  active =
      active && max_component(max(as<F>(map.bounds.lower) - point, point - as<F>(map.bounds.upper))) < 0.f;
  if (!any(active)) return;
  const Uint<F> lowest = photon_level(map, least), highest = photon_level(map, most);
  Finds<F, Visit> finds(visit);
  for (uint32_t level = map.first_levels[in_medium ? 1 : 0]; level < map.level_ends[in_medium ? 1 : 0];
       ++level) {
    const Mask<F> lanes = active && lowest <= level && highest >= level;
    if (!any(lanes)) continue;
    const Vec3<F> corner = in_photon_cells(map, level, point) - all_three(F(0.5f));
    const Uint<F> x = photon_cell(corner.x), y = photon_cell(corner.y), z = photon_cell(corner.z);
    // Lanes mostly share their cells, and gathering buckets for each would take longer than all else.
    for_each_distinct(z, lanes, [&](uint32_t one_z, const Mask<F>& layer) {
      for_each_distinct(y, layer, [&](uint32_t one_y, const Mask<F>& line) {
        std::array<uint32_t, 4> keys;
        for (uint32_t row = 0; row < 4; ++row)
          keys[row] = photon_row(level, in_medium, one_y + row % 2, one_z + row / 2);
        for_each_distinct(x, line, [&](uint32_t one_x, const Mask<F>& cell) {
          for (const uint32_t key : keys) {
            const uint32_t* run = map.buckets + ((key + one_x) & map.bucket_mask);
            if (run[0] == run[2]) continue;
            for_each_lane(cell, [&](uint32_t i) {
              test_run<F>(map, run[0], run[2], key, {lane(point.x, i), lane(point.y, i), lane(point.z, i)},
                          [&](uint32_t photon) { finds.add(i, photon); });
            });
          }
        });
      });
    });
  }
  finds.hand_on();
}

}  // namespace lambent::kernel
