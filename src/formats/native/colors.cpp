#include "formats/native/colors.h"

#include <algorithm>
#include <charconv>
#include <ranges>

#include "formats/native/placing.h"
#include "formats/spectrum.h"
#include "image/color.h"
#include "scene/names.h"

namespace lambent::native {
namespace {

std::optional<double> kelvins_in(std::string_view text) {
  if (!text.ends_with('K') && !text.ends_with('k')) return std::nullopt;
  return parse_number<double>(text.substr(0, text.find_first_of(" Kk")));
}

// In linear Rec. 709.
Color black_body(double kelvins, const Value& written) {
  if (!(kelvins >= 500 && kelvins <= 100'000)) written.expected("a temperature from 500 to 100000 kelvins");
  const Color radiance = spectrum_color(blackbody_spectrum(kelvins), Illuminant::kEqualEnergy);
  return radiance / luminance(radiance);
}

Color hex_color(const Value& value) {
  const std::string_view digits = std::string_view(value.text).substr(1);
  const size_t each = digits.size() / 3;
  if (digits.size() != 3 && digits.size() != 6) value.expected("a colour like \"#ffcc99\"");
  Color color{};
  for (int channel = 0; channel < 3; ++channel) {
    const char* first = digits.data() + channel * each;
    uint32_t level = 0;
    if (std::from_chars(first, first + each, level, 16).ptr != first + each) {
      value.expected("a colour like \"#ffcc99\"");
    }
    color[channel] = srgb_to_linear(static_cast<float>(level) / (each == 1 ? 15.f : 255.f));
  }
  return color;
}

Color in_space(const Color& rec709, const std::string& working_space) {
  return max(rec709_to(working_space).vector(rec709), Color{0, 0, 0});
}

// "SPACE(r, g, b)".
Color color_in_space(const Value& value, const std::string& working_space) {
  const size_t open = value.text.rfind('(');
  std::string numbers = value.text.substr(open + 1, value.text.size() - open - 2);
  std::erase(numbers, ' ');
  std::vector<float> parts;
  for (const auto part : std::views::split(numbers, ','))
    parts.push_back(parse_number<float>({part.begin(), part.end()}).value_or(NAN));
  if (open == std::string::npos || parts.size() != 3 || !is_finite(Color{parts[0], parts[1], parts[2]}))
    value.expected("a colour like \"lin_rec709(1, 0.6, 0.3)\"");
  Vec4f color{parts[0], parts[1], parts[2], 1};
  try {
    const ColorTransform convert = color_conversion(find_color_space(value.text.substr(0, open)).id,
                                                    find_working_space(working_space).id);
    if (convert) convert({&color, 1});
  } catch (const Error& error) {
    throw Error(value.location(), "{}", error.what());
  }
  return max(color.xyz(), {0, 0, 0});
}

bool names_space(std::string_view text) { return text.ends_with(')') && std::ranges::count(text, ',') == 2; }

}  // namespace

bool looks_like_color(std::string_view text) {
  return text.starts_with('#') || names_space(text) || kelvins_in(text);
}

Color read_color(const Value& value, const std::string& working_space) {
  if (value.kind == Value::Kind::kNumber) return all_three(static_cast<float>(value.as_number()));
  if (value.kind == Value::Kind::kList) return as<float>(read_vector(value));
  if (value.text.starts_with('#')) return in_space(hex_color(value), working_space);
  if (names_space(value.text)) return color_in_space(value, working_space);
  const std::optional<double> kelvins = kelvins_in(value.text);
  if (!kelvins) value.expected(R"(a colour: 0.5, [1, 0.6, 0.3], "#ffcc99" or "3200K")");
  return in_space(black_body(*kelvins, value), working_space);
}

Color read_temperature(const Value& value, const std::string& working_space) {
  return in_space(black_body(value.as_number(), value), working_space);
}

}  // namespace lambent::native
