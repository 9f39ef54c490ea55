#include "rays/draft.h"

#include <tbb/parallel_reduce.h>

#include <algorithm>
#include <atomic>
#include <optional>

#include "base/memory.h"
#include "rays/pieces.h"

namespace lambent::rays {
namespace {

constexpr int kBins = 16;
constexpr size_t kGrain = 4096;  // The fewest pieces that are worth a task.
// Cuts are tried where the sides of a split overlap by these shares of their group's area and of the tree's.
// A fifth of the first makes staircase's rays 3% faster, and the build 45% slower.
constexpr float kOverlapOfGroup = 0.1f, kOverlapOfTree = 5e-6f;

// Adds up what add(sum, first, end) makes of runs of `count` things. The order must not matter.
template <class Sum, class Add>
Sum sum_over(size_t count, const Add& add) {
  if (count < 2 * kGrain) {
    Sum sum;
    add(sum, 0, count);
    return sum;
  }
  return tbb::parallel_reduce(
      tbb::blocked_range<size_t>(0, count, kGrain), Sum{},
      [&](const auto& range, Sum sum) {
        add(sum, range.begin(), range.end());
        return sum;
      },
      [](Sum a, const Sum& b) {
        a.merge(b);
        return a;
      });
}

struct Extent {
  Span whole, centres;

  void add(const Piece& piece) {
    whole.grow(piece.span());
    centres.grow(piece.centre());
  }
  void merge(const Extent& other) {
    whole.grow(other.whole);
    centres.grow(other.centres);
  }
};

// Pieces go to and fro between two arrays. A group has the same rows of each to itself, with some to spare.
struct Group : Extent {
  std::span<Piece> pieces, room;
  Piece* other_room;
};

// Slices a span evenly along each axis.
struct Ruler {
  using Slices [[gnu::vector_size(16)]] = int32_t;

  explicit Ruler(const Span& span) : origin(span.lower), step((span.upper - span.lower) / kBins) {
    scale = step > 1e-30f ? 1 / step : Corner{};
    scale[3] = 0;
  }
  Slices slices(Corner point) const {
    return __builtin_convertvector(lesser((point - origin) * scale, Corner{} + (kBins - 1)), Slices);
  }
  float start(int axis, int slice) const { return origin[axis] + step[axis] * static_cast<float>(slice); }

  Corner origin, step, scale;
};

struct Bins {
  std::array<std::array<Span, kBins>, 3> spans{};
  std::array<std::array<uint32_t, kBins>, 3> counts{};

  void add(int axis, int slice, const Span& span) {
    spans[axis][slice].grow(span);
    ++counts[axis][slice];
  }
  void merge(const Bins& other) {
    for (int i = 0; i < 3 * kBins; ++i) {
      spans[i / kBins][i % kBins].grow(other.spans[i / kBins][i % kBins]);
      counts[i / kBins][i % kBins] += other.counts[i / kBins][i % kBins];
    }
  }
};

// Pieces by the slice in which they begin, and by that in which they end.
struct Ends {
  Bins first, last;

  void merge(const Ends& other) {
    first.merge(other.first);
    last.merge(other.last);
  }
};

// At the start of a slice.
struct Split {
  float cost = INFINITY;
  int axis = 0, slice = 0;
  float overlap = 0;
};

class Drafter {
 public:
  // It cuts the items only if it is given their `triangles`.
  Drafter(uint32_t leaf_size, const NamedTriangles* triangles)
      : leaf_size_(leaf_size), leaf_shift_(std::countr_zero(leaf_size)), triangles_(triangles) {}

  template <class SpanOf>
  Draft draft(size_t count, const SpanOf& span_at) {
    const size_t room = triangles_ != nullptr ? count + count / 2 : count;
    const auto rows = std::make_unique_for_overwrite<Piece[]>(2 * room);
    provide_pages(rows.get(), 2 * room * sizeof(Piece));
    const auto extent = sum_over<Extent>(count, [&](Extent& sum, size_t first, size_t end) {
      for (size_t i = first; i < end; ++i) sum.add(rows[i] = Piece::of(span_at(i), static_cast<uint32_t>(i)));
    });
    whole_area_ = extent.whole.area();
    return node({extent, {rows.get(), count}, {rows.get(), room}, rows.get() + room}, 0);
  }

 private:
  using Halves = std::array<Group, 2>;

  bool is_leaf(const Group& group) const { return group.pieces.size() <= leaf_size_; }

  static Draft leaf(const Group& group) {
    Draft made{group.whole.bounds(), {}, {}, static_cast<uint32_t>(group.pieces.size()), 0, 1};
    const auto end = std::ranges::transform(group.pieces, made.items.begin(), &Piece::item).out;
    std::sort(made.items.begin(), end);
    return made;
  }

  // Divides the largest of its children until it is full.
  Draft node(const Group& whole, uint32_t depth) const {
    std::array<Group, kBreadth> groups{whole};
    uint32_t count = whole.pieces.empty() ? 0 : 1;
    while (count > 0 && count < kBreadth) {
      Group& largest = *std::ranges::max_element(std::span(groups).first(count), {}, [&](const Group& group) {
        return is_leaf(group) ? -1 : group.whole.area();
      });
      if (is_leaf(largest)) break;
      // Halving bounds the depth, however the pieces lie.
      constexpr uint32_t kDeepestDivided = 32;
      const Halves halves = depth < kDeepestDivided ? divide(largest) : halve(largest);
      largest = halves[0];
      groups[count++] = halves[1];
    }
    // A shadow ray goes to the last child first, and a large leaf is the likeliest to stop it.
    std::ranges::sort(std::span(groups).first(count), {},
                      [&](const Group& group) { return std::pair(is_leaf(group), group.whole.area()); });
    Draft made{whole.whole.bounds(), std::vector<Draft>(count), {}, 0, 1, 0};
    for_each_child(whole.pieces.size() >> leaf_shift_, count, [&](uint32_t i) {
      made.children[i] = is_leaf(groups[i]) ? leaf(groups[i]) : node(groups[i], depth + 1);
    });
    for (const Draft& child : made.children) {
      made.nodes += child.nodes;
      made.leaves += child.leaves;
    }
    return made;
  }

  Halves divide(const Group& group) const {
    const Ruler ruler(group.centres);
    const auto bins = sum_over<Bins>(group.pieces.size(), [&](Bins& sum, size_t first, size_t end) {
      for (const Piece piece : group.pieces.subspan(first, end - first)) {
        const Ruler::Slices slices = ruler.slices(piece.centre());
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) sum.add(axis, slices[axis], piece.span());
      }
    });
    const Split split = best_split(bins, bins, group.room.size(), nullptr);
    const bool may_cut =
        group.room.size() > group.pieces.size() &&
        split.overlap > max(kOverlapOfGroup * group.whole.area(), kOverlapOfTree * whole_area_);
    if (const auto halves = may_cut ? cut(group, split.cost) : std::nullopt) return *halves;
    if (split.slice == 0) return halve(group);
    return deal(group, [&](const Piece& piece, Piece*& low, Piece*& high) {
      const bool is_low = ruler.slices(piece.centre())[split.axis] < split.slice;
      *low = *high = piece;
      low += is_low ? 1 : 0;
      high += is_low ? 0 : 1;
    });
  }

  // By a plane through the pieces, if that costs less than `rival`.
  std::optional<Halves> cut(const Group& group, float rival) const {
    const Ruler ruler(group.whole);
    const auto ends = sum_over<Ends>(group.pieces.size(), [&](Ends& sum, size_t first, size_t end) {
      for (const Piece& piece : group.pieces.subspan(first, end - first)) add_ends(piece, ruler, sum);
    });
    const Split split = best_split(ends.first, ends.last, group.room.size(), &ruler);
    if (!(split.cost < 0.99f * rival)) return {};
    const int axis = split.axis;
    const Halves halves = deal(group, [&](const Piece& piece, Piece*& low, Piece*& high) {
      const bool is_low = ruler.slices(piece.lower)[axis] < split.slice;
      const bool is_high = ruler.slices(piece.upper)[axis] >= split.slice;
      if (is_low && is_high) {
        const auto [below, above] =
            Knife(triangles_->corners(piece.item()), axis).cut(piece.span(), ruler.start(axis, split.slice));
        if (!below.empty()) *low++ = Piece::of(below, piece.item());
        if (!above.empty()) *high++ = Piece::of(above, piece.item());
        return;
      }
      *low = *high = piece;
      low += is_low ? 1 : 0;
      high += is_high ? 1 : 0;
    });
    if (halves[0].pieces.empty() || halves[1].pieces.empty()) return {};
    return halves;
  }

  // A short piece counts as if it filled its box. A long one is cut at every slice.
  void add_ends(const Piece& piece, const Ruler& ruler, Ends& ends) const {
    constexpr int kLong = 3;
    const Ruler::Slices firsts = ruler.slices(piece.lower), lasts = ruler.slices(piece.upper);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      const int first = firsts[axis], last = lasts[axis];
      Span ends_in = piece.span();
      if (last - first >= kLong) {
        const Knife knife(triangles_->corners(piece.item()), axis);
        for (int slice = first; slice < last; ++slice) {
          const auto [below, above] = knife.cut(piece.span(), ruler.start(axis, slice + 1));
          ends.first.spans[axis][slice].grow(below);
          ends.last.spans[axis][slice + 1].grow(above);
        }
        ends_in = {};
      }
      ends.first.add(axis, first, ends_in);
      ends.last.add(axis, last, ends_in);
    }
  }

  // The low side has `lows` before the slice, and the high side `highs` from it on. With a `ruler`, the sides
  // end at the plane between them.
  Split best_split(const Bins& lows, const Bins& highs, size_t room, const Ruler* ruler) const {
    const auto leaves = [&](uint32_t count) { return to_float((count + leaf_size_ - 1) >> leaf_shift_); };
    Split best;
    for (int axis = 0; axis < 3; ++axis) {
      std::array<Span, kBins> above = highs.spans[axis];
      std::array<uint32_t, kBins> above_counts = highs.counts[axis];
      for (int slice = kBins - 2; slice > 0; --slice) {
        above[slice].grow(above[slice + 1]);
        above_counts[slice] += above_counts[slice + 1];
      }
      Span below;
      uint32_t count = 0;
      for (int slice = 1; slice < kBins; ++slice) {
        below.grow(lows.spans[axis][slice - 1]);
        count += lows.counts[axis][slice - 1];
        if (count == 0 || above_counts[slice] == 0 || size_t{count} + above_counts[slice] > room) continue;
        Span low = below, high = above[slice];
        if (ruler != nullptr) {
          const Corner plane = ruler->origin + ruler->step * static_cast<float>(slice);
          const auto is_axis = Ruler::Slices{0, 1, 2, 3} == axis;
          low.upper = is_axis ? lesser(low.upper, plane) : low.upper;
          high.lower = is_axis ? greater(high.lower, plane) : high.lower;
        }
        const float cost = low.area() * leaves(count) + high.area() * leaves(above_counts[slice]);
        if (cost < best.cost) best = {cost, axis, slice, low.within(high).area()};
      }
    }
    return best;
  }

  // By the items' numbers, for pieces that no plane divides.
  static Halves halve(const Group& group) {
    const auto middle = group.pieces.begin() + std::ssize(group.pieces) / 2;
    std::ranges::nth_element(group.pieces, middle, {}, &Piece::item);
    return deal(group, [item = middle->item()](const Piece& piece, Piece*& low, Piece*& high) {
      *(piece.item() < item ? low : high)++ = piece;
    });
  }

  // place(piece, low, high) appends to either side or both. The sides fill the other room from its two ends.
  template <class Place>
  static Halves deal(const Group& group, const Place& place) {
    struct Sides {
      std::array<Extent, 2> extents;
      void merge(const Sides& other) {
        for (int side = 0; side < 2; ++side) extents[side].merge(other.extents[side]);
      }
    };
    const std::span room(group.other_room, group.room.size());
    std::array<std::atomic<size_t>, 2> counts{};
    const auto sides = sum_over<Sides>(group.pieces.size(), [&](Sides& sum, size_t first, size_t end) {
      constexpr size_t kRun = 256;
      std::array<std::array<Piece, kRun>, 2> runs;
      for (; first < end; first += kRun) {
        Piece *low = runs[0].data(), *high = runs[1].data();
        for (const Piece& piece : group.pieces.subspan(first, std::min(kRun, end - first)))
          place(piece, low, high);
        for (int side = 0; side < 2; ++side) {
          const std::span run(runs[side].data(), side == 0 ? low : high);
          const size_t before = counts[side].fetch_add(run.size(), std::memory_order_relaxed);
          Piece* to = room.data() + (side == 0 ? before : room.size() - before - run.size());
          Extent extent = sum.extents[side];
          for (const Piece piece : run) extent.add(*to++ = piece);
          sum.extents[side] = extent;
        }
      }
    });
    const size_t lows = counts[0], highs = counts[1], border = room.size() * lows / (lows + highs);
    return {Group{sides.extents[0], room.first(lows), room.first(border), group.room.data()},
            Group{sides.extents[1], room.last(highs), room.subspan(border), group.room.data() + border}};
  }

  uint32_t leaf_size_;
  int leaf_shift_;
  const NamedTriangles* triangles_;
  float whole_area_ = 0;
};

}  // namespace

Draft draft_tree(const NamedTriangles& triangles, bool splits) {
  return Drafter(kBreadth, splits ? &triangles : nullptr).draft(triangles.tags.size(), [&](size_t i) {
    return span_of(triangles.corners(i));
  });
}

Draft draft_tree(std::span<const SourceBox> boxes, uint32_t leaf_size) {
  return Drafter(leaf_size, nullptr).draft(boxes.size(), [&](size_t i) { return span_of(boxes[i].bounds); });
}

}  // namespace lambent::rays
