#include "render/part_file.h"

#include <fmt/ranges.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "base/files.h"
#include "render/outline.h"
#include "scene/film_size.h"

namespace lambent {
namespace {

namespace fs = std::filesystem;

std::string values_of(const Layer& layer) { return "pass." + layer.name; }

template <class Value>
std::vector<Value> picked(const std::vector<Value>& all, size_t channels, std::span<const PixelRun> runs) {
  std::vector<Value> own;
  own.reserve(count_pixels(runs) * channels);
  for (const PixelRun& run : runs) {
    const auto values = std::span(all).subspan(run.first * channels, run.length * channels);
    own.insert(own.end(), values.begin(), values.end());
  }
  return own;
}

template <class Value>
void put_back(const ArchiveReader& file, const std::string& section, std::span<const PixelRun> runs,
              size_t channels, std::vector<Value>& all) {
  std::vector<Value> own(count_pixels(runs) * channels);
  file.read_into<float>(section, own);
  const Value* next = own.data();
  for (const PixelRun& run : runs) {
    std::copy_n(next, run.length * channels, &all[run.first * channels]);
    next += run.length * channels;
  }
}

Part part_in(const ArchiveReader& file) {
  const Part part{file.number<uint32_t>("number"), file.number<uint32_t>("count")};
  if (!is_valid(part)) file.fail(fmt::format("there is no part {}", to_string(part)));
  return part;
}

std::string limits_of(const Settings& settings) {
  return fmt::format("render.spp={} and render.time={}", settings.render.spp, settings.render.time);
}

void check_same_render(const ArchiveReader& first, const ArchiveReader& other) {
  std::string causes = differences(first.texts("fingerprint"), other.texts("fingerprint"));
  if (const uint32_t count = part_in(first).count, own = part_in(other).count; own != count)
    causes = fmt::format("one is of {} parts and the other of {}", count, own);
  if (causes.empty() && first.text("limits") != other.text("limits"))
    causes = fmt::format("one has {}, and the other {}", first.text("limits"), other.text("limits"));
  if (causes.empty()) return;
  throw Error("'{}' and '{}' are parts of different renders: {}. Render all parts with the same command",
              first.file().string(), other.file().string(), causes);
}

std::vector<fs::path> in_order(std::span<const fs::path> files) {
  if (files.empty()) throw Error("there are no parts to merge");
  const ArchiveReader first(files.front(), kPartKind);
  std::vector<fs::path> ordered(part_in(first).count);
  for (const fs::path& file : files) {
    const ArchiveReader other(file, kPartKind);
    check_same_render(first, other);
    fs::path& place = ordered[part_in(other).number - 1];
    if (!place.empty()) {
      throw Error("the part {} is given twice, as '{}' and '{}'; leave one out", to_string(part_in(other)),
                  place.string(), file.string());
    }
    place = file;
  }
  constexpr size_t kMostNamed = 12;
  std::vector<size_t> missing;
  for (size_t i = 0; i < ordered.size() && missing.size() < kMostNamed; ++i) {
    if (ordered[i].empty()) missing.push_back(i + 1);
  }
  if (missing.empty()) return ordered;
  const size_t count = ordered.size() - files.size();
  throw Error("{} of the {} parts {} missing: {}{}. Render with --part {}/{}, and give all the parts", count,
              ordered.size(), count == 1 ? "is" : "are", fmt::join(missing, ", "),
              count > missing.size() ? "..." : "", count == 1 ? std::to_string(missing[0]) : "I",
              ordered.size());
}

}  // namespace

bool is_part_name(const fs::path& file) {
  return lower_extension(file) == ".part" || lower_extension(file) == ".exr";
}

PartWriter::PartWriter(const Scene& scene, const fs::path& ocio_config, FileDigests* known)
    : outline_(outline_of(scene)), fingerprint_(fingerprint_of(scene, known)), cover_(scene, ocio_config) {}

void PartWriter::write(const fs::path& file, const Part& part, const RenderResult& result) const {
  if (!is_part_name(file))
    throw Error("cannot write '{}': a part's name ends in .part or .exr", file.string());
  const std::vector<PixelRun> runs = pixels_of(part, result.image.width, result.image.height);
  const auto fill = [&](ArchiveWriter& archive) {
    archive.add_texts("fingerprint", fingerprint_);
    archive.add_text("limits", limits_of(outline_.settings));
    archive.add_number("number", part.number);
    archive.add_number("count", part.count);
    archive.add<uint32_t>("size", std::array{result.image.width, result.image.height});
    archive.add_number("samples", result.samples_per_pixel);
    archive.add_number("rays", result.rays);
    archive.add_number("seconds", result.seconds);
    write_outline(archive, outline_, result);
    archive.add<float>("beauty", picked(result.image.pixels, 1, runs));
    for (const Layer& layer : result.layers)
      archive.add<float>(values_of(layer), picked(layer.values, layer.channels.size(), runs));
  };
  if (lower_extension(file) != ".exr") return write_archive(file, kPartKind, fill);
  write_archive(file, kPartKind, fill, [&](const fs::path& temporary) {
    RenderResult beauty;
    beauty.image = result.image;
    beauty.samples_per_pixel = result.samples_per_pixel;
    cover_.write(temporary, beauty);
  });
}

Merged merge_parts(std::span<const fs::path> files) {
  const std::vector<fs::path> ordered = in_order(files);
  Merged merged;
  RenderResult& result = merged.result;
  read_outline(ArchiveReader(ordered.front(), kPartKind), merged.outline, result);
  const auto [width, height] = rendered_size(merged.outline.settings.film);
  const auto runs_of = [&](size_t index) {
    return pixels_of({static_cast<uint32_t>(index + 1), static_cast<uint32_t>(ordered.size())}, width,
                     height);
  };

  // The frame's memory is taken only once the files are known to fill it.
  double samples = 0;
  for (size_t i = 0; i < ordered.size(); ++i) {
    const ArchiveReader file(ordered[i], kPartKind);
    const size_t pixels = count_pixels(runs_of(i));
    const auto fills = [&](const Layer& layer) {
      return file.count<float>(values_of(layer)) == pixels * layer.channels.size();
    };
    if (file.count<Vec4f>("beauty") != pixels || !std::ranges::all_of(result.layers, fills))
      file.fail("its pixels do not fit its frame");
    const double own = pixels > 0 ? file.number<uint32_t>("samples") : 0;
    samples = merged.outline.settings.render.noise > 0
                  ? std::max(samples, own)
                  : samples + own * static_cast<double>(pixels) / width / height;
    result.rays += file.number<uint64_t>("rays");
    result.seconds += file.number<double>("seconds");
  }
  result.samples_per_pixel = static_cast<uint32_t>(std::llround(samples));
  result.image = Image(width, height);
  tbb::parallel_for(size_t{0}, result.layers.size(), [&](size_t i) {
    result.layers[i].values.resize(result.image.pixels.size() * result.layers[i].channels.size());
  });
  tbb::parallel_for(size_t{0}, ordered.size(), [&](size_t i) {
    const ArchiveReader file(ordered[i], kPartKind);
    file.verify();
    const std::vector<PixelRun> runs = runs_of(i);
    put_back(file, "beauty", runs, 1, result.image.pixels);
    for (Layer& layer : result.layers)
      put_back(file, values_of(layer), runs, layer.channels.size(), layer.values);
  });
  return merged;
}

}  // namespace lambent
