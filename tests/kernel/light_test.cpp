#include "kernel/chi_square.h"
#include "kernel/compiled.h"
#include "kernel/lights/lights.h"

namespace lambent::testing {
namespace {

using LightSample = kernel::LightSample<float>;

constexpr Color kRadiance{3, 2, 1};

Material glowing(bool two_sided, float strength = 1) {
  Material material;
  material.emission = {kRadiance * strength};
  material.emission_two_sided = two_sided;
  return material;
}

LightSample draw(const kernel::SceneView& view, uint32_t light, const Vec3f& from, Random& random) {
  LightSample sample{};
  kernel::sample_local_light<float>(view, light, from, random.pair(), true, sample);
  return sample;
}

// A shape before its transform, as the image of the unit square, and back.
Vec3d point_of(Shape shape, const Place& p) {
  if (shape == Shape::kSphere) return on_sphere(p);
  if (shape == Shape::kDisc) return on_sphere({p.x, 0.5}) * p.y;
  if (shape == Shape::kMesh) return {p.x * (1 - p.y), p.x * p.y, 0};
  return {2 * p.x - 1, 2 * p.y - 1, 0};
}
Place place_of(Shape shape, const Vec3d& v) {
  if (shape == Shape::kSphere) return place_on_sphere(v);
  if (shape == Shape::kDisc) return {place_on_sphere(v).x, std::hypot(v.x, v.y)};
  if (shape == Shape::kMesh) return {v.x + v.y, v.y / (v.x + v.y)};
  return {(v.x + 1) / 2, (v.y + 1) / 2};
}

struct Case {
  const char* name;
  kernel::LightKind kind;
  Shape shape;
  Transform stretch;
  Vec3d from;

  friend void PrintTo(const Case& c, std::ostream* stream) { *stream << c.name; }
};

std::vector<Case> cases() {
  using enum kernel::LightKind;
  const Transform oblong = scaling({1.5, 0.6, 1});
  const Transform sheared{{1, 0, 0}, {0.7, 1, 0}, {0, 0, 1}, {}};
  return {
      {"triangle", kTriangle, Shape::kMesh, oblong, {0.2, 0.5, 0.7}},
      {"rectangle_above", kRectangle, Shape::kRectangle, oblong, {0.4, 0.1, 0.3}},
      {"rectangle_beside", kRectangle, Shape::kRectangle, oblong, {2.5, -1, 0.4}},
      {"rectangle_behind", kRectangle, Shape::kRectangle, oblong, {-1, 1, -1}},
      {"rectangle_edge_on", kRectangle, Shape::kRectangle, oblong, {3, 0, 0.02}},
      {"rectangle_far", kRectangle, Shape::kRectangle, oblong, {10, 5, 20}},
      {"parallelogram", kParallelogram, Shape::kRectangle, sheared, {0.3, 0.2, 1}},
      {"disc", kDisc, Shape::kDisc, oblong, {0.5, 1, 0.8}},
      {"sphere_near", kSphere, Shape::kSphere, scaling({2, 2, 2}), {1, 2, 1.5}},
      {"sphere_far", kSphere, Shape::kSphere, kIdentity, {300, -2000, 500}},
      {"sphere_inside", kSphere, Shape::kSphere, scaling({2, 2, 2}), {1, 0.2, -0.5}},
      {"ellipsoid", kEllipsoid, Shape::kSphere, sheared * oblong, {2, 2, 1}},
      {"mirrored_ellipsoid_inside", kEllipsoid, Shape::kSphere, scaling({-2, 1, 3}), {0.5, 0.2, 1}},
  };
}

class EveryAreaLight : public ::testing::TestWithParam<Case> {};
INSTANTIATE_TEST_SUITE_P(, EveryAreaLight, ::testing::ValuesIn(cases()), ::testing::PrintToStringParamName());

TEST_P(EveryAreaLight, DrawsFromItsDensity) {
  const Case& c = GetParam();
  const Transform pose = translation({1, -2, 0.5}) * rotation({1, 2, 3}, 40);
  const Transform to_world = pose * c.stretch, to_local = inverse(to_world);
  const Vec3f from = as<float>(pose.point(c.from));
  Scene scene;
  Object& object = add_object(scene, c.shape, glowing(true));
  object.transform = to_world;
  if (c.shape == Shape::kMesh) {
    object.mesh = std::make_shared<const Mesh>(Mesh{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {}, {}, {{0, 1, 2}}});
  }
  const kernel::FlatScene flat = compiled(scene);
  const kernel::SceneView view = flat.view();
  ASSERT_EQ(flat.lights.at(0).flags & kernel::kLightKindBits, static_cast<uint32_t>(c.kind));

  // The density at a place, per unit of solid angle, and the solid angle per unit of the square.
  const auto measure = [&](const Place& p) -> std::pair<float, double> {
    constexpr double kStep = 1e-6;
    const auto at = [&](double dx, double dy) {
      return to_world.point(point_of(c.shape, {p.x + dx, p.y + dy}));
    };
    const Vec3d point = at(0, 0), offset = as<double>(from) - point;
    const Vec3d area = cross(at(kStep, 0) - point, at(0, kStep) - point) / square(kStep);
    // From outside, only the near side of a sphere is drawn.
    const bool hidden = c.kind == kernel::LightKind::kSphere &&
                        length(to_local.point(as<double>(from))) > 1 &&
                        dot(offset, point - to_world.origin) < 0;
    return {kernel::local_light_density(flat.view(), flat.lights[0], from, as<float>(point),
                                        as<float>(normalize(area)), true),
            hidden ? 0 : std::abs(dot(area, normalize(offset))) / length_squared(offset)};
  };
  const auto place = [&](const LightSample& s) {
    return place_of(c.shape, to_local.point(as<double>(s.end)));
  };
  EXPECT_TRUE(draws_follow([&](Random& random) { return place(draw(view, 0, from, random)); },
                           [&](const Place& p) {
                             const auto [density, solid_angle] = measure(p);
                             return density * solid_angle;
                           }));

  Random random;
  for (int i = 0; i < 100; ++i) {
    const LightSample sample = draw(view, 0, from, random);
    ASSERT_TRUE(is_close(sample.weight * sample.density, kRadiance, 1e-5f));
    ASSERT_TRUE(is_close(sample.direction, normalize(sample.end - from), 1e-4f));
    ASSERT_TRUE(is_close(sample.density, measure(place(sample)).first, 5e-3f));
  }
}

std::vector<Vec4f> any_leanings(Random& random) {
  std::vector<Vec4f> leanings(1024);
  for (Vec4f& row : leanings)
    row = {random.between(0.2f, 0.8f), random.between(0.2f, 0.8f), random.between(0.2f, 0.8f), 0};
  return leanings;
}

void expect_draws_agree(const Light& source, double reach, const kernel::Steering<float>& steering = {}) {
  Scene scene;
  scene.lights = {source};
  const kernel::FlatScene flat = compiled(scene);
  const kernel::SceneView view = flat.view();
  const kernel::DistantLight& light = flat.distant_lights.at(0);
  // A map's poles are on its y, and a disc's on its z.
  const Frame<float> frame =
      light.texture == kNone ? light.frame : Frame<float>{light.frame.z, light.frame.x, light.frame.y};
  const Vec3f from = light.frame.to_world({1, 1.2f, -0.5f});
  int disagreements = 0;
  EXPECT_TRUE(directions_follow(
      [&](Random& random) {
        auto walk = steering;
        const LightSample sample = kernel::sample_distant_light(view, light, from, random.pair(), walk);
        const auto seen = kernel::look_at_distant_light(view, light, from, sample.direction, steering);
        disagreements += !is_close(sample.density, seen.density, 1e-3f) ||
                         !is_close(sample.weight * sample.density, seen.value, 1e-2f);
        return frame.to_local(sample.direction);
      },
      [&](const Vec3f& w) {
        return kernel::look_at_distant_light(view, light, from, frame.to_world(w), steering).density;
      },
      reach));
  EXPECT_LT(disagreements, kDraws / 1000);  // Rounding carries a few over the edge of a cell or disc.
}

TEST(DistantLight, ADiscDrawsFromItsDensity) {
  Light sun;
  sun.kind = LightKind::kDirectional;
  sun.transform = rotation({1, 2, 3}, 70);
  for (const double diameter : {0.53, 40.0}) {
    sun.angular_diameter = diameter;
    expect_draws_agree(sun, diameter / 180);
  }
}

TEST(DistantLight, AMapDrawsFromItsDensity) {
  Image map(50, 23);
  Random random;
  for (Vec4f& pixel : map.pixels) pixel = {random.next(), random.next(), random.next(), 1};
  for (uint32_t x = 0; x < map.width; ++x) map.at(x, 20) = map.at(x, 21) = map.at(x, 22) = {0, 0, 0, 1};
  map.at(0, 7) = {200, 150, 100, 1};
  Light light;
  light.kind = LightKind::kEnvironment;
  light.transform = rotation({3, 1, 2}, 50);
  light.pixels = std::make_shared<const TextureImage>(map);
  expect_draws_agree(light, 1);
  expect_draws_agree(light, 1, {any_leanings(random).data(), 0, 9});
}

// The map is smooth, since its cells no longer line up with those over which the density is integrated.
TEST(DistantLight, AProjectedMapDrawsFromItsDensity) {
  Image map(2, 1, {1, 1, 1, 1});
  map.at(0, 0).x = 3;
  Light light;
  light.kind = LightKind::kEnvironment;
  light.transform = rotation({3, 1, 2}, 50);
  light.pixels = std::make_shared<const TextureImage>(map);
  light.ground_radius = 4;
  for (const MapProjection projection : {MapProjection::kGround, MapProjection::kBox}) {
    light.projection = projection;
    expect_draws_agree(light, 1);
  }
}

Scene many_lights(Random& random) {
  Scene scene;
  constexpr std::array kShapes{Shape::kRectangle, Shape::kDisc, Shape::kSphere, Shape::kCube};
  const auto pose = [&] {
    const Transform turn = rotation(as<double>(random.in_cube(1)), random.between(0, 360));
    return translation(as<double>(random.in_cube(10))) * turn;
  };
  for (int i = 0; i < 80; ++i) {
    Object& object = add_object(scene, kShapes[i % 4], glowing(i % 5 == 0, random.between(0.1f, 3)));
    const Vec3f size = i % 3 == 0 ? all_three(0.4f) : abs(random.in_cube(1)) + all_three(0.05f);
    object.transform = pose() * scaling(as<double>(size));
    object.flip_normals = i % 7 == 0;
    Light& lamp = scene.lights.emplace_back();
    lamp.kind = i % 3 == 0 ? LightKind::kPoint : LightKind::kSpot;
    lamp.transform = pose();
    lamp.outer_angle = random.between(21, 89);
  }
  return scene;
}

kernel::Receiver<float> any_receiver(Random& random) {
  return {random.in_cube(12), random.next() < 0.3f ? Vec3f{} : normalize(random.in_cube(1))};
}

TEST(LightTree, ChoosesEachLightWithItsStatedChanceHoweverItIsSteered) {
  Random random;
  const kernel::FlatScene flat = compiled(many_lights(random));
  const kernel::SceneView view = flat.view();
  ASSERT_GT(flat.lights.size(), 300u);
  const std::vector<Vec4f> leanings = any_leanings(random);
  for (const uint32_t turns : {0, 1, 4, 11}) {
    const auto receiver = any_receiver(random);
    const kernel::Steering<float> steering(leanings.data(), 0, turns);
    std::vector<double> seen(flat.lights.size()), expected;
    for (uint32_t i = 0; i < seen.size(); ++i)
      expected.push_back(kernel::light_chance(view, receiver, i, true, steering) * kDraws);
    for (int i = 0; i < kDraws; ++i) {
      const Vec2f u = random.pair();
      auto walk = steering;
      const auto choice = kernel::choose_light(view, receiver, u.x, u.y, true, walk);
      if (choice.chance == 0) continue;
      ++seen[choice.light];
      ASSERT_FLOAT_EQ(choice.chance * kDraws, static_cast<float>(expected[choice.light]));
    }
    EXPECT_TRUE(counts_agree(seen, expected));
  }
}

TEST(LightTree, NoLightThatReachesAPointIsLeftOut) {
  Random random;
  const kernel::FlatScene flat = compiled(many_lights(random));
  const kernel::SceneView view = flat.view();
  int left_out = 0;
  for (int trial = 0; trial < 500; ++trial) {
    const auto receiver = any_receiver(random);
    for (uint32_t light = 0; light < flat.lights.size(); ++light) {
      if (kernel::light_chance(view, receiver, light, true) > 0) continue;
      ++left_out;
      for (int i = 0; i < 4; ++i) {
        const LightSample sample = draw(view, light, receiver.position, random);
        ASSERT_FALSE(average(sample.weight) > 0 && dot(sample.direction, receiver.normal) >= 0) << light;
      }
    }
  }
  EXPECT_GT(left_out, 10'000);
}

TEST(AllLights, AddUpToTheKnownIrradiance) {
  Scene scene;
  add_object(scene, Shape::kSphere, glowing(false)).transform = translation({0, 0, 2});
  scene.lights.resize(3);
  scene.lights[0].transform = translation({0, 3, 4});
  scene.lights[0].intensity = 25;
  scene.lights[1].kind = scene.lights[2].kind = LightKind::kDirectional;
  scene.lights[1].angular_diameter = 30;
  scene.lights[2].transform = rotation({1, 0, 0}, 60);
  scene.lights[2].intensity = 4;
  const kernel::FlatScene flat = compiled(scene);
  constexpr uint32_t kSamples = 16384;
  Color sum{};
  for (uint32_t i = 0; i < kSamples; ++i) {
    const LightSample sample =
        kernel::sample_lights<float>(flat.view(), {{}, {0, 0, 1}}, 0, sobol<float>(reverse_bits(i), 1), true);
    sum += sample.weight * sample.direction.z;
  }
  EXPECT_TRUE(is_close(sum / kSamples, kRadiance * (kPi / 4) + all_three(0.8f + 1 + 2), 2e-3f));
}

}  // namespace
}  // namespace lambent::testing
