#pragma once

// The kernels, in the order in which they run. They move paths between queues and call the stages of
// src/kernel; they shade nothing themselves. A sample has one path and one shadow ray at a time, and
// different kernels add their light, so its sum does not depend on where in a queue they stand.

#include <utility>

#include "backends/cuda/device/learning.h"
#include "backends/cuda/device/traversal.h"
#include "backends/cuda/device/work.h"
#include "kernel/stages/escape.h"
#include "kernel/stages/probe.h"
#include "kernel/stages/route.h"
#include "kernel/stages/shade.h"
#include "kernel/stages/shadow.h"
#include "kernel/stages/start.h"
#include "kernel/stages/whitted.h"

namespace lambent::cuda {

// Every lane of the warp must call it.
template <class Row>
LM_INLINE void append_if(bool wanted, const Row& row, Row* rows, uint32_t& count) {
  const uint32_t index = take_tickets(&count, lanes_where(wanted));
  if (wanted) rows[index] = row;
}

LM_KERNEL void list_jobs(const Work& work, const Thread& thread) {
  const kernel::Window& window = work.scene.window;
  for_each_item(thread, window.width * window.height, [&](uint32_t pixel, bool exists) {
    const uint32_t samples = exists ? work.pixels[pixel].samples : 0;
    const uint32_t runs =
        exists && work.stopped[pixel] == 0
            ? kernel::runs_due(work.allotments != nullptr ? work.allotments + pixel : nullptr, samples,
                               work.end, work.run)
            : 0;
    const uint32_t first = take_many_tickets(&work.counters->pixels, runs);
    for (uint32_t i = 0; i < runs && first + i < work.job_capacity; ++i) {
      work.jobs[first + i] = {window.x + pixel % window.width, window.y + pixel / window.width, pixel,
                              samples + i * work.run};
    }
  });
}

// Closes the last round, and chooses the samples that take the places of the paths that ended.
LM_KERNEL void plan_starts(const Work& work, const Thread& thread) {
  if (thread.index != 0) return;
  Counters& counters = *work.counters;
  counters.first_start = counters.next_start;
  counters.next_start = min(counters.next_start + (work.capacity - counters.paths), work.batch.slots());
  counters.shadows = counters.dimmed = counters.path_cursor = counters.shadow_cursor = 0;
}

// Whole warps call visit(path, active) together, for the samples that `plan_starts` chose.
template <class Visit>
LM_INLINE void for_each_start(const Work& work, const Thread& thread, Visit&& visit) {
  const Batch& batch = work.batch;
  const uint32_t first = work.counters->first_start;
  for_each_item(thread, work.counters->next_start - first,
                [&](uint32_t item, bool active) __attribute__((always_inline)) {
                  const uint32_t slot = first + item;
                  const kernel::PixelJob<float> job = batch.pixels[active ? slot / batch.sample_count : 0];
                  const kernel::Path<float> path =
                      kernel::start_path<float>(work.scene, work.film, job.x, job.y,
                                                job.first_sample + slot % batch.sample_count, slot, active);
                  visit(path, active);
                });
}

LM_KERNEL void start_paths(const Work& work, const Thread& thread) {
  for_each_start(work, thread, [&](const kernel::Path<float>& path, bool active) {
    append_if(active, path, work.paths, work.counters->paths);
  });
}

LM_KERNEL void trace_paths(const Work& work, const Thread& /*thread*/) {
  trace_queue<true>(
      work.scene, work.bvh, work.counters->path_cursor, work.counters->paths,
      [&](uint32_t row, Traversal<true>& walk) {
        walk.begin(work.paths[row].ray, work.paths[row].account.visibility());
      },
      [&](uint32_t row, const Traversal<true>& walk) { work.hits[row] = walk.hit(); });
}

// For a scene with media. A path that they leave no light to has missed everything.
LM_KERNEL void march_paths(const Work& work, const Thread& thread) {
  for_each_item(thread, work.counters->paths, [&](uint32_t row, bool exists) {
    if (exists && !kernel::march(work.scene, work.film, work.paths[row], work.hits[row], true))
      work.hits[row].object = kNone;
  });
}

// This and the next two are a counting sort by queue.
LM_KERNEL void route_paths(const Work& work, const Thread& thread) {
  for_each_item(thread, work.counters->paths, [&](uint32_t row, bool exists) {
    const uint32_t queue =
        exists ? kernel::route(work.scene, work.paths[row], work.hits[row], true) : uint32_t{kNone};
    const uint32_t lanes = lanes_sharing(queue);
    const bool waits = queue != kNone;
    const uint32_t rank = take_tickets(&work.queues[waits ? queue : 0].size, waits ? lanes : 0);
    if (!exists) return;
    work.places[row] = {queue, rank};
    if (work.legs != nullptr) ++work.legs[work.paths[row].account.slot];
  });
}

LM_KERNEL void plan_queues(const Work& work, const Thread& thread) {
  if (thread.index != 0) return;
  Counters& counters = *work.counters;
  uint32_t waiting = 0;
  for (uint32_t i = 0; i < work.scene.queue_count; ++i) {
    Queue& queue = work.queues[i];
    queue.first = waiting;
    waiting += std::exchange(queue.size, 0);
  }
  counters.waiting = waiting;
  counters.traced = counters.paths;
  counters.paths = 0;
}

LM_KERNEL void sort_paths(const Work& work, const Thread& thread) {
  for_each_item(thread, work.counters->traced, [&](uint32_t row, bool exists) {
    if (!exists) return;
    const Place place = work.places[row];
    if (place.queue != kNone) work.sorted[work.queues[place.queue].first + place.rank] = row;
  });
}

// For the stages that trace their own rays, as their `tracer` or their `next_hit`.
struct Tracer {
  const Work& work;
  uint32_t rays = 0;

  LM_INLINE Hit<float> closest_hit(const Ray<float>& ray, uint32_t visibility, bool active) {
    if (!active) return {ray.reach, 0, 0, kNone, 0, {0, 0, 0}};
    ++rays;
    return cuda::closest_hit(work.scene, work.bvh, ray, visibility);
  }

  LM_INLINE Hit<float> operator()(const Ray<float>& ray, uint32_t visibility, bool active) {
    return closest_hit(ray, visibility, active);
  }

  LM_INLINE bool unblocked(const Ray<float>& ray, uint32_t visibility, bool active) {
    if (!active) return false;
    ++rays;
    return cuda::unblocked(work.scene, work.bvh, ray, visibility);
  }

  LM_INLINE void report() const {
    if (rays > 0) add_atomically(work.counters->rays, rays);
  }
};

template <class AnyTracer>
LM_INLINE void shade_queues(const Work& work, const Thread& thread, AnyTracer&& tracer) {
  // A copy with constants for what a scene lacks would lie in local memory, and costs more than it saves.
  const kernel::SceneView& scene = work.scene;
  for_each_item(thread, work.counters->waiting,
                [&](uint32_t item, bool exists) __attribute__((always_inline)) {
                  kernel::Path<float> path{};
                  kernel::ShadowRay<float> shadow{};
                  kernel::Shaded<float> shaded{false, false};
                  if (exists) {
                    const uint32_t row = work.sorted[item];
                    const Hit<float> hit = work.hits[row];
                    path = work.paths[row];
                    if (hit.object == kNone) {
                      kernel::escape(scene, work.film, path, true);
                    } else {
                      const kernel::MaterialForm& form =
                          scene.forms[scene.queue_forms[scene.finishes[hit.object].queue]];
                      shaded = kernel::shade(scene, work.film, form, hit, true, path, shadow, tracer);
                      if (work.bounces != nullptr && shaded.guide_bin != kNone)
                        note_bounce(work, path.account.slot, shaded.guide_bin);
                    }
                  }
                  append_if(shaded.goes_on, path, work.next_paths, work.counters->paths);
                  append_if(shaded.lit, shadow, work.shadows, work.counters->shadows);
                });
}

LM_KERNEL void shade_paths(const Work& work, const Thread& thread) {
  shade_queues(work, thread, kernel::NoTracer{});
}

// For a scene with extracted lights or photons. The others are spared the registers and the stack of those.
LM_KERNEL void shade_and_cast(const Work& work, const Thread& thread) {
  Tracer tracer{work};
  shade_queues(work, thread, tracer);
  tracer.report();
}

// One walk finds both whether a ray is stopped and whether it has sheer objects to pass.
LM_KERNEL void trace_shadows(const Work& work, const Thread& /*thread*/) {
  trace_queue<false>(
      work.scene, work.bvh, work.counters->shadow_cursor, work.counters->shadows,
      [&](uint32_t row, Traversal<false>& walk) {
        const uint32_t blockers = kernel::blocker_visibility(work.scene);
        walk.begin(work.shadows[row].ray, blockers | kernel::sheer_visibility(work.scene), blockers);
      },
      [&](uint32_t row, const Traversal<false>& walk) { work.obstacles[row] = walk.met(); });
}

LM_KERNEL void deliver_shadows(const Work& work, const Thread& thread) {
  Counters& counters = *work.counters;
  if (thread.index == 0) counters.rays += counters.traced + counters.shadows;
  for_each_item(thread, counters.shadows, [&](uint32_t row, bool exists) {
    const uint32_t met = exists ? work.obstacles[row] : uint32_t{kNone};
    if (met == 0) kernel::deliver(work.scene, work.film, work.shadows[row], true);
    append_if(met == kernel::sheer_visibility(work.scene), row, work.dimmed, counters.dimmed);
  });
}

LM_KERNEL void dim_shadows(const Work& work, const Thread& thread) {
  Tracer tracer{work};
  for_each_item(thread, work.counters->dimmed, [&](uint32_t item, bool exists) {
    if (!exists) return;
    kernel::ShadowRay<float> shadow = work.shadows[work.dimmed[item]];
    const bool open = kernel::pass_sheer_objects(work.scene, shadow, true, tracer);
    kernel::deliver(work.scene, work.film, shadow, open);
  });
  tracer.report();
}

// Under `whitted` and `lookup`, this takes the place of all that follows `plan_starts`: a thread walks a
// sample's whole tree.
LM_KERNEL void walk_whitted(const Work& work, const Thread& thread) {
  Tracer tracer{work};
  kernel::NoObserver observer;
  kernel::WhittedWalk<float, Tracer> whitted(work.scene, work.film, tracer, observer);
  for_each_start(work, thread,
                 [&](const kernel::Path<float>& path, bool active)
                     __attribute__((always_inline)) { whitted.walk(path, active); });
  tracer.report();
}

// Calls visit(job) for each of the batch's jobs. One thread takes all those of a pixel, in order.
template <class Visit>
LM_INLINE void for_each_job(const Batch& batch, const Thread& thread, Visit&& visit) {
  for_each_item(thread, batch.pixel_count, [&](uint32_t first, bool exists) __attribute__((always_inline)) {
    if (!exists) return;
    const uint32_t index = batch.pixels[first].index;
    if (first > 0 && batch.pixels[first - 1].index == index) return;
    for (uint32_t job = first; job < batch.pixel_count && batch.pixels[job].index == index; ++job) visit(job);
  });
}

// This and the next run once all the batch's paths have ended.
LM_KERNEL void probe_pixels(const Work& work, const Thread& thread) {
  const Batch& batch = work.batch;
  Tracer tracer{work};
  for_each_job(batch, thread, [&](uint32_t job) __attribute__((always_inline)) {
    kernel::probe(work.scene, work.layers, batch.pixels[job], batch.sample_count, true, tracer);
  });
  tracer.report();
}

LM_KERNEL void add_samples(const Work& work, const Thread& thread) {
  const Batch& batch = work.batch;
  for_each_job(batch, thread, [&](uint32_t job) {
    const uint32_t index = batch.pixels[job].index, first = job * batch.sample_count;
    kernel::add_samples(work.pixels[index], work.film.sums + first, 1, batch.sample_count);
    for (uint32_t i = 0; work.legs != nullptr && i < batch.sample_count; ++i)
      work.allotments[index].legs += work.legs[first + i];
    for (uint32_t pass = 0; pass < work.scene.pass_count; ++pass) {
      for (uint32_t i = 0; i < batch.sample_count; ++i)
        kernel::add_pass_sum(work.film, first + i, pass, work.layers[pass], index);
    }
  });
}

// At the end of an iteration. Counts the pixels that go on.
LM_KERNEL void stop_pixels(const Work& work, const Thread& thread) {
  const kernel::Window& window = work.scene.window;
  for_each_item(thread, window.width * window.height, [&](uint32_t pixel, bool exists) {
    const bool running = exists && work.stopped[pixel] == 0;
    const bool stops =
        running && kernel::is_clean(work.scene, work.pixels, pixel % window.width, pixel / window.width);
    if (stops) work.stopped[pixel] = 1;
    take_tickets(&work.counters->pixels, lanes_where(running && !stops));
  });
}

}  // namespace lambent::cuda
