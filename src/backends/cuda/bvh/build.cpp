#include "backends/cuda/bvh/build.h"

#include "backends/cuda/bvh/collapse.h"
#include "base/diagnostics.h"

namespace lambent::cuda {
namespace {

// Spatial splits speed up rays, but take several times as long to build.
constexpr size_t kMostTrianglesForSplits = 2'000'000;
// Embree leaves out whatever lies further away than this, and so does this hierarchy.
constexpr float kFurthest = 1.8e18f;

// What one tree is built over.
struct Shapes {
  std::vector<Primitive> primitives;
  std::vector<Bounds> boxes;
  bool deforms = false;

  void add(const Primitive& primitive, const Bounds& box) {
    if (box.empty() || !(max_component(max(abs(box.lower), abs(box.upper))) < kFurthest)) return;
    primitives.push_back(primitive);
    boxes.push_back(box);
  }
};

// With room for the rounding of a ray on its way into the instance.
Bounds placed(const Bounds& box, const Affine<float>& map) {
  if (box.empty()) return box;
  const Affine<float> magnitudes{abs(map.x), abs(map.y), abs(map.z), abs(map.origin)};
  const Vec3f rounding = magnitudes.point(max(abs(box.lower), abs(box.upper))) * (16 * kEpsilon);
  const Bounds exact = transformed(box, as<double>(map));
  return {exact.lower - rounding, exact.upper + rounding};
}

uint32_t culling_flags(const kernel::Body<float>& body) {
  const float side = kernel::side_to_cull(body);
  return side > 0 ? kCullsClockwise : side < 0 ? kCullsAnticlockwise : 0;
}

class Builder {
 public:
  explicit Builder(const kernel::FlatScene& scene) : scene_(scene), prototypes_(scene.meshes.size()) {
    for (const kernel::Mesh& mesh : scene.meshes) triangle_count_ += mesh.triangle_count;
    if (!device_) throw Error("cannot start Embree: {}", rtcGetErrorString(rtcGetDeviceError(nullptr)));
  }

  Bvh build() {
    bvh_.nodes.resize(1);
    Shapes top;
    for (uint32_t object = 0; object < scene_.bodies.size(); ++object) {
      const kernel::Body<float>& body = scene_.bodies[object];
      const uint32_t mesh = scene_.body_meshes[object],
                     flags = scene_.visibilities[object] | culling_flags(body);
      if (mesh == kNone) continue;
      if ((body.flags & kernel::kIsInstance) != 0) {
        const Prototype& shared = prototype(mesh);
        top.add({{}, flags | kInstanceFlag, {}, object, {}, shared.root}, swept(shared.bounds, object));
      } else {
        add_triangles(scene_.meshes[mesh], flags, object, top);
      }
    }
    for (uint32_t i = 0; i < scene_.quadrics.size(); ++i) {
      const Quadric& quadric = scene_.quadrics[i];
      top.add({{}, scene_.visibilities[quadric.object] | kQuadricFlag, {}, quadric.object, {}, i},
              quadric.bounds);
    }
    // A ray stacks an entry for each level, and two to enter an instance.
    if (add_tree(top, 0) + 2 + deepest_prototype_ > kStackSize) {
      throw Error("the scene's shapes are nested too deeply for the GPU; use the device 'cpu'");
    }
    return std::move(bvh_);
  }

 private:
  struct Prototype {
    uint32_t root = kNone;
    Bounds bounds;
  };

  Bounds swept(const Bounds& local, uint32_t instance) const {
    if (!scene_.has_motion) return placed(local, scene_.transforms[scene_.bodies[instance].transform]);
    const kernel::Movement<float>& movement = scene_.movements[instance];
    Bounds box;
    for (uint32_t step = 0; step <= movement.pose_spans; ++step)
      box.grow(placed(local, scene_.transforms[movement.first_pose + step]));
    return box;
  }

  void add_triangles(const kernel::Mesh& mesh, uint32_t flags, uint32_t object, Shapes& shapes) const {
    const auto corner = [&](uint32_t vertex) { return scene_.vertices[mesh.first_vertex + vertex].position; };
    for (uint32_t i = 0; i < mesh.triangle_count; ++i) {
      const kernel::Triangle<float>& triangle = scene_.triangles[mesh.first_triangle + i];
      const Vec3f a = corner(triangle.a), b = corner(triangle.b), c = corner(triangle.c);
      Bounds box{min(min(a, b), c), max(max(a, b), c)};
      for (uint32_t step = 1; step <= mesh.vertex_spans; ++step) {
        for (const uint32_t vertex : {triangle.a, triangle.b, triangle.c})
          box.grow(corner(step * mesh.vertex_count + vertex));
      }
      shapes.add({a, flags, b, object, c, i}, box);
    }
  }

  const Prototype& prototype(uint32_t mesh) {
    Prototype& result = prototypes_[mesh];
    if (result.root != kNone) return result;
    Shapes shapes;
    shapes.deforms = scene_.meshes[mesh].vertex_spans > 0;
    add_triangles(scene_.meshes[mesh], (shapes.deforms ? kDeformsFlag : 0) | (kDeformsFlag - 1), kNone,
                  shapes);
    for (const Bounds& box : shapes.boxes) result.bounds.grow(box);
    result.root = static_cast<uint32_t>(bvh_.nodes.size());
    bvh_.nodes.emplace_back();
    deepest_prototype_ = max(deepest_prototype_, add_tree(shapes, result.root));
    return result;
  }

  uint32_t add_tree(const Shapes& shapes, uint32_t root) {
    if (shapes.boxes.empty()) return 1;
    BinaryTree tree(
        device_.get(), shapes.primitives, shapes.boxes,
        !shapes.deforms && std::max(triangle_count_, shapes.boxes.size()) <= kMostTrianglesForSplits);
    return collapse(tree.root(), shapes.primitives, root, bvh_);
  }

  const kernel::FlatScene& scene_;
  std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> device_{rtcNewDevice(nullptr), rtcReleaseDevice};
  std::vector<Prototype> prototypes_;
  size_t triangle_count_ = 0;
  uint32_t deepest_prototype_ = 0;
  Bvh bvh_;
};

}  // namespace

Bvh build_bvh(const kernel::FlatScene& scene) { return Builder(scene).build(); }

}  // namespace lambent::cuda
