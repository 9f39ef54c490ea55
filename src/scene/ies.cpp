#include "scene/ies.h"

#include <algorithm>
#include <charconv>
#include <span>

#include "base/files.h"
#include "base/scanning.h"
#include "base/text.h"
#include "math/transform.h"

namespace lambent {
namespace {

constexpr size_t kMostAngles = 10'000;
constexpr std::string_view kBlanks = " \t\r\n";
constexpr std::string_view kSeparators = " \t\r\n,;\x1a";  // DOS ends a file with the last.

class Scanner {
 public:
  Scanner(const std::filesystem::path& file, const Location& cited_at)
      : file_(file.string()), text_(without_byte_order_mark(read_file(file, cited_at))) {}

  Location where() const {
    Location location{file_};
    location.line = 1;
    for (size_t i = 0; i < at_; ++i)
      location.line += text_[i] == '\n' || (text_[i] == '\r' && text_[i + 1] != '\n');
    return location;
  }
  bool mentions(std::string_view word) const {
    return text_.substr(0, text_.find_first_of("\r\n")).find(word) != std::string::npos;
  }

  // What follows "TILT=" on its line. All before that is labels.
  std::string tilt() {
    while (at_ < text_.size()) {
      const size_t end = std::min(text_.find_first_of("\r\n", at_), text_.size());
      const std::string_view line = std::string_view(text_).substr(at_, end - at_);
      at_ = std::min(end + 1, text_.size());
      const size_t sign = line.find('=');
      if (sign == std::string_view::npos || lower_case(trimmed(line.substr(0, sign))) != "tilt") continue;
      at_ = end;
      return std::string(trimmed(line.substr(sign + 1)));
    }
    throw Error(Location{file_}, "there is no line TILT=, so this is not an IES file; export it as LM-63");
  }

  double number(const char* what) {
    const size_t start = text_.find_first_not_of(kSeparators, at_);
    if (start == std::string::npos) throw Error(where(), "the file ends before {}; it is cut short", what);
    at_ = std::min(text_.find_first_of(kSeparators, start), text_.size());
    double value = 0;
    const char* end = text_.data() + at_;
    const auto [stop, failure] = std::from_chars(after_plus({&text_[start], end}), end, value);
    if (failure != std::errc{} || stop != end || !(std::abs(value) < 1e12))
      throw Error(where(), "expected a number for {}, but found '{}'", what,
                  text_.substr(start, std::min<size_t>(at_ - start, 20)));
    return value;
  }

  // Words such as END may follow the data.
  void refuse_more_numbers() const {
    const size_t next = text_.find_first_not_of(kSeparators, at_);
    if (next == std::string::npos || text_[next] < '0' || text_[next] > '9') return;
    throw Error(where(),
                "there are more values than the counts say; correct them, and write decimals with a point");
  }

  size_t whole(const char* what, size_t most) {
    const double value = number(what);
    if (value < 1 || value > static_cast<double>(most) || value != std::floor(value))
      throw Error(where(), "{} is {}; it must be a whole number from 1 to {}", what, value, most);
    return static_cast<size_t>(value);
  }

  std::vector<double> angles(const char* what, size_t count, double least, double most) {
    std::vector<double> values;
    while (values.size() < count) {
      const double angle = number(what);
      if (angle < (values.empty() ? least : values.back()) || angle > most)
        throw Error(where(), "{} must ascend, from {} to {} degrees; {} does not", what, least, most, angle);
      values.push_back(angle);
    }
    return values;
  }

  // Instruments' noise can be negative.
  std::vector<double> amounts(const char* what, size_t count, double factor) {
    std::vector<double> values;
    while (values.size() < count) values.push_back(std::max(number(what), 0.0) * factor);
    return values;
  }

 private:
  static std::string_view trimmed(std::string_view text) {
    text = text.substr(0, text.find_last_not_of(kBlanks) + 1);
    return text.substr(std::min(text.find_first_not_of(kBlanks), text.size()));
  }

  std::string file_, text_;
  size_t at_ = 0;
};

void read_tilts(Scanner& in, Photometry& photometry) {
  in.number("the lamp's geometry");
  const size_t count = in.whole("the number of tilt angles", kMostAngles);
  photometry.tilts = in.angles("the tilt angles", count, 0, 180);
  photometry.tilt_factors = in.amounts("the tilt factors", count, 1);
}

// The angles on either side of one, and the weight of the second. Beyond them, it is the nearest.
struct Between {
  size_t first, second;
  double weight;
};

Between find_angle(std::span<const double> angles, double angle) {
  const size_t after = std::ranges::upper_bound(angles, angle) - angles.begin();
  if (after == 0) return {0, 0, 0};
  if (after == angles.size()) return {after - 1, after - 1, 0};
  return {after - 1, after, (angle - angles[after - 1]) / (angles[after] - angles[after - 1])};
}

bool covers(std::span<const double> angles, double angle) {
  constexpr double kRounding = 1e-4;
  return angle > angles.front() - kRounding && angle < angles.back() + kRounding;
}

// Type C's planes stand for their mirror images, or else close the circle.
Between find_plane(std::span<const double> planes, double angle) {
  const double first = planes.front(), span = planes.back() - first;
  const double past = angle - first - 360 * std::floor((angle - first) / 360);
  if (span == 90 || span == 180) return find_angle(planes, first + std::abs(std::remainder(past, 2 * span)));
  if (past <= span) return find_angle(planes, first + past);
  return {planes.size() - 1, 0, (past - span) / (360 - span)};
}

}  // namespace

double Photometry::towards(const Vec3d& direction) const {
  const auto [x, y, z] = direction;
  const auto angle = [](double opposite, double adjacent) { return degrees(std::atan2(opposite, adjacent)); };
  double up = angle(std::hypot(x, y), -z);
  Between across = find_plane(horizontal, angle(y, x));
  if (type != Type::kC) {
    // Type A's planes turn about the vertical axis, and type B's about the horizontal one.
    up = angle(y, type == Type::kA ? std::hypot(x, z) : -z);
    double aside = angle(x, type == Type::kA ? -z : std::hypot(y, z));
    if (vertical.front() == 0) up = std::abs(up);
    if (horizontal.front() == 0) aside = std::abs(aside);
    if (!covers(horizontal, aside)) return 0;
    across = find_angle(horizontal, aside);
  }
  if (!covers(vertical, up)) return 0;
  const Between along = find_angle(vertical, up);
  const auto in_plane = [&](size_t plane) {
    const double* values = &candelas[plane * vertical.size()];
    return mix(values[along.first], values[along.second], along.weight);
  };
  return mix(in_plane(across.first), in_plane(across.second), across.weight);
}

double Photometry::factor_at(double tilt) const {
  if (tilts.empty()) return 1;
  const Between at = find_angle(tilts, tilt);
  return mix(tilt_factors[at.first], tilt_factors[at.second], at.weight);
}

Photometry read_ies(const std::filesystem::path& file, const Location& cited_at) {
  Scanner in(file, cited_at);
  Photometry photometry;
  if (const std::string tilt = in.tilt(); lower_case(tilt) == "include") {
    read_tilts(in, photometry);
  } else if (lower_case(tilt) != "none") {
    photometry.tilt_file = find_file(file.parent_path(), tilt);
    Scanner other(photometry.tilt_file, in.where());
    read_tilts(other, photometry);
  }
  in.number("the number of lamps");
  in.number("the lumens per lamp");
  double factor = in.number("the candela multiplier");
  const size_t rows = in.whole("the number of vertical angles", kMostAngles);
  const size_t planes = in.whole("the number of horizontal angles", kMostAngles);
  photometry.type = static_cast<Photometry::Type>(in.whole("the photometric type", 3));
  for (const char* what : {"the unit of length", "the width", "the length", "the height"}) in.number(what);
  // Makers write 0 for a factor that they do not know. From 2002 on, the second is something else.
  const double ballast = in.number("the ballast factor"), lamp = in.number("the ballast-lamp factor");
  if (ballast > 0) factor *= ballast;
  if (lamp > 0 && !in.mentions("63-20")) factor *= lamp;
  in.number("the input watts");
  if (factor <= 0) throw Error(in.where(), "the candela multiplier must be more than 0");

  const bool is_polar = photometry.type == Photometry::Type::kC;
  photometry.vertical = in.angles("the vertical angles", rows, is_polar ? 0 : -180, 180);
  photometry.horizontal = in.angles("the horizontal angles", planes, -180, is_polar ? 360 : 180);
  photometry.candelas = in.amounts("the candela values", rows * planes, factor);
  in.refuse_more_numbers();
  if (std::ranges::max(photometry.candelas) == 0) throw Error(in.where(), "all the candela values are 0");
  return photometry;
}

}  // namespace lambent
