// Learning which lights reach each place, against closed forms. It needs an image of 128x128 or more.

#include "backends/cpu/launcher.h"
#include "compile/compile.h"
#include "render/maps.h"
#include "transport/iterations.h"

namespace lambent::testing {
namespace {

constexpr uint32_t kSide = 128;

// The camera sees a square metre of a floor, under a black roof at a height of 1.
const std::string kFloor = R"(
render.max_depth = 1
camera = { type = "orthographic", position = [0, 0.01, 0], look_at = [0, 0, 0], size = 1 }
materials.black = { type = "diffuse", color = 0 }
objects.floor = { shape = "rectangle", size = 4, rotate = [-90, 0, 0], material = { type = "diffuse", color = 0.5 } }
)";

std::string black_square(const char* name, double size, const Vec3d& centre) {
  return fmt::format(
      "objects.{} = {{ shape = 'rectangle', size = {}, position = [{}, {}, {}], rotate = [90, 0, 0], "
      "material = 'black' }}\n",
      name, size, centre.x, centre.y, centre.z);
}

std::string lamp(const std::string& name, double intensity, const Vec3d& at) {
  return fmt::format("lights.{} = {{ type = 'point', intensity = {}, position = [{}, {}, {}] }}\n", name,
                     intensity, at.x, at.y, at.z);
}

// It has a square hole over the floor's centre.
std::string roof_with_hole(double side, double height) {
  constexpr double kSize = 1000;
  const double far = (kSize + side) / 2, near = (kSize - side) / 2;
  return black_square("a", kSize, {far, height, near}) + black_square("b", kSize, {-near, height, far}) +
         black_square("c", kSize, {-far, height, -near}) + black_square("d", kSize, {near, height, -far});
}

Image without_learning(Scene scene) {
  scene.settings.render.learning = false;
  return render(scene);
}

TEST(LightCache, LeavesHiddenLightsAlone) {
  const std::string room = kFloor + black_square("roof", 100, {0, 1, 0}) + lamp("inside", 1, {0, 0.5, 0});
  std::string hidden = "lights.sun = { type = 'directional', direction = [0, -1, 0], intensity = 5 }\n";
  for (int i = 0; i < 20; ++i) hidden += lamp(fmt::format("hidden{}", i), 4, {i * 0.1 - 1, 2, i % 3 - 1.0});
  const Image truth = render(parse(room, kSide, 4));
  const Scene scene = parse(room + hidden, kSide, 32);
  const Image learned = render(scene);
  EXPECT_TRUE(near(mean(learned), mean(truth), 0.01f));
  EXPECT_LT(mean_difference(learned, truth), 0.5f * mean_difference(without_learning(scene), truth));
}

TEST(LightCache, IsDroppedUnlessItSavesNoise) {
  for (const double height : {0.5, 2.0}) {
    Warnings warnings;
    const std::string lamps = lamp("a", 1, {1, 0.5, 0}) + lamp("b", 9, {-1, height, 0});
    const kernel::FlatScene flat =
        compile(parse((kFloor + black_square("roof", 100, {0, 1, 0})).append(lamps), kSide), warnings);
    transport::RenderState state(flat);
    transport::run_iterations(*cpu::make_launcher(flat, cpu::available_isas().front()), state, {8}, {});
    EXPECT_EQ(state.lights.slots.empty(), height < 1);
  }
}

// Its cell learns that the lamp is all but always hidden.
TEST(LightCache, StillFindsALampThatShinesThroughAPinhole) {
  const std::string room = kFloor + roof_with_hole(0.03, 1) + lamp("inside", 1, {0, 0.5, 0});
  const auto spot = [](const Image& image) { return mean(image, 61, 61, 67, 67); };
  const Color added = spot(render(parse(room + lamp("outside", 8, {0, 2, 0}), kSide, 128))) -
                      spot(render(parse(room, kSide, 4)));
  EXPECT_TRUE(near(added, 0.5 / kPi * 8 / 4, 0.15f));
}

TEST(LightCache, FindsTheSkyThroughASkylight) {
  // Only its top is seen, where it is 1; and aiming by brightness alone goes elsewhere.
  const Image sky = painted(64, 32, [](const Vec3f& d) { return all_three(d.y > 0.5f ? 1.f : 2.f); });
  const Scene scene = under(sky, kFloor + roof_with_hole(1, 3), kSide, 32);
  // The form factor of a rectangle from below a corner, summed over the hole's four quarters.
  const auto corner = [](float a, float b) {
    const auto half = [](float p, float q) {
      return p / std::hypot(3.f, p) * std::atan(q / std::hypot(3.f, p)) / (2 * kPi);
    };
    return half(a, b) + half(b, a);
  };
  Image truth(kSide, kSide);
  for (uint32_t y = 0; y < kSide; ++y) {
    for (uint32_t x = 0; x < kSide; ++x) {
      const float a = (to_float(x) + 0.5f) / kSide, b = (to_float(y) + 0.5f) / kSide;
      const float value = 0.5f * (corner(a, b) + corner(1 - a, b) + corner(a, 1 - b) + corner(1 - a, 1 - b));
      truth.at(x, y) = {value, value, value, 1};
    }
  }
  const Image learned = render(scene);
  EXPECT_TRUE(near(mean(learned), mean(truth), 0.01f));
  EXPECT_LT(mean_difference(learned, truth), 0.6f * mean_difference(without_learning(scene), truth));
}

}  // namespace
}  // namespace lambent::testing
