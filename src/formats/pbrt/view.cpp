#include "formats/pbrt/view.h"

#include <algorithm>

#include "image/read.h"

namespace lambent::pbrt {
namespace {

constexpr int32_t kDeepest = 1024;  // The most scattering events that render.max_depth allows.
constexpr int32_t kMostSamples = 1 << 24;

// Lays our panorama over pbrt's, whose centre is at -X and whose left edge turns towards +Z.
constexpr Transform kPanoramaAxes{{0, 0, -1}, {0, 1, 0}, {1, 0, 0}, {0, 0, 0}};

void read_integrator(const Statement& integrator, Context& context) {
  context.scene.settings.render.max_depth = std::min(integrator.integer("maxdepth", 5, 0), kDeepest);
  context.media =
      integrator.is({"volpath", "simplevolpath", "bdpt", "mlt"}) || (integrator.is({""}) && !context.v3);
  // These converge to the same picture, so what tunes them has no bearing on it.
  if (integrator.is({"", "path", "volpath", "simplepath", "simplevolpath", "randomwalk"})) {
    integrator.ignore({"lightsampler", "lightsamplestrategy", "rrthreshold", "samplelights", "samplebsdf"});
  } else if (integrator.is({"directlighting", "whitted"})) {
    context.scene.settings.render.integrator = Integrator::kWhitted;
    integrator.ignore({"strategy"});
  } else if (integrator.is({"bdpt", "mlt", "sppm", "lightpath"})) {
    context.scene.settings.photons.caustics = Caustics::kOn;
    context.substitute(integrator, "the path tracer is used, with photons for caustics");
  } else if (integrator.is({"ambientocclusion", "function"})) {
    context.substitute(integrator, "the path tracer is used");
  } else {
    integrator.fail_unknown_type({"volpath", "path", "bdpt", "mlt", "sppm", "simplepath", "simplevolpath"});
  }
}

void read_sampler(const Statement& sampler, Context& context) {
  Settings::Render& render = context.scene.settings.render;
  if (sampler.type == "stratified") {
    constexpr int32_t kMostPerSide = 1 << 12;
    render.spp =
        sampler.integer("xsamples", 4, 1, kMostPerSide) * sampler.integer("ysamples", 4, 1, kMostPerSide);
  } else {
    const Words known{"zsobol",     "sobol",  "paddedsobol", "halton",         "pmj02bn",   "independent",
                      "stratified", "random", "02sequence",  "lowdiscrepancy", "maxmindist"};
    if (!sampler.type.empty() && !sampler.is(known)) sampler.fail_unknown_type(known);
    render.spp = sampler.integer("pixelsamples", 16, 1, kMostSamples);
  }
  render.seed = sampler.integer("seed", static_cast<int32_t>(render.seed), 0);
  sampler.ignore({"randomization", "jitter", "dimensions", "samplepixelcenter"});
}

// pbrt lowers its Gaussian until it is 0 at the radius, which narrows it.
double deviation_of_gaussian(double sigma, double radius) {
  constexpr int kSteps = 256;
  const auto bell = [&](double x) { return std::expm1(-square(x / sigma) / 2); };
  double weight = 0, moment = 0;
  for (int step = 0; step < kSteps; ++step) {
    const double x = std::min(radius, 6 * sigma) * (step + 0.5) / kSteps;
    weight += bell(x) - bell(radius);
    moment += (bell(x) - bell(radius)) * x * x;
  }
  return std::sqrt(moment / weight);
}

void read_filter(const Statement& filter, Context& context) {
  Settings::Film& film = context.scene.settings.film;
  const auto radius = [&](double fallback) {
    const double x = filter.positive("xradius", filter.positive("xwidth", fallback));
    const double y = filter.positive("yradius", filter.positive("ywidth", fallback));
    if (x != y) context.warnings.add(filter.location, "a filter has one radius; the mean of the two is used");
    return (x + y) / 2;
  };
  if (filter.type == "box" || (filter.type.empty() && context.v3)) {
    film.filter = Filter::kBox;
    film.filter_radius = radius(0.5);
  } else if (filter.type == "triangle") {
    film.filter = Filter::kTent;
    film.filter_radius = radius(2);
  } else if (filter.is({"gaussian", ""})) {
    const double sigma = filter.positive("sigma", std::sqrt(0.5 / filter.positive("alpha", 2)));
    film.filter = Filter::kGaussian;
    film.filter_radius = 4 * deviation_of_gaussian(sigma, radius(context.v3 ? 2 : 1.5));
  } else if (filter.is({"mitchell", "sinc"})) {
    film.filter = Filter::kBlackmanHarris;
    context.substitute(filter, "the Blackman-Harris filter is used");
  } else {
    filter.fail_unknown_type({"gaussian", "box", "triangle", "mitchell", "sinc"});
  }
}

void read_crop(const Statement& film, Settings::Film& settings) {
  const auto [width, height] = settings.resolution;
  const std::span<const float> window = film.numbers("cropwindow", 4);
  const std::span<const int32_t> bounds = film.integers("pixelbounds", 4);
  if (window.empty() && bounds.empty()) return;
  // Both are x0 x1 y0 y1.
  const auto edge = [&](size_t index, uint32_t size) {
    const float pixel =
        window.empty() ? static_cast<float>(bounds[index]) : std::ceil(window[index] * to_float(size));
    return static_cast<uint32_t>(std::clamp(pixel, 0.f, to_float(size)));
  };
  const auto [left, right] = std::minmax({edge(0, width), edge(1, width)});
  const auto [top, bottom] = std::minmax({edge(2, height), edge(3, height)});
  if (left == right || top == bottom) throw Error(film.location, "the film's crop holds no pixel; widen it");
  if (right - left < width || bottom - top < height) settings.crop = {left, top, right, bottom};
}

void read_film(const Statement& film, Context& context) {
  Settings& settings = context.scene.settings;
  if (!film.is({"", "rgb", "image", "gbuffer", "spectral"}))
    film.fail_unknown_type({"rgb", "gbuffer", "spectral", "image"});
  settings.film.resolution = {static_cast<uint32_t>(film.integer("xresolution", 1280, 1, kLongestImageSide)),
                              static_cast<uint32_t>(film.integer("yresolution", 720, 1, kLongestImageSide))};
  read_crop(film, settings.film);
  settings.film.half = film.flag("savefp16", true);
  context.exposure = film.not_negative("iso", 100) / 100 * film.not_negative("scale", 1);
  const double brightest = film.not_negative("maxcomponentvalue", film.not_negative("maxsampleluminance", 0));
  if (brightest < 1e9) settings.render.clamp = brightest;
  if (film.text("sensor", "cie1931") != "cie1931" || film.number("whitebalance", 0) != 0) {
    context.warnings.add(film.location, "the film's sensor and white balance are not applied");
    film.ignore({"whitebalance"});
  }
  film.ignore({"diagonal"});
  if (film.is({"gbuffer", "spectral"}))
    context.substitute(film, "the image is RGB; add channels with --pass");
}

// Only the name, so that a scene cannot write outside the current folder.
std::vector<std::string> outputs_of(const Statement& film) {
  std::filesystem::path name = std::filesystem::path(film.text("filename", "")).filename();
  if (name.empty()) return {};
  if (lower_extension(name) != ".png") name.replace_extension(".exr");
  return {name.string()};
}

// The screen is the plane on which a field of view, or an orthographic view, spans -1 to 1.
void read_screen(const Statement& statement, double units_per_screen,
                 const std::array<uint32_t, 2>& resolution, Camera& camera) {
  const double film_aspect = static_cast<double>(resolution[0]) / resolution[1];
  const double aspect = statement.positive("frameaspectratio", film_aspect);
  Vec2<double> size = aspect > 1 ? Vec2<double>{2 * aspect, 2} : Vec2<double>{2, 2 / aspect};
  Vec2<double> centre{0, 0};
  const std::span<const float> window = statement.numbers("screenwindow", 4);
  if (!window.empty()) {
    size = {window[1] - window[0], window[3] - window[2]};
    centre = {(window[0] + window[1]) / 2, (window[2] + window[3]) / 2};
    if (size.x == 0 || size.y == 0)
      throw Error(statement.where("screenwindow"), "'screenwindow' is empty; widen it");
  }
  camera.fit = Fit::kSmaller;
  if (window.empty() && aspect == film_aspect) return;

  // Pixels that are not square, or are mirrored, stretch the camera.
  const double width = std::abs(size.x);
  const Vec3d stretch{size.x / width, size.y * film_aspect / width, 1};
  camera.fit = Fit::kWidth;
  camera.size = width;
  camera.fov = 2 * degrees(std::atan(units_per_screen * width / 2));
  camera.shift = {centre.x / size.x, centre.y / (size.y * film_aspect)};
  if (length(stretch - all_three(1.0)) > 1e-6) camera.transform = camera.transform * scaling(stretch);
}

void read_lens(const Statement& statement, Camera& camera, Context& context) {
  double fov = 90;
  if (statement.type == "realistic") {
    constexpr double kFovOfNormalLens = 27;
    fov = kFovOfNormalLens;
    context.substitute(statement, "a pinhole camera with the view of a normal lens is used");
  } else if (statement.type == "orthographic") {
    camera.projection = Projection::kOrthographic;
  } else {
    fov = statement.positive("fov", 2 * statement.positive("halffov", 45));
    if (fov >= 180) throw Error(statement.where("fov"), "'fov' is {:g}; it must be below 180", fov);
  }
  camera.fov = fov;
  camera.aperture_radius = statement.not_negative("lensradius", 0);
  camera.focus_distance = statement.number("focaldistance", 1e6);
  read_screen(statement, std::tan(radians(fov / 2)), context.scene.settings.film.resolution, camera);
}

void read_shutter(const View& view, Context& context) {
  const auto [open, close] =
      std::minmax({view.camera.number("shutteropen", 0), view.camera.number("shutterclose", 1)});
  if (!context.v3) context.exposure *= close - open;
  const auto share = [&](double time) {
    if (time <= view.start_time) return 0.0;
    return time >= view.end_time ? 1 : (time - view.start_time) / (view.end_time - view.start_time);
  };
  context.shutter_open = share(open);
  context.shutter_close = share(close);
}

Camera camera_of(const View& view, Context& context) {
  const Statement& statement = view.camera;
  Camera camera;
  camera.name = "camera";
  camera.location = statement.location;
  camera.outputs = outputs_of(view.film);
  if (statement.is({"spherical", "environment"})) {
    const bool is_square = statement.type == "spherical" &&
                           statement.choice("mapping", {"equalarea", "equirectangular"}) == "equalarea";
    camera.projection = is_square ? Projection::kOctahedral : Projection::kPanoramic;
    camera.transform = camera.transform * kPanoramaAxes;
    statement.ignore({"lensradius", "focaldistance", "frameaspectratio", "screenwindow"});
  } else if (statement.is({"", "perspective", "orthographic", "realistic"})) {
    camera.transform = camera.transform * kMirrorZ;
    read_lens(statement, camera, context);
  } else {
    statement.fail_unknown_type({"perspective", "orthographic", "spherical", "realistic", "environment"});
  }
  set_in_motion(camera.transform, camera.blur, view.camera_to_world, context);
  return camera;
}

}  // namespace

void read_view(const View& view, Context& context) {
  context.scene.settings.render.correct_normals = false;
  read_integrator(view.integrator, context);
  read_sampler(view.sampler, context);
  read_filter(view.filter, context);
  read_film(view.film, context);
  read_shutter(view, context);
  context.scene.cameras.push_back(camera_of(view, context));
  for (const Statement* statement :
       {&view.integrator, &view.sampler, &view.filter, &view.film, &view.camera}) {
    statement->warn_of_unused(context.warnings);
  }
}

}  // namespace lambent::pbrt
