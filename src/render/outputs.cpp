#include "render/outputs.h"

#include <algorithm>

#include "base/files.h"

namespace lambent {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> inputs_of(const Scene& scene) {
  std::vector<fs::path> inputs = scene.sources;
  for (const Texture& texture : scene.textures) inputs.push_back(texture.file);
  for (const Light& light : scene.lights) inputs.push_back(light.file);
  return inputs;
}

bool is_among(const std::vector<fs::path>& inputs, const fs::path& file) {
  std::error_code missing;
  return fs::exists(file, missing) && std::ranges::any_of(inputs, [&](const fs::path& input) {
           return fs::equivalent(input, file, missing);
         });
}

void check_output(const std::vector<fs::path>& inputs, const fs::path& file) {
  if (is_among(inputs, file)) {
    throw Error("cannot write '{}': the scene reads that file; choose another name", file.string());
  }
  check_writable(file);
}

// OpenEXR's matrices multiply row vectors, so each row is the image of an axis or of the origin.
// `then` takes what `first` makes of a point (w = 1) or a direction (w = 0) to four coordinates.
template <class Map>
Matrix4 exr_matrix(const Transform& first, const Map& then) {
  Matrix4 matrix{};
  auto* next = matrix.begin();
  for (const auto& [v, w] : {std::pair{first.x, 0.}, {first.y, 0.}, {first.z, 0.}, {first.origin, 1.}}) {
    next =
        std::ranges::transform(then(v, w), next, [](double value) { return static_cast<float>(value); }).out;
  }
  return matrix;
}

// As ImfStandardAttributes.h defines them: camera space is left-handed and looks down +Z; NDC runs from
// (0, 0) at the top left of the display window to (1, 1). Neither holds the lens's distortion.
std::vector<Attribute> camera_attributes(const Camera& camera, const std::array<uint32_t, 2>& resolution) {
  const Transform to_camera = scaling({1, 1, -1}) * inverse(camera.transform);
  constexpr std::array kProjections{"perspective", "orthographic", "panoramic", "fisheye"};
  std::vector<Attribute> attributes{
      {"worldToCamera",
       exr_matrix(to_camera, [](const Vec3d& v, double w) { return std::array{v.x, v.y, v.z, w}; })},
      {"lambent:projection", kProjections.at(static_cast<size_t>(camera.projection))}};
  if (!camera.name.empty()) attributes.push_back({"cameraLabel", camera.name});
  if (camera.aperture_radius > 0) attributes.push_back({"focus", static_cast<float>(camera.focus_distance)});

  const bool perspective = camera.projection == Projection::kPerspective;
  if (!perspective && camera.projection != Projection::kOrthographic) return attributes;
  const PixelProjection p = pixel_projection(camera, resolution);
  // NDC's z is the depth if orthographic, else 1 - 1 / depth, which keeps the matrix invertible.
  attributes.push_back({"worldToNDC", exr_matrix(to_camera, [&](const Vec3d& v, double w) {
                          const double divisor = perspective ? v.z : w;
                          return std::array{(p.cx * divisor + p.fx * v.x) / resolution[0],
                                            (p.cy * divisor - p.fy * v.y) / resolution[1],
                                            perspective ? v.z - w : v.z, divisor};
                        })});
  if (!perspective) return attributes;

  // OpenCV puts (0, 0) at the centre of the first pixel.
  attributes.push_back({"lambent:intrinsics", Matrix3{float(p.fx), 0, float(p.cx - 0.5), 0, float(p.fy),
                                                      float(p.cy - 0.5), 0, 0, 1}});
  if (camera.distortion != decltype(camera.distortion){}) {
    attributes.push_back(
        {"lambent:distortion", std::vector<float>(camera.distortion.begin(), camera.distortion.end())});
  }
  if (camera.focal_length && !camera.intrinsics) {
    attributes.push_back({"pinholeFocalLength", static_cast<float>(*camera.focal_length)});
  }
  return attributes;
}

}  // namespace

bool is_input(const Scene& scene, const fs::path& file) { return is_among(inputs_of(scene), file); }

void check_output(const Scene& scene, const fs::path& file) { check_output(inputs_of(scene), file); }

ImageWriter::ImageWriter(const Scene& scene, const fs::path& ocio_config) : inputs_(inputs_of(scene)) {
  const Settings::ColorManagement& color = scene.settings.color;
  const Settings::Film& film = scene.settings.film;
  options_.color = {color.space, color.view, color.display, color.exposure, ocio_config};
  make_view(options_.color);
  options_.half = film.half;
  if (film.crop) options_.crop = {{(*film.crop)[0], (*film.crop)[1]}, film.resolution};
  options_.attributes = camera_attributes(active_camera(scene), film.resolution);
  options_.attributes.push_back({"Software", "Lambent"});
}

void ImageWriter::check(const fs::path& file) const {
  output_format(file);
  check_output(inputs_, file);
}

void ImageWriter::write(const fs::path& file, const RenderResult& result) const {
  check(file);
  WriteOptions options = options_;
  options.attributes.push_back({"lambent:samplesPerPixel", static_cast<int>(result.samples_per_pixel)});
  write_image(file, result.image, options);
}

}  // namespace lambent
