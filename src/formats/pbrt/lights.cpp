#include "formats/pbrt/lights.h"

#include "formats/image_encoding.h"
#include "formats/pbrt/colors.h"
#include "ibl/latlong.h"
#include "ibl/probe.h"
#include "image/read.h"

namespace lambent::pbrt {
namespace {

// Lays our environment over pbrt's, whose zenith is +Z: its equal-area square, and pbrt-v3's panorama.
constexpr Transform kEnvironmentAxes{{0, -1, 0}, {0, 0, 1}, {1, 0, 0}, {0, 0, 0}};

Color emission(const Statement& statement, std::string_view name, Context& context) {
  // The scale is a number in pbrt-v4, and a colour in pbrt-v3.
  const Color scale = color_of(statement, "scale",
                               all_three(static_cast<float>(statement.not_negative("scale", 1))), context);
  return color_of(statement, name, {1, 1, 1}, context, Quantity::kEmission) * scale *
         static_cast<float>(context.exposure);
}

// The factor that brings a light that has `own` of a quantity to what a parameter asks for.
float factor_for(const Statement& statement, std::string_view name, double own) {
  const double wanted = statement.number(name, 0);
  return wanted > 0 && own > 0 ? static_cast<float>(wanted / own) : 1;
}

Transform aimed(const Statement& statement, const Transform& to_world) {
  const Vec3d from = statement.triple("from", {0, 0, 0});
  const Vec3d direction = normalize(to_world.vector(statement.triple("to", {0, 0, 1}) - from));
  if (!is_finite(direction))
    throw Error(statement.location, "the light has no direction; move 'to' away from 'from'");
  Transform frame = look_at({0, 0, 0}, direction, std::abs(direction.y) < 0.9 ? kIdentity.y : kIdentity.x);
  frame.origin = to_world.point(from);
  return frame;
}

template <class Read>
Image read_for(const Statement& statement, std::string_view name, Context& context, const Read& read) {
  context.scene.sources.push_back(context.file_of(statement, name));
  try {
    return read(context.scene.sources.back());
  } catch (const Error& error) {
    throw Error(statement.where(name), "{}", error.what());
  }
}

const char* image_parameter(const Statement& statement) {
  return statement.has("mapname") ? "mapname" : "filename";
}

// White if it has none.
Color mean_of_image(const Statement& statement, Context& context) {
  if (!statement.has(image_parameter(statement))) return {1, 1, 1};
  const Image image = read_for(statement, image_parameter(statement), context, read_image);
  Vec3d sum{0, 0, 0};
  for (const Vec4f& pixel : image.pixels) sum += as<double>(max(pixel.xyz(), {0, 0, 0}));
  return as<float>(sum / static_cast<double>(image.pixels.size()));
}

// On a surface that faces the zenith.
double illuminance_of(const Image& map) {
  double sum = 0, weights = 0;
  for (uint32_t y = 0; y < (map.height + 1) / 2; ++y) {
    const double weight = std::sin(2 * row_elevation(map, y));
    for (uint32_t x = 0; x < map.width; ++x) sum += luminance(map.at(x, y).xyz()) * weight;
    weights += weight * map.width;
  }
  return kPi * sum / weights;
}

void read_spot(const Statement& statement, Light& light) {
  const double outer = std::min(statement.positive("coneangle", 30), 180.0);
  const double inner = std::abs(outer - statement.not_negative("conedeltaangle", 5));
  const double edge = std::cos(radians(outer)), core = std::max(std::cos(radians(inner)), edge);
  light.color *= factor_for(statement, "power", kPi * (2 - core - edge));
  // pbrt-v4 fades by a smooth step in the cosine. The nearest ramp is narrower, about the same middle.
  constexpr double kInset = 0.1;
  light.falloff_exponent = 1;
  light.outer_angle = degrees(std::acos(mix(edge, core, kInset)));
  light.inner_angle = degrees(std::acos(mix(core, edge, kInset)));
}

void read_v3_spot(const Statement& statement, Light& light) {
  light.outer_angle = std::min(statement.positive("coneangle", 30), 180.0);
  light.inner_angle = std::max(light.outer_angle - statement.not_negative("conedeltaangle", 5), 0.0);
  light.falloff_exponent = 4;
}

// A goniometric or a projection light, with the mean of its image.
void read_shaped(const Statement& statement, Light& light, Context& context) {
  context.warnings.add(statement.location,
                       "{} is not supported; it shines evenly, with the mean of its image",
                       statement.title());
  const Color mean = mean_of_image(statement, context);
  double solid_angle = 4 * kPi;
  if (statement.type == "projection") {
    // A cone that lights as much of a wall as the square does.
    const double half_side =
        std::tan(radians(std::min(statement.positive("fov", context.v3 ? 45 : 90), 179.0) / 2));
    light.kind = LightKind::kSpot;
    light.inner_angle = light.outer_angle = degrees(std::atan(half_side * 2 / std::sqrt(kPi)));
    solid_angle = 2 * kPi * (1 - std::cos(radians(light.outer_angle)));
  }
  light.color *= mean * factor_for(statement, "power", solid_angle * luminance(mean));
}

void read_environment(const Statement& statement, Light& light, Context& context) {
  double illuminance = kPi;
  const bool is_square = !statement.text("filename", "").empty();
  std::error_code failure;
  if (!statement.text("mapname", "").empty()) {
    light.file = context.file_of(statement, "mapname");
    light.mapping = ibl::Mapping::kLatLong;
    light.color_space = srgb_unless_float(light.file);
  } else if (is_square && !exists(context.file_of(statement, "filename"), failure)) {
    light.file = context.file_of(statement, "filename");  // It is reported later, with all the others.
  } else if (is_square) {
    Image map = read_for(statement, "filename", context, [&](const std::filesystem::path& file) {
      const ImageInfo info = read_image_info(file, context.warnings);
      if (info.width != info.height) {
        throw Error(
            "'{}' is not square, so it is no equal-area map; convert it with `lambent ibl convert --to "
            "octahedral`",
            file.string());
      }
      return ibl::read_latlong(file, ibl::Mapping::kOctahedral, "auto", kLinearRec709, context.warnings);
    });
    if (statement.has("illuminance")) illuminance = illuminance_of(map);
    light.pixels = std::make_shared<const TextureImage>(std::move(map));
  }
  light.color *= factor_for(statement, "illuminance", illuminance);
  if (statement.find("portal", {Type::kTriple}) != nullptr) {
    context.warnings.add(statement.where("portal"),
                         "portals are not supported; the environment shines from every side");
  }
}

}  // namespace

void add_light(const Statement& statement, const Transform& to_world, PartNames& names, Context& context) {
  Light light;
  light.location = statement.location;
  light.color = emission(statement, statement.is({"distant", "infinite", "exinfinite"}) ? "L" : "I", context);
  if (statement.type == "point") {
    // pbrt-v3 adds `from` after the current transform (src/lights/point.cpp).
    const Vec3d from = statement.triple("from", {0, 0, 0});
    light.transform = translation(context.v3 ? to_world.origin + from : to_world.point(from));
    light.color *= factor_for(statement, "power", 4 * kPi);
  } else if (statement.type == "spot") {
    light.kind = LightKind::kSpot;
    light.transform = aimed(statement, to_world);
    (context.v3 ? read_v3_spot : read_spot)(statement, light);
  } else if (statement.type == "distant") {
    light.kind = LightKind::kDirectional;
    light.transform = aimed(statement, to_world);
    light.color *= factor_for(statement, "illuminance", 1);
  } else if (statement.is({"infinite", "exinfinite"})) {
    light.kind = LightKind::kEnvironment;
    light.transform = to_world * kEnvironmentAxes;
    read_environment(statement, light, context);
  } else if (statement.is({"goniometric", "projection"})) {
    light.transform = aimed(statement, to_world);
    read_shaped(statement, light, context);
  } else {
    statement.fail_unknown_type({"point", "spot", "distant", "infinite", "goniometric", "projection"});
  }
  statement.ignore({"samples", "nsamples"});
  statement.warn_of_unused(context.warnings);
  light.name = names.take("", statement.type);
  context.scene.lights.push_back(std::move(light));
}

Emitter read_emitter(const Statement& statement, Textures& textures, Context& context) {
  if (!statement.is({"diffuse", "area"})) statement.fail_unknown_type({"diffuse"});
  Emitter emitter{emission(statement, "L", context), statement.flag("twosided", false),
                  statement.number("power", 0) > 0};
  if (statement.has("filename"))
    emitter.radiance = emitter.radiance * textures.image(statement, "filename", false);
  if (emitter.has_power) {
    const double per_area = (emitter.two_sided ? 2 : 1) * kPi * luminance(mean_of_image(statement, context));
    emitter.radiance = emitter.radiance * factor_for(statement, "power", per_area);
  }
  statement.ignore({"samples", "nsamples"});
  statement.warn_of_unused(context.warnings);
  return emitter;
}

}  // namespace lambent::pbrt
