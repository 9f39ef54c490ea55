#include "effects/obstacles.h"

#include <embree4/rtcore.h>

#include <algorithm>
#include <map>
#include <utility>

#include "ibl/latlong.h"
#include "math/ray.h"
#include "scene/place_at.h"

namespace lambent::effects {
namespace {

using Hierarchy = std::unique_ptr<RTCSceneTy, void (*)(RTCScene)>;

constexpr uint32_t kStopsParticles = 1;

// The unit sphere, with its Z scaled by `thickness`.
Mesh round_mesh(float thickness) {
  constexpr uint32_t kAround = 48, kDown = 24;
  Mesh mesh;
  for (uint32_t row = 0; row <= kDown; ++row) {
    for (uint32_t column = 0; column < kAround; ++column) {
      const Vec3f p =
          as<float>(direction_at(radians(90 - 180.0 * row / kDown), radians(360.0 * column / kAround)));
      mesh.positions.push_back({p.x, p.z, p.y * thickness});
      const uint32_t here = row * kAround + column, next = row * kAround + (column + 1) % kAround;
      if (row < kDown)
        mesh.triangles.insert(mesh.triangles.end(),
                              {{here, next, next + kAround}, {here, next + kAround, here + kAround}});
    }
  }
  return mesh;
}

Mesh plane_mesh() {
  Mesh mesh = rectangle_mesh();
  for (Vec3f& position : mesh.positions) position *= 2000.f;
  return mesh;
}

bool is_volume(const Scene& scene, std::optional<uint32_t> material) {
  return material && scene.materials[*material].kind == MaterialKind::kVolume;
}

std::vector<bool> volumes_of(const Scene& scene) {
  std::vector<bool> volumes;
  for (const Object& object : objects_in_time(scene)) volumes.push_back(is_volume(scene, object.material));
  return volumes;
}

RTCRay ray_of(const Vec3f& from, const Vec3f& along, float reach, uint32_t mask) {
  return {from.x, from.y, from.z, 0, along.x, along.y, along.z, 0, reach, mask, 0, 0};
}

struct Crossing {
  float share;   // Of `along`.
  Vec3f normal;  // In the mesh's own space, of any length and on either side.
  uint32_t instance;
};

std::optional<Crossing> first_crossing(RTCScene scene, const Vec3f& from, const Vec3f& along, float reach) {
  RTCRayHit query{ray_of(from, along, reach, kStopsParticles), {}};
  query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
  rtcIntersect1(scene, &query);
  if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID) return {};
  return Crossing{query.ray.tfar, {query.hit.Ng_x, query.hit.Ng_y, query.hit.Ng_z}, query.hit.instID[0]};
}

}  // namespace

const std::vector<Object>& objects_in_time(const Scene& scene) {
  return scene.moving_objects ? *scene.moving_objects : scene.objects;
}

const Mesh& triangles_of(const Object& object) {
  static const Mesh sphere = round_mesh(1), disc = round_mesh(0), plane = plane_mesh();
  switch (object.shape) {
    case Shape::kSphere:
      return sphere;
    case Shape::kDisc:
      return disc;
    case Shape::kPlane:
      return plane;
    case Shape::kRectangle:
      return rectangle_mesh();
    case Shape::kCube:
      return cube_mesh();
    default:
      return *object.mesh;
  }
}

struct Obstacles::Parts {
  struct Mover {
    size_t placement;
    RTCScene mesh;
    Bounds own_box;
    Affine<float> to_world{}, to_local{}, to_world_before{}, to_local_before{};
    Bounds box{}, swept{};  // Empty while its transform is singular.
  };

  Hierarchy new_hierarchy() const {
    Hierarchy hierarchy(rtcNewScene(device.get()), rtcReleaseScene);
    rtcSetSceneFlags(hierarchy.get(), RTC_SCENE_FLAG_ROBUST);
    return hierarchy;
  }

  void commit(RTCScene hierarchy) const {
    rtcCommitScene(hierarchy);
    if (rtcGetDeviceError(device.get()) != RTC_ERROR_NONE)
      throw Error("Embree cannot hold the shapes that effects collide with; free some memory");
  }

  static void attach(RTCScene hierarchy, RTCGeometry geometry, uint32_t id, uint32_t mask) {
    rtcSetGeometryMask(geometry, mask);
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(hierarchy, geometry, id);
    rtcReleaseGeometry(geometry);
  }

  RTCScene hierarchy_of(const Mesh& mesh) {
    if (const auto known = meshes.find(&mesh); known != meshes.end()) return known->second.get();
    RTCGeometry geometry = rtcNewGeometry(device.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
    const auto fill = [&](RTCBufferType type, RTCFormat format, const auto& rows) {
      void* buffer = rtcSetNewGeometryBuffer(geometry, type, 0, format, sizeof rows[0], rows.size());
      if (buffer != nullptr && !rows.empty()) memcpy(buffer, rows.data(), rows.size() * sizeof rows[0]);
    };
    fill(RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, mesh.positions);
    fill(RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, mesh.triangles);
    RTCScene hierarchy = meshes.emplace(&mesh, new_hierarchy()).first->second.get();
    attach(hierarchy, geometry, 0, kStopsParticles | kBlocksShadows);
    commit(hierarchy);
    return hierarchy;
  }

  void add_instance(RTCScene hierarchy, uint32_t id, size_t placement) {
    const Affine<float> to_world = as<float>(placed[placement].transform);
    RTCGeometry instance = rtcNewGeometry(device.get(), RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(instance, hierarchy_of(mesh_of(placement)));
    rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, &to_world);
    attach(hierarchy, instance, id, kStopsParticles | (casts_shadow[placement] ? kBlocksShadows : 0));
  }

  const Mesh& mesh_of(size_t placement) const { return triangles_of(objects[placed[placement].object]); }

  void pose(double at) {
    for (size_t i = 0; i < objects.size(); ++i) posed.objects[i].transform = local_at(objects[i], at);
    placed = placements(posed);
    for (Mover& mover : movers) {
      const Transform& to_world = placed[mover.placement].transform;
      mover.to_world_before = std::exchange(mover.to_world, as<float>(to_world));
      mover.to_local_before = std::exchange(mover.to_local, as<float>(inverse(to_world)));
      mover.swept = std::exchange(mover.box, {});
      if (is_finite(mover.to_local)) mover.box = transformed(mover.own_box, to_world);
      mover.swept = mover.swept.empty() || mover.box.empty() ? Bounds{} : mover.swept;
      if (!mover.swept.empty()) mover.swept.grow(mover.box);
    }
  }

  std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> device{rtcNewDevice(nullptr), rtcReleaseDevice};
  std::vector<Object> objects;
  std::vector<bool> volumes;
  Scene posed;
  std::vector<Placement> placed;
  std::vector<bool> casts_shadow;
  std::map<const Mesh*, Hierarchy> meshes;
  Hierarchy still{nullptr, rtcReleaseScene}, moving{nullptr, rtcReleaseScene};
  std::vector<Affine<float>> still_to_local;
  std::vector<Mover> movers;
  double time = 0;
  float per_second = 0;  // One over the length of the last move.
};

Obstacles::Obstacles(const Scene& scene, double time) : parts_(std::make_unique<Parts>()) {
  Parts& p = *parts_;
  if (!p.device) throw Error("Embree does not start on this CPU");
  p.posed.objects = p.objects = objects_in_time(scene);
  p.volumes = volumes_of(scene);
  p.pose(p.time = time);
  p.still = p.new_hierarchy();
  for_each_identity(p.posed, [&](size_t i, const Identity& identity) {
    p.casts_shadow.push_back(identity.traits.visibility.shadow);
    const Mesh& mesh = p.mesh_of(i);
    if (mesh.triangles.empty() || is_volume(scene, p.placed[i].material)) return;
    if (std::ranges::any_of(identity.objects,
                            [&](uint32_t above) { return bool{p.objects[above].animation}; })) {
      Bounds& box = p.movers.emplace_back(i, p.hierarchy_of(mesh), Bounds{}).own_box;
      for (const Vec3f& position : mesh.positions) box.grow(position);
    } else {
      p.add_instance(p.still.get(), p.still_to_local.size(), i);
      p.still_to_local.push_back(as<float>(inverse(p.placed[i].transform)));
    }
  });
  p.commit(p.still.get());
  p.pose(time);
}

Obstacles::~Obstacles() = default;

bool Obstacles::are_those_of(const Scene& scene) const {
  const auto alike = [](const Object& a, const Object& b) {
    return a.shape == b.shape && a.mesh == b.mesh && a.transform == b.transform && a.parent == b.parent &&
           a.prototype == b.prototype && a.hidden == b.hidden && a.animation == b.animation &&
           a.traits.visibility == b.traits.visibility;
  };
  return std::ranges::equal(parts_->objects, objects_in_time(scene), alike) &&
         parts_->volumes == volumes_of(scene);
}

void Obstacles::move_to(double time) {
  parts_->per_second = static_cast<float>(1 / (time - std::exchange(parts_->time, time)));
  if (!parts_->movers.empty()) parts_->pose(time);
}

std::vector<uint32_t> Obstacles::movers_in(const Bounds& box) const {
  std::vector<uint32_t> found;
  for (uint32_t i = 0; i < parts_->movers.size(); ++i) {
    if (overlap(parts_->movers[i].swept, box)) found.push_back(i);
  }
  return found;
}

std::optional<Contact> Obstacles::sweep(const Vec3f& from, const Vec3f& to,
                                        std::span<const uint32_t> movers) const {
  const auto facing = [](const Crossing& crossing, const Vec3f& along, const Affine<float>& to_local) {
    return normalize_or(to_local.transposed(crossing.normal) * -sign_of(dot(crossing.normal, along)),
                        {0, 1, 0});
  };
  std::optional<Contact> contact;
  float nearest = 1;
  if (const auto crossing = first_crossing(parts_->still.get(), from, to - from, nearest)) {
    const Affine<float>& to_local = parts_->still_to_local[crossing->instance];
    nearest = crossing->share;
    contact = {mix(from, to, nearest), facing(*crossing, to_local.vector(to - from), to_local)};
  }
  for (const uint32_t index : movers) {
    const Parts::Mover& mover = parts_->movers[index];
    if (!overlap(mover.swept, {min(from, to), max(from, to)})) continue;
    const Vec3f start = mover.to_local_before.point(from), along = mover.to_local.point(to) - start;
    const auto crossing = first_crossing(mover.mesh, start, along, nearest);
    if (!crossing) continue;
    nearest = crossing->share;
    const Vec3f local = start + along * nearest, point = mover.to_world.point(local);
    contact = {point, facing(*crossing, along, mover.to_local),
               (point - mover.to_world_before.point(local)) * parts_->per_second};
  }
  return contact;
}

std::optional<float> Obstacles::floor_below(const Vec3f& point) const {
  const auto crossing = first_crossing(parts_->still.get(), point, {0, -1, 0}, kHuge);
  return crossing ? std::optional(point.y - crossing->share) : std::nullopt;
}

void Obstacles::prepare_shadows() {
  Parts& p = *parts_;
  p.moving = p.new_hierarchy();
  for (uint32_t i = 0; i < p.movers.size(); ++i) {
    if (!p.movers[i].box.empty()) p.add_instance(p.moving.get(), i, p.movers[i].placement);
  }
  p.commit(p.moving.get());
}

bool Obstacles::is_shaded(const Vec3f& point, const Vec3f& direction, float reach) const {
  RTCRay ray = ray_of(point, direction, reach, kBlocksShadows);
  rtcOccluded1(parts_->still.get(), &ray);
  if (ray.tfar >= 0 && !parts_->movers.empty()) rtcOccluded1(parts_->moving.get(), &ray);
  return ray.tfar < 0;
}

std::vector<std::pair<const Mesh*, Transform>> Obstacles::shapes_of(uint32_t object) const {
  std::vector<std::pair<const Mesh*, Transform>> shapes;
  for_each_identity(parts_->posed, [&](size_t i, const Identity& identity) {
    if (std::ranges::binary_search(identity.objects, object))
      shapes.emplace_back(&parts_->mesh_of(i), parts_->placed[i].transform);
  });
  return shapes;
}

}  // namespace lambent::effects
