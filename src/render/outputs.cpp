#include "render/outputs.h"

#include <algorithm>
#include <fstream>
#include <map>

#include "base/files.h"
#include "image/read.h"
#include "render/layers.h"
#include "render/pass_header.h"
#include "render/pictures.h"
#include "scene/inputs.h"

namespace lambent {
namespace {

namespace fs = std::filesystem;

bool is_among(const std::vector<fs::path>& inputs, const fs::path& file) {
  std::error_code missing;
  if (!fs::exists(file, missing)) return false;
  // Comparing sizes takes half the system calls, and a scene may have thousands of files.
  const auto size = fs::file_size(file, missing);
  return std::ranges::any_of(inputs, [&](const fs::path& input) {
    return fs::file_size(input, missing) == size && fs::equivalent(input, file, missing);
  });
}

void check_output(const std::vector<fs::path>& inputs, const fs::path& file) {
  if (is_among(inputs, file)) {
    throw Error("cannot write '{}': the scene reads that file; choose another name", file.string());
  }
  check_writable(file);
}

bool is_foreign(const fs::path& file) {
  std::error_code missing;
  return fs::is_regular_file(file, missing) && !is_from_lambent(file);
}

// Of sky.png, sky-2.png and so on.
fs::path first_free(const fs::path& wanted, const std::function<bool(const fs::path&)>& is_taken) {
  fs::path file = wanted;
  for (int n = 2; is_taken(file); ++n)
    file.replace_filename(fmt::format("{}-{}{}", wanted.stem().string(), n, wanted.extension().string()));
  return file;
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
  constexpr std::array kProjections{"perspective", "orthographic", "panoramic", "fisheye", "octahedral"};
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

bool is_from_lambent(const fs::path& image) try {
  if (const ImageFormat format = output_format(image);
      format == ImageFormat::kPpm || format == ImageFormat::kHdr) {
    std::array<char, 64> start{};
    std::ifstream(image, std::ios::binary).read(start.data(), start.size());
    return std::string_view(start.data(), start.size()).find(kMakerComment) != std::string_view::npos;
  }
  Warnings of_no_interest;
  return read_image_info(image, of_no_interest).attribute("Software") == "Lambent";
} catch (const Error&) {
  return false;
}

bool is_precious(const Scene& scene, const fs::path& file) {
  std::error_code missing;
  return is_foreign(file) || (fs::exists(file, missing) && is_among(inputs_of(scene), file));
}

std::vector<fs::path> named_outputs(const Camera& camera,
                                    const std::function<bool(const fs::path&)>& is_spared,
                                    std::set<fs::path>& taken) {
  std::vector<fs::path> files;
  for (std::string name : camera.outputs) {
    std::ranges::replace(name, '\\', '/');
    const auto is_taken = [&](const fs::path& file) { return is_spared(file) || !taken.insert(file).second; };
    files.push_back(first_free(fs::path(name).filename(), is_taken));
  }
  return files;
}

void check_output(const Scene& scene, const fs::path& file) { check_output(inputs_of(scene), file); }

ImageWriter::ImageWriter(const Scene& scene, const fs::path& ocio_config)
    : separate_passes_(scene.settings.film.separate_passes), inputs_(inputs_of(scene)) {
  const Settings::Film& film = scene.settings.film;
  options_.color = view_of(scene.settings, ocio_config);
  make_view(options_.color);
  options_.half = film.half;
  if (film.crop) options_.crop = {{(*film.crop)[0], (*film.crop)[1]}, film.resolution};
  options_.attributes = camera_attributes(active_camera(scene), film.resolution);
  options_.attributes.push_back({"Software", "Lambent"});
  describe_view(scene.settings, options_.attributes);
}

void ImageWriter::check(const fs::path& file) const {
  if (!is_movie(file)) output_format(file);
  check_output(inputs_, file);
}

bool ImageWriter::keeps_passes(const fs::path& file) const {
  return !is_movie(file) && (separate_passes_ || output_format(file) == ImageFormat::kExr);
}

fs::path ImageWriter::file_of_pass(const fs::path& file, const std::string& pass) {
  return fs::path(file).replace_extension(fmt::format(".{}{}", pass, file.extension().string()));
}

ImageWriter::Written ImageWriter::write(const fs::path& file, const RenderResult& result) const {
  check(file);
  WriteOptions options = options_;
  options.attributes.push_back({"lambent:samplesPerPixel", static_cast<int>(result.samples_per_pixel)});
  if (separate_passes_ || !keeps_passes(file)) {
    write_beauty(file, result, options);
    return separate_passes_ ? write_separately(file, result, options) : Written();
  }
  for (const Layer& layer : result.layers) options.layers.push_back(&layer);
  describe_layers(result, options.layers, options.attributes);
  describe_sets(result, options.attributes);
  write_image(file, result.image, options);
  return {};
}

ImageWriter::Written ImageWriter::write_separately(const fs::path& file, const RenderResult& result,
                                                   const WriteOptions& options) const {
  std::map<std::string, std::vector<const Layer*>> passes;  // Cryptomatte's ranks stay together.
  for (const Layer& layer : result.layers) {
    const Manifest* manifest = manifest_of(result, layer);
    passes[manifest != nullptr ? manifest->pass : layer.name].push_back(&layer);
  }
  Written written{passes.size(), {}};
  for (const auto& [pass, layers] : passes) {
    const fs::path wanted = file_of_pass(file, pass), own_file = first_free(wanted, is_foreign);
    if (own_file != wanted) written.numbered.push_back(own_file);
    check(own_file);
    WriteOptions own = options;
    if (output_format(file) == ImageFormat::kExr) {
      own.layers = layers;
      describe_layers(result, layers, own.attributes);
      write_layers(own_file, result.image.width, result.image.height, own);
    } else {
      const Picture picture = picture_of(result, *layers.front(), options.color);
      own.color = picture.view;
      write_image(own_file, picture.image, own);
    }
  }
  return written;
}

void ImageWriter::add_frame(Movie& movie, const RenderResult& result) const {
  const std::optional<Image> flat = flattened(result, options_.color.exposure);
  movie.add(flat ? *flat : result.image, options_.color);
}

void ImageWriter::write_contact_sheet(const fs::path& file, const RenderResult& result) const {
  check(file);
  lambent::write_contact_sheet(file, result, options_.color);
}

}  // namespace lambent
