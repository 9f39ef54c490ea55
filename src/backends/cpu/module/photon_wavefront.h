#pragma once

#include "backends/cpu/module/queues.h"
#include "backends/cpu/module/tracer.h"
#include "backends/cpu/stage_table.h"
#include "kernel/stages/photon.h"
#include "rays/stream.h"

namespace lambent::cpu {

// One thread's photons in flight. Its rounds are those of Wavefront, with no shadow rays.
template <class F>
class PhotonWavefront {
 public:
  void trace(const kernel::SceneView& scene, const rays::HierarchyView& hierarchy,
             const kernel::PhotonJob& job, uint32_t first, uint32_t count, transport::PhotonBatch& out) {
    for (uint32_t next = 0; next < count || !queues_.empty();) {
      size_t used = 0;
      const auto new_batch = [&]() -> Batch& {
        if (used == batches_.size()) batches_.emplace_back();
        return batches_[used++];
      };
      uint32_t in_flight = 0;
      queues_.drain(scene, [&](uint32_t form, const Uint<F>& rows, const Mask<F>& active) {
        Batch& batch = new_batch();
        batch.photon = queues_.paths(rows);
        kernel::PhotonBounce<F> bounce;
        kernel::bounce_photon(scene, job, scene.forms[form], queues_.hits(rows), active, batch.photon,
                              bounce);
        record(bounce, first, batch.photon, out);
        batch.active = bounce.goes_on;
        in_flight += std::popcount(lane_bits(batch.active));
        if (!any(batch.active)) --used;
      });
      for (; next < count && in_flight + kWidth <= Waiting::kPaths; next += kWidth) {
        Batch& batch = new_batch();
        batch.active = Lanes<F>::lane_numbers() + next < count;
        CoherentTracer<F> tracer{hierarchy};
        batch.photon = kernel::emit_photon<F>(scene, job, Lanes<F>::lane_numbers() + (first + next),
                                              batch.active, tracer);
        out.rays += tracer.count;
        in_flight += std::popcount(lane_bits(batch.active));
        if (!any(batch.active)) --used;
      }
      stream_.closest_hits(
          hierarchy, std::span(batches_).first(used),
          [&](const Batch& batch) {
            return rays::Query<F>{batch.photon.path.ray, kernel::photon_visibility(job, batch.photon),
                                  batch.active};
          },
          [&](Batch& batch, const Hit<F>& hit) {
            out.rays += std::popcount(lane_bits(batch.active));
            enqueue(scene, batch.photon, hit, batch.active);
          });
    }
  }

 private:
  static constexpr uint32_t kWidth = Lanes<F>::kWidth;
  using Waiting = Queues<F, kernel::PhotonPath>;

  struct Batch {
    kernel::PhotonPath<F> photon;
    Mask<F> active;
  };

  void enqueue(const kernel::SceneView& scene, kernel::PhotonPath<F>& photon, Hit<F> hit, Mask<F> active) {
    if (scene.has_media) active = kernel::march(scene, {}, photon.path, hit, active);
    active = active && hit.object != kNone;
    if (!any(active)) return;
    queues_.add(photon, hit,
                select(active, fetch<F>(scene.finishes, select(active, hit.object, 0u)).queue, kNone));
  }

  // Calls take(lane, row) for the lanes of a record.
  template <template <class> class Record, class Take>
  static void for_each_row(const Record<F>& record, const Mask<F>& lanes, Take&& take) {
    if (!any(lanes)) return;
    std::array<Record<float>, kWidth> rows;
    put(rows.data(), record);
    for_each_lane(lanes, [&](uint32_t i) { take(i, rows[i]); });
  }

  static void record(const kernel::PhotonBounce<F>& bounce, uint32_t first, kernel::PhotonPath<F>& photon,
                     transport::PhotonBatch& out) {
    for_each_row(bounce.landed, bounce.lands, [&](uint32_t, const auto& row) { out.photons.push_back(row); });
    std::array<uint32_t, kWidth> histories{};
    for_each_row(bounce.event, bounce.turns, [&](uint32_t i, const auto& row) {
      histories[i] = static_cast<uint32_t>(out.events.size());
      out.events.push_back(row);
    });
    photon.history = select(bounce.turns, Lanes<F>::load(histories.data()), photon.history);
    if (out.first_hits.empty()) return;
    for_each_lane(bounce.lands,
                  [&](uint32_t i) { out.paths.push_back(lane(photon.path.account.slot, i) - first); });
    for_each_row(bounce.first_hit, bounce.is_first, [&](uint32_t i, const Vec4f& row) {
      out.first_hits[lane(photon.path.account.slot, i) - first] = row;
    });
  }

  rays::Stream<F> stream_;
  Waiting queues_;
  std::vector<Batch> batches_;
};

template <class F>
void find_light_media(const kernel::SceneView& scene, const rays::HierarchyView& hierarchy, uint32_t first,
                      uint32_t count, kernel::PhotonSource<float>* sources) {
  CoherentTracer<F> tracer{hierarchy};
  for (uint32_t light = first; light < first + count; light += Lanes<F>::kWidth) {
    const Uint<F> lights = Lanes<F>::lane_numbers() + light;
    const Mask<F> active = lights < first + count;
    const kernel::MediumStack<F> media = kernel::media_around<F>(scene, lights, active, tracer);
    for_each_lane(active, [&](uint32_t i) {
      sources[light + i].inner_media = lane(media.inner, i);
      sources[light + i].outer_media = lane(media.outer, i);
    });
  }
}

template <class F>
inline constexpr PhotonStages kPhotonStages{
    []() -> void* { return new PhotonWavefront<F>; },
    [](void* wavefront) { delete static_cast<PhotonWavefront<F>*>(wavefront); },
    [](void* wavefront, const auto& scene, const auto& hierarchy, const auto& job, uint32_t first,
       uint32_t count, auto& batch) {
      static_cast<PhotonWavefront<F>*>(wavefront)->trace(scene, hierarchy, job, first, count, batch);
    },
    find_light_media<F>,
};

}  // namespace lambent::cpu
