#include "viewer/environments.h"

#include <algorithm>

#include "base/files.h"
#include "ibl/probe.h"
#include "image/color.h"
#include "image/floats.h"
#include "image/read.h"
#include "scene/environment.h"

namespace lambent::viewer {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostMapsOfFolder = 500;

bool looks_like_map(const fs::path& file) {
  try {
    Warnings unshown;
    const ImageInfo info = read_image_info(file, unshown);
    return !info.attribute(ibl::kMappingAttribute).empty() ||
           (info.width == 2 * info.height && info.attribute("lambent:projection") != "perspective");
  } catch (const Error&) {
    return false;
  }
}

std::vector<fs::path> images_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code failure;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, failure)) {
    const std::string extension = lower_extension(entry.path());
    if ((extension == ".exr" || extension == ".hdr") && entry.is_regular_file(failure))
      files.push_back(entry.path());
  }
  std::ranges::sort(files);
  files.resize(std::min(files.size(), kMostMapsOfFolder));
  return files;
}

}  // namespace

std::vector<fs::path> list_maps(std::span<const fs::path> places, std::span<const fs::path> nearby) {
  std::vector<fs::path> maps;
  const auto add = [&](const fs::path& file) {
    const fs::path whole = absolute(file).lexically_normal();
    if (std::ranges::count(maps, whole) == 0) maps.push_back(whole);
  };
  for (const fs::path& place : places) {
    if (!exists(place)) throw Error("cannot find '{}'", place.string());
    std::ranges::for_each(is_directory(place) ? images_in(place) : std::vector{place}, add);
  }
  for (const fs::path& folder : nearby) {
    for (const fs::path& file : images_in(folder)) {
      if (looks_like_map(file)) add(file);
    }
  }
  std::ranges::stable_sort(maps, {}, &fs::path::filename);
  return maps;
}

std::optional<Light> mapped_environment(const Scene& scene) {
  Warnings shown_elsewhere;
  for (const Light& light : resolve_lights(scene, shown_elsewhere)) {
    if (light.kind == LightKind::kEnvironment && !light.hidden && light.has_map()) return light;
  }
  return {};
}

Image MapPreview::of(const Light& environment) {
  constexpr uint32_t kWidth = 512;
  const std::scoped_lock lock(mutex_);
  std::error_code missing;
  const std::string key = fmt::format("{} {} {}", environment.file.string(),
                                      last_write_time(environment.file, missing).time_since_epoch().count(),
                                      name_of(environment.mapping));
  if (key != key_ || environment.pixels) {
    Warnings shown_elsewhere;
    Image map = environment.pixels
                    ? as_floats(*environment.pixels)
                    : ibl::read_latlong(environment.file, environment.mapping, environment.color_space,
                                        kLinearRec709, shown_elsewhere);
    ibl::mend_texels(map, {}, shown_elsewhere);
    small_ = ibl::resize_latlong(map, kWidth);
    key_ = key;
  }
  return small_;
}

}  // namespace lambent::viewer
