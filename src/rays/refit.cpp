#include "rays/refit.h"

#include <algorithm>
#include <atomic>

#include "base/memory.h"
#include "rays/draft.h"
#include "rays/pieces.h"
#include "rays/strands.h"

namespace lambent::rays {
namespace {

// The tree names the triangles that had area, in order.
bool any_gained_area(const BroadTree& tree, const Shapes& shapes, const std::vector<bool>& moved) {
  auto name = tree.triangles.begin();
  for (uint32_t object = 0; object < moved.size(); ++object) {
    if (!moved[object]) continue;
    const MeshBuffers& mesh = shapes.meshes[shapes.objects[object].mesh];
    name = std::ranges::lower_bound(name, tree.triangles.end(), object, {}, &BroadTriangle::object);
    for (uint32_t i = 0; i < mesh.triangle_count; ++i) {
      if (name != tree.triangles.end() && name->object == object && name->index == i) {
        ++name;
      } else if (has_area(mesh.corners(i))) {
        return true;
      }
    }
  }
  return false;
}

class Fitter {
 public:
  Fitter(BroadTree& tree, const Shapes& shapes, const std::vector<bool>& moved)
      : tree_(tree), shapes_(shapes), moved_(moved) {}

  // It has about so many `leaves` below it.
  Bounds fit(BroadNode& node, size_t leaves) {
    for_each_child(leaves, kBreadth, [&](uint32_t i) {
      const uint32_t child = node.children[i];
      if (child == kEmptyBroadNode) return;
      node.set(i,
               child < kBroadSheafBit  ? fit(tree_.nodes[child], leaves / (kBreadth / 2))
               : child < kBroadLeafBit ? fit_sheaf(child ^ kBroadSheafBit, node.box(i))
                                       : fit(tree_.leaves[child ^ kBroadLeafBit], node.box(i)),
               child);
    });
    Bounds whole;
    for (uint32_t i = 0; i < kBreadth; ++i) whole.grow(node.box(i));
    return whole;
  }

  bool any_lost_area() const { return any_lost_area_; }

 private:
  Bounds fit(BroadLeaf& leaf, const Bounds& before) {
    // Tags ascend, so only the first can be 0 and in use.
    const auto count = static_cast<uint32_t>(std::ranges::find(leaf.tags.begin() + 1, leaf.tags.end(), 0u) -
                                             leaf.tags.begin());
    if (!any_moved(std::span(leaf.tags).first(count))) return before;
    Span whole;
    for (uint32_t i = 0; i < count; ++i) whole.grow(span_of(renew(leaf, i)));
    return whole.bounds();
  }

  // Sheaves share leaves, but not their lanes.
  Bounds fit_sheaf(uint32_t index, const Bounds& before) {
    BroadSheaf& sheaf = tree_.sheaves[index];
    bool has_moved = false;
    for (uint32_t i = 0; i < kBreadth && sheaf.children[i] != kEmptyBroadNode; ++i) {
      const BroadLeaf& leaf = tree_.leaves[sheaf.children[i] ^ kBroadLeafBit];
      const auto [first, count] = tree_.sheaf_lanes[index][i];
      has_moved = has_moved || any_moved(std::span(leaf.tags).subspan(first, count));
    }
    if (!has_moved) return before;
    Span whole;
    for (uint32_t i = 0; i < kBreadth && sheaf.children[i] != kEmptyBroadNode; ++i) {
      const auto [first, count] = tree_.sheaf_lanes[index][i];
      std::array<std::array<Vec3f, 3>, kBreadth> step;
      for (uint32_t k = 0; k < count; ++k) {
        step[k] = renew(tree_.leaves[sheaf.children[i] ^ kBroadLeafBit], first + k);
        whole.grow(span_of(step[k]));
      }
      sheaf.set(i, capsule_around(std::span(step).first(count)), sheaf.children[i]);
    }
    return whole.bounds();
  }

  const BroadTriangle& name_of(uint32_t tag) const { return tree_.triangles[tag >> kBroadIndexShift]; }

  bool any_moved(std::span<const uint32_t> tags) const {
    return std::ranges::any_of(tags, [&](uint32_t tag) { return moved_[name_of(tag).object]; });
  }

  std::array<Vec3f, 3> renew(BroadLeaf& leaf, uint32_t lane) {
    const auto [object, index] = name_of(leaf.tags[lane]);
    const std::array corners = shapes_.corners(object, index);
    if (!has_area(corners)) any_lost_area_ = true;
    leaf.set(lane, corners);
    return corners;
  }

  BroadTree& tree_;
  const Shapes& shapes_;
  const std::vector<bool>& moved_;
  std::atomic<bool> any_lost_area_ = false;
};

std::vector<float> areas_of(const BroadTree& tree) {
  std::vector<float> areas(tree.nodes.size() * kBreadth);
  for (size_t i = 0; i < areas.size(); ++i)
    areas[i] = span_of(tree.nodes[i / kBreadth].box(i % kBreadth)).area();
  return areas;
}

// Each box counts alike, or a wide floor would hide what became of everything else.
bool is_loose(const BroadTree& tree) {
  constexpr double kMostGrowth = 1.3;
  const std::vector<float> areas = areas_of(tree);
  double excess = 0;
  for (size_t i = 0; i < areas.size(); ++i) {
    if (tree.built_areas[i] > 0) excess += areas[i] / tree.built_areas[i] - kMostGrowth;
  }
  return excess > 0;
}

}  // namespace

std::optional<BroadTree> refitted(const BroadTree& tree, const Shapes& shapes,
                                  const std::vector<bool>& moved) {
  if (any_gained_area(tree, shapes, moved)) return {};
  BroadTree fitted{tree.nodes,
                   {},
                   tree.sheaves,
                   tree.sheaf_lanes,
                   tree.triangles,
                   {},
                   tree.classes,
                   tree.root,
                   tree.built_areas.empty() ? areas_of(tree) : tree.built_areas};
  fitted.leaves.reserve(tree.leaves.size());
  provide_pages(fitted.leaves.data(), tree.leaves.size() * sizeof(BroadLeaf));
  fitted.leaves.assign(tree.leaves.begin(), tree.leaves.end());
  Fitter fitter(fitted, shapes, moved);
  fitter.fit(fitted.nodes[fitted.root], fitted.leaves.size());
  if (fitter.any_lost_area() || is_loose(fitted)) return {};
  return fitted;
}

}  // namespace lambent::rays
