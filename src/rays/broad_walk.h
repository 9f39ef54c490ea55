#pragma once

// Takes many rays, which go every way, through a broad tree.
//
// Traced one by one, such rays wait on mispredicted branches and on memory. Here they take a step each in
// turn: those at nodes open them and those at leaves test them, with the sixteen children or triangles in the
// lanes; then all pop their stacks, with sixteen rays in the lanes. No step branches on its result, each is
// short enough for the processor to overlap several, and what it reads was prefetched a few rays earlier.

#include <bit>
#include <utility>

#include "rays/course.h"

namespace lambent::rays {

template <class F>
struct Query {
  const Ray<F>& ray;
  Uint<F> visibility;
  Mask<F> active;
};

// F has kBreadth lanes.
template <class F>
class BroadWalk {
 public:
  static constexpr uint32_t kPackets = 16;

  BroadWalk() {
    distances_.fill(kNone);
    instances_.fill(kNone);
    for (uint32_t ray = 0; ray < kRays; ++ray) targets_[ray * kStackSize + kBreadth - kToEnd] = kNone;
  }

  void add(const BroadView& tree, const Query<F>& query, uint32_t packet) {
    const uint32_t first = packet * kBreadth;
    if (!any(query.active)) return;
    const Ray<F>& ray = query.ray;
    const SeenClasses<F> seen = seen_classes<F>(tree, query.visibility);
    put(&courses_[first], course_of(ray.origin, ray.direction, seen));
    if (tree.instances != nullptr) put(&bearings_[first], Bearing<F>{ray.origin, ray.direction, seen});
    store(&found_.distances[first], bits_of(ray.reach));
    store(&found_.tags[first], kNone);
    store(&found_.instances[first], kNone);
    const Uint<F> rays = Lanes<F>::lane_numbers() + first;
    waiting_.append({rays, bottom_of(rays), bottom_of(rays), bits_of(ray.reach), tree.root}, query.active);
  }

  // Finds the nearest hit, or else any, of the rays that have been added. Returns false if a stack would
  // overflow, which takes a pile of boxes that no sound scene has.
  template <bool Nearest>
  bool run(const BroadView& tree) {
    const bool done = tree.instances != nullptr ? run<Nearest, true>(tree) : run<Nearest, false>(tree);
    waiting_.count = entering_.count = 0;
    return done;
  }

  // The class of what each ray has met, or kNone.
  Uint<F> classes_met(uint32_t packet) const {
    const Uint<F> tag = load(&found_.tags[packet * kBreadth]);
    return select(tag == kNone, kNone, tag & (kMostBroadClasses - 1));
  }

  Hit<F> hits(const BroadView& tree, const Query<F>& query, uint32_t packet) const {
    const uint32_t first = packet * kBreadth;
    const Uint<F> tag = load(&found_.tags[first]), within = load(&found_.instances[first]);
    const Mask<F> met = query.active && tag != kNone;
    const F distance = float_from_bits(load(&found_.distances[first]));
    if (!any(met)) return {distance, 0.f, 0.f, kNone, 0u, {0.f, 0.f, 0.f}};
    const auto* names = reinterpret_cast<const uint32_t*>(tree.triangles);
    const Uint<F> name = select(met, tag >> kBroadIndexShift << 1, 0u);
    Uint<F> object = select(met, gather(names, name), kNone);
    Vec3<F> origin = query.ray.origin, direction = query.ray.direction;
    if (const Mask<F> inside = met && within != kNone; any(inside)) {
      const BroadInstance<F> instance = fetch<F>(tree.instances, select(inside, within, 0u));
      origin = select(inside, instance.to_local.vector(origin - instance.to_local.origin), origin);
      direction = select(inside, instance.to_local.vector(direction), direction);
      object = select(inside, instance.first_object + object, object);
    }
    const auto* leaves = reinterpret_cast<const float*>(tree.leaves);
    const Uint<F> place = select(met, load(&found_.places[first]), 0u);
    const auto corner = [&](size_t i) -> Vec3<F> {
      return {gather(leaves + i * kBreadth, place), gather(leaves + (3 + i) * kBreadth, place),
              gather(leaves + (6 + i) * kBreadth, place)};
    };
    const Vec2<F> weights = weights_at(origin, direction, {corner(0), corner(1), corner(2)});
    return {distance, weights.x, weights.y, object, gather(names + 1, name), {0.f, 0.f, 0.f}};
  }

 private:
  static constexpr uint32_t kRays = kPackets * kBreadth;
  static constexpr uint32_t kAbreast = 96;  // Rays on their way at once.
  static constexpr uint32_t kAhead = 5;     // Rays by which prefetching leads.
  // Not a power of two, so that stacks spread over the cache.
  static constexpr uint32_t kStackSize = 15 * kBreadth;
  static constexpr uint32_t kSlackInUlps = 256;  // At least kBoxSlack.
  // How far below the bottom of each stack lie the targets kNone and kEmptyBroadNode.
  static constexpr uint32_t kToEnd = 1, kToEmptyNode = 2;
  static constexpr uint32_t kStopped = 0;  // The reach of a ray that wants any hit, and has one.

  // What it takes to enter an instance. It is a record.
  template <class T>
  struct alignas(kRecordAlignment<T>) Bearing {
    Vec3<T> origin, direction;
    SeenClasses<T> seen;
  };

  // Sixteen rays on their way. Distances are kept as their bits, which sort as they do.
  struct Walkers {
    Uint<F> course;  // The ray's number, plus kRays in an instance.
    // Of its stack. Below the floor lie sixteen empty places, and in an instance the world's entries below
    // those.
    Uint<F> top, floor;
    Uint<F> reach, target;
  };

  template <size_t Size>
  struct List {
    using Column = std::array<uint32_t, Size + kBreadth>;
    alignas(64) Column courses{}, tops{}, floors{}, reaches{}, targets{};
    uint32_t count = 0;

    LM_INLINE Walkers at(uint32_t i) const {
      return {load(&courses[i]), load(&tops[i]), load(&floors[i]), load(&reaches[i]), load(&targets[i])};
    }
    LM_INLINE void append(const Walkers& rays, const Mask<F>& lanes) {
      const uint32_t end = count;
      store_packed(&courses[end], rays.course, lanes);
      store_packed(&tops[end], rays.top, lanes);
      store_packed(&floors[end], rays.floor, lanes);
      store_packed(&reaches[end], rays.reach, lanes);
      store_packed(&targets[end], rays.target, lanes);
      count = end + std::popcount(lane_bits(lanes));
    }
  };
  using Going = List<kAbreast + 2 * kBreadth>;

  LM_INLINE static Uint<F> load(const uint32_t* words) { return Lanes<F>::load(words); }
  LM_INLINE static void store(uint32_t* words, Uint<F> lanes) { memcpy(words, &lanes, sizeof lanes); }
  LM_INLINE static Uint<F> bottom_of(Uint<F> course) {
    return (course & (kRays - 1)) * kStackSize + kBreadth;
  }
  LM_INLINE static Mask<F> lanes_below(uint32_t count) { return Lanes<F>::lane_numbers() < count; }

  LM_INLINE static uint32_t byte_of(const uint32_t& word, int byte) {
    static_assert(std::endian::native == std::endian::little);
    return reinterpret_cast<const uint8_t*>(&word)[byte];
  }

  // Past the end of a list, `index` may be anything.
  template <class Block>
  LM_INLINE static void prefetch(const Block* table, uint32_t index) {
    const uintptr_t start = reinterpret_cast<uintptr_t>(table) + index * sizeof(Block);
#pragma GCC unroll 10
    for (size_t offset = 0; offset < sizeof(Block); offset += 64)
      __builtin_prefetch(reinterpret_cast<const void*>(start + offset));  // NOLINT(performance-no-int-to-ptr)
  }

  template <bool Nearest, bool Instanced>
  bool run(const BroadView& tree) {
    going_[1].count = 0;
    for (uint32_t round = 0, started = 0;; ++round) {
      Going &going = going_[round % 2], &popped = going_[1 - round % 2];
      going.count = 0;
      sort_out(popped, kBroadLeafBit, going);
      const uint32_t leaves = going.count;
      if (tree.sheaves != nullptr) sort_out(popped, kBroadSheafBit, going);
      const uint32_t first_node = going.count;
      sort_out(popped, 0, going);
      for (uint32_t i = 0; i < min(kAhead, leaves); ++i) prefetch(tree.leaves, going.targets[i]);
      if constexpr (Instanced) {
        while (entering_.count >= (going.count < kAbreast / 3 ? 1 : kBreadth)) enter_instances(tree, going);
        const uint32_t before = entering_.count;
        sort_out(popped, kBroadInstanceBit, entering_);
        for (uint32_t i = before; i < entering_.count; ++i) prefetch(tree.instances, entering_.targets[i]);
      }
      for (; started < waiting_.count && going.count + entering_.count < kAbreast; started += kBreadth)
        going.append(waiting_.at(started), lanes_below(waiting_.count - started));
      if (going.count + entering_.count == 0) return true;
      if (first_node > leaves) open_sheaves<Nearest>(tree, going, leaves, first_node);
      test_leaves<Nearest, Instanced>(tree, going, leaves, first_node);
      open_nodes<Nearest>(tree.nodes, going, first_node);
      if (!pop<Nearest, Instanced>(going)) return false;
    }
  }

  template <bool Nearest>
  LM_APART void open_nodes(const BroadNode* nodes, Going& going, size_t first) {
    for (size_t i = first, end = going.count; i < end; ++i) {
      prefetch(nodes, going.targets[i + kAhead]);
      const Course<float>& course = courses_[going.courses[i]];
      const BroadNode& node = nodes[going.targets[i]];
      F enter = 0.f, leave = float_from_bits(going.reaches[i]);
#pragma GCC unroll 3
      for (int axis = 0; axis < 3; ++axis) {
        const auto reaches = [&](size_t plane) {
          const F planes = Lanes<F>::load_floats(reinterpret_cast<const float*>(&node) + plane);
          return (planes - course.origin[axis]) * course.inverse[axis];
        };
        const uint32_t near = byte_of(course.near_planes, axis);
        enter = max(reaches(near), enter);
        leave = min(reaches(near ^ kBreadth), leave);
      }
      push<Nearest>(going.tops[i], node.children, bits_of(enter), enter <= leave * kBoxSlack);
    }
  }

  template <bool Nearest>
  LM_APART void open_sheaves(const BroadView& tree, Going& going, size_t first, size_t end) {
    for (size_t i = first; i < std::min(first + kAhead, end); ++i) prefetch(tree.sheaves, going.targets[i]);
    for (size_t i = first; i < end; ++i) {
      prefetch(tree.sheaves, going.targets[std::min(i + kAhead, end - 1)]);
      const Course<float>& course = courses_[going.courses[i]];
      const BroadSheaf& sheaf = tree.sheaves[going.targets[i]];
      const Uint<F> entries = entries_into<F>(sheaf, course.turned_axes, as<F>(course.turned_origin),
                                              as<F>(course.shear), float_from_bits(going.reaches[i]));
      push<Nearest>(going.tops[i], sheaf.children, entries, entries != kNone);
    }
  }

  template <bool Nearest>
  LM_INLINE void push(uint32_t& top, const std::array<uint32_t, kBreadth>& children, Uint<F> entries,
                      const Mask<F>& met) {
    const uint32_t place = top;
    if constexpr (Nearest) store_packed(&distances_[place], entries, met);
    store_packed(&targets_[place], load(children.data()), met);
    top = place + std::popcount(lane_bits(met));
  }

  LM_INLINE static TurnedCorners<F> corners_of(const BroadLeaf& leaf, const Course<float>& course) {
    const auto corner = [&](size_t i) -> Vec3<F> {
      const auto row = [&](int axis) {
        return Lanes<F>::load_floats(reinterpret_cast<const float*>(&leaf) +
                                     byte_of(course.turned_axes, axis) + i * kBreadth);
      };
      return {row(0), row(1), row(2)};
    };
    return {corner(0), corner(1), corner(2)};
  }

  // Most rays pierce none of a leaf's triangles, and only the others go on to their distances.
  template <bool Nearest, bool Instanced>
  LM_APART void test_leaves(const BroadView& tree, Going& going, uint32_t count, uint32_t first_node) {
    const BroadLeaf* leaves = tree.leaves;
    typename Going::Column piercing;  // A ray's place, above its lanes.
    uint32_t end = 0;
    for (size_t i = 0; i < count; ++i) {
      prefetch(leaves, going.targets[std::min<size_t>(i + kAhead, count - 1)]);
      const Course<float>& course = courses_[going.courses[i]];
      const uint32_t lanes = lane_bits(pierces(as<F>(course.turned_origin), as<F>(course.shear),
                                               corners_of(leaves[going.targets[i]], course)));
      piercing[end] = i << kBreadth | lanes;
      end += lanes != 0 ? 1 : 0;
    }
    for (uint32_t i = 0; i < kAhead; ++i) prefetch(tree.nodes, going.targets[first_node + i]);
    for (const uint32_t place_and_lanes : std::span(piercing).first(end)) {
      const uint32_t i = place_and_lanes >> kBreadth;
      const BroadLeaf& leaf = leaves[going.targets[i]];
      const Course<float>& course = courses_[going.courses[i]];
      const F distance = distance_to<F>(as<F>(course.turned_origin), as<F>(course.shear),
                                        {course.seen.along, course.seen.against}, corners_of(leaf, course),
                                        load(leaf.tags.data()));
      const Mask<F> met = Lanes<F>::mask_from_bits(place_and_lanes) && distance > 0.f &&
                          distance <= float_from_bits(going.reaches[i]);
      if constexpr (Nearest) {
        keep_nearest<Instanced>(going, i, leaf, select(met, bits_of(distance), kNone));
      } else {
        const uint32_t none = static_cast<uint32_t>(any(met)) - 1;
        found_.tags[going.courses[i] % kRays] =
            leaf.tags[lowest_bit(lane_bits(met) | 1u << (kBreadth - 1))] | none;
        going.reaches[i] &= none;
      }
    }
  }

  // Of two at one distance, the first in the scene wins.
  template <bool Instanced>
  LM_INLINE void keep_nearest(Going& going, uint32_t i, const BroadLeaf& leaf, Uint<F> distances) {
    const Uint<F> nearest = least(distances);
    const uint32_t which = lowest_bit(lane_bits(distances == nearest)), course = going.courses[i];
    const uint32_t instance = Instanced ? instances_[course] : kNone;
    const auto key = [](uint32_t distance, uint32_t tag) { return uint64_t{distance} << 32 | tag; };
    const uint64_t old = key(going.reaches[i], found_.tags[course % kRays]) +
                         (Instanced && instance < found_.instances[course % kRays] ? 1 : 0);
    // A loser is written to a spare row.
    const uint32_t wins = -static_cast<uint32_t>(key(lane(nearest, 0), leaf.tags[which]) < old);
    const uint32_t row = kRays ^ ((kRays ^ course % kRays) & wins);
    found_.distances[row] = lane(nearest, 0);
    found_.tags[row] = leaf.tags[which];
    found_.places[row] = going.targets[i] * uint32_t{sizeof leaf / 4} + which;
    if constexpr (Instanced) found_.instances[row] = instance;
    going.reaches[i] = min(going.reaches[i], lane(nearest, 0));
  }

  // Gives each ray its next target, or kNone if it has finished. For the nearest hit, that is the nearest of
  // its top sixteen, or the empty node after dropping them all if that is out of reach.
  template <bool Nearest, bool Instanced>
  LM_APART bool pop(Going& rays) {
    const uint32_t count = rays.count;
    Mask<F> overflows = false;
    alignas(64) typename Going::Column places, lasts;
    for (uint32_t i = 0; i < count; i += kBreadth) {
      auto [course, top, floor, reach, target] = rays.at(i);
      const Uint<F> bottom = bottom_of(course);
      top = select(lanes_below(count - i) && (Mask<F>(Nearest) || reach != kStopped), top, bottom);
      overflows = overflows || top - bottom > kStackSize - 3 * kBreadth;
      if constexpr (Instanced) {
        const Mask<F> leaves = top == floor && course >= kRays;
        top = select(leaves, top - kBreadth, top);
        floor = select(leaves, bottom, floor);
        store(&rays.courses[i], select(leaves, course - kRays, course));
        store(&rays.floors[i], floor);
      }
      if constexpr (Nearest) {
        const Uint<F> window = top - kBreadth;
        store(&places[i], window);
        const Uint<F> nearest = least_of_each([&](int ray) {
          return (load(&distances_[places[i + ray]]) & ~(kBreadth - 1)) | Lanes<F>::lane_numbers();
        });
        const Mask<F> in_reach = nearest <= reach + kSlackInUlps;
        const Uint<F> rest = select(top > bottom, max(window, floor), bottom);
        const Uint<F> otherwise = bottom - select(rest > bottom, kToEmptyNode, kToEnd);
        store(&places[i], select(in_reach, window + (nearest & (kBreadth - 1)), otherwise));
        store(&lasts[i], select(in_reach, top - 1u, otherwise));
        store(&rays.tops[i], select(in_reach, top - 1u, rest));
      } else {
        store(&rays.targets[i], gather(targets_.data(), top - 1u));
        store(&rays.tops[i], top - 1u);
      }
    }
    for (size_t i = 0; Nearest && i < count; ++i) {
      const uint32_t place = places[i], last = lasts[i];
      rays.targets[i] = std::exchange(targets_[place], targets_[last]);
      distances_[place] = distances_[last];
    }
    return !any(overflows);
  }

  // Adds to `to` those whose targets are of one kind, and takes that kind's bit off.
  template <class To>
  LM_INLINE static void sort_out(const Going& from, uint32_t kind, To& to) {
    for (uint32_t i = 0, count = from.count; i < count; i += kBreadth) {
      Walkers rays = from.at(i);
      rays.target ^= kind;
      to.append(rays, rays.target < kBroadSheafBit && lanes_below(count - i));
    }
  }

  // Takes the last sixteen that wait for it into their instances' spaces.
  LM_APART void enter_instances(const BroadView& tree, Going& going) {
    const uint32_t count = min(kBreadth, entering_.count), first = entering_.count -= count;
    const Walkers rays = entering_.at(first);
    const Mask<F> lanes = lanes_below(count);
    const BroadInstance<F> instance = fetch<F>(tree.instances, select(lanes, rays.target, 0u));
    const Bearing<F> world = fetch<F>(bearings_.data(), rays.course & (kRays - 1));
    const Affine<F>& to_local = instance.to_local;
    std::array<Course<float>, kBreadth> courses;
    put(courses.data(), course_of(to_local.vector(world.origin - to_local.origin),
                                  to_local.vector(world.direction), world.seen));
    for (uint32_t i = 0; i < count; ++i) {
      const uint32_t course = entering_.courses[first + i] + kRays;
      courses_[course] = courses[i];
      instances_[course] = entering_.targets[first + i];
      store(&distances_[entering_.tops[first + i]], kNone);
    }
    going.append({rays.course + kRays, rays.top + kBreadth, rays.top + kBreadth, rays.reach, instance.root},
                 lanes);
  }

  alignas(64) std::array<Course<float>, size_t{2} * kRays> courses_{};  // In the world, then in instances.
  std::array<uint32_t, size_t{2} * kRays> instances_;                   // By course.
  std::array<Bearing<float>, kRays> bearings_{};
  alignas(64) std::array<uint32_t, size_t{kRays} * kStackSize> distances_, targets_{};
  // Each ray's nearest hit so far. A place is where its first coordinate lies among the leaves' words.
  struct {
    alignas(64) std::array<uint32_t, kRays + kBreadth> distances, tags, places, instances;
  } found_{};
  List<kRays> waiting_;
  std::array<Going, 2> going_;  // Those at leaves, at sheaves and at nodes, in this round and the last.
  Going entering_;
};

}  // namespace lambent::rays
