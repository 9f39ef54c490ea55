#include "cli/map_output.h"

#include <ranges>

#include "cli/image_files.h"
#include "cli/messages.h"
#include "ibl/write_probe.h"
#include "image/read.h"
#include "image/write.h"
#include "scene/names.h"

namespace lambent::cli {
namespace {

constexpr double kMostStops = 64;

// NaN unless the whole of `text` is a number.
double number(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('+')) text.remove_prefix(1);
  return parse_number<double>(text).value_or(NAN);
}

}  // namespace

std::vector<double> number_list(std::string_view text, std::string_view option, std::string_view form) {
  std::vector<double> values;
  for (const auto part : std::views::split(text, ',')) {
    const std::string_view word(part.begin(), part.end());
    const size_t slash = word.find('/');
    values.push_back(number(word.substr(0, slash)) /
                     (slash == word.npos ? 1 : number(word.substr(slash + 1))));
    if (!std::isfinite(values.back()))
      throw UsageError(fmt::format("{} takes {}, not '{}'", option, form, text));
  }
  return values;
}

MapWriter::MapWriter(const MapOutput& output, Paths inputs) : output_(output), inputs_(std::move(inputs)) {
  const std::vector<double> angles = number_list(output.rotation, "--rotation", "DEGREES or X,Y,Z");
  if (angles.size() == 2 || angles.size() > 3) throw UsageError("--rotation takes one angle or three");
  for (size_t i = 0; i < angles.size(); ++i) {
    Vec3d axis{};
    axis[angles.size() == 1 ? 1 : static_cast<int>(i)] = 1;
    turn_ = rotation(axis, std::remainder(angles[i], 360)) * turn_;
  }
  if (!(std::abs(output.exposure) <= kMostStops)) {
    throw UsageError(fmt::format("--exposure must be from -{0} to {0} stops", kMostStops));
  }
  if (output.width > 0) atlas(0);
}

void MapWriter::check(const std::filesystem::path& file) const {
  for (const std::filesystem::path& part : ibl::output_files(file, output_.to)) {
    check_image_name(part);
    check_not_read(part, inputs_);
  }
  if (output_.to == ibl::Mapping::kExrCube && output_format(file) != ImageFormat::kExr) {
    throw UsageError("--to exr-cube writes an .exr; for another format use --to vertical-strip");
  }
}

ibl::Atlas MapWriter::atlas(uint32_t latlong_width) const {
  ibl::Atlas atlas = ibl::atlas_like(output_.to, latlong_width);
  if (output_.width > 0) {
    atlas.width = atlas.height = output_.width / atlas.file_columns();
    atlas = ibl::atlas_like(output_.to, atlas.latlong_width());
  }
  const int64_t width = int64_t{atlas.width} * atlas.file_columns(),
                height = int64_t{atlas.height} * atlas.file_rows();
  const int64_t around = atlas.latlong_width();
  if (std::max(width, height) > kLongestImageSide ||
      std::max(width * height, around * around / 2) > kMostImagePixels) {
    throw UsageError(fmt::format("a {}x{} {} is past the limit of {} pixels; give a smaller --width", width,
                                 height, name_of(output_.to), kMostImagePixels));
  }
  return atlas;
}

void MapWriter::write(const std::filesystem::path& file, const ibl::Probe& probe,
                      const std::string& working_space, std::string_view note) const {
  ibl::write_probe(file, probe, working_space, !output_.as_float);
  const ibl::Atlas& atlas = probe.atlas;
  for (const std::filesystem::path& part : ibl::output_files(file, output_.to)) {
    say("Wrote {} ({}, {}x{}{})", part.string(), name_of(atlas.mapping), atlas.width * atlas.file_columns(),
        atlas.height * atlas.file_rows(), note);
  }
}

}  // namespace lambent::cli
