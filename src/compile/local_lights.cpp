#include "compile/local_lights.h"

#include <algorithm>

#include "compile/backplate.h"
#include "compile/grid.h"
#include "compile/light_tree.h"
#include "compile/photometry.h"
#include "kernel/texture.h"
#include "math/warp.h"

namespace lambent::compiler {
namespace {

using Kind = kernel::LightKind;

constexpr size_t kMostLights = size_t{1} << 26;

bool at_right_angles(const Vec3d& a, const Vec3d& b) {
  return std::abs(dot(a, b)) <= 1e-5 * length(a) * length(b);
}

bool scales_evenly(const Transform& m) {
  const double radius = length(m.x);
  return at_right_angles(m.x, m.y) && at_right_angles(m.y, m.z) && at_right_angles(m.z, m.x) &&
         std::abs(length(m.y) - radius) <= 1e-6 * radius && std::abs(length(m.z) - radius) <= 1e-6 * radius;
}

class Emitter {
 public:
  Emitter(const Piece& piece, const Material& material, TextureTable& textures, kernel::FlatScene& flat)
      : piece_(piece), flat_(flat), emission_(material.emission.value) {
    if (material.emission_two_sided) flags_ |= kernel::kShinesBothWays;
    if (material.unlit) flags_ |= kernel::kLightsNothing;
    if (piece.light != nullptr && piece.light->invisible) flags_ |= kernel::kHasNoBody;
    const bool solid = material.emission.texture && textures.is_solid(*material.emission.texture);
    if (!material.unlit && (solid || piece.shape == Shape::kPlane || piece.moves())) {
      throw Error(material.location,
                  "material '{}' cannot give light with a solid texture, on a plane or on a moving object; "
                  "make it unlit",
                  material.name);
    }
    if (material.opacity.texture) {
      flags_ |= kernel::kIsCutOut;
      opacity_texture_ = textures.add(*material.opacity.texture, TextureUse::kData);
      opacity_ = material.opacity.value;
    } else {
      emission_ *= material.opacity.value;
    }
    if (material.emission.texture) {
      flags_ |= (textures.add(*material.emission.texture, TextureUse::kColor) + 1)
                << kernel::kLightTextureShift;
    }
  }

  // Returns the stride of Finish.
  uint32_t add_lights(uint32_t object) {
    const Transform& m = piece_.transform;
    const Vec3d normal = normalize(m.z) * (piece_.flipped ? -1.0 : 1.0);
    switch (piece_.shape) {
      case Shape::kSphere:
        if (piece_.flipped) flags_ |= kernel::kShinesInwards;
        add(scales_evenly(m) ? Kind::kSphere : Kind::kEllipsoid, m, {});
        return 0;
      case Shape::kDisc:
      case Shape::kPlane:
        add(Kind::kDisc, {m.x, m.y, normal, m.origin}, {{{0.5f, 0.5f}, {0.5f, 0}, {0, 0.5f}}});
        return 0;
      case Shape::kRectangle:
        add(is_pictured()               ? Kind::kPicture
            : at_right_angles(m.x, m.y) ? Kind::kRectangle
                                        : Kind::kParallelogram,
            {m.x * 2, m.y * 2, normal, m.point({-1, -1, 0})}, {{{0, 0}, {1, 0}, {0, 1}}});
        return 0;
      default:
        add_triangles(object);
        return 1;
    }
  }

 private:
  bool is_pictured() const { return flags_ >> kernel::kLightTextureShift != 0; }

  void add(Kind kind, const Transform& shape, const std::array<Vec2f, 3>& uv) {
    flat_.lights.push_back({as<float>(shape), emission_, flags_ | static_cast<uint32_t>(kind)});
    if (!is_pictured() && (flags_ & kernel::kIsCutOut) == 0) return;
    flat_.light_uvs.resize(flat_.lights.size());
    flat_.light_uvs.back() = {uv[0], uv[1], uv[2], opacity_texture_, opacity_};
  }

  // From the compiled vertices, so that each light lies exactly on its triangle.
  void add_triangles(uint32_t object) {
    const kernel::Body<float>& body = flat_.bodies[object];
    const Transform to_world = as<double>(flat_.transforms[body.transform]);
    const Transform to_local = as<double>(flat_.transforms[body.transform + 1]);
    const kernel::Vertex<float>* vertices = &flat_.vertices[body.first_vertex];
    for (const auto& [a, b, c] : piece_.mesh->triangles) {
      const Vec3d corner = to_world.point(as<double>(vertices[a].position));
      const Vec3d x = to_world.point(as<double>(vertices[b].position)) - corner;
      const Vec3d y = to_world.point(as<double>(vertices[c].position)) - corner;
      Vec3d normal = normalize(cross(x, y));
      if (!is_finite(normal)) normal = {0, 0, 1};
      const Vec3d shading =
          to_local.transposed(as<double>(vertices[a].normal + vertices[b].normal + vertices[c].normal));
      const double agreement = piece_.flat ? 0 : dot(normal, shading);
      const bool turned = agreement != 0 ? agreement < 0 : (body.flags & kernel::kIsMirrored) != 0;
      add(Kind::kTriangle, {x, y, turned != piece_.flipped ? -normal : normal, corner},
          {vertices[a].uv, vertices[b].uv - vertices[a].uv, vertices[c].uv - vertices[a].uv});
    }
  }

  const Piece& piece_;
  kernel::FlatScene& flat_;
  Color emission_;
  uint32_t flags_ = 0, opacity_texture_ = 0;
  float opacity_ = 1;
};

kernel::Light<float> lamp(const Light& light) {
  const double fade = std::max(radians(light.outer_angle - light.inner_angle), 1e-6);
  const double outer = std::cos(radians(light.outer_angle));
  const Vec3d by_cosine{outer, 1 / std::max(std::cos(radians(light.inner_angle)) - outer, 1e-7),
                        light.falloff_exponent};
  const Transform shape{
      light.falloff_exponent > 0 ? by_cosine : Vec3d{radians(light.outer_angle), 1 / fade, 0},
      {},
      -normalize(light.transform.z),
      light.transform.origin};
  return {as<float>(shape), light.color * light.intensity,
          static_cast<uint32_t>(light.kind == LightKind::kSpot ? Kind::kSpot : Kind::kPoint)};
}

LightBounds bounds_of(const kernel::Light<float>& light) {
  const Affine<float>& m = light.shape;
  const auto kind = static_cast<Kind>(light.flags & kernel::kLightKindBits);
  LightBounds bounds{{m.origin, m.origin}, m.origin, {}, average(light.emission), 0, 0, {}, 0};
  if (kind <= Kind::kSpot) {
    const float angle = kind == Kind::kPoint ? kPi : m.x.z > 0 ? std::acos(m.x.x) : m.x.x;
    if (angle < kPi / 3) {
      bounds.facing = m.z;
      bounds.beam = {m.z, angle};
    } else {
      bounds.power *= 4;
    }
    return bounds;
  }

  const float volume = std::abs(m.determinant());
  const bool solid = kind >= Kind::kSphere;
  if (solid || kind == Kind::kDisc) {
    const Vec3f squares = m.x * m.x + m.y * m.y + only<float>(solid, m.z * m.z);
    const Vec3f reach{std::sqrt(squares.x), std::sqrt(squares.y), std::sqrt(squares.z)};
    bounds.box = {m.origin - reach, m.origin + reach};
    bounds.variance = (squares.x + squares.y + squares.z) / 4;
    bounds.power *= kPi * (solid ? 4 * square(std::cbrt(volume)) : volume);
  } else {
    const bool is_triangle = kind == Kind::kTriangle;
    bounds.box.grow(m.origin + m.x);
    bounds.box.grow(m.origin + m.y);
    if (!is_triangle) bounds.box.grow(m.origin + m.x + m.y);
    bounds.centre = m.origin + (m.x + m.y) / (is_triangle ? 3.f : 2.f);
    const float sides = length_squared(m.x) + length_squared(m.y);
    bounds.variance = is_triangle ? (sides - dot(m.x, m.y)) / 18 : sides / 12;
    bounds.power *= is_triangle ? volume / 2 : volume;
  }
  if (solid) return bounds;
  if ((light.flags & kernel::kShinesBothWays) != 0) {
    bounds.power *= 2;
  } else {
    bounds.facing = m.z;
  }
  return bounds;
}

// The lights from `first` on are one lamp's.
void add_lamp(size_t first, kernel::FlatScene& flat) {
  if ((flat.lights[first].flags & kernel::kLightsNothing) != 0) return;
  flat.lamps.push_back({static_cast<uint32_t>(first), static_cast<uint32_t>(flat.lights.size() - first)});
  flat.lamp_count = static_cast<uint32_t>(flat.lamps.size());
}

// The ambient lights, or the backgrounds.
kernel::LightRange add_shapeless(const Scene& scene, LightKind kind, TextureTable& textures,
                                 kernel::FlatScene& flat, LightSources& sources) {
  const auto first = static_cast<uint32_t>(flat.lights.size());
  for (const Light& light : scene.lights) {
    if (light.kind != kind || light.hidden || max_component(light.color * light.intensity) <= 0) continue;
    uint32_t flags = static_cast<uint32_t>(kind == LightKind::kAmbient ? Kind::kAmbient : Kind::kBackground) |
                     kernel::kLightsNothing;
    if (light.texture) {
      if (textures.is_solid(*light.texture))
        throw Error(light.location, "a background cannot show a solid texture; use an image");
      flags |= (textures.add(*light.texture, TextureUse::kColor) + 1) << kernel::kLightTextureShift;
    } else if (light.has_map()) {
      flags |= (add_backplate(light, scene.settings, textures, flat) + 1) << kernel::kLightTextureShift;
    }
    sources.emplace_back(flat.distant_lights.size() + flat.lights.size(), &light);
    flat.lights.push_back({{}, light.color * light.intensity, flags});
  }
  return {first, static_cast<uint32_t>(flat.lights.size()) - first};
}

void share_lamps_by_area(kernel::FlatScene& flat) {
  flat.lamp_shares.resize(flat.lights.size());
  for (const kernel::LightRange& lamp : flat.lamps) {
    std::vector<double> sums;
    sums.reserve(lamp.count);
    double total = 0;
    for (uint32_t i = 0; i < lamp.count; ++i)
      sums.push_back(total += std::abs(as<double>(flat.lights[lamp.first + i].shape).determinant()));
    for (uint32_t i = 0; i < lamp.count; ++i)
      flat.lamp_shares[lamp.first + i] = total > 0 ? static_cast<float>(sums[i] / total) : 0;
  }
}

float brightness_at(const kernel::SceneView& view, uint32_t texture, const Vec2f& uv) {
  return std::max(average(kernel::texture_color(view, texture, uv)), 0.f);
}

// Gives a picture light's texture its grid, and returns its mean. Cells are judged by a few points, so all
// keep some weight.
float add_picture_grid(uint32_t texture, kernel::FlatScene& flat) {
  constexpr uint32_t kLevels = 7, kColumns = 1 << kLevels, kSide = 4 * kColumns;
  const kernel::SceneView view = flat.view();
  std::vector<double> cells(kColumns * kColumns / 2);
  double mean = 0;
  for (uint32_t y = 0; y < kSide; ++y) {
    for (uint32_t x = 0; x < kSide; ++x) {
      const double value =
          brightness_at(view, texture, Vec2f{to_float(x) + 0.5f, to_float(y) + 0.5f} * (1.f / kSide));
      cells[y / 8 * kColumns + x / 4] += value / 32;
      mean += value / (kSide * kSide);
    }
  }
  for (double& cell : cells) cell += mean / 50;
  flat.textures[texture].grid = append_grid(std::move(cells), kLevels, flat);
  return static_cast<float>(mean);
}

// Of the part of its texture that a triangle shows.
float triangle_brightness(const kernel::SceneView& view, uint32_t texture,
                          const kernel::LightUv<float>& map) {
  constexpr uint32_t kSide = 4;
  float sum = 0;
  for (uint32_t i = 0; i < kSide * kSide; ++i) {
    const Vec2f at =
        sample_triangle(Vec2f{to_float(i % kSide) + 0.5f, to_float(i / kSide) + 0.5f} * (1.f / kSide));
    sum += brightness_at(view, texture, map.origin + map.x * at.x + map.y * at.y);
  }
  return sum / (kSide * kSide);
}

}  // namespace

void add_local_lights(const Scene& scene, const Pieces& pieces, TextureTable& textures,
                      kernel::FlatScene& flat, LightSources& sources) {
  const auto glows = [&](const Piece& piece) {
    return max_component(pieces.materials[piece.material].emission.value) > 0;
  };
  size_t count = 0;
  for (const Piece& piece : pieces.list) {
    if (glows(piece)) count += piece.mesh != nullptr ? piece.mesh->triangles.size() : 1;
  }
  if (count > kMostLights) {
    throw Error("{} triangles emit light, and the limit is {}; give the emission to simpler meshes", count,
                kMostLights);
  }
  flat.lights.reserve(count);

  for (uint32_t object = 0; object < pieces.list.size(); ++object) {
    const Piece& piece = pieces.list[object];
    if (!glows(piece)) continue;
    kernel::Finish<float>& finish = flat.finishes[object];
    finish.first_light = static_cast<uint32_t>(flat.lights.size());
    finish.light_stride = Emitter(piece, pieces.materials[piece.material], textures, flat).add_lights(object);
    add_lamp(finish.first_light, flat);
  }
  LampProfiles profiles(textures);
  for (const Light& light : scene.lights) {
    const bool is_lamp = light.kind == LightKind::kPoint || light.kind == LightKind::kSpot;
    const auto piece = light.kind == LightKind::kArea && light.invisible ? piece_of(light, 0) : std::nullopt;
    if (!(is_lamp || piece) || light.hidden) continue;
    sources.emplace_back(flat.distant_lights.size() + flat.lights.size(), &light);
    if (piece) {
      Emitter(*piece, material_of(light), textures, flat).add_lights(kNone);
    } else {
      flat.lights.push_back(lamp(light));
      if (!light.ies.empty()) profiles.apply(light, flat.lights.back());
    }
    add_lamp(flat.lights.size() - 1, flat);
  }
  flat.ambient_lights = add_shapeless(scene, LightKind::kAmbient, textures, flat, sources);
  flat.backgrounds = add_shapeless(scene, LightKind::kBackground, textures, flat, sources);
  flat.has_backdrop |= flat.backgrounds.count > 0;
  flat.has_backplate = std::ranges::any_of(scene.lights, [](const Light& light) {
    return light.kind == LightKind::kBackground && !light.hidden && light.traits.visibility.camera;
  });
  if (!flat.light_uvs.empty()) flat.light_uvs.resize(flat.lights.size());
}

void index_local_lights(kernel::FlatScene& flat) {
  const kernel::SceneView view = flat.view();
  std::map<std::pair<uint32_t, bool>, float> means;
  const auto brightness = [&](uint32_t light) {
    const uint32_t texture = (flat.lights[light].flags >> kernel::kLightTextureShift) - 1;
    if (texture == kNone) return 1.f;
    const auto kind = static_cast<Kind>(flat.lights[light].flags & kernel::kLightKindBits);
    if (kind <= Kind::kSpot) return 1.f;  // A profile's greatest value.
    const auto [mean, is_new] = means.try_emplace({texture, kind == Kind::kPicture}, 0.f);
    if (is_new)
      mean->second = max(
          kind == Kind::kPicture ? add_picture_grid(texture, flat) : mean_brightness(view, texture), 1e-4f);
    if (kind != Kind::kTriangle) return mean->second;
    return triangle_brightness(view, texture, flat.light_uvs[light]) + mean->second / 10;
  };
  std::vector<LightBounds> leaves;
  for (uint32_t i = 0; i < flat.lights.size(); ++i) {
    if ((flat.lights[i].flags & kernel::kLightsNothing) != 0) continue;
    LightBounds bounds = bounds_of(flat.lights[i]);
    bounds.power *= brightness(i);
    bounds.light = i;
    if (bounds.power > 0 && bounds.power < kHuge) leaves.push_back(bounds);
  }
  if (flat.is_whitted) return share_lamps_by_area(flat);
  build_light_tree(std::move(leaves), flat);
}

}  // namespace lambent::compiler
