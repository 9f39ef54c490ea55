#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "backends/cpu/module/dealer.h"
#include "backends/cpu/module/queues.h"
#include "backends/cpu/module/sheer_shadows.h"
#include "backends/cpu/module/start_tile.h"
#include "backends/cpu/module/tracer.h"
#include "kernel/stages/escape.h"
#include "kernel/stages/route.h"
#include "kernel/stages/shade.h"
#include "kernel/stages/shadow.h"
#include "rays/stream.h"

namespace lambent::cpu {

// One thread's paths in flight. Each round sorts the hits, shades them, traces the shadow rays and
// then the next rays, and tops up with new paths. Running one stage over all batches before the
// next keeps each stage's code in the instruction cache.
template <class F>
class Wavefront {
 public:
  static constexpr uint32_t kWidth = Lanes<F>::kWidth;

  uint64_t trace(const kernel::SceneView& scene, const rays::HierarchyView& hierarchy, const Tile& tile,
                 const kernel::SampleSums& film) {
    scene_ = &scene;
    hierarchy_ = hierarchy;
    film_ = film;
    rays_ = 0;
    legs_ = scene.sweep.is_beauty ? tile.legs : nullptr;
    const uint32_t total = tile.pixel_count * tile.sample_count;
    junctions_.begin_sweep(scene, tile);
    for (uint32_t next = 0; next < total || !queues_.empty();) {
      for (; next < total && queues_.has_room(); next += kWidth) start(tile, next);
      shade_queues();
      trace_shadows();
      for (Batch& batch : batches()) record_bounces(batch, *tile.bounces);
      trace_paths();
    }
    if (scene.sweep.is_beauty) beauty_rays_ = rays_;
    return rays_;
  }

  Dealt reuse_paths(const kernel::SceneView& scene, const rays::HierarchyView& hierarchy, const Tile& tile,
                    const kernel::SampleSums& film) {
    return dealer_.deal(scene, hierarchy, junctions_, tile, film, beauty_rays_);
  }

 private:
  struct Batch {
    kernel::Path<F> path;
    kernel::ShadowRay<F> shadow;
    kernel::Shaded<F> shaded;
  };

  std::span<Batch> batches() { return {batches_.data(), batch_count_}; }
  void count_rays(const Mask<F>& lanes) { rays_ += std::popcount(lane_bits(lanes)); }

  void start(const Tile& tile, uint32_t first_slot) {
    Mask<F> active;
    kernel::Path<F> path = start_samples<F>(*scene_, tile, film_, first_slot, active);
    if (!any(active)) return;
    const bool from_camera = tile.paths == nullptr;
    const Hit<F> hit =
        rays::closest_hit(hierarchy_, path.ray, path.account.visibility(), active, from_camera);
    if (!from_camera) note_distances(tile, first_slot, hit, active);
    if (tile.camera_hits != nullptr && scene_->sweep.is_beauty) put(tile.camera_hits + first_slot, hit);
    enqueue(path, hit, active);
  }

  void trace_paths() {
    stream_.closest_hits(
        hierarchy_, batches(),
        [](const Batch& batch) {
          return rays::Query<F>{batch.path.ray, batch.path.account.visibility(), batch.shaded.goes_on};
        },
        [&](Batch& batch, const Hit<F>& hit) { enqueue(batch.path, hit, batch.shaded.goes_on); });
  }

  // Queues the paths that have more to do.
  void enqueue(kernel::Path<F>& path, Hit<F> hit, Mask<F> active) {
    count_rays(active);
    if (legs_ != nullptr) for_each_lane(active, [&](uint32_t i) { ++legs_[lane(path.account.slot, i)]; });
    if (scene_->has_media) active = kernel::march(*scene_, film_, path, hit, active);
    Uint<F> queue = kernel::route(*scene_, path, hit, active);
    // Where half the lanes have left the scene, packing them closer costs more than it saves.
    if (const Mask<F> gone = queue == kernel::kEscapeQueue; 2u * std::popcount(lane_bits(gone)) >= kWidth) {
      escape(path, gone);
      queue = select(gone, kNone, queue);
    }
    queues_.add(path, hit, queue);
  }

  void escape(const kernel::Path<F>& path, const Mask<F>& active) {
    kernel::escape(*scene_, film_, junctions_.escaping(path, active), active);
  }

  void shade_queues() {
    batch_count_ = 0;
    queues_.drain(*scene_, [&](uint32_t form, const Uint<F>& rows, const Mask<F>& active) {
      if (form == kNone) {
        escape(queues_.paths(rows), active);
      } else {
        shade(scene_->forms[form], rows, active);
      }
    });
  }

  void shade(const kernel::MaterialForm& form, const Uint<F>& rows, const Mask<F>& active) {
    if (batch_count_ == batches_.size()) batches_.emplace_back();
    Batch& batch = batches_[batch_count_++];
    batch.path = queues_.paths(rows);
    CoherentTracer<F> tracer{hierarchy_};
    const Hit<F> hit = queues_.hits(rows);
    junctions_.arrive(*scene_, form, hit, active, batch.path);
    batch.shaded =
        kernel::shade(*scene_, film_, form, hit, active, batch.path, batch.shadow, tracer, junctions_);
    rays_ += tracer.count;
  }

  void trace_shadows() {
    const uint32_t blockers = kernel::blocker_visibility(*scene_);
    const uint32_t seen = blockers | (scene_->has_sheer_objects ? kernel::sheer_visibility(*scene_) : 0);
    stream_.any_hits(
        hierarchy_, batches(), blockers,
        [&](const Batch& batch) { return rays::Query<F>{batch.shadow.ray, seen, batch.shaded.lit}; },
        [&](Batch& batch, const Mask<F>& clear, const Mask<F>& doubtful) {
          count_rays(batch.shaded.lit);
          kernel::deliver(*scene_, film_, batch.shadow, clear);
          sheer_shadows_.add(batch.shadow, doubtful);
        });
    rays_ += sheer_shadows_.finish(
        *scene_, film_, hierarchy_, stream_,
        [&](kernel::ShadowRay<F>& shadow, const Mask<F>& lanes) { junctions_.keep_dimmed(shadow, lanes); });
  }

  void record_bounces(const Batch& batch, BounceLog& log) const {
    if (!scene_->sweep.is_beauty || log.count + kWidth > log.capacity) return;
    Bounce* next = log.rows + log.count;
    for_each_lane(batch.shaded.guide_bin != kNone, [&](uint32_t i) {
      const uint32_t slot = lane(batch.path.account.slot, i);
      *next++ = {slot, lane(batch.shaded.guide_bin, i), luminance(film_.sums[slot].xyz())};
    });
    log.count = next - log.rows;
  }

  const kernel::SceneView* scene_ = nullptr;
  rays::HierarchyView hierarchy_{};
  rays::Stream<F> stream_;
  SheerShadows<F> sheer_shadows_;
  kernel::SampleSums film_{};
  uint64_t rays_ = 0, beauty_rays_ = 0;
  uint32_t* legs_ = nullptr;

  Queues<F, kernel::Path> queues_;
  // Between shading and tracing, paths stay in lanes.
  std::vector<Batch> batches_;
  uint32_t batch_count_ = 0;
  Junctions<F> junctions_;
  Dealer<F> dealer_;
};

}  // namespace lambent::cpu
