#include "formats/mitsuba/sensors.h"

#include "base/text.h"
#include "formats/mitsuba/values.h"

namespace lambent::mitsuba {
namespace {

using Resolution = std::array<uint32_t, 2>;

uint32_t count_of(const Plugin& plugin, std::string_view name, uint32_t fallback, int lowest) {
  return static_cast<uint32_t>(plugin.integer(name, static_cast<int>(fallback), lowest));
}

Resolution resolution_of(const Plugin* film) {
  constexpr Resolution kDefault{768, 576};
  if (!film) return kDefault;
  return {count_of(*film, "width", kDefault[0], 1), count_of(*film, "height", kDefault[1], 1)};
}

void read_filter(const Plugin& filter, Context& context) {
  Settings::Film& film = context.scene.settings.film;
  if (filter.type == "gaussian") {
    film.filter_radius = filter.has("stddev") ? 4 * filter.positive("stddev", 0) : 0;
  } else if (filter.is({"box", "tent"})) {
    film.filter = filter.type == "box" ? Filter::kBox : Filter::kTent;
    film.filter_radius = filter.has("radius") ? filter.positive("radius", 0) : 0;
  } else {
    filter.require_type("box tent gaussian mitchell catmullrom lanczos");
    film.filter = Filter::kBlackmanHarris;
    context.substitute(filter, "the Blackman-Harris filter is used");
  }
}

void read_crop(const Plugin& film, Settings::Film& settings) {
  const auto [width, height] = settings.resolution;
  const uint32_t left = count_of(film, "crop_offset_x", 0, 0);
  const uint32_t top = count_of(film, "crop_offset_y", 0, 0);
  const std::array crop{left, top, left + count_of(film, "crop_width", width, 1),
                        top + count_of(film, "crop_height", height, 1)};
  if (crop[2] > width || crop[3] > height) {
    throw Error(film.location, "the crop reaches pixel {}, {} of a {}x{} film; make it smaller", crop[2],
                crop[3], width, height);
  }
  if (crop != std::array<uint32_t, 4>{0, 0, width, height}) settings.crop = crop;
}

// Returns whether it has an alpha channel.
bool read_film(const Plugin& film, Context& context) {
  Settings& settings = context.scene.settings;
  film.require_type("hdrfilm ldrfilm tiledhdrfilm mfilm specfilm");
  read_crop(film, settings.film);
  if (const Plugin* filter = film.child("rfilter")) read_filter(*filter, context);
  settings.film.half = lower_case(film.text("component_format", "float16")) == "float16";
  if (film.type == "ldrfilm") {
    settings.color.exposure = film.number("exposure", 0);
    if (film.number("gamma", -1) != -1 || film.choice("tonemap_method", {"gamma", "reinhard"}) != "gamma") {
      context.warnings.add(film.location,
                           "the film's gamma and tone mapping give way to the setting color.view");
    }
    film.ignore({"tonemap_method", "key", "burn"});
  }
  const std::string format = lower_case(film.text("pixel_format", "rgb"));
  if (format != "rgb" && format != "rgba") {
    context.warnings.add(film.where("pixel_format"), "the pixel format '{}' is written as RGB", format);
  }
  // The output's name chooses its format; the others change no pixel that is not at an edge.
  film.ignore({"file_format", "banner", "attach_log", "high_quality_edges", "sample_border", "compensate"});
  if (film.type == "specfilm") context.substitute(film, "the image is RGB");
  return format.ends_with('a');
}

void read_view(const Plugin& sensor, Camera& camera) {
  if (sensor.has("fov")) {
    if (sensor.has("focal_length")) {
      throw Error(sensor.location, "the sensor has both 'fov' and 'focal_length'; keep one");
    }
    camera.fov = sensor.positive("fov", 0);
    if (camera.fov >= 180) throw Error(sensor.where("fov"), "'fov' is {}; it must be below 180", camera.fov);
    const std::string axis = sensor.choice("fov_axis", {"x", "y", "diagonal", "smaller", "larger"});
    camera.fit = axis == "x"          ? Fit::kWidth
                 : axis == "y"        ? Fit::kHeight
                 : axis == "diagonal" ? Fit::kDiagonal
                 : axis == "smaller"  ? Fit::kSmaller
                                      : Fit::kLarger;
    return;
  }
  const Property* given = sensor.find("focal_length");
  if (given && std::holds_alternative<double>(given->value)) {
    camera.focal_length = sensor.positive("focal_length", 0);
  } else {
    const std::string text = sensor.text("focal_length", "50mm");
    const Location& where = sensor.where("focal_length");
    const auto numbers = parse_numbers(text.substr(0, text.size() - (text.ends_with("mm") ? 2 : 0)), where);
    if (numbers.size() != 1 || numbers[0] <= 0)
      throw Error(where, "'{}' is no focal length; write 50mm", text);
    camera.focal_length = numbers[0];
  }
  camera.fit = Fit::kDiagonal;
  camera.film_back = std::hypot(36.0, 24.0);
}

// Mitsuba's offset is in widths to the right and heights downwards.
Vec2<double> shift_of(const Plugin& sensor, Camera camera, const Resolution& resolution) {
  camera.shift = {0, 1};
  const double pixels_per_unit = pixel_projection(camera, resolution).cy - resolution[1] / 2.0;
  return {sensor.number("principal_point_offset_x", 0) * resolution[0] / pixels_per_unit,
          (0 - sensor.number("principal_point_offset_y", 0)) * resolution[1] / pixels_per_unit};
}

// The transform's scale sets the size of the view, which is 2 wide without it.
void read_orthographic(Camera& camera) {
  camera.projection = Projection::kOrthographic;
  camera.fit = Fit::kWidth;
  const double across = length(camera.transform.x);
  const double along = length(camera.transform.z);
  camera.size = 2 * across;
  camera.near_clip *= along;
  camera.far_clip *= along;
  camera.transform = camera.transform * scaling({1 / across, 1 / across, 1 / along});
}

Camera camera_of(const Plugin& sensor, const Resolution& resolution) {
  Camera camera;
  camera.location = sensor.location;
  camera.transform = sensor.transform("to_world") * kHalfTurn;
  if (camera.transform.determinant() == 0) {
    throw Error(sensor.where("to_world"), "the sensor's transform flattens space; remove its scale of 0");
  }
  sensor.ignore({"shutter_open", "shutter_close"});  // Nothing moves.
  if (sensor.type == "spherical") {
    camera.projection = Projection::kPanoramic;
    return camera;
  }
  camera.near_clip = sensor.number("near_clip", 0.01);
  camera.far_clip = sensor.positive("far_clip", 10000);
  if (sensor.is({"orthographic", "telecentric"})) {
    read_orthographic(camera);
  } else {
    read_view(sensor, camera);
    camera.shift = shift_of(sensor, camera, resolution);
  }
  if (sensor.type == "thinlens") {
    camera.aperture_radius = sensor.number("aperture_radius", 0);
    camera.focus_distance = sensor.positive("focus_distance", camera.far_clip);
  }
  sensor.ignore({"focus_distance"});
  return camera;
}

}  // namespace

bool read_sensors(Context& context) {
  Scene& scene = context.scene;
  Names names(context.document);
  bool alpha = false;
  for (const Plugin* sensor : context.document.root().children("sensor")) {
    if (!sensor->is(
            {"perspective", "perspective_rdist", "thinlens", "orthographic", "telecentric", "spherical"})) {
      sensor->require_type(
          "perspective thinlens orthographic spherical batch distant fluencemeter irradiancemeter "
          "radiancemeter");
      throw Error(sensor->location,
                  "{} is not supported; use perspective, thinlens, orthographic or spherical",
                  sensor->title());
    }
    const Plugin* film = sensor->child("film");
    const Plugin* sampler = sensor->child("sampler");
    const Resolution resolution = resolution_of(film);
    if (scene.cameras.empty()) {
      scene.settings.film.resolution = resolution;
      scene.settings.film.filter = Filter::kGaussian;
      alpha = film && read_film(*film, context);
      scene.settings.render.spp = sampler ? count_of(*sampler, "sample_count", 4, 1) : 4;
      if (sampler) {
        scene.settings.render.seed = count_of(*sampler, "seed", 0, 0);
        sampler->ignore({"dimension", "jitter", "scramble", "strength"});
      }
    } else if (film) {
      film->ignore_rest();
      if (resolution != scene.settings.film.resolution) {
        context.warnings.add(film->location,
                             "every camera uses the first sensor's film; set this size with --resolution");
      }
    }
    Camera camera = camera_of(*sensor, resolution);
    camera.name = names.take(sensor->id, "camera");
    scene.cameras.push_back(std::move(camera));
  }
  return alpha;
}

}  // namespace lambent::mitsuba
