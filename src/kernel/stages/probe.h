#pragma once

// The passes of data about what the camera sees. A lane is a pixel, and goes through that pixel's
// samples in turn with the beauty's own camera rays, so it can write straight to the layers.
// next_hit(ray, visibility, lanes) finds the nearest hits.

#include "kernel/lobes/color.h"
#include "kernel/material.h"
#include "kernel/pixel.h"
#include "kernel/stages/start.h"

namespace lambent::kernel {

namespace probe_detail {

template <class F>
struct Sighting {
  Hit<F> hit;
  Surface<F> surface;
  Vec3<F> normal;  // With bumps, on the side that is seen.
  Rgb<F> albedo;   // Already multiplied by the opacity.
  F opacity;
  Mask<F> front;
};

// Calls visit(sighting, lanes) at each surface along the ray, for as long as it returns some lanes. `first`,
// unless null, is where the ray is known to hit.
template <class F, class NextHit, class Visit>
LM_KERNEL void look_along(const SceneView& scene, Ray<F> ray, Mask<F> active, const Hit<F>* first,
                          NextHit& next_hit, Visit&& visit) {
  for (uint32_t crossing = 0; crossing <= kMaxCrossings && any(active); ++crossing) {
    Sighting<F> seen{};
    seen.hit = crossing == 0 && first != nullptr ? *first : next_hit(ray, uint32_t{kSeenByCamera}, active);
    active = active && seen.hit.object != uint32_t{kNone};
    if (!any(active)) return;
    seen.hit.object = select(active, seen.hit.object, 0u);
    seen.hit.triangle = select(active, seen.hit.triangle, 0u);
    seen.surface = surface_at(scene, ray, seen.hit, true, active);
    for_each_bsdf(scene, seen.hit, seen.surface, -ray.direction, active,
                  [&](const Material<float>& /*material*/, const Bsdf<F>& bsdf, const Mask<F>& lanes) {
                    seen.normal = select(lanes, bsdf.frames[0].z, seen.normal);
                    seen.albedo = select(lanes, total_albedo(bsdf, false), seen.albedo);
                    seen.opacity = select(lanes, 1.f - average(total_albedo(bsdf, true)), seen.opacity);
                  });
    seen.front = dot(ray.direction, seen.surface.normal) < 0.f;
    active = active && visit(seen, active);
    ray.origin = leave(scene, seen.surface, !seen.front, ray.direction);
    ray.reach = max(ray.reach - seen.hit.distance, 0.f);
  }
}

template <class F>
LM_KERNEL void add_to_layer(const Probe& probe, float* const* layers, const Uint<F>& pixel,
                            const Vec3<F>& value, const Mask<F>& active) {
  for_each_lane(active, [&](uint32_t i) {
    float* channels = layers[probe.layer] + size_t{lane(pixel, i)} * probe.channels;
    channels[0] += lane(value.x, i);
    if (probe.channels > 1) channels[1] += lane(value.y, i);
    if (probe.channels > 2) channels[2] += lane(value.z, i);
  });
}

// A pixel that sees more ids than it has slots forgets the one that it has seen least.
LM_INLINE void add_coverage(float* pairs, float id, float coverage) {
  uint32_t slot = 0;
  for (uint32_t i = 0; i < 2 * kCoverageSlots && pairs[slot] != id; i += 2) {
    if (pairs[i] == id || pairs[i + 1] < pairs[slot + 1]) slot = i;
  }
  pairs[slot + 1] = pairs[slot] == id ? pairs[slot + 1] + coverage : coverage;
  pairs[slot] = id;
}

// 1 where a cosine-weighted ray meets nothing nearby.
template <class F, class NextHit>
LM_KERNEL F openness(const SceneView& scene, const Path<F>& path, const Sighting<F>& seen,
                     const Mask<F>& active, NextHit& next_hit) {
  const Vec4<F> u = random(path, Dimension::kScatter);
  const Vec3<F> direction = frame_around(seen.normal).to_world(sample_cosine<F>({u.x, u.y}));
  const Ray<F> ray{leave(scene, seen.surface, seen.front, direction), scene.occlusion_distance, direction,
                   path.ray.time};
  return select(next_hit(ray, kBlocksShadows | kDimsShadows, active).object == uint32_t{kNone}, F(1.f),
                F(0.f));
}

template <class F, class NextHit>
LM_KERNEL void probe_sample(const SceneView& scene, float* const* layers, const PixelJob<F>& job,
                            Uint<F> sample, Mask<F> active, const Hit<F>* first, NextHit& next_hit) {
  const Path<F> path = camera_path<F>(scene, job.x, job.y, sample, active);
  F left = 1.f;
  look_along(scene, path.ray, active, first, next_hit, [&](const Sighting<F>& seen, Mask<F> lanes) {
    const F weight = left * seen.opacity;
    if (scene.has_holes)
      lanes = lanes && fetch<F>(scene.rules, seen.hit.object).role != static_cast<uint32_t>(Role::kHoldout);
    for (uint32_t p = 0; p < scene.probe_count; ++p) {
      const Probe& probe = scene.probes[p];
      const auto add = [&](const Vec3<F>& value) { add_to_layer(probe, layers, job.index, value, lanes); };
      if (probe.kind == ProbeKind::kAlbedo) add(seen.albedo * left);
      if (probe.kind == ProbeKind::kNormal) add(seen.normal * weight);
      if (probe.kind == ProbeKind::kUv) add(Vec3<F>{seen.surface.uv.x, seen.surface.uv.y, 0.f} * weight);
      if (probe.kind == ProbeKind::kOcclusion)
        add(all_three(openness(scene, path, seen, lanes, next_hit) * weight));
      if (probe.kind == ProbeKind::kTexture) add(color_at(scene, probe.source, seen.surface) * weight);
      if (probe.kind == ProbeKind::kAttribute)
        add(attribute_at(scene, probe.source, seen.surface, 0.f) * weight);
      if (probe.kind != ProbeKind::kCoverageById) continue;
      for_each_lane(lanes && weight > 0.f, [&](uint32_t i) {
        add_coverage(layers[probe.layer] + size_t{lane(job.index, i)} * probe.channels,
                     scene.ids[probe.source + lane(seen.hit.object, i)], lane(weight, i));
      });
    }
    left -= weight;
    return left > 1e-4f;
  });
}

// How far the point moves in the image over one shutter, forwards and then backwards, with +y up: twice as
// far as it does in the half of this one that lies that way.
template <class F>
LM_KERNEL void set_motion(const SceneView& scene, const Probe& probe, float* const* layers,
                          const Uint<F>& pixel, const Sighting<F>& seen, const Mask<F>& active) {
  const Vec2<F> here = project(scene.camera, seen.surface.position);
  for (uint32_t way = 0; way < 2; ++way) {
    const Vec3<F> motion =
        apparent_shift<F>(scene, seen.hit, seen.surface.position, way == 0 ? 1.f : 0.f) * 2.f;
    Vec2<F> step = project(scene.camera, seen.surface.position + motion) - here;
    if (scene.camera.projection == Projection::kPanoramic)
      step.x -= floor(step.x * scene.camera.scale.x + 0.5f) / scene.camera.scale.x;
    for_each_lane(active && length_squared(motion) > 0.f, [&](uint32_t i) {
      float* channels = layers[probe.layer] + size_t{lane(pixel, i)} * probe.channels + size_t{2} * way;
      channels[0] = lane(step.x, i);
      channels[1] = -lane(step.y, i);
    });
  }
}

// At the first surface that is at least half opaque, through the middle of the pixel and of the lens.
template <class F, class NextHit>
LM_KERNEL void probe_centre(const SceneView& scene, float* const* layers, const PixelJob<F>& job,
                            Mask<F> active, NextHit& next_hit) {
  const Camera& camera = scene.camera;
  const Ray<F> ray =
      camera_ray<F>(camera, {to_float(job.x) + 0.5f, to_float(job.y) + 0.5f}, {0.5f, 0.5f}, 0.5f, active);
  look_along<F>(scene, ray, active, nullptr, next_hit, [&](const Sighting<F>& seen, const Mask<F>& lanes) {
    const Mask<F> solid = lanes && seen.opacity >= 0.5f;
    const Vec3<F> offset = seen.surface.position - as<F>(camera.to_world.origin);
    const F along = dot(offset, as<F>(-normalize(camera.to_world.z)));
    const F distance = camera.projection == Projection::kOrthographic ? along : length(offset);
    for (uint32_t p = 0; p < scene.probe_count; ++p) {
      const Probe& probe = scene.probes[p];
      const auto set = [&](const Vec3<F>& value) { add_to_layer(probe, layers, job.index, value, solid); };
      if (probe.kind == ProbeKind::kDepth)
        set(all_three(camera.projection == Projection::kPerspective ? along : distance));
      if (probe.kind == ProbeKind::kDistance) set(all_three(distance));
      if (probe.kind == ProbeKind::kPosition) set(seen.surface.position);
      if (probe.kind == ProbeKind::kMotion && (scene.has_motion || camera.pose_spans > 0))
        set_motion(scene, probe, layers, job.index, seen, solid);
      if (probe.kind == ProbeKind::kId) set(all_three<F>(gather(scene.ids + probe.source, seen.hit.object)));
    }
    return !solid;
  });
}

}  // namespace probe_detail

// Takes the pixels' next `sample_count` samples. `first_hits`, unless null, has where their camera rays end,
// from `first_slot` on.
template <class F, class NextHit>
LM_KERNEL void probe(const SceneView& scene, float* const* layers, const PixelJob<F>& job,
                     uint32_t sample_count, const Mask<F>& active, NextHit&& next_hit,
                     const Hit<float>* first_hits = nullptr, Uint<F> first_slot = 0u) {
  bool averages = false, centres = false;
  for (uint32_t p = 0; p < scene.probe_count; ++p)
    (scene.probes[p].kind >= ProbeKind::kDepth ? centres : averages) = true;
  const Mask<F> first = active && job.first_sample == 0u;
  if (centres && any(first)) probe_detail::probe_centre(scene, layers, job, first, next_hit);
  for (uint32_t i = 0; averages && i < sample_count; ++i) {
    const Uint<F> sample = job.first_sample + i;
    const Mask<F> wanted = active && sample < uint32_t{kMostProbeSamples};
    if (!any(wanted)) continue;
    const Hit<F> known = first_hits != nullptr ? fetch<F>(first_hits, first_slot + i) : Hit<F>{};
    probe_detail::probe_sample(scene, layers, job, sample, wanted, first_hits != nullptr ? &known : nullptr,
                               next_hit);
  }
}

}  // namespace lambent::kernel
