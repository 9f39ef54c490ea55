#include "scene/still.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <utility>

#include "scene/blur.h"
#include "scene/effect.h"
#include "scene/keyed_values.h"
#include "scene/place_at.h"
#include "scene/placements.h"
#include "scene/pose.h"

namespace lambent {
namespace {

// Where all the objects are at one time, instances aside.
struct Moment {
  Moment(const Scene& scene, std::span<const uint32_t> order, double seconds)
      : time(seconds), world(scene.objects.size()) {
    for (const uint32_t i : order) world[i] = place(scene.objects[i]);
  }

  template <class Part>
  Transform place(const Part& part) const {
    return part.parent ? world[*part.parent] * local_at(part, time) : local_at(part, time);
  }

  Numbers weights(const Animation& animation) const {
    const Track* track = animation.find(Property::kWeights);
    return track != nullptr ? value_at(*track, time) : animation.weights;
  }

  // In the space of the object at `index`.
  std::vector<Transform> joints(const Animation& animation, size_t index) const {
    std::vector<Transform> all;
    const Transform to_object = inverse(world[index]);
    if (!is_finite(to_object)) return all;
    for (size_t i = 0; i < animation.joints.size(); ++i)
      all.push_back(to_object * world[animation.joints[i]] * animation.inverse_binds[i]);
    return all;
  }

  double time;
  std::vector<Transform> world;
};

bool is_rigged(const Object& object) { return object.animation && object.animation->rig; }

// The object at `index` at each of `moments`, the middle one of which is the frame's.
void deform_mesh(Object& object, size_t index, std::span<const Moment> moments, Memo& memo) {
  struct Deformed {
    std::shared_ptr<const Mesh> middle;
    std::vector<std::shared_ptr<const Mesh>> steps;
  };
  const Animation& animation = *object.animation;
  const bool is_smooth = !object.mesh->normals.empty();
  std::vector<Numbers> weights;
  std::vector<std::vector<Transform>> joints;
  for (const Moment& moment : moments) {
    weights.push_back(moment.weights(animation));
    joints.push_back(moment.joints(animation, index));
  }
  const auto deformed = memo.get({"deformed", animation.rig, is_smooth, weights, joints}, [&] {
    std::vector<std::shared_ptr<const Mesh>> meshes(moments.size());
    tbb::parallel_for(size_t{0}, meshes.size(), [&](size_t i) {
      Mesh mesh = deform(*animation.rig, weights[i], joints[i]);
      if (mesh.normals.empty() && is_smooth) compute_smooth_normals(mesh);
      meshes[i] = std::make_shared<const Mesh>(std::move(mesh));
    });
    return Deformed{meshes[meshes.size() / 2], fewest_meshes(meshes)};
  });
  object.mesh = deformed->middle;
  if (!object.blur && deformed->steps.empty()) return;
  object.blur = std::make_shared<const Blur>(
      Blur{object.blur ? object.blur->steps : std::vector<Transform>(), deformed->steps});
}

template <class Part>
void settle(Part& part, const Moment& now) {
  const Transform world = now.place(part);
  bool keeps_scale = !part.parent;
  if constexpr (std::is_same_v<Part, Light>) {
    keeps_scale = keeps_scale || part.kind == LightKind::kArea;
  } else if (const Track* target = part.animation ? part.animation->find(Property::kLookAt) : nullptr) {
    const Numbers v = value_at(*target, now.time);
    const Transform above = part.parent ? now.world[*part.parent] : kIdentity;
    const double distance = length(above.point({v[0], v[1], v[2]}) - world.origin);
    if (distance > 0) part.focus_distance = distance;
  }
  part.transform = keeps_scale ? world : without_scale(world);
  if (part.animation) {
    for (const Track& track : part.animation->tracks)
      set_value(part, track.property, value_at(track, now.time));
  }
  part.parent.reset();
  part.animation.reset();
}

// Of a camera or a light.
template <class Part>
Transform world_of(const Scene& scene, const Part& part, double time) {
  return world_at(scene.objects, part.parent, time, local_at(part, time));
}

// seconds(time) is when a time of the shutter, from 0 to 1, comes.
void blur_tracks(Scene& scene, const std::function<double(double)>& seconds, Warnings& warnings) {
  for (const Light& light : scene.lights) {
    if (!(world_of(scene, light, seconds(0)) == world_of(scene, light, seconds(1))))
      warnings.add(light.location,
                   "lights are not blurred; one that moves stands where it is in mid-shutter");
  }
  const auto follow = [](auto& part, const auto& pose) {
    if (auto blur = blur_along(pose(0.5), pose)) part.blur = std::move(blur);
  };
  for (Camera& camera : scene.cameras) {
    follow(camera, [&](double time) {
      const Transform world = world_of(scene, camera, seconds(time));
      return camera.parent ? without_scale(world) : world;
    });
  }
  tbb::parallel_for(size_t{0}, scene.objects.size(), [&](size_t i) {
    Object& object = scene.objects[i];
    if (object.animation) follow(object, [&](double time) { return local_at(object, seconds(time)); });
  });
}

}  // namespace

bool is_still(const Scene& scene) {
  const auto is_carried = [](const auto& part) { return part.animation || part.parent; };
  return std::ranges::none_of(scene.cameras, is_carried) && std::ranges::none_of(scene.lights, is_carried) &&
         std::ranges::none_of(scene.objects, [](const Object& object) { return bool{object.animation}; });
}

double end_of_animation(const Scene& scene) {
  double end = end_of_effects(scene);
  const auto extend = [&](const auto& parts) {
    for (const auto& part : parts) {
      if (!part.animation) continue;
      for (const Track& track : part.animation->tracks) end = std::max(end, track.keys.back().time);
    }
  };
  extend(scene.cameras);
  extend(scene.lights);
  extend(scene.objects);
  return end;
}

Scene still_at(Scene scene, double frame, Warnings& warnings, Memo* memo) {
  Settings::Timing& timing = scene.settings.animation;
  timing.frame = frame;
  if (std::exchange(timing.vary_seed, false)) scene.settings.render.seed += static_cast<uint32_t>(frame);
  if (is_still(scene)) return scene;
  if (!scene.effects.empty())
    scene.moving_objects = std::make_shared<const std::vector<Object>>(scene.objects);

  const std::vector<uint32_t> order = parents_first(scene.objects);
  const auto seconds = [&](double time) { return (frame + (time - 0.5) * timing.shutter) / timing.fps; };
  if (timing.shutter > 0) blur_tracks(scene, seconds, warnings);
  const uint32_t spans =
      timing.shutter > 0 && std::ranges::any_of(scene.objects, is_rigged) ? kMostMeshSpans : 0;
  std::vector<Moment> moments;
  for (uint32_t step = 0; step <= spans; ++step)
    moments.emplace_back(scene, order, seconds(spans > 0 ? 1.0 * step / spans : 0.5));
  Memo own;
  for (size_t i = 0; i < scene.objects.size(); ++i) {
    if (is_rigged(scene.objects[i])) deform_mesh(scene.objects[i], i, moments, memo != nullptr ? *memo : own);
  }
  const Moment& now = moments[spans / 2];
  for (Camera& camera : scene.cameras) settle(camera, now);
  for (Light& light : scene.lights) settle(light, now);
  for (Object& object : scene.objects) {
    object.transform = local_at(object, now.time);
    object.animation.reset();
  }
  return scene;
}

}  // namespace lambent
