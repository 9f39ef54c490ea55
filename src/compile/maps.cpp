#include "compile/maps.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <span>

#include "base/files.h"
#include "ibl/convolve.h"
#include "ibl/probe.h"
#include "image/floats.h"

namespace lambent::compiler {
namespace {

std::shared_ptr<const TextureImage> shared(Image image) {
  return std::make_shared<const TextureImage>(std::move(image));
}

// 1 - cos(radius), of at most a hemisphere.
float cap_height(double angular_diameter) {
  return static_cast<float>(2 * square(std::sin(radians(std::min(angular_diameter, 180.0)) / 4)));
}

std::vector<ibl::ExtractedLight> stand_ins(const Light& source,
                                           const std::shared_ptr<const TextureImage>& map, Memo& memo) {
  if (source.lights.count == 0) return source.lights.list;
  return *memo.get({"extracted", map, source.extraction, source.lights.count}, [&] {
    const auto* floats = std::get_if<Image>(map.get());
    if (floats != nullptr) return ibl::extract_lights(*floats, source.extraction, source.lights.count);
    return ibl::extract_lights(as_floats(*map), source.extraction, source.lights.count);
  });
}

bool has_rough_lobes(const kernel::MaterialForm& form) {
  return std::ranges::any_of(std::span(form.lobes).first(form.lobe_count), [](const kernel::LobeForm& lobe) {
    return lobe.event.mode == kernel::EventMode::kGlossy;
  });
}

std::array<std::shared_ptr<const TextureImage>, kernel::kBlurLevels> blurred(const TextureImage& map,
                                                                             bool is_glossy) {
  // Each has a few texels across its lobe, which linear interpolation needs.
  constexpr std::array<uint32_t, kernel::kBlurLevels> kWidths{512, 256, 256, 128, 128, 128, 128, 128};
  Image sharp = as_floats(map);
  Warnings left_to_the_map;
  ibl::mend_texels(sharp, {}, left_to_the_map);
  if (sharp.width > kWidths[0]) sharp = ibl::resize_latlong(sharp, kWidths[0], 0, ibl::Shrinking::kTent);

  const bool is_even = sharp.pixels.size() == 1;
  std::array<std::shared_ptr<const TextureImage>, kernel::kBlurLevels> levels;
  levels.fill(shared(is_even ? Image(1, 1, sharp.at(0, 0)) : ibl::convolve_diffuse(sharp, kWidths.back())));
  if (!is_even && is_glossy) {
    tbb::parallel_for(1u, kernel::kBlurLevels, [&](uint32_t level) {
      const float alpha = square(to_float(level) / kernel::kBlurLevels);
      levels[level - 1] = shared(ibl::convolve_ggx(sharp, alpha, kWidths[level - 1]));
    });
  }
  return levels;
}

}  // namespace

std::shared_ptr<const TextureImage> read_map(const Light& source, const std::string& working_space,
                                             Memo& memo, Warnings& warnings) {
  if (source.pixels) return source.pixels;
  if (source.file.empty()) {
    const float level = source.lights.list.empty() ? 1 : 0;
    return shared(Image(1, 1, {level, level, level, 1}));
  }
  if (const std::string kind = lower_extension(source.file);
      kind == ".toml" || kind == ".gltf" || kind == ".glb") {
    throw Error(source.location,
                "'{0}' is neither a map nor a .json of lights; lay it over the scene instead: lambent render "
                "SCENE {0}",
                source.file.string());
  }
  try {
    return memo.get({"map", source.file, source.mapping, source.color_space, working_space}, [&] {
      return TextureImage(
          ibl::read_latlong(source.file, source.mapping, source.color_space, working_space, warnings));
    });
  } catch (const Error& error) {
    throw Error(source.location, "{}", error.what());
  }
}

kernel::LightRange add_extracted_lights(const Light& source, const std::shared_ptr<const TextureImage>& map,
                                        Memo& memo, const kernel::DistantLight& light,
                                        kernel::FlatScene& flat) {
  const auto first = static_cast<uint32_t>(flat.extracted_lights.size());
  std::vector<double> sums;
  double total = 0;
  for (const auto& [direction, irradiance, diameter] : stand_ins(source, map, memo)) {
    flat.extracted_lights.push_back({light.frame.to_world(as<float>(normalize(as<double>(direction)))),
                                     cap_height(diameter * source.softness), irradiance * light.emission,
                                     2 * cap_height(diameter)});
    sums.push_back(total += average(irradiance * light.emission));
  }
  for (const double sum : sums)
    flat.extracted_shares.push_back(total > 0 ? static_cast<float>(sum / total) : 0);
  return {first, static_cast<uint32_t>(sums.size())};
}

uint32_t add_blurred_maps(const Light& source, const std::shared_ptr<const TextureImage>& map,
                          TextureTable& textures, const kernel::FlatScene& flat) {
  const bool is_glossy = std::ranges::any_of(flat.forms, has_rough_lobes);
  const auto levels =
      textures.memo().get({"blurred", map, is_glossy}, [&] { return blurred(*map, is_glossy); });
  const auto first = static_cast<uint32_t>(flat.textures.size());
  for (const auto& level : *levels) textures.add_environment(source, level);
  return first;
}

}  // namespace lambent::compiler
