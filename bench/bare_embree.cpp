// bare_embree SCENE STRATA: traces STRATA x STRATA camera rays a pixel, and their shadow rays, with nothing
// but Embree's widest packets. Prints the number of rays and the seconds spent in Embree. The scene must hold
// only meshes, and point, spot and directional lights.
#include <embree4/rtcore.h>
#include <tbb/parallel_for.h>

#include <chrono>
#include <cstdio>
#include <cstring>

#include "formats/load.h"
#include "scene/placements.h"

namespace lambent {
namespace {

RTCScene build(RTCDevice device, const Scene& scene) {
  RTCScene result = rtcNewScene(device);
  rtcSetSceneBuildQuality(result, RTC_BUILD_QUALITY_HIGH);
  for (const Placement& placement : placements(scene)) {
    const Mesh* mesh = scene.objects[placement.object].mesh.get();
    if (mesh == nullptr) throw Error("the scene must hold only meshes");
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    auto* positions = static_cast<Vec3f*>(rtcSetNewGeometryBuffer(
        geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(Vec3f), mesh->positions.size()));
    for (const Vec3f& p : mesh->positions) *positions++ = as<float>(placement.transform.point(as<double>(p)));
    std::memcpy(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                        sizeof mesh->triangles[0], mesh->triangles.size()),
                mesh->triangles.data(), sizeof mesh->triangles[0] * mesh->triangles.size());
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(result, geometry);
    rtcReleaseGeometry(geometry);
  }
  rtcCommitScene(result);
  return result;
}

template <class RayHit>
struct Packet {
  static constexpr uint32_t kWidth = sizeof(RayHit{}.ray.tfar) / sizeof(float);
  RayHit query{};
  alignas(64) std::array<int, kWidth> valid{};

  void set(uint32_t i, const Vec3d& from, const Vec3d& along, double reach) {
    const Vec3f o = as<float>(from), d = as<float>(along);
    auto& r = query.ray;
    std::tie(r.org_x[i], r.org_y[i], r.org_z[i]) = std::tuple(o.x, o.y, o.z);
    std::tie(r.dir_x[i], r.dir_y[i], r.dir_z[i]) = std::tuple(d.x, d.y, d.z);
    r.tfar[i] = static_cast<float>(reach);
    r.mask[i] = query.hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
    valid[i] = -1;
  }
};

// Tiles of four pixels across, with every ray at `offset` in its pixel.
template <class RayHit>
std::vector<Packet<RayHit>> camera_rays(const Scene& scene, const Vec2<double>& offset) {
  constexpr uint32_t kWidth = Packet<RayHit>::kWidth;
  const auto [width, height] = scene.settings.film.resolution;
  const Camera& camera = active_camera(scene);
  const PixelProjection p = pixel_projection(camera, scene.settings.film.resolution);
  std::vector<Packet<RayHit>> packets;
  for (uint32_t top = 0; top < height; top += kWidth / 4) {
    for (uint32_t left = 0; left < width; left += 4) {
      Packet<RayHit>& packet = packets.emplace_back();
      for (uint32_t i = 0; i < kWidth; ++i) {
        const uint32_t x = left + i % 4, y = top + i / 4;
        const Vec3d along{(x + offset.x - p.cx) / p.fx, (p.cy - y - offset.y) / p.fy, -1};
        if (x < width && y < height)
          packet.set(i, camera.transform.origin, normalize(camera.transform.vector(along)), kHuge);
      }
    }
  }
  return packets;
}

// From the hits that the light faces and reaches, packed tightly.
template <class RayHit>
std::vector<Packet<RayHit>> shadow_rays(const std::vector<Packet<RayHit>>& hits, const Light& light,
                                        double offset) {
  constexpr uint32_t kWidth = Packet<RayHit>::kWidth;
  std::vector<Packet<RayHit>> packets;
  const bool distant = light.kind == LightKind::kDirectional;
  uint32_t count = 0;
  for (const auto& [query, valid] : hits) {
    const auto& [r, h] = query;
    for (uint32_t i = 0; i < kWidth; ++i) {
      if (valid[i] == 0 || h.geomID[i] == RTC_INVALID_GEOMETRY_ID) continue;
      const Vec3d normal = normalize(Vec3d{h.Ng_x[i], h.Ng_y[i], h.Ng_z[i]});
      const Vec3d point = Vec3d{r.org_x[i], r.org_y[i], r.org_z[i]} +
                          Vec3d{r.dir_x[i], r.dir_y[i], r.dir_z[i]} * double{r.tfar[i]} + normal * offset;
      const Vec3d way = distant ? light.transform.z : light.transform.origin - point;
      const bool in_cone = light.kind != LightKind::kSpot ||
                           dot(normalize(way), light.transform.z) > std::cos(radians(light.outer_angle));
      if (dot(way, normal) <= 0 || !in_cone) continue;
      if (count % kWidth == 0) packets.emplace_back();
      packets.back().set(count++ % kWidth, point, normalize(way), distant ? kHuge : length(way));
    }
  }
  return packets;
}

template <class RayHit>
void measure(const Scene& scene, RTCScene hierarchy, int strata, const auto& intersect,
             const auto& occluded) {
  size_t rays = 0;
  std::chrono::duration<double> spent{};
  const auto trace = [&](std::vector<Packet<RayHit>>& packets, const auto& query) {
    const auto began = std::chrono::steady_clock::now();
    tbb::parallel_for(size_t{0}, packets.size(), [&](size_t i) { query(packets[i]); });
    spent += std::chrono::steady_clock::now() - began;
    for (const Packet<RayHit>& packet : packets) rays += std::ranges::count(packet.valid, -1);
  };
  for (int sample = 0; sample < strata * strata; ++sample) {
    const auto [row, column] = std::div(sample, strata);
    auto packets = camera_rays<RayHit>(scene, {(column + 0.5) / strata, (row + 0.5) / strata});
    trace(packets, [&](Packet<RayHit>& p) { intersect(p.valid.data(), hierarchy, &p.query, nullptr); });
    for (const Light& light : scene.lights) {
      if (light.kind == LightKind::kAmbient || light.kind == LightKind::kBackground) continue;
      auto shadows = shadow_rays(packets, light, scene.settings.render.ray_offset);
      trace(shadows, [&](Packet<RayHit>& p) { occluded(p.valid.data(), hierarchy, &p.query.ray, nullptr); });
    }
  }
  fmt::print("{} {}\n", rays, spent.count());
}

}  // namespace
}  // namespace lambent

int main(int argc, char** argv) try {
  using namespace lambent;
  if (argc != 3) throw Error("usage: bare_embree SCENE STRATA");
  Warnings warnings;
  const Scene scene = read_scene(argv[1], warnings);
  RTCDevice device = rtcNewDevice(nullptr);
  RTCScene hierarchy = build(device, scene);
  if (rtcGetDeviceProperty(device, RTC_DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED) != 0) {
    measure<RTCRayHit16>(scene, hierarchy, std::stoi(argv[2]), rtcIntersect16, rtcOccluded16);
  } else {
    measure<RTCRayHit8>(scene, hierarchy, std::stoi(argv[2]), rtcIntersect8, rtcOccluded8);
  }
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
