#include "formats/ceng795/textures.h"

#include <algorithm>

#include "base/text.h"

namespace lambent::ceng795 {
namespace {

Texture image_texture(const Node& named, const Context& context) {
  Texture texture;
  texture.location = named.location();
  texture.file = context.path(named);
  texture.color_space = "raw";
  texture.filter = TextureFilter::kNearest;
  texture.corner_texels = true;
  return texture;
}

void read_image(const Node& node, bool old, Context& context, Map& map) {
  Texture& texture = map.texture;
  texture = image_texture(old ? node.require("ImageName") : context.image(node), context);
  if (node.flag("_degamma")) texture.color_space = "g22_rec709";
  if (const Node* filter = node.find("Interpolation")) {
    const size_t kind = filter->choice({"nearest", "bilinear", "trilinear"});
    if (kind > 0) texture.filter = TextureFilter::kBilinear;
    if (kind == 2) context.warnings.add(filter->location(), "trilinear interpolation is read as bilinear");
  }
  if (lower_case(node.word("Appearance")) == "clamp") texture.wrap = Wrap::kClamp;
  const double normalizer = node.number("Normalizer", old && map.decal == Decal::kReplaceAll ? 1 : kWhite);
  if (normalizer <= 0) throw Error(node.location(), "Normalizer is {}; it must be more than 0", normalizer);
  map.color_gain = static_cast<float>(texel_scale(texture.file) / normalizer);
}

void read_noise(const Node& node, bool old, Texture& texture) {
  texture.kind = TextureKind::kNoise;
  texture.solid_scale = static_cast<float>(node.number(old ? "ScalingFactor" : "NoiseScale", 1));
  if (const Node* shape = node.find(old ? "Appearance" : "NoiseConversion")) {
    texture.noise_shape = shape->choice({"patch", "vein", "linear", "absval"}) % 2 == 0 ? NoiseShape::kPatch
                                                                                        : NoiseShape::kVein;
  }
  if (const Node* octaves = node.find("NumOctaves"))
    texture.octaves = static_cast<uint32_t>(std::max<int64_t>(octaves->whole(), 0));
}

void read_checkerboard(const Node& node, bool old, Context& context, Texture& texture) {
  texture.kind = TextureKind::kSolidChecker;
  texture.checker_colors = {context.color(node, "WhiteColor", {1, 1, 1}), context.color(node, "BlackColor")};
  texture.solid_scale = static_cast<float>(node.number(old ? "ScalingFactor" : "Scale", 1));
  texture.solid_offset = static_cast<float>(node.number("Offset", 0));
}

}  // namespace

std::vector<const Node*> texture_nodes(const Node& root) {
  std::vector<const Node*> nodes = root.all("Textures", "Texture");
  std::ranges::copy(root.all("Textures", "TextureMap"), std::back_inserter(nodes));
  return nodes;
}

Map read_map(const Node& node, Context& context) {
  const bool old = node.name == "Texture";
  Map map;
  if (const Node* decal = node.find("DecalMode")) {
    map.decal = static_cast<Decal>(decal->choice({"replace_kd", "blend_kd", "replace_ks", "replace_all",
                                                  "replace_normal", "bump_normal", "replace_background"}));
  }
  const std::string kind = lower_case(old ? node.require("ImageName").trimmed() : node.word("_type"));
  float height = 1;
  if (kind == "perlin") {
    read_noise(node, old, map.texture);
  } else if (kind == "checkerboard") {
    read_checkerboard(node, old, context, map.texture);
  } else if (old ? kind != "voronoi" : kind.empty() || kind == "image") {
    read_image(node, old, context, map);
    height = texel_scale(map.texture.file);
  } else {
    context.warnings.add(node.location(), "the kind of texture '{:.40}' is unknown; Perlin noise stands in",
                         kind);
    map.texture.kind = TextureKind::kNoise;
    node.ignore();
  }
  node.ignore(
      {"Interpolation", "Normalizer", "ScalingFactor", "Appearance"});  // Files give them to every kind.
  map.texture.name = name_of(node);
  if (map.texture.location.file.empty()) map.texture.location = node.location();
  const auto factor = static_cast<float>(node.number(old ? "_bumpmapMultiplier" : "BumpFactor", 1));
  if (node.flag("_bumpmap") || map.decal == Decal::kBumpNormal) map.bump_gain = height * factor;
  return map;
}

uint32_t add_texture(Scene& scene, Texture texture) {
  scene.textures.push_back(std::move(texture));
  return static_cast<uint32_t>(scene.textures.size() - 1);
}

void read_background(std::span<const Map> maps, Context& context) {
  Light light;
  light.name = "background";
  light.location = context.root.location();
  light.kind = LightKind::kBackground;
  light.color = context.color(context.root, "BackgroundColor");
  std::optional<Texture> picture;
  if (!context.root.word("BackgroundTexture").empty())
    picture = image_texture(context.root.require("BackgroundTexture"), context);
  for (const Map& map : maps) {
    if (map.decal == Decal::kReplaceBackground) picture = map.texture;
  }
  Scene& scene = context.scene;
  if (std::ranges::count(scene.lights, LightKind::kEnvironment, &Light::kind) > 0) {
    if (picture) context.warnings.add(picture->location, "the environment map hides the background texture");
    return;
  }
  if (picture) {
    picture->name = "background";
    light.color = {1, 1, 1};
    light.intensity = texel_scale(picture->file);
    light.texture = add_texture(scene, *picture);
  }
  // A black one is kept only so that a scene with no lights is not taken for a bare mesh, and lit.
  if (max_component(light.color) != 0 || scene.lights.empty()) scene.lights.push_back(std::move(light));
}

}  // namespace lambent::ceng795
