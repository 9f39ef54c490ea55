#include "scene/placements.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "base/memory.h"
#include "scene/blur.h"
#include "scene/graph.h"
#include "scene/names.h"

namespace lambent {
namespace {

// One object on the way down to a placement.
struct Step {
  uint32_t object;
  bool is_prototype;  // Of the object before it, which is otherwise its parent.
};

// Of an object below `above`.
std::shared_ptr<const std::vector<Transform>> poses_of(const Object& object, const Placement& above) {
  const size_t own = object.blur ? object.blur->steps.size() : 0;
  const size_t count = std::max(own, above.poses ? above.poses->size() : 0);
  if (count < 2) return nullptr;
  std::vector<Transform> poses(count);
  for (size_t i = 0; i < count; ++i) {
    const double time = static_cast<double>(i) / static_cast<double>(count - 1);
    poses[i] = (above.poses ? step_at(*above.poses, time) : above.transform) * object.transform;
    if (own > 0) poses[i] = poses[i] * step_at(object.blur->steps, time);
  }
  return std::make_shared<const std::vector<Transform>>(std::move(poses));
}

// The objects as a graph without cycles, in which only the edges that lead to a visible shape remain.
class Hierarchy {
 public:
  explicit Hierarchy(const Scene& scene) : objects_(scene.objects), below_(objects_.size() + 1) {
    link();
    count();
  }

  uint64_t copies() const { return copies_; }

  template <class Visit>
  void for_each_placement(const Visit& visit) const {
    // What lies above the edges that are still to follow.
    struct Level {
      Placement above;
      size_t next_edge;
    };
    std::vector<Level> levels{{{kIdentity, root(), std::nullopt}, 0}};
    while (!levels.empty()) {
      const Placement& above = levels.back().above;
      const size_t edge = levels.back().next_edge++;
      if (edge == below_[above.object].size()) {
        levels.pop_back();
        continue;
      }
      const uint32_t node = below_[above.object][edge];
      const Object& object = objects_[node];
      Placement here{above.transform * object.transform, node,
                     above.material ? above.material : object.material, poses_of(object, above)};
      if (is_shape(object)) {
        visit(here);
        here.material = above.material;
      }
      if (!below_[node].empty()) levels.push_back({std::move(here), 0});
    }
  }

  // In the same order, with the objects that lead to each placement, outermost first.
  template <class Visit>
  void for_each_lineage(const Visit& visit) const {
    std::vector<Step> lineage;
    std::vector<size_t> next_edges{0};
    while (!next_edges.empty()) {
      const uint32_t node = lineage.empty() ? root() : lineage.back().object;
      const size_t edge = next_edges.back()++;
      if (edge == below_[node].size()) {
        next_edges.pop_back();
        if (!lineage.empty()) lineage.pop_back();
        continue;
      }
      const uint32_t next = below_[node][edge];
      lineage.push_back({next, edge == 0 && is_instance(node) && objects_[node].prototype == next});
      next_edges.push_back(0);
      if (is_shape(objects_[next])) visit(lineage);
    }
  }

 private:
  bool is_instance(uint32_t node) const { return node != root() && objects_[node].shape == Shape::kInstance; }
  uint32_t root() const { return static_cast<uint32_t>(objects_.size()); }

  [[noreturn]] void fail(uint32_t index, std::string_view cause) const {
    throw Error(objects_[index].location, "{} {}", part_title("object", objects_[index].name, index), cause);
  }

  void link() {
    for (uint32_t i = 0; i < root(); ++i) {
      const Object& object = objects_[i];
      if (object.parent.value_or(0) >= root()) fail(i, "has a parent that does not exist");
      below_[object.parent.value_or(root())].push_back(i);
      if (object.shape != Shape::kInstance) continue;
      const uint32_t prototype = object.prototype.value_or(root());
      if (prototype >= root()) fail(i, "is an instance of an object that does not exist");
      below_[i].insert(below_[i].begin(), prototype);
    }
  }

  void count() {
    const GraphOrder order = leaves_first(below_);
    if (order.on_cycle) fail(*order.on_cycle, "contains itself; check its parent and the instances below it");
    // In doubles, which cannot wrap around. The steps through groups are limited as well as the
    // shapes, since a long chain of groups that is copied often has few shapes and takes hours.
    std::vector<double> shapes(below_.size()), steps(below_.size());
    for (const uint32_t node : order.nodes) {
      std::vector<uint32_t>& below = below_[node];
      const bool has_prototype = is_instance(node);
      size_t kept = 0;
      for (size_t edge = 0; edge < below.size(); ++edge) {
        const uint32_t next = below[edge];
        if (shapes[next] == 0 || (objects_[next].hidden && !(has_prototype && edge == 0))) continue;
        below[kept++] = next;
        shapes[node] += shapes[next];
        steps[node] += steps[next] + 1;
      }
      below.resize(kept);
      if (node != root() && is_shape(objects_[node])) ++shapes[node];
    }
    if (shapes[root()] > kMostPlacements || steps[root()] > 10 * kMostPlacements) {
      fail(std::ranges::max(below_[root()], {}, [&](uint32_t node) { return steps[node]; }),
           fmt::format("takes the scene past the limit of {} million copies; use fewer nested instances",
                       kMostPlacements / 1'000'000));
    }
    copies_ = static_cast<uint64_t>(shapes[root()]);
  }

  const std::vector<Object>& objects_;
  Graph below_;  // An instance's prototype, then the children. The last node is the scene itself.
  uint64_t copies_ = 0;
};

// Joins an instance's name to those of its copies. No object's own name keeps it, so no two joins are equal.
constexpr char kInstanceMark = '|';

// Objects that share a name are numbered among themselves, so that others do not affect them.
std::vector<std::string> distinct_names(const std::vector<Object>& objects) {
  std::vector<std::string> names = names_of(objects);
  for (std::string& name : names) {
    if (name.empty()) name = "object";
    std::ranges::replace(name, kInstanceMark, '/');
  }
  const std::unordered_set<std::string> given(names.begin(), names.end());
  std::unordered_map<std::string, uint32_t> uses;
  for (std::string& name : names) {
    uint32_t& count = uses[name];
    if (++count == 1) continue;
    while (given.contains(fmt::format("{}#{}", name, count))) ++count;
    name = fmt::format("{}#{}", name, count);
  }
  return names;
}

template <class T>
void sort_distinct(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace

std::vector<uint32_t> parents_first(const std::vector<Object>& objects) {
  Graph above(objects.size());
  for (size_t i = 0; i < objects.size(); ++i) {
    if (objects[i].parent) above[i] = {*objects[i].parent};
  }
  return leaves_first(above).nodes;
}

uint64_t count_placements(const Scene& scene) { return Hierarchy(scene).copies(); }

std::vector<Placement> placements(const Scene& scene) {
  const Hierarchy hierarchy(scene);
  std::vector<Placement> all;
  reserve_large(all, hierarchy.copies());
  uint64_t poses = 0;
  hierarchy.for_each_placement([&](const Placement& placement) {
    if (placement.poses) poses += placement.poses->size();
    if (poses > kMostPoses) {
      throw Error(scene.objects[placement.object].location,
                  "motion blur takes the scene past the limit of {} million poses; shorten the shutter, or "
                  "turn fewer copies",
                  kMostPoses / 1'000'000);
    }
    all.push_back(placement);
  });
  return all;
}

void for_each_identity(const Scene& scene, const std::function<void(size_t, const Identity&)>& visit) {
  const std::vector<std::string> names = distinct_names(scene.objects);
  size_t index = 0;
  Identity identity;
  Hierarchy(scene).for_each_lineage([&](const std::vector<Step>& lineage) {
    identity.name.clear();
    for (size_t i = 1; i < lineage.size(); ++i) {
      if (lineage[i].is_prototype) identity.name.append(names[lineage[i - 1].object]) += kInstanceMark;
    }
    identity.name += names[lineage.back().object];
    identity.asset = names[lineage.front().object];
    identity.traits = scene.objects[lineage.back().object].traits;
    identity.objects.clear();
    for (const Step& step : lineage | std::views::reverse) {
      const Object& object = scene.objects[step.object];
      if (!is_shape(object)) inherit(identity.traits, object.traits);
      if (!object.name.empty()) identity.traits.labels.push_back(object.name);
      identity.objects.push_back(step.object);
    }
    sort_distinct(identity.traits.labels);
    sort_distinct(identity.objects);
    visit(index++, identity);
  });
}

Bounds world_bounds(const Scene& scene) {
  std::unordered_map<const Mesh*, Bounds> mesh_bounds;
  Bounds world;
  Hierarchy(scene).for_each_placement([&](const Placement& placement) {
    const Object& object = scene.objects[placement.object];
    if (object.shape == Shape::kPlane) return;  // It has no bounds.
    const float depth = object.shape == Shape::kDisc || object.shape == Shape::kRectangle ? 0 : 1;
    Bounds local{{-1, -1, -depth}, {1, 1, depth}};
    if (object.shape == Shape::kMesh) {
      const auto [known, is_new] = mesh_bounds.try_emplace(object.mesh.get());
      if (is_new && object.mesh) known->second = bounds_of(*object.mesh);
      local = known->second;
    }
    const bool round = object.shape == Shape::kSphere || object.shape == Shape::kDisc;
    if (!local.empty()) world.grow(transformed(local, placement.transform, round));
  });
  return world;
}

}  // namespace lambent
