#include "ceng795/cases.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "base/files.h"
#include "formats/load.h"
#include "image/read.h"
#include "render/outputs.h"
#include "scene/staging.h"

namespace lambent::testing {
namespace {

namespace fs = std::filesystem;

bool is_linear(const CourseCase& row) { return lower_extension(row.expected) == ".exr"; }

double mean_of(const Image& image) {
  double sum = 0;
  for (const Vec4f& p : image.pixels) sum += (p.x + p.y + p.z) / 3;
  return sum / static_cast<double>(image.pixels.size());
}

template <class Curve>
Image reduced(const Image& image, uint32_t box, const Curve& curve) {
  Image result(image.width / box, image.height / box, {0, 0, 0, 0});
  for (uint32_t y = 0; y < result.height * box; ++y) {
    for (uint32_t x = 0; x < result.width * box; ++x) {
      const Vec4f& p = image.at(x, y);
      Vec4f& sum = result.at(x / box, y / box);
      sum = sum + Vec4f{curve(p.x), curve(p.y), curve(p.z), 1} * (1 / static_cast<float>(box * box));
    }
  }
  return result;
}

}  // namespace

std::vector<CourseCase> course_cases(const fs::path& folder) {
  std::vector<CourseCase> rows;
  std::ifstream table(folder / "cases.tsv");
  std::string line;
  for (std::getline(table, line); std::getline(table, line);) {
    std::array<std::string, 5> cells;
    std::istringstream stream(line);
    for (std::string& cell : cells) std::getline(stream, cell, '\t');
    const auto& [scene, name, expected, reference, deterministic] = cells;
    const bool has_image = expected != "-";
    rows.push_back(
        {folder / scene, name, has_image ? folder / expected : "", reference, deterministic == "yes",
         scene.substr(0, scene.find('/') + 1) + (has_image ? fs::path(expected).filename().string() : name)});
  }
  return rows;
}

Image render_case(const CourseCase& row, const fs::path& folder, uint32_t most_samples, uint32_t shrink) {
  Warnings warnings;
  Scene scene = read_scene(row.scene, warnings);
  std::erase_if(scene.cameras, [&](const Camera& camera) {
    return std::ranges::count(camera.outputs, row.image_name) == 0;
  });
  if (scene.cameras.size() != 1) throw Error("{} cameras write {}", scene.cameras.size(), row.image_name);
  stage(scene);
  scene.settings.render.spp = std::min(scene.settings.render.spp, most_samples);
  for (uint32_t& side : scene.settings.film.resolution) side /= shrink;
  scene.cameras[0].settings.clear();

  std::string name = row.title;
  std::ranges::replace(name, '/', '-');
  const fs::path file =
      (folder / name).replace_extension(is_linear(row) || row.expected.empty() ? ".exr" : ".png");
  ImageWriter(scene).write(file, Renderer(scene, warnings).render());
  return read_image(file);
}

double course_psnr(const CourseCase& row, Image image) {
  Image expected = read_image(row.expected);
  if (image.width != expected.width || image.height != expected.height)
    throw Error("{} has another size", row.title);
  const auto gain = static_cast<float>(0.18 / mean_of(expected));
  const auto curve = [&, linear = is_linear(row)](float c) {
    return linear_to_srgb(linear ? c * gain / (1 + c * gain) : c);
  };
  for (Image* each : {&image, &expected}) *each = reduced(*each, row.deterministic ? 1 : 4, curve);
  for (size_t i = 0; i < image.pixels.size(); ++i) {
    const Color d = image.pixels[i].xyz() - expected.pixels[i].xyz();
    image.pixels[i] = {d.x * d.x, d.y * d.y, d.z * d.z, 1};
  }
  return -10 * std::log10(mean_of(image));
}

}  // namespace lambent::testing
