#pragma once

#include "scene/animation.h"
#include "scene/scene.h"

// Where animated parts are at a time in seconds.
namespace lambent {

// Of an object, a camera or a light, in its parent's space.
template <class Part>
Transform local_at(const Part& part, double time) {
  const Front front = std::is_same_v<Part, Object> ? Front::kPlusZ : Front::kMinusZ;
  return part.animation ? transform_at(*part.animation, part.transform, front, time) : part.transform;
}

// Of what has the transform `local` under `parent`.
inline Transform world_at(std::span<const Object> objects, std::optional<uint32_t> parent, double time,
                          Transform local = kIdentity) {
  for (; parent; parent = objects[*parent].parent) local = local_at(objects[*parent], time) * local;
  return local;
}

}  // namespace lambent
