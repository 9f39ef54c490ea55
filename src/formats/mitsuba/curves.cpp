#include "formats/mitsuba/curves.h"

#include <ranges>

#include "base/files.h"
#include "base/scanning.h"
#include "formats/curve_mesh.h"
#include "formats/mitsuba/values.h"

namespace lambent::mitsuba {
namespace {

struct Strand {
  Location location;
  std::vector<Vec3f> points;
  std::vector<float> widths;
};

void add_segments(const Strand& strand, bool is_linear, std::vector<CurveSegment>& segments) {
  const auto& [where, points, widths] = strand;
  const size_t order = is_linear ? 2 : 4;
  if (points.empty()) return;
  if (points.size() < order)
    throw Error(where, "the curve has {} points; give it at least {}", points.size(), order);
  const auto blended = [&](size_t i) {
    return (strand.widths[i] + 4 * strand.widths[i + 1] + strand.widths[i + 2]) / 6;
  };
  for (size_t i = 0; i + order <= points.size(); ++i) {
    const Vec3f &from = points[i], &to = points[i + 1];
    const CurveSegment segment =
        is_linear ? CurveSegment{{from, mix(from, to, 1 / 3.f), mix(from, to, 2 / 3.f), to},
                                 {widths[i], widths[i + 1]},
                                 {},
                                 true,
                                 {i == 0, true}}
                  : CurveSegment{cubic_bezier(&from, 3, true), {blended(i), blended(i + 1)}, {}, true};
    if (segment.widths[0] + segment.widths[1] > 0) segments.push_back(segment);
  }
}

}  // namespace

// Each line is "x y z radius", and an empty one ends a curve.
Mesh read_curves(const Plugin& shape, const std::filesystem::path& file, bool is_hair) {
  const Transform to_world = shape.transform("to_world");
  const bool is_linear = shape.type == "linearcurve";
  const std::string text = read_file(file, shape.where("filename"));
  std::vector<CurveSegment> segments;
  Strand strand;
  Location where{file.string()};
  for (const auto line : std::views::split(without_byte_order_mark(text), '\n')) {
    ++where.line;
    const std::vector<double> numbers = parse_numbers({line.begin(), line.end()}, where);
    if (numbers.empty()) {
      add_segments(std::exchange(strand, {}), is_linear, segments);
      continue;
    }
    if (numbers.size() != 4 || numbers[3] < 0)
      throw Error(where, "a curve's point must be x, y, z and a radius that is not negative");
    if (strand.points.empty()) strand.location = where;
    strand.points.push_back(as<float>(to_world.point({numbers[0], numbers[1], numbers[2]})));
    strand.widths.push_back(static_cast<float>(2 * numbers[3]));
  }
  add_segments(strand, is_linear, segments);
  if (segments.empty()) throw Error(Location{file.string()}, "the file holds no curve with a radius");
  // A ball has no direction for a fibre to run in.
  for (CurveSegment& segment : segments)
    segment.round_ends = is_hair ? std::array{false, false} : segment.round_ends;
  return curve_mesh(segments, std::nullopt, segments.size());
}

}  // namespace lambent::mitsuba
