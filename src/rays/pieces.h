#pragma once

// The boxes that a broad tree is built from, whose corners each fill a vector register.

#include <bit>
#include <utility>

#include "math/vector.h"

namespace lambent::rays {

using Corner [[gnu::vector_size(16)]] = float;

inline Corner corner_at(const Vec3f& point) { return Corner{point.x, point.y, point.z, 0}; }
inline Corner lesser(Corner a, Corner b) { return a < b ? a : b; }
inline Corner greater(Corner a, Corner b) { return a > b ? a : b; }

struct Span {
  Corner lower = Corner{} + kHuge, upper = Corner{} - kHuge;

  void grow(const Span& other) { *this = {lesser(lower, other.lower), greater(upper, other.upper)}; }
  void grow(Corner point) { grow(Span{point, point}); }
  Span within(const Span& other) const { return {greater(lower, other.lower), lesser(upper, other.upper)}; }
  bool empty() const { return lower[0] > upper[0] || lower[1] > upper[1] || lower[2] > upper[2]; }
  // Half of it, and 0 if it is empty along two axes.
  float area() const {
    const Corner size = greater(upper - lower, Corner{});
    return size[0] * size[1] + size[2] * (size[0] + size[1]);
  }
  Bounds bounds() const { return {{lower[0], lower[1], lower[2]}, {upper[0], upper[1], upper[2]}}; }
};

inline Span span_of(const Bounds& box) { return {corner_at(box.lower), corner_at(box.upper)}; }

inline Span span_of(const std::array<Vec3f, 3>& corners) {
  const Corner a = corner_at(corners[0]), b = corner_at(corners[1]), c = corner_at(corners[2]);
  return {lesser(lesser(a, b), c), greater(greater(a, b), c)};
}

// An item, or a part of one. The item's number lies in a spare lane, as a float that is not denormal.
struct Piece {
  static constexpr uint32_t kNormal = 1u << 29;

  Corner lower, upper;

  static Piece of(Span span, uint32_t item) {
    span.lower[3] = std::bit_cast<float>(item + kNormal);
    span.upper[3] = 0;
    return {span.lower, span.upper};
  }
  uint32_t item() const { return std::bit_cast<uint32_t>(float{lower[3]}) - kNormal; }
  Span span() const { return {lower, upper}; }
  Corner centre() const { return lower + upper; }  // Twice that.
};

// Cuts a triangle by planes across one axis.
class Knife {
 public:
  Knife(const std::array<Vec3f, 3>& corners, int axis)
      : low_(corner_at(corners[0])),
        middle_(corner_at(corners[1])),
        high_(corner_at(corners[2])),
        axis_(axis) {
    if (low_[axis] > middle_[axis]) std::swap(low_, middle_);
    if (middle_[axis] > high_[axis]) std::swap(middle_, high_);
    if (low_[axis] > middle_[axis]) std::swap(low_, middle_);
    const Span whole = span_of(corners);
    rounding_ = greater(-whole.lower, whole.upper) * 0x1p-20f;
  }

  // The bounds of its parts in `span` below and above the plane. One may be empty.
  std::array<Span, 2> cut(const Span& span, float position) const {
    if (position <= span.lower[axis_]) return {Span{}, span};
    if (position >= span.upper[axis_]) return {span, Span{}};
    const auto crossing = [&](Corner from, Corner to) {
      return from + (to - from) * ((position - from[axis_]) / (to[axis_] - from[axis_]));
    };
    const bool is_low = position < middle_[axis_];
    const Corner a = crossing(low_, high_), b = is_low ? crossing(low_, middle_) : crossing(middle_, high_);
    const Span edge{lesser(a, b) - rounding_, greater(a, b) + rounding_};
    std::array parts{edge, edge};
    parts[0].grow(low_);
    parts[1].grow(high_);
    parts[is_low ? 1 : 0].grow(middle_);
    return {parts[0].within(span), parts[1].within(span)};
  }

 private:
  Corner low_, middle_, high_, rounding_;
  int axis_;
};

}  // namespace lambent::rays
