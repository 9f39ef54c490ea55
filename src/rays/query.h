#pragma once

// Ray queries for a packet as wide as F.

#include "math/poses.h"
#include "rays/bundle.h"
#include "rays/hierarchy.h"

namespace lambent::rays {

namespace detail {

// The layouts of RTCRayN, RTCHitN and RTCRayHitN.
template <class F>
struct alignas(kRecordAlignment<F>) RayPacket {
  Vec3<F> origin;
  F near;
  Vec3<F> direction;
  F time;
  F far;
  Uint<F> mask, id, flags;
};

template <class F>
struct Candidate {
  Vec3<F> normal;
  F u, v;
  Uint<F> primitive, geometry, instance, instance_primitive;
};

template <class F>
struct alignas(kRecordAlignment<F>) HitPacket : RayPacket<F>, Candidate<F> {};
static_assert(RTC_MAX_INSTANCE_LEVEL_COUNT == 1 && sizeof(HitPacket<float>) == sizeof(RTCRayHit));

struct Context {
  RTCRayQueryContext embree;
  const HierarchyView* hierarchy;
  const LayerView* layer;
};

template <class F>
LM_INLINE RayPacket<F> pack(const Ray<F>& ray, Uint<F> visibility) {
  return {ray.origin, 0.f, ray.direction, ray.time, ray.reach, visibility, 0u, 0u};
}

template <class U>
LM_INLINE U slot_of(const U& geometry, const U& instance, const U& instance_primitive) {
  return select(instance != kNone, instance + instance_primitive, geometry);
}

// Calls found(packet, distance, lanes) with the lanes that meet a quadric. Embree passes on
// the caller's whole packet, except that it takes one apart on a CPU with no traversal of its width.
template <class F, class Arguments, class Found>
LM_INLINE void meet_quadric(const Arguments* args, void* packet, Found&& found) {
  const Context& context = *reinterpret_cast<const Context*>(args->context);
  const uint32_t index = context.layer->objects[args->primID];
  if (index == kNone) return;
  const ObjectGeometry& object = context.hierarchy->objects[index];
  const Quadric& quadric = context.hierarchy->list.quadrics[object.quadric];
  const auto meet = [&]<class T>(HitPacket<T>* rays) {
    const RayPacket<T>& ray = *rays;
    Vec3<T> origin = ray.origin, direction = ray.direction;
    if (object.poses != nullptr)
      enter_pose(pose_at<T>(object.poses, 0u, object.pose_spans, ray.time), origin, direction);
    const T distance = intersect(quadric, origin, direction, ray.time);
    const Mask<T> lanes = Lanes<T>::load(reinterpret_cast<const uint32_t*>(args->valid)) != 0u &&
                          (ray.mask & object.visibility) != 0u && distance < ray.far;
    found(*rays, distance, lanes);
  };
  if (args->N == 1) {
    meet(static_cast<HitPacket<float>*>(packet));
  } else {
    meet(static_cast<HitPacket<F>*>(packet));
  }
}

template <class F>
void intersect_quadric(const RTCIntersectFunctionNArguments* args) {
  meet_quadric<F>(args, args->rayhit, [&](auto& hit, const auto& distance, const auto& lanes) {
    hit.far = select(lanes, distance, hit.far);
    hit.geometry = select(lanes, args->primID, hit.geometry);
    hit.instance = select(lanes, kNone, hit.instance);
  });
}

template <class F>
void occlude_quadric(const RTCOccludedFunctionNArguments* args) {
  meet_quadric<F>(args, args->ray, [](auto& hit, const auto& /*distance*/, const auto& lanes) {
    hit.far = select(lanes, -INFINITY, hit.far);
  });
}

// Lets rays pass retired objects and, if `Culls`, culled faces. Within an instance, both the ray and the
// normal are in the mesh's own space.
template <class F, bool Culls>
void filter_faces(const RTCFilterFunctionNArguments* args) {
  const Context& context = *reinterpret_cast<const Context*>(args->context);
  const auto cull = [&]<class T>(const RayPacket<T>* ray) {
    const auto& hit = *reinterpret_cast<const Candidate<T>*>(args->hit);
    const uint32_t first =
        lowest_bit(lane_bits(Lanes<T>::load(reinterpret_cast<const uint32_t*>(args->valid)) != 0u));
    const uint32_t object =
        context.layer->objects[lane(slot_of(hit.geometry, hit.instance, hit.instance_primitive), first)];
    if (object == kNone) {
      for (uint32_t i = 0; i < args->N; ++i) args->valid[i] = 0;
    } else if (Culls && context.hierarchy->culls) {
      const float side = context.hierarchy->objects[object].culled_side;
      for_each_lane(is_culled(dot(hit.normal, ray->direction) * side, ray->mask),
                    [&](uint32_t i) { args->valid[i] = 0; });
    }
  };
  if (args->N == 1) {
    cull(reinterpret_cast<const RayPacket<float>*>(args->ray));
  } else {
    cull(reinterpret_cast<const RayPacket<F>*>(args->ray));
  }
}

template <class Packet, class Arguments>
using PacketQuery = void (*)(const int*, RTCScene, Packet*, Arguments*);

// Calls the form of rtcIntersect or rtcOccluded that has the width of F.
template <class F, class Arguments, class Single, class Four, class Eight, class Sixteen>
LM_INLINE void ask_embree(const HierarchyView& hierarchy, const LayerView& layer, const Mask<F>& active,
                          bool coherent, void* packet, Arguments& args,
                          void (*single)(RTCScene, Single*, Arguments*), PacketQuery<Four, Arguments> four,
                          PacketQuery<Eight, Arguments> eight, PacketQuery<Sixteen, Arguments> sixteen) {
  Context context{{}, &hierarchy, &layer};
  rtcInitRayQueryContext(&context.embree);
  args.context = &context.embree;
  if (args.filter != nullptr) args.flags = RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER;
  if (coherent) args.flags = static_cast<RTCRayQueryFlags>(args.flags | RTC_RAY_QUERY_FLAG_COHERENT);
  const Uint<F> lanes = select(active, ~0u, 0u);
  const auto* valid = reinterpret_cast<const int*>(&lanes);
  constexpr uint32_t kWidth = Lanes<F>::kWidth;
  if constexpr (kWidth == 16) sixteen(valid, layer.scene, static_cast<Sixteen*>(packet), &args);
  if constexpr (kWidth == 8) eight(valid, layer.scene, static_cast<Eight*>(packet), &args);
  if constexpr (kWidth == 4) four(valid, layer.scene, static_cast<Four*>(packet), &args);
  if (kWidth == 1 && *valid != 0) single(layer.scene, static_cast<Single*>(packet), &args);
}

}  // namespace detail

// The nearest hits among the objects that have a bit of `visibility`. `coherent` says that the rays
// are nearly the same, as those of one pixel are.
template <class F>
LM_INLINE Hit<F> closest_hit(const HierarchyView& hierarchy, const Ray<F>& ray, Uint<F> visibility,
                             const Mask<F>& active, bool coherent = false) {
  using namespace detail;
  if constexpr (Lanes<F>::kWidth == kBreadth) {
    if (hierarchy.layer_count == 0 && hierarchy.broad.nodes != nullptr) {
      return with_quadrics(hierarchy.list, ray, visibility,
                           Bundle<F, true>::trace(hierarchy.broad, ray, visibility, active, coherent));
    }
  }
  if (hierarchy.layer_count == 0) return search<true>(hierarchy.list, ray, visibility);
  HitPacket<F> packet{pack(ray, visibility), {{0.f, 0.f, 0.f}, 0.f, 0.f, 0u, kNone, kNone, kNone}};
  Uint<F> object = kNone;
  for (uint32_t i = 0; i < hierarchy.layer_count; ++i) {
    const LayerView& layer = hierarchy.layers[i];
    RTCIntersectArguments args;
    rtcInitIntersectArguments(&args);
    args.intersect = intersect_quadric<F>;
    if (hierarchy.culls || layer.needs_filter) args.filter = filter_faces<F, true>;
    ask_embree<F>(hierarchy, layer, active, coherent, &packet, args, rtcIntersect1, rtcIntersect4,
                  rtcIntersect8, rtcIntersect16);
    const Mask<F> met = packet.geometry != kNone;
    const Uint<F> slot = slot_of(packet.geometry, packet.instance, packet.instance_primitive);
    object = select(met, gather(layer.objects, select(met, slot, 0u)), object);
    packet.geometry = packet.instance = kNone;
  }
  return {packet.far, packet.u, packet.v, object, packet.primitive, {0.f, 0.f, 0.f}};
}

// The active lanes that no object with a bit of `visibility` stops.
template <class F>
LM_INLINE Mask<F> unblocked(const HierarchyView& hierarchy, const Ray<F>& ray, uint32_t visibility,
                            const Mask<F>& active, bool coherent = false) {
  using namespace detail;
  if (hierarchy.layer_count == 0) {
    const Ray<F> wanted{ray.origin, select(active, ray.reach, 0.f), ray.direction, ray.time};
    const Mask<F> open = active && search<false>(hierarchy.list, wanted, visibility).object == kNone;
    if constexpr (Lanes<F>::kWidth == kBreadth) {
      if (hierarchy.broad.nodes != nullptr)
        return open &&
               Bundle<F, false>::trace(hierarchy.broad, ray, visibility, open, coherent).object == kNone;
    }
    return open;
  }
  RayPacket<F> packet = pack(ray, visibility);
  Mask<F> open = active;
  for (uint32_t i = 0; i < hierarchy.layer_count; ++i) {
    const LayerView& layer = hierarchy.layers[i];
    RTCOccludedArguments args;
    rtcInitOccludedArguments(&args);
    args.occluded = occlude_quadric<F>;
    if (layer.needs_filter) args.filter = filter_faces<F, false>;
    ask_embree<F>(hierarchy, layer, open, coherent, &packet, args, rtcOccluded1, rtcOccluded4, rtcOccluded8,
                  rtcOccluded16);
    open = open && packet.far >= 0.f;
  }
  return open;
}

}  // namespace lambent::rays
