#include "formats/mitsuba/emitters.h"

#include <chrono>

#include "formats/mitsuba/values.h"
#include "scene/sky.h"

namespace lambent::mitsuba {
namespace {

// From our daylight's unit to Mitsuba's. At an elevation of 46 degrees and a turbidity of 3, the irradiance
// of its sun has a luminance of 1.24, and that of ours 2.53.
constexpr double kDaylightUnit = 0.49;

// Towards the sun at a place and time, with east at +X, up at +Y and north at -Z. The series are those of
// Blanco-Muriel et al., "Computing the Solar Vector" (2001), less the terms below 0.01 degrees.
Vec3d solar_vector(const Plugin& emitter) {
  namespace chrono = std::chrono;
  const chrono::sys_days date{chrono::year(emitter.integer("year", 2010, 0, 9999)) /
                              emitter.integer("month", 7, 1, 12) / emitter.integer("day", 10, 1, 31)};
  const double hours = emitter.number("hour", 15) + emitter.number("minute", 0) / 60 +
                       emitter.number("second", 0) / 3600 - emitter.number("timezone", 9);
  const auto whole_days = (date - chrono::sys_days{chrono::year(2000) / 1 / 1}).count();
  const double days = static_cast<double>(whole_days) + (hours - 12) / 24;

  const double anomaly = 6.24006 + 0.0172019699 * days;
  const double ecliptic_longitude =
      4.895063 + 0.017202791698 * days + 0.03341607 * std::sin(anomaly) + 0.00034894 * std::sin(2 * anomaly);
  const double obliquity = degrees(0.4090928 - 6.214e-9 * days);
  const double sidereal_angle =
      15 * (6.6974243242 + 0.0657098283 * days + hours) + emitter.number("longitude", 139.6917);

  // The pole is +Z; after the turn, the meridian is +X and east is +Y.
  const Vec3d v = (rotation({0, 0, 1}, -sidereal_angle) * rotation({1, 0, 0}, obliquity))
                      .vector({std::cos(ecliptic_longitude), std::sin(ecliptic_longitude), 0});
  const double latitude = radians(emitter.number("latitude", 35.6894));
  const double up = v.x * std::cos(latitude) + v.z * std::sin(latitude);
  const double south = v.x * std::sin(latitude) - v.z * std::cos(latitude);
  return {v.y, up, south};
}

Vec3d direction_of(const Plugin& emitter, std::string_view name) {
  const Vec3d direction = normalize(emitter.vector(name, {0, 0, 0}));
  if (!is_finite(direction)) throw Error(emitter.where(name), "'{}' is zero; give it a direction", name);
  return direction;
}

class Emitters {
 public:
  Emitters(Context& context, Textures& textures)
      : context_(context), textures_(textures), names_(context.document) {}

  void add(const Plugin& emitter) {
    if (emitter.is({"area", "directionalarea"})) {
      if (emitter.references > 0) return;
      throw Error(emitter.location, "an area emitter belongs to a shape; move it inside a <shape>");
    }
    emitter.ignore({"sampling_weight"});
    Light light;
    light.location = emitter.location;
    light.transform = emitter.transform("to_world");
    if (emitter.is({"sunsky", "sun", "sky"})) return add_daylight(emitter, std::move(light));

    light.transform = light.transform * kHalfTurn;
    if (emitter.type == "point") {
      light.transform = translation(emitter.vector("position", light.transform.origin));
      light.color = emission(emitter, "intensity");
    } else if (emitter.type == "spot") {
      light.kind = LightKind::kSpot;
      light.color = emission(emitter, "intensity");
      light.outer_angle = emitter.positive("cutoff_angle", 20);
      light.inner_angle = emitter.number("beam_width", light.outer_angle * 0.75);
    } else if (emitter.type == "directional") {
      light.kind = LightKind::kDirectional;
      light.color = emission(emitter, "irradiance");
      if (emitter.has("direction"))
        light.transform = frame_along(direction_of(emitter, "direction")) * kHalfTurn;
    } else if (emitter.type == "constant") {
      light.kind = LightKind::kEnvironment;
      light.color = emission(emitter, "radiance");
    } else if (emitter.type == "envmap") {
      light.kind = LightKind::kEnvironment;
      light.file = context_.document.file_of(emitter);
      light.mapping = ibl::Mapping::kLatLong;
      light.color_space = color_space_of(emitter, light.file, context_.warnings);
      light.intensity = static_cast<float>(emitter.number("scale", 1));
      emitter.ignore({"cache", "mis_compensation"});
    } else {
      emitter.require_type(
          "area point spot directional constant envmap sunsky sun sky collimated projector timed_sunsky");
      return context_.substitute(emitter, "it is left out");
    }
    light.name = names_.take(emitter.id, emitter.type);
    context_.scene.lights.push_back(std::move(light));
  }

 private:
  Color emission(const Plugin& emitter, std::string_view name) {
    return textures_.constant(emitter, name, {1, 1, 1}, Quantity::kEmission);
  }

  Sky sky_of(const Plugin& emitter, const Transform& sky_to_world) {
    Vec3d sun{};
    if (emitter.has("sun_direction")) {
      sun = normalize(inverse(sky_to_world).vector(direction_of(emitter, "sun_direction")));
    } else {
      sun = solar_vector(emitter);
      // Mitsuba 3 has south at its +X and west at its +Y, which is our -Z.
      if (!emitter.legacy) sun = {sun.z, sun.y, sun.x};
    }
    Sky sky;
    sky.sun_elevation = degrees(atan2(sun.y, std::hypot(sun.x, sun.z)));
    sky.sun_azimuth = degrees(atan2(sun.x, -sun.z));
    sky.turbidity = emitter.number("turbidity", 3);
    if (sky.turbidity < 1 || sky.turbidity > 10) {
      throw Error(emitter.where("turbidity"), "'turbidity' is {}; it must be from 1 to 10", sky.turbidity);
    }
    sky.ground_albedo = textures_.constant(emitter, "albedo", all_three(emitter.legacy ? 0.2f : 0.3f));
    return sky;
  }

  void add_daylight(const Plugin& emitter, Light light) {
    context_.warnings.add(emitter.location, "{} is rendered with another sky model, so its colours differ",
                          emitter.title());
    if (!emitter.legacy) light.transform = light.transform * rotation({1, 0, 0}, 90);  // Its zenith is +Z.
    light.sky = sky_of(emitter, light.transform);
    const double scale = emitter.number("scale", 1);
    const double sky_scale = emitter.type == "sun" ? 0 : emitter.number("sky_scale", scale);
    const double sun_scale = emitter.type == "sky" ? 0 : emitter.number("sun_scale", scale);
    const double sun_diameter =
        emitter.number("sun_aperture", kSunAngularDiameter * emitter.number("sun_radius_scale", 1));
    emitter.ignore({"resolution", "complex_sun"});

    // A sun that is scaled apart from its sky is a light of its own.
    light.sky.sun = sun_scale == sky_scale && sun_diameter == kSunAngularDiameter;
    if (sky_scale != 0) {
      Light sky = light;
      sky.name = names_.take(emitter.id, "sky");
      sky.kind = LightKind::kSky;
      sky.intensity = static_cast<float>(sky_scale * kDaylightUnit);
      context_.scene.lights.push_back(std::move(sky));
    }
    if (sun_scale != 0 && !light.sky.sun) {
      light.sky.sun = true;
      const Daylight day = daylight(light.sky);
      light.name = names_.take(emitter.id, "sun");
      light.kind = LightKind::kDirectional;
      light.transform = light.transform * frame_around(day.towards_sun);
      light.color = day.sun_irradiance;
      light.intensity = static_cast<float>(sun_scale * kDaylightUnit);
      light.angular_diameter = sun_diameter;
      context_.scene.lights.push_back(std::move(light));
    }
  }

  Context& context_;
  Textures& textures_;
  Names names_;
};

}  // namespace

void read_emitters(Context& context, Textures& textures) {
  Emitters emitters(context, textures);
  for (const Plugin* emitter : context.document.root().children("emitter")) emitters.add(*emitter);
}

}  // namespace lambent::mitsuba
