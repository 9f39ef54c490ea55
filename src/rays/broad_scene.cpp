#include "rays/broad_scene.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "rays/strands.h"

namespace lambent::rays {
namespace {

// Each is tested against every ray.
constexpr size_t kMostQuadrics = 16;
// A triangle takes about 80 bytes, and 100 more during the build.
constexpr size_t kMostWeight = size_t{1} << 23;
// Those of strands take a third of the time to build.
constexpr size_t kStrandTrianglesPerWeight = 3;

bool is_instance(const ObjectGeometry& object) { return object.mesh != kNone && object.poses != nullptr; }

// Adds the object's class if it is new.
uint32_t class_of(const ObjectGeometry& object, std::vector<BroadClass>& classes) {
  const BroadClass own{object.visibility, object.culled_side};
  const auto index = static_cast<uint32_t>(std::ranges::find(classes, own) - classes.begin());
  if (index == classes.size()) classes.push_back(own);
  return index;
}

// By mesh, a bit for the class of each object that has it.
std::vector<uint32_t> classes_by_mesh(const Shapes& shapes, std::vector<BroadClass>& classes) {
  std::vector<uint32_t> bits(shapes.meshes.size());
  for (const ObjectGeometry& object : shapes.objects) {
    if (object.mesh != kNone && classes.size() <= kMostBroadClasses)
      bits[object.mesh] |= 1u << class_of(object, classes) % kMostBroadClasses;
  }
  return bits;
}

// By mesh: whether each of its instances comes right after one of a certain other mesh and has its pose, and
// that one never comes without it. Such meshes share a tree, which rays enter once.
std::vector<bool> find_followers(const Shapes& shapes, std::span<const uint32_t> classes) {
  std::vector<uint32_t> uses(shapes.meshes.size()), follows(uses.size()), leaders(uses.size(), kNone);
  for (size_t id = 0; id < shapes.objects.size(); ++id) {
    const ObjectGeometry& object = shapes.objects[id];
    if (!is_instance(object)) continue;
    ++uses[object.mesh];
    if (id == 0 || !is_instance(shapes.objects[id - 1]) || !(*shapes.objects[id - 1].poses == *object.poses))
      continue;
    if (leaders[object.mesh] == kNone) leaders[object.mesh] = shapes.objects[id - 1].mesh;
    follows[object.mesh] += leaders[object.mesh] == shapes.objects[id - 1].mesh ? 1 : 0;
  }
  std::vector<bool> followers(uses.size());
  for (size_t mesh = 0; mesh < uses.size(); ++mesh) {
    followers[mesh] = leaders[mesh] != kNone && follows[mesh] == uses[mesh] &&
                      uses[leaders[mesh]] == uses[mesh] && std::has_single_bit(classes[mesh]) &&
                      std::has_single_bit(classes[leaders[mesh]]);
  }
  return followers;
}

// Tighter than the box around the mesh's box, and wide enough for the rounding of a ray that enters.
Bounds bounds_of(const BroadNode& root, const Transform& pose) {
  Bounds box;
  for (uint32_t i = 0; i < kBreadth; ++i) box.grow(transformed(root.box(i), pose));
  if (box.empty()) return box;
  const Vec3f reach = max(abs(box.lower), abs(box.upper)) + abs(as<float>(pose.origin));
  const Vec3f rounding = all_three(max_component(reach) * 8 * kEpsilon);
  return {box.lower - rounding, box.upper + rounding};
}

class Assembly {
 public:
  Assembly(const Shapes& shapes, bool splits, BroadTree& tree)
      : shapes_(shapes), splits_(splits), tree_(tree) {}

  uint32_t add_world() {
    std::vector<uint32_t> objects;
    for (uint32_t id = 0; id < shapes_.objects.size(); ++id) {
      if (shapes_.objects[id].mesh != kNone && !is_instance(shapes_.objects[id])) objects.push_back(id);
    }
    return add(objects, 0);
  }

  uint32_t add_instances() {
    const std::vector<bool> followers = find_followers(shapes_, classes_by_mesh(shapes_, tree_.classes));
    const auto follows = [&](size_t id) {
      return id < shapes_.objects.size() && is_instance(shapes_.objects[id]) &&
             followers[shapes_.objects[id].mesh];
    };
    std::unordered_map<uint64_t, uint32_t> roots;  // By the first mesh and its class.
    std::vector<SourceBox> boxes;
    for (uint32_t id = 0; id < shapes_.objects.size(); ++id) {
      const ObjectGeometry& object = shapes_.objects[id];
      if (!is_instance(object) || follows(id)) continue;
      const auto [root, is_new] =
          roots.try_emplace(uint64_t{object.mesh} << kBroadIndexShift | class_of(object, tree_.classes));
      if (is_new) {
        std::vector parts{id};
        while (follows(parts.back() + 1)) parts.push_back(parts.back() + 1);
        root->second = add(parts, id);
      }
      if (root->second == kEmptyBroadNode) continue;
      boxes.push_back({{}, kBroadInstanceBit | static_cast<uint32_t>(boxes.size())});
      tree_.instances.push_back({{}, root->second, id, {}});
    }
    tbb::parallel_for(size_t{0}, boxes.size(), [&](size_t i) {
      BroadInstance<float>& instance = tree_.instances[i];
      const Affine<float>& pose = *shapes_.objects[instance.first_object].poses;
      instance.to_local = as<float>(inverse(as<double>(pose)));
      instance.to_local.origin = pose.origin;
      boxes[i].bounds = bounds_of(tree_.nodes[instance.root], as<double>(pose));
    });
    return add_broad_tree(boxes, tree_);
  }

  uint32_t join(uint32_t first, uint32_t second) {
    if (first == kEmptyBroadNode || second == kEmptyBroadNode) return first | second;
    const auto boxed = [&](uint32_t root) {
      return SourceBox{bounds_of(tree_.nodes[root], kIdentity), root};
    };
    return add_broad_node(std::array{boxed(first), boxed(second)}, tree_);
  }

 private:
  // One tree over their triangles, without any that have no area.
  uint32_t add(std::span<const uint32_t> objects, uint32_t first_object) {
    std::vector<size_t> starts{0};
    for (const uint32_t id : objects)
      starts.push_back(starts.back() + shapes_.meshes[shapes_.objects[id].mesh].triangle_count);
    std::vector<uint8_t> is_kept(starts.back());
    tbb::parallel_for(size_t{0}, objects.size(), [&](size_t k) {
      constexpr size_t kGrain = 4096;
      const MeshBuffers& mesh = shapes_.meshes[shapes_.objects[objects[k]].mesh];
      tbb::parallel_for(tbb::blocked_range<size_t>(0, mesh.triangle_count, kGrain), [&](const auto& range) {
        for (size_t i = range.begin(); i < range.end(); ++i)
          is_kept[starts[k] + i] = has_area(mesh.corners(i)) ? 1 : 0;
      });
    });
    std::vector<uint32_t> plain_tags, strand_tags;
    plain_tags.reserve(is_kept.size());
    for (size_t k = 0; k < objects.size(); ++k) {
      const uint32_t own_class = class_of(shapes_.objects[objects[k]], tree_.classes);
      const bool has_strands = is_of_strands(shapes_.meshes[shapes_.objects[objects[k]].mesh]);
      std::vector<uint32_t>& tags = has_strands ? strand_tags : plain_tags;
      for (uint32_t i = 0; i < starts[k + 1] - starts[k]; ++i) {
        if (is_kept[starts[k] + i] == 0) continue;
        tags.push_back(static_cast<uint32_t>(tree_.triangles.size()) << kBroadIndexShift | own_class);
        tree_.triangles.push_back({objects[k] - first_object, i});
      }
    }
    const uint32_t plain =
        add_broad_tree({shapes_, first_object, tree_.triangles, plain_tags}, splits_, tree_);
    return join(add_tree_of_strands({shapes_, first_object, tree_.triangles, strand_tags}, tree_), plain);
  }

  const Shapes& shapes_;
  bool splits_;
  BroadTree& tree_;
};

}  // namespace

size_t broad_weight(const Shapes& shapes) {
  if (shapes.quadrics.size() > kMostQuadrics) return 0;
  std::vector<BroadClass> classes;
  const std::vector<uint32_t> mesh_classes = classes_by_mesh(shapes, classes);
  if (classes.size() > kMostBroadClasses) return 0;
  size_t weight = 0, of_strands = 0;
  for (size_t i = 0; i < shapes.meshes.size(); ++i) {
    if (shapes.meshes[i].position_spans > 0) return 0;
    const size_t triangles = shapes.meshes[i].triangle_count * std::popcount(mesh_classes[i]);
    weight += triangles;
    of_strands += is_of_strands(shapes.meshes[i]) ? triangles : 0;
  }
  for (const ObjectGeometry& object : shapes.objects) {
    if (object.poses != nullptr && (object.mesh == kNone || object.pose_spans > 0)) return 0;
    weight += is_instance(object) ? 1 : 0;
  }
  return weight <= kMostWeight ? weight - of_strands + of_strands / kStrandTrianglesPerWeight : 0;
}

BroadTree build_broad_tree(const Shapes& shapes, bool splits) {
  BroadTree tree;
  size_t triangles = 0;
  for (const MeshBuffers& mesh : shapes.meshes) triangles += mesh.triangle_count;
  tree.triangles.reserve(triangles);
  add_broad_node({}, tree);  // kEmptyBroadNode.
  Assembly assembly(shapes, splits, tree);
  const uint32_t world = assembly.add_world();
  tree.root = assembly.join(assembly.add_instances(), world);
  return tree;
}

}  // namespace lambent::rays
