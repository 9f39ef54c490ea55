#include "compile/light_tree.h"

#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <bit>
#include <span>

namespace lambent::compiler {
namespace {

constexpr int kDeepest = 32;  // A trail has one bit per level.
constexpr int kBins = 8;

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

// What a split is judged by.
struct Bin {
  Bounds box;
  Vec3f facing{};  // Summed by power.
  float power = 0;

  void add(const Bin& other) {
    box.grow(other.box);
    facing += other.facing;
    power += other.power;
  }

  // After Conty Estevez and Kulla: power x size x the spread of the emission.
  float cost() const {
    return power > 0 ? length_squared(box.size()) * (4 * power - 3 * length(facing / power) * power) : 0;
  }
};

// Lights are split by a coordinate of their place, or of the way that they face.
constexpr int kKeys = 6;
float key_of(const LightBounds& leaf, int key) { return key < 3 ? leaf.centre[key] : leaf.facing[key - 3]; }

// Reorders `leaves` and returns the size of the first part.
size_t split(std::span<LightBounds> leaves, int depth) {
  Bounds centres, facings;
  for (const LightBounds& leaf : leaves) {
    centres.grow(leaf.centre);
    facings.grow(leaf.facing);
  }
  const auto range_of = [&](int key) -> Vec2f {
    const Bounds& all = key < 3 ? centres : facings;
    return {all.lower[key % 3], all.size()[key % 3]};
  };
  const auto bin_of = [](float value, const Vec2f& range) {
    return static_cast<int>(clamp((value - range.x) / range.y * kBins, 0.f, kBins - 1.f));
  };

  float least = std::numeric_limits<float>::infinity();
  int best_key = -1, last_bin = 0;
  const bool has_room = depth + std::bit_width(leaves.size()) < kDeepest;
  for (int key = 0; key < kKeys && leaves.size() > 2 && has_room; ++key) {
    const Vec2f range = range_of(key);
    if (range.y <= (key < 3 ? 0 : 0.1f)) continue;
    std::array<Bin, kBins> bins;
    for (const LightBounds& leaf : leaves)
      bins[bin_of(key_of(leaf, key), range)].add({leaf.box, leaf.facing * leaf.power, leaf.power});
    std::array<float, kBins - 1> costs{};
    Bin below, above;
    for (int i = 0; i < kBins - 1; ++i) {
      below.add(bins[i]);
      above.add(bins[kBins - 1 - i]);
      costs[i] += below.cost();
      costs[kBins - 2 - i] += above.cost();
    }
    const auto best = std::ranges::min_element(costs);
    if (!(*best < least)) continue;
    least = *best;
    best_key = key;
    last_bin = static_cast<int>(best - costs.begin());
  }
  if (best_key >= 0) {
    const Vec2f range = range_of(best_key);
    const auto is_first = [&](const auto& leaf) { return bin_of(key_of(leaf, best_key), range) <= last_bin; };
    const size_t rest = std::ranges::partition(leaves, is_first).size();
    if (rest > 0 && rest < leaves.size()) return leaves.size() - rest;
  }
  const Vec3f size = centres.size();
  const int axis = size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
  const size_t half = leaves.size() / 2;
  std::ranges::nth_element(leaves, leaves.begin() + static_cast<ptrdiff_t>(half), {},
                           [&](const LightBounds& leaf) { return leaf.centre[axis]; });
  return half;
}

LightBounds merge(const LightBounds& a, const LightBounds& b) {
  LightBounds sum = a;
  sum.box.grow(b.box);
  sum.power = a.power + b.power;
  const float share = b.power / sum.power, both = share * (a.power / sum.power);
  const Vec3f apart = b.centre - a.centre;
  sum.centre = mix(a.centre, b.centre, share);
  sum.facing = mix(a.facing, b.facing, share);
  sum.variance = mix(a.variance, b.variance, share) + both * length_squared(apart);
  sum.depth_variance = mix(a.depth_variance, b.depth_variance, share) +
                       both * (square(dot(a.facing, apart)) + square(dot(b.facing, apart))) / 2;
  sum.beam = merge(a.beam, b.beam);
  return sum;
}

// The slack keeps rounding from shutting out a point that a light just reaches.
kernel::LightNode<float> node_of(const LightBounds& lights, uint32_t child) {
  const Vec3f reach = max(lights.box.upper - lights.centre, lights.centre - lights.box.lower);
  const float facing = length(lights.facing);
  // The kernel's cone is around the way that they face.
  const float turn = std::acos(clamp(ratio_or_zero(dot(lights.facing, lights.beam.axis), facing), -1.f, 1.f));
  const float angle = lights.beam.angle + turn + 1e-2f;
  const bool is_narrow = angle < kPi / 2;
  return {lights.centre,
          lights.power,
          lights.facing,
          child,
          reach * 1.001f + abs(lights.centre) * 1e-6f,
          lights.variance / 2,
          lights.depth_variance,
          max(1 - square(facing), 0.f) / 4 + 1e-5f,
          is_narrow ? std::cos(angle) : -1,
          is_narrow ? std::sin(angle) : 0};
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
  flat.light_nodes[slot.node] = node_of(bounds, child);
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
    float radius = length(node.reach);
    if (node.child >= kernel::kLeafBit) {
      const uint32_t kind = flat.lights[node.child ^ kernel::kLeafBit].flags & kernel::kLightKindBits;
      if (static_cast<kernel::LightKind>(kind) == kernel::LightKind::kSphere)
        radius = max_component(node.reach);
    }
    flat.light_spheres.push_back({node.centre.x, node.centre.y, node.centre.z, radius});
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
