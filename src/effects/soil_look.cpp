#include "effects/soil_look.h"

#include "effects/patterns.h"
#include "math/warp.h"
#include "scene/pose.h"

namespace lambent::effects {
namespace {

constexpr uint32_t kReliefSide = 256;

// A tile of heights from 0 to 1: domes of all sizes, strewn over one another.
Image relief_map() {
  Image map(kReliefSide, kReliefSide, {0, 0, 0, 1});
  Dice dice(1);
  constexpr std::array<std::pair<int, int>, 5> kRadiiAndCounts{
      {{26, 60}, {12, 160}, {6, 900}, {3, 3000}, {2, 6000}}};
  for (const auto& [reach, count] : kRadiiAndCounts) {
    std::vector<float> layer(map.pixels.size());
    for (int n = 0; n < count; ++n) {
      const Vec2f centre = dice.pair() * kReliefSide, turn = unit_circle(dice());
      const float radius = static_cast<float>(reach) * (0.45f + 0.55f * dice()), squeeze = 1 + 0.6f * dice();
      const float height = sqrt(radius) * (0.3f + 0.7f * dice());
      for (int dy = -reach; dy <= reach; ++dy) {
        for (int dx = -reach; dx <= reach; ++dx) {
          const Vec2f p = Vec2f{static_cast<float>(dx), static_cast<float>(dy)} * (1 / radius);
          const float body =
              1 - square(p.x * turn.x + p.y * turn.y) - square((p.y * turn.x - p.x * turn.y) * squeeze);
          float& texel = layer[(to_uint(centre.y) + dy) % kReliefSide * kReliefSide +
                               (to_uint(centre.x) + dx) % kReliefSide];
          texel = max(texel, height * smooth_step(body));
        }
      }
    }
    for (size_t i = 0; i < layer.size(); ++i) map.pixels[i].x += layer[i];
  }
  const float highest = std::ranges::max(map.pixels, {}, &Vec4f::x).x;
  for (Vec4f& texel : map.pixels) texel.x = texel.y = texel.z = texel.x / highest;
  return map;
}

// An octahedron with each face split in four, and its corners pushed in and out.
Mesh clod_mesh() {
  Mesh mesh;
  const auto corner = [&](const Vec3f& towards) {
    const Vec3f unit = normalize(towards);
    const float lump = value_noise(3 * unit.x + 5 * unit.z, 4 * unit.y - 2 * unit.z);
    mesh.positions.push_back(unit * Vec3f{1.1f, 0.8f, 0.95f} * (1 + 0.3f * lump));
    return static_cast<uint32_t>(mesh.positions.size() - 1);
  };
  for (int octant = 0; octant < 8; ++octant) {
    const auto sign = [&](int bit) { return (octant & bit) != 0 ? -1.f : 1.f; };
    Vec3f a{sign(1), 0, 0}, b{0, sign(2), 0};
    const Vec3f c{0, 0, sign(4)};
    if (dot(cross(a, b), c) < 0) std::swap(a, b);
    for (const auto& [p, q, r] :
         {std::array{a, a + b, a + c}, {a + b, b, b + c}, {a + c, b + c, c}, {a + b, b + c, a + c}})
      mesh.triangles.push_back({corner(p), corner(q), corner(r)});
  }
  return mesh;
}

}  // namespace

SoilLook::SoilLook()
    : relief_(std::make_shared<const TextureImage>(relief_map())),
      clod_(std::make_shared<const Mesh>(clod_mesh())) {}

void SoilLook::add_relief(const EffectSetup& setup, uint32_t material, Scene& scene) const {
  Material& bumped = scene.materials[material];
  if (setup.relief <= 0 || bumped.bump.texture || bumped.normal_map.texture) return;
  bumped.bump = {static_cast<float>(setup.relief), static_cast<uint32_t>(scene.textures.size())};
  Texture& texture = scene.textures.emplace_back();
  texture.name = bumped.name + "/relief";
  texture.pixels = relief_;
  texture.uv_matrix[0] = texture.uv_matrix[4] = static_cast<float>(1 / setup.relief_size);
}

uint32_t SoilLook::add_material(const EffectSetup& setup, const std::string& name, Scene& scene) const {
  Material material;
  material.name = name + "/soil";
  material.color.value = setup.emitter(EmitterRole::kGrains).color[0];
  if (setup.material) material = scene.materials[*setup.material];
  scene.materials.push_back(std::move(material));
  const auto index = static_cast<uint32_t>(scene.materials.size() - 1);
  add_relief(setup, index, scene);
  return index;
}

void SoilLook::add_grains(std::span<const Sprite> grains, const std::string& name, Scene& scene) const {
  if (grains.empty()) return;
  Color color{0, 0, 0}, glow{0, 0, 0};
  for (const Sprite& grain : grains) color += grain.color, glow += grain.glow;
  Material& material = scene.materials.emplace_back();
  material.name = name + "/grains";
  material.labels = {name};
  material.color.value = min(color / to_float(grains.size()), {1, 1, 1});
  material.emission.value = glow / to_float(grains.size());

  Object clod;
  clod.name = material.name;
  clod.shape = Shape::kMesh;
  clod.mesh = clod_;
  clod.material = scene.materials.size() - 1;
  for (const Sprite& grain : grains) {
    Dice dice(grain.seed);
    // It tumbles as it travels.
    const Vec3d angles = Vec3d{dice(), dice(), dice()} * 360.0 + as<double>(grain.position) * 300.0;
    clod.transform = translation(as<double>(grain.position)) * euler_rotation(angles) *
                     scaling(all_three<double>(grain.radius));
    scene.objects.push_back(clod);
  }
}

}  // namespace lambent::effects
