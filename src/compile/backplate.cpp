#include "compile/backplate.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "image/floats.h"
#include "image/read.h"

namespace lambent::compiler {
namespace {

// The texels that make one pixel, along one axis.
struct Footprint {
  uint32_t first;
  std::vector<float> weights;
};

// A tent as wide as the larger of a pixel and a texel, so it interpolates when it enlarges and averages when
// it shrinks. The middles of the film and of the picture coincide.
std::vector<Footprint> footprints(uint32_t pixels, uint32_t texels, double texels_per_pixel) {
  const double radius = std::max(texels_per_pixel, 1.0);
  std::vector<Footprint> all(pixels);
  for (uint32_t pixel = 0; pixel < pixels; ++pixel) {
    const double centre = (pixel + 0.5 - pixels / 2.0) * texels_per_pixel + texels / 2.0 - 0.5;
    auto& [first, weights] = all[pixel];
    first = static_cast<uint32_t>(std::max(std::floor(centre - radius) + 1, 0.0));
    float total = 0;
    for (uint32_t texel = first; texel < texels && texel < centre + radius; ++texel)
      total += weights.emplace_back(static_cast<float>(1 - std::abs(texel - centre) / radius));
    for (float& weight : weights) weight /= total;
  }
  return all;
}

Image covering(const Image& picture, uint32_t width, uint32_t height) {
  const double scale = std::min(1.0 * picture.width / width, 1.0 * picture.height / height);
  const std::vector<Footprint> across = footprints(width, picture.width, scale);
  const std::vector<Footprint> down = footprints(height, picture.height, scale);
  Image film(width, height, {0, 0, 0, 0});
  tbb::parallel_for(0u, height, [&](uint32_t y) {
    std::vector<Vec4f> row(picture.width);
    for (uint32_t i = 0; i < down[y].weights.size(); ++i) {
      for (uint32_t x = 0; x < picture.width; ++x)
        row[x] = row[x] + picture.at(x, down[y].first + i) * down[y].weights[i];
    }
    for (uint32_t x = 0; x < width; ++x) {
      for (uint32_t i = 0; i < across[x].weights.size(); ++i)
        film.at(x, y) = film.at(x, y) + row[across[x].first + i] * across[x].weights[i];
    }
  });
  return film;
}

Image read_picture(const Light& light, const std::string& working_space) {
  try {
    return light.pixels ? as_floats(*light.pixels)
                        : read_opaque_image(light.file, light.color_space, working_space);
  } catch (const Error& error) {
    throw Error(light.location, "{}", error.what());
  }
}

}  // namespace

uint32_t add_backplate(const Light& light, const Settings& settings, TextureTable& textures,
                       kernel::FlatScene& flat) {
  const auto [width, height] = settings.film.resolution;
  Memo& memo = textures.memo();
  const auto picture =
      memo.get({"picture", light.pixels, light.file, light.color_space, settings.color.space},
               [&] { return read_picture(light, settings.color.space); });
  const uint32_t index = textures.add_environment(light, memo.get({"backplate", picture, width, height}, [&] {
    return TextureImage(covering(*picture, width, height));
  }));
  // The kernel reads a background at each pixel's corner.
  kernel::Texture& texture = flat.textures[index];
  texture.nearest = true;
  texture.to_x = {1, 0, flat.pixel_size.x / 2};
  texture.to_y = {0, -1, 1 + flat.pixel_size.y / 2};
  return index;
}

}  // namespace lambent::compiler
