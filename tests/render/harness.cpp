#include "render/harness.h"

#include <algorithm>
#include <map>
#include <utility>

#include "formats/load.h"

namespace lambent::testing {

Scene parse(const std::string& toml, uint32_t side, uint32_t spp) {
  const ScratchFolder folder;
  const std::string defaults =
      fmt::format("[render]\nspp = {}\n[film]\nresolution = [{}, {}]\nfilter = 'box'\n", spp, side, side);
  Warnings warnings;
  return load_scene(std::array{folder.write("defaults.toml", defaults), folder.write("scene.toml", toml)},
                    warnings);
}

RenderResult render_passes(Scene scene, const std::vector<std::string>& passes, bool may_warn) {
  for (const std::string& pass : passes) {
    const size_t split = pass.find('=');
    scene.passes.push_back(
        {pass.substr(0, split), {}, split == std::string::npos ? "" : pass.substr(split + 1), ""});
  }
  Warnings warnings;
  RenderResult result = Renderer(scene, warnings).render();
  EXPECT_TRUE(may_warn || warnings.messages().empty()) << warnings.messages().front();
  EXPECT_TRUE(is_finite(mean(result.image)));
  return result;
}

Image render(const Scene& scene) { return render_passes(scene, {}).image; }

Image layer(const RenderResult& result, const std::string& name) {
  const auto found = std::ranges::find(result.layers, name, &Layer::name);
  if (found == result.layers.end()) throw Error("there is no layer '{}'", name);
  const size_t channels = found->channels.size();
  Image image(result.image.width, result.image.height, {0, 0, 0, channels == 3 ? 1.f : 0.f});
  for (size_t i = 0; i < image.pixels.size(); ++i) {
    std::memcpy(&image.pixels[i], &found->values.at(i * channels), channels * sizeof(float));
  }
  return image;
}

Color mean(const Image& image, uint32_t x0, uint32_t y0, uint32_t x1, uint32_t y1) {
  Vec3d sum{0, 0, 0};
  for (uint32_t y = y0; y < y1; ++y) {
    for (uint32_t x = x0; x < x1; ++x) sum += as<double>(image.at(x, y).xyz());
  }
  return as<float>(sum / static_cast<double>((x1 - x0) * (y1 - y0)));
}

Color mean(const Image& image) { return mean(image, 0, 0, image.width, image.height); }

float largest_difference(const Image& a, const Image& b) {
  float largest = 0;
  for (size_t i = 0; i < a.pixels.size(); ++i) {
    const Vec4f difference = a.pixels[i] - b.pixels.at(i);
    largest = max(largest, max(max_component(abs(difference.xyz())), abs(difference.w)));
  }
  return largest;
}

float mean_difference(const Image& a, const Image& b) {
  double sum = 0;
  for (size_t i = 0; i < a.pixels.size(); ++i) sum += average(abs((a.pixels[i] - b.pixels.at(i)).xyz()));
  return static_cast<float>(sum / static_cast<double>(a.pixels.size()));
}

::testing::AssertionResult near(const Color& actual, const Color& expected, float tolerance) {
  if (is_finite(actual) && max_component(abs(actual - expected)) <= tolerance * max_component(expected)) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << fmt::format("got ({}, {}, {}), expected ({}, {}, {})", actual.x,
                                                      actual.y, actual.z, expected.x, expected.y, expected.z);
}

::testing::AssertionResult near(const Color& actual, double grey, float tolerance) {
  return near(actual, all_three(static_cast<float>(grey)), tolerance);
}

std::shared_ptr<const Mesh> icosphere(int levels, bool smooth) {
  Mesh mesh;
  const float golden = (1 + std::sqrt(5.f)) / 2;
  for (const float a : {-1.f, 1.f}) {
    for (const float b : {-golden, golden}) {
      for (const Vec3f& p : {Vec3f{0, a, b}, Vec3f{a, b, 0}, Vec3f{b, 0, a}})
        mesh.positions.push_back(normalize(p));
    }
  }
  // The faces are the triples of mutual neighbours that wind anticlockwise from outside.
  const auto& p = mesh.positions;
  for (uint32_t i = 0; i < 12 * 12 * 12; ++i) {
    const uint32_t a = i / 144, b = i / 12 % 12, c = i % 12;
    const bool adjacent = dot(p[a], p[b]) > 0.4f && dot(p[b], p[c]) > 0.4f && dot(p[c], p[a]) > 0.4f;
    if (a < b && a < c && adjacent && dot(p[a], cross(p[b], p[c])) > 0.1f)
      mesh.triangles.push_back({a, b, c});
  }
  for (int level = 0; level < levels; ++level) {
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> middles;
    const auto middle = [&](uint32_t a, uint32_t b) {
      const auto [entry, is_new] = middles.try_emplace(std::minmax(a, b), static_cast<uint32_t>(p.size()));
      if (is_new) mesh.positions.push_back(normalize(p[a] + p[b]));
      return entry->second;
    };
    for (const auto& [a, b, c] : std::exchange(mesh.triangles, {})) {
      const uint32_t ab = middle(a, b), bc = middle(b, c), ca = middle(c, a);
      mesh.triangles.insert(mesh.triangles.end(), {{a, ab, ca}, {ab, b, bc}, {ca, bc, c}, {ab, bc, ca}});
    }
  }
  if (smooth) mesh.normals = mesh.positions;
  for (const Vec3f& position : p) mesh.uvs.push_back({position.x + 0.3f * position.z, position.y});
  return std::make_shared<const Mesh>(std::move(mesh));
}

Scene scene_with_everything(uint32_t side, uint32_t spp) {
  Scene scene = parse(R"(
[camera]
position = [0, 2.5, 6]
look_at = [0, 0.5, 0]
aperture_radius = 0.02
distortion = [-0.1, 0.02, 0.001, 0.002]
[lights]
sky = { type = "sky", intensity = 0.5 }
bulb = { type = "point", position = [2, 3, 1], intensity = 3 }
spot = { type = "spot", position = [-2, 3, 1], look_at = [0, 0, 0], intensity = 8 }
panel = { type = "area", position = [0, 2.5, -1], look_at = [0, 0, 0], intensity = 2 }
dish = { type = "area", shape = "disc", radius = 0.3, position = [-3, 1, 0], look_at = [0, 0, 0], intensity = 9 }
globe = { type = "area", shape = "sphere", radius = 0.2, position = [3, 1, 0], intensity = 9 }
[textures]
checks = { type = "checker", scale = 4 }
[materials]
floor = { type = "plastic", color = "checks", roughness = { texture = "checks", factor = 0.6 }, nonlinear = true }
brushed = { type = "conductor", metal = "gold", roughness = 0.2, roughness_v = 0.5, distribution = "beckmann" }
glass = { type = "dielectric", absorption = [0.1, 1, 2] }
frosted = { type = "dielectric", roughness = 0.4 }
pane = { type = "dielectric", thin = true }
leaf = { type = "diffuse", color = 0.3, translucency = 0.4, opacity = "checks" }
dented = { type = "conductor", roughness = 0.3, bump = { texture = "checks", factor = 0.002 } }
blend = { type = "mix", parts = ["dented", "floor"], amount = "checks" }
screen = { type = "diffuse", emission = "checks", emission_intensity = 3 }
[objects]
floor = { shape = "rectangle", size = 12, rotate = [-90, 0, 0], material = "floor" }
brushed = { shape = "sphere", radius = 0.5, position = [-1.5, 0.5, 0], material = "brushed" }
glass = { shape = "sphere", scale = [0.4, 0.5, 0.4], position = [-0.5, 0.5, 1], material = "glass" }
frosted = { shape = "cube", size = 0.8, position = [0.6, 0.41, 1], material = "frosted" }
pane = { shape = "disc", radius = 0.6, position = [1.5, 1, 1.5], material = "pane" }
leaf = { shape = "rectangle", position = [-1, 1.5, 0], rotate = [-60, 0, 0], material = "leaf" }
screen = { shape = "cube", size = 0.4, position = [0, 0.3, 2], material = "screen" }
ball = { shape = "sphere", radius = 0.5, position = [1.5, 0.5, -0.5], material = "blend" }
)",
                      side, spp);
  // Enough copies of a large enough mesh to be instanced.
  Object ball = scene.objects.back();
  ball.shape = Shape::kMesh;
  ball.mesh = icosphere(4);
  for (int i = 0; i < 6; ++i) {
    ball.transform =
        translation({i - 2.5, 0.4, -2}) * rotation({1, 2, 3}, 40 * i) * scaling({0.4, 0.3, i % 2 - 0.5});
    scene.objects.push_back(ball);
  }
  return scene;
}

}  // namespace lambent::testing
