#include "compile/light_tree.h"

#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <span>

namespace lambent::compiler {
namespace {

constexpr int kDeepest = 32;  // A trail has one bit per level.
constexpr int kBins = 12;

Cone merge(const Cone& a, const Cone& b) {
  if (a.angle >= kPi || b.angle >= kPi) return {};
  const float between = std::atan2(length(cross(a.axis, b.axis)), dot(a.axis, b.axis));
  if (between + b.angle <= a.angle) return a;
  if (between + a.angle <= b.angle) return b;
  const float angle = (a.angle + between + b.angle) / 2;
  if (angle >= kPi || between > kPi - 1e-3f) return {};
  const Vec3f towards = normalize_or(b.axis - a.axis * dot(a.axis, b.axis), a.axis);
  const float turn = angle - a.angle;
  return {normalize(a.axis * std::cos(turn) + towards * std::sin(turn)), angle};
}

LightBounds merge(const std::optional<LightBounds>& a, const LightBounds& b) {
  if (!a) return b;
  LightBounds sum = *a;
  sum.box.grow(b.box);
  const auto reach = [&](const LightBounds& part) {
    return length(part.box.centre() - sum.box.centre()) + part.radius;
  };
  sum.radius = std::min(length(sum.box.size()) / 2, std::max(reach(*a), reach(b)));
  sum.normals = merge(a->normals, b.normals);
  sum.emission_angle = std::max(a->emission_angle, b.emission_angle);
  sum.intensity += b.intensity;
  return sum;
}

// Conty Estevez and Kulla's measure: power x surface area x the solid angle of the emission. The
// box's squared diagonal stands for its area, which would be zero for a row of point lights.
float cost(const std::optional<LightBounds>& bounds) {
  if (!bounds) return 0;
  const float normals = bounds->normals.angle;
  const float whole = std::min(normals + bounds->emission_angle, kPi);
  const float directions =
      2 * kPi * (1 - std::cos(normals)) +
      kPi / 2 *
          (2 * (whole - normals) * std::sin(normals) - std::cos(normals - 2 * whole) + std::cos(normals));
  return bounds->intensity * directions * length_squared(bounds->box.size());
}

// Reorders `leaves` and returns the size of the first part.
size_t split(std::span<LightBounds> leaves, int depth) {
  Bounds centres;
  for (const LightBounds& leaf : leaves) centres.grow(leaf.box.centre());
  const Vec3f size = centres.size();
  const int axis = size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
  const auto place = [&](const LightBounds& leaf) { return leaf.box.centre()[axis]; };
  const auto bin_of = [&](const LightBounds& leaf) {
    return static_cast<int>(
        clamp((place(leaf) - centres.lower[axis]) / size[axis] * kBins, 0.f, kBins - 1.f));
  };

  const bool has_room = depth + std::bit_width(leaves.size()) < kDeepest;
  if (leaves.size() > 2 && size[axis] > 0 && has_room) {
    std::array<std::optional<LightBounds>, kBins> bins;
    for (const LightBounds& leaf : leaves) bins[bin_of(leaf)] = merge(bins[bin_of(leaf)], leaf);
    std::array<float, kBins - 1> costs{};
    std::optional<LightBounds> below, above;
    for (int i = 0; i < kBins - 1; ++i) {
      if (const auto& bin = bins[i]) below = merge(below, *bin);
      if (const auto& bin = bins[kBins - 1 - i]) above = merge(above, *bin);
      costs[i] += cost(below);
      costs[kBins - 2 - i] += cost(above);
    }
    const auto last_bin = std::ranges::min_element(costs) - costs.begin();
    const size_t rest =
        std::ranges::partition(leaves, [&](const auto& leaf) { return bin_of(leaf) <= last_bin; }).size();
    if (rest > 0 && rest < leaves.size()) return leaves.size() - rest;
  }
  const size_t half = leaves.size() / 2;
  std::ranges::nth_element(leaves, leaves.begin() + static_cast<ptrdiff_t>(half), {}, place);
  return half;
}

struct Slot {
  uint32_t node;
  uint32_t free;  // Where its descendants go: a subtree of n leaves has 2n - 2 of them.
  uint32_t trail;
  int depth;
};

// NOLINTNEXTLINE(misc-no-recursion): at most kDeepest levels.
LightBounds build(std::span<LightBounds> leaves, const Slot& slot, kernel::FlatScene& flat) {
  LightBounds bounds = leaves.front();
  uint32_t child = slot.free;
  if (leaves.size() == 1) {
    child = kernel::kLeafBit | bounds.light;
    flat.light_trails[bounds.light] = slot.trail;
  } else {
    const auto count = static_cast<uint32_t>(split(leaves, slot.depth));
    LightBounds second{};
    const auto build_first = [&] {
      bounds = build(leaves.first(count), {child, child + 2, slot.trail, slot.depth + 1}, flat);
    };
    const auto build_second = [&] {
      second = build(leaves.subspan(count),
                     {child + 1, child + 2 * count, slot.trail | 1u << slot.depth, slot.depth + 1}, flat);
    };
    if (leaves.size() > 4096) {
      tbb::parallel_invoke(build_first, build_second);
    } else {
      build_first();
      build_second();
    }
    bounds = merge(bounds, second);
  }
  // The slack keeps rounding from shutting out a point that a light just reaches.
  const float normals = std::min(bounds.normals.angle + 1e-3f, kPi);
  flat.light_nodes[slot.node] = {bounds.box.centre(), bounds.radius,
                                 bounds.normals.axis, std::cos(normals),
                                 std::sin(normals),   std::cos(bounds.emission_angle + 1e-2f),
                                 bounds.intensity,    child};
  return bounds;
}

// The spheres of the nodes three levels down, and of the leaves above them.
void collect_spheres(kernel::FlatScene& flat) {
  std::vector<uint32_t> nodes{0};
  for (int level = 0; level < 3; ++level) {
    for (size_t i = nodes.size(); i-- > 0;) {
      const uint32_t child = flat.light_nodes[nodes[i]].child;
      if (child >= kernel::kLeafBit) continue;
      nodes[i] = child;
      nodes.push_back(child + 1);
    }
  }
  for (const uint32_t index : nodes) {
    const auto& node = flat.light_nodes[index];
    flat.light_spheres.push_back(
        {node.centre.x, node.centre.y, node.centre.z, node.radius * 1.001f + 1e-6f * length(node.centre)});
  }
  flat.light_sphere_count = static_cast<uint32_t>(nodes.size());
}

}  // namespace

void build_light_tree(std::vector<LightBounds> leaves, kernel::FlatScene& flat) {
  flat.light_trails.resize(flat.lights.size());
  flat.has_light_tree = !leaves.empty();
  if (leaves.empty()) return;
  flat.light_nodes.resize(2 * leaves.size() - 1);
  build(leaves, {0, 1, 0, 0}, flat);
  if (std::ranges::none_of(flat.lights,
                           [](const auto& light) { return light.flags & kernel::kLightsNothing; }))
    collect_spheres(flat);
}

}  // namespace lambent::compiler
