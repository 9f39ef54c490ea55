#include "formats/mitsuba/values.h"

#include <fast_float/fast_float.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "base/scanning.h"
#include "base/text.h"
#include "image/color.h"

namespace lambent::mitsuba {
namespace {

// Mitsuba looks along +Z, where look_at looks along -Z.
Transform facing(const Vec3d& forward, const Vec3d& up) { return look_at({0, 0, 0}, -forward, up); }

std::vector<double> numbers_of(const Tag& tag, std::string_view attribute,
                               std::initializer_list<size_t> counts) {
  const std::string& text = tag.require(attribute);
  std::vector<double> numbers = parse_numbers(text, tag.location);
  if (std::ranges::find(counts, numbers.size()) == counts.end()) {
    throw Error(
        tag.location, "{}=\"{}\" of <{}> holds {} numbers where it needs {}{}", attribute, text, tag.name,
        numbers.size(), fmt::join(std::span(counts), " or "),
        text.find(',') == std::string::npos ? "" : "; a comma separates numbers, so write 0.5, not 0,5");
  }
  return numbers;
}

double number_of(const Tag& tag, std::string_view attribute) { return numbers_of(tag, attribute, {1})[0]; }

Vec3d triple_of(const Tag& tag, std::string_view attribute) {
  const std::vector<double> numbers = numbers_of(tag, attribute, {1, 3});
  return numbers.size() == 1 ? all_three(numbers[0]) : Vec3d{numbers[0], numbers[1], numbers[2]};
}

// From value="x, y, z", or from x="", y="" and z="".
Vec3d vector_of(const Tag& tag, double fallback) {
  if (tag.has("value")) {
    if (tag.has("x") || tag.has("y") || tag.has("z")) {
      throw Error(tag.location, "<{}> has both 'value' and 'x', 'y' or 'z'; keep one form", tag.name);
    }
    return triple_of(tag, "value");
  }
  const auto part = [&](std::string_view axis) { return tag.has(axis) ? number_of(tag, axis) : fallback; };
  return {part("x"), part("y"), part("z")};
}

Color color_of(const Tag& tag) {
  const std::string& text = tag.require("value");
  if (!text.starts_with('#')) return as<float>(triple_of(tag, "value"));
  uint32_t code = 0;
  const char* end = text.data() + text.size();
  if (text.size() != 7 || std::from_chars(text.data() + 1, end, code, 16).ptr != end) {
    throw Error(tag.location, "'{}' is not a colour; write it as #rrggbb", text);
  }
  return as<float>(Vec3<uint32_t>{code >> 16, (code >> 8) & 255, code & 255}) / 255.f;
}

Color decode_srgb(const Color& color) {
  return {srgb_to_linear(color.x), srgb_to_linear(color.y), srgb_to_linear(color.z)};
}

Value spectrum_of(const Tag& tag) {
  std::string text = tag.require("value");
  if (const auto samples = static_cast<size_t>(std::ranges::count(text, ':')); samples > 0) {
    std::ranges::replace(text, ':', ' ');
    const std::vector<double> pairs = parse_numbers(text, tag.location);
    if (pairs.size() != 2 * samples) {
      throw Error(tag.location, "each sample of a spectrum must be wavelength:value, as in 400:0.2, 500:0.8");
    }
    return spectrum_from_pairs(pairs, tag.location);
  }
  // Three bins are red, green and blue to Mitsuba 0.x.
  const std::vector<double> bins = numbers_of(tag, "value", {1, 3});
  if (bins.size() == 1) return UniformSpectrum{bins[0]};
  return color_of(tag);
}

Value blackbody_of(const Tag& tag) {
  Tag bare = tag;
  std::erase_if(bare.attributes["temperature"], [](char letter) { return letter == 'K' || letter == 'k'; });
  const double kelvin = number_of(bare, "temperature");
  if (kelvin <= 0) throw Error(tag.location, "the temperature is {} K; it must be above 0", kelvin);
  const double scale = tag.has("scale") ? number_of(tag, "scale") : 1;
  return spectrum_color(blackbody_spectrum(kelvin), Illuminant::kEqualEnergy) * static_cast<float>(scale);
}

bool boolean_of(const Tag& tag) {
  const std::string text = lower_case(tag.require("value"));
  const std::vector<std::string_view> words = split_words(text);
  if (words.size() != 1 || (words[0] != "true" && words[0] != "false")) {
    throw Error(tag.location, "'{}' is not a boolean; write true or false", tag.require("value"));
  }
  return words[0] == "true";
}

Transform matrix_of(const Tag& tag) {
  const std::vector<double> m = numbers_of(tag, "value", {16, 9});
  if (m.size() == 9) return {{m[0], m[3], m[6]}, {m[1], m[4], m[7]}, {m[2], m[5], m[8]}, {0, 0, 0}};
  // Exporters that invert matrices leave rounding errors in the last row.
  if (abs(m[12]) + abs(m[13]) + abs(m[14]) + abs(m[15] - 1) > 1e-4) {
    throw Error(tag.location, "the last row of a <matrix> must be 0 0 0 1; list its numbers row by row");
  }
  return {{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}, {m[3], m[7], m[11]}};
}

Transform look_at_of(const Tag& tag) {
  const Vec3d origin = triple_of(tag, "origin");
  const Vec3d forward = triple_of(tag, "target") - origin;
  const Vec3d up = tag.has("up") ? triple_of(tag, "up") : Vec3d{0, 0, 0};
  const Transform frame = length_squared(up) > 0 ? facing(forward, up) : frame_along(forward);
  if (!is_finite(frame)) {
    throw Error(tag.location,
                "<{}> needs a target apart from its origin, and an up that is not along the view", tag.name);
  }
  return translation(origin) * frame;
}

}  // namespace

const std::string& Tag::require(std::string_view attribute) const {
  const auto found = attributes.find(attribute);
  if (found == attributes.end())
    throw Error(location, "<{}> needs the attribute '{}'; add it", name, attribute);
  return found->second;
}

void Tag::allow_only(std::initializer_list<std::string_view> allowed) const {
  for (const auto& [attribute, value] : attributes) {
    if (std::ranges::find(allowed, attribute) != allowed.end()) continue;
    throw Error(location, "<{}> has no attribute '{}'; it takes {}", name, attribute,
                fmt::join(std::span(allowed), ", "));
  }
}

std::vector<std::string_view> split_words(std::string_view text) {
  constexpr std::string_view kSeparators = ", \t\r\n";
  std::vector<std::string_view> words;
  for (size_t start = text.find_first_not_of(kSeparators); start != std::string_view::npos;) {
    const size_t end = text.find_first_of(kSeparators, start);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(kSeparators, end);
  }
  return words;
}

std::vector<double> parse_numbers(std::string_view text, const Location& where) {
  std::vector<double> numbers;
  for (const std::string_view word : split_words(text)) {
    const char* end = word.data() + word.size();
    double number = 0;
    const auto result = fast_float::from_chars(after_plus(word), end, number);
    if (result.ec != std::errc() || result.ptr != end ||
        !(abs(number) <= std::numeric_limits<float>::max())) {
      throw Error(where, "'{}' is not a finite number; write one such as 0.5 or -2e3", word);
    }
    numbers.push_back(number);
  }
  return numbers;
}

std::optional<Value> parse_value(const Tag& tag) {
  const std::string& name = tag.name;
  if (name == "point" || name == "vector") {
    tag.allow_only({"name", "value", "x", "y", "z"});
    return vector_of(tag, 0);
  }
  if (name == "blackbody") {
    tag.allow_only({"name", "temperature", "scale"});
    return blackbody_of(tag);
  }
  std::optional<Value> value;
  if (name == "float" || name == "integer") value = number_of(tag, "value");
  if (name == "boolean") value = boolean_of(tag);
  if (name == "string") value = tag.require("value");
  if (name == "rgb") value = color_of(tag);
  if (name == "srgb") value = decode_srgb(color_of(tag));
  if (name == "spectrum") value = spectrum_of(tag);
  if (value) tag.allow_only({"name", "value", "intent"});
  return value;
}

Transform parse_transform_step(const Tag& tag) {
  if (tag.name == "translate" || tag.name == "scale") {
    tag.allow_only({"value", "x", "y", "z"});
    return tag.name == "scale" ? scaling(vector_of(tag, 1)) : translation(vector_of(tag, 0));
  }
  if (tag.name == "rotate") {
    tag.allow_only({"value", "x", "y", "z", "angle"});
    const Vec3d axis = vector_of(tag, 0);
    const double angle = number_of(tag, "angle");
    if (angle == 0) return kIdentity;
    if (length_squared(axis) == 0)
      throw Error(tag.location, "<rotate> has no axis; add one, such as y=\"1\"");
    return rotation(axis, angle);
  }
  if (tag.name == "matrix") {
    tag.allow_only({"value"});
    return matrix_of(tag);
  }
  if (tag.name == "lookat" || tag.name == "lookAt" || tag.name == "look_at") {
    tag.allow_only({"origin", "target", "up"});
    return look_at_of(tag);
  }
  throw Error(tag.location,
              "<{}> is not a step of a transform; use translate, rotate, scale, matrix or lookat", tag.name);
}

Transform frame_along(const Vec3d& forward) { return facing(forward, frame_around(normalize(forward)).x); }

// Duff et al., "Building an Orthonormal Basis, Revisited" (2017).
Transform frame_around(const Vec3d& z) {
  const double sign = copysign(1.0, z.z);
  const double a = -1 / (sign + z.z);
  const Vec3d x{1 + sign * z.x * z.x * a, sign * z.x * z.y * a, -sign * z.x};
  return {x, cross(z, x), z, {0, 0, 0}};
}

}  // namespace lambent::mitsuba
