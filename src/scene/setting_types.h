#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "scene/names.h"
#include "scene/settings.h"

// The settings' types. Each says what it accepts, parses text (nothing if it is refused) and prints.
namespace lambent::setting_types {

inline constexpr uint32_t kLongestSide = 65536;
inline constexpr uint64_t kMostPixels = uint64_t{1} << 28;

// `text` without the spaces around it, nor then one pair of `open` and `close`.
inline std::string_view unwrap(std::string_view text, char open, char close) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  const bool wrapped = text.size() >= 2 && text.front() == open && text.back() == close;
  return wrapped ? text.substr(1, text.size() - 2) : text;
}

template <class T>
struct Number {
  T low, high;

  std::string accepts() const {
    return fmt::format("a {}number from {} to {}", std::is_integral_v<T> ? "whole " : "", low, high);
  }
  std::optional<T> parse(std::string_view text) const {
    // As a double, so that 1e3 and 64.0 are whole numbers too.
    const std::optional<double> number = parse_number<double>(unwrap(text, '"', '"'));
    if (!number || !(*number >= low && *number <= high) || static_cast<T>(*number) != *number) return {};
    return static_cast<T>(*number);
  }
  std::string print(T value) const { return fmt::format("{}", value); }
};
using Whole = Number<uint32_t>;
using Real = Number<double>;

// The names are in the order of the values.
template <class T>
struct OneOf {
  std::vector<std::string> names;

  std::string accepts() const { return list_of_choices(names); }
  std::optional<T> parse(std::string_view text) const {
    const auto found = std::ranges::find(names, lower_case(text));
    return found != names.end() ? std::optional(static_cast<T>(found - names.begin())) : std::nullopt;
  }
  std::string print(T value) const { return names.at(static_cast<size_t>(value)); }
};

template <class T, size_t kCount>
OneOf<T> one_of(const std::array<const char*, kCount>& names) {
  return {{names.begin(), names.end()}};
}

struct Text {
  static std::string accepts() { return "text"; }
  static std::optional<std::string> parse(std::string_view text) { return std::string(text); }
  static std::string print(const std::string& value) { return value; }
};

struct Path : Text {
  static std::string accepts() { return "a file"; }
};

template <class Type>
inline constexpr bool kIsText = std::is_base_of_v<Text, Type>;
template <class T>
inline constexpr bool kIsText<OneOf<T>> = std::is_enum_v<T>;

// A value of `type`, or none.
template <class Type>
struct OrAuto {
  Type type;
  using Value = decltype(type.parse(""));

  std::string accepts() const { return "auto, or " + type.accepts(); }
  std::optional<Value> parse(std::string_view text) const {
    if (lower_case(text) == "auto") return std::make_optional<Value>();
    const Value value = type.parse(text);
    return value ? std::make_optional<Value>(value) : std::nullopt;
  }
  std::string print(const Value& value) const {
    return value ? type.print(*value) : kIsText<Type> ? "auto" : "\"auto\"";
  }
};
template <class Type>
inline constexpr bool kIsText<OrAuto<Type>> = kIsText<Type>;

template <size_t kCount, class T = uint32_t>
std::optional<std::array<T, kCount>> parse_list(std::string_view text, const Number<T>& each) {
  text = unwrap(text, '[', ']');
  std::array<T, kCount> list{};
  for (size_t i = 0; i < kCount; ++i) {
    const size_t end = i + 1 < kCount ? text.find_first_of(",xX") : text.size();
    const std::optional<T> number = each.parse(text.substr(0, end));
    if (!number || end == std::string_view::npos) return {};
    list[i] = *number;
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return list;
}

struct Resolution {
  using Value = std::array<uint32_t, 2>;

  static std::string accepts() {
    return fmt::format("[width, height], each from 1 to {}, with at most {} pixels", kLongestSide,
                       kMostPixels);
  }
  static std::optional<Value> parse(std::string_view text) {
    const std::optional<Value> size = parse_list<2>(text, {1, kLongestSide});
    return size && uint64_t{(*size)[0]} * (*size)[1] <= kMostPixels ? size : std::nullopt;
  }
  static std::string print(const Value& size) { return fmt::format("{}", size); }
};

struct Window {
  using Value = std::optional<std::array<uint32_t, 4>>;

  static std::string accepts() { return "[x0, y0, x1, y1] with x0 < x1 and y0 < y1, or [] for none"; }
  static std::optional<Value> parse(std::string_view text) {
    if (unwrap(text, '[', ']').empty()) return std::make_optional<Value>();
    const Value window = parse_list<4>(text, {0, kLongestSide});
    if (!window || (*window)[0] >= (*window)[2] || (*window)[1] >= (*window)[3]) return {};
    return window;
  }
  static std::string print(const Value& window) { return window ? fmt::format("{}", *window) : "[]"; }
};

struct Box {
  static std::string accepts() { return "[[x0, y0, z0], [x1, y1, z1]]"; }
  static std::optional<Corners> parse(std::string_view text) {
    std::string numbers(text);
    std::erase_if(numbers, [](char c) { return c == '[' || c == ']'; });
    const auto v = parse_list<6>(numbers, Real{-kMostShellSize, kMostShellSize});
    if (!v) return {};
    return Corners{{{(*v)[0], (*v)[1], (*v)[2]}, {(*v)[3], (*v)[4], (*v)[5]}}};
  }
  static std::string print(const Corners& box) {
    const auto& [a, b] = box;
    return fmt::format("[[{}, {}, {}], [{}, {}, {}]]", a.x, a.y, a.z, b.x, b.y, b.z);
  }
};

struct Velocity {
  static std::string accepts() { return "[x, y, z], each from -1000 to 1000"; }
  static auto parse(std::string_view text) { return parse_list<3>(text, Real{-1000, 1000}); }
  static std::string print(const std::array<double, 3>& velocity) { return fmt::format("{}", velocity); }
};

struct Tint {
  static std::string accepts() { return "[r, g, b], each from 0 to 1000"; }
  static auto parse(std::string_view text) { return parse_list<3>(text, Real{0, 1000}); }
  static std::string print(const std::array<double, 3>& color) { return fmt::format("{}", color); }
};

}  // namespace lambent::setting_types
