#include "render/trace.h"

#include "cli/messages.h"
#include "cli/printable.h"
#include "cli/scene_options.h"
#include "cli/verbs.h"
#include "scene/names.h"
#include "scene/staging.h"
#include "scene/still.h"

namespace lambent::cli {
namespace {

// Adding 0 turns -0 into 0.
std::string text_of(const Vec3f& v) {
  return fmt::format("({:.5g}, {:.5g}, {:.5g})", v.x + 0.f, v.y + 0.f, v.z + 0.f);
}

std::string text_of(const TracedLight& light) {
  const std::string towards = light.direction == Vec3f{0, 0, 0} ? "" : " towards " + text_of(light.direction);
  if (!light.blocker) return fmt::format("light {}{}: adds {}", light.name, towards, text_of(light.share));
  return fmt::format("light {}{}: blocked by {}; adds {} of {}", light.name, towards, *light.blocker,
                     text_of(light.share), text_of(light.unblocked));
}

void print(const TracedRay& ray, size_t number) {
  constexpr std::array kKinds{"camera", "reflected", "refracted", "straight"};
  const std::string indent(4 * size_t{ray.level}, ' ');
  const auto detail = [&](const std::string& text) { print_safely("{}  {}\n", indent, text); };
  print_safely("{}ray {}, {}: from {} along {}\n", indent, number, kKinds.at(static_cast<size_t>(ray.kind)),
               text_of(ray.origin), text_of(ray.direction));
  if (ray.parent) detail(fmt::format("Fresnel {}, weight {}", text_of(ray.fresnel), text_of(ray.weight)));
  if (!ray.parent && ray.time != 0) detail(fmt::format("time {:.5g}", ray.time));
  if (!ray.hit) {
    detail("leaves the scene: adds " + text_of(ray.emitted));
    return;
  }
  const TracedHit& hit = *ray.hit;
  detail(fmt::format("hits the {} of {}{}, material {}, at distance {:.5g}", hit.front ? "front" : "back",
                     hit.object, hit.triangle ? fmt::format(", triangle {}", *hit.triangle) : "",
                     hit.material, hit.distance));
  detail(fmt::format("point {}, uv ({:.5g}, {:.5g})", text_of(hit.position), hit.uv.x, hit.uv.y));
  detail(fmt::format("normal {}, shading normal {}", text_of(hit.normal), text_of(hit.shading_normal)));
  if (max_component(ray.emitted) > 0) detail("emits: adds " + text_of(ray.emitted));
  for (const TracedLight& light : hit.lights) detail(text_of(light));
}

}  // namespace

int trace(const SceneOptions& options, const std::string& pixel, uint32_t sample) {
  const size_t comma = pixel.find(',');
  const std::optional<uint32_t> x = parse_number<uint32_t>(pixel.substr(0, comma));
  const std::optional<uint32_t> y =
      parse_number<uint32_t>(pixel.substr(std::min(pixel.find_first_not_of(' ', comma + 1), pixel.size())));
  if (comma == std::string::npos || !x || !y)
    throw UsageError(fmt::format("--pixel takes X,Y, such as 400,300, not '{}'", pixel));
  ShownWarnings warnings;
  Scene scene = load(options, warnings);
  stage(scene);
  const double frame = scene.settings.animation.frame;
  scene = still_at(std::move(scene), frame, warnings);
  if (scene.settings.render.integrator != Integrator::kWhitted)
    warnings.add({}, "these are the rays of the whitted integrator, without the scene's indirect light");
  const RayTree tree = trace_pixel(scene, *x, *y, sample, warnings);
  warnings.show();
  for (size_t i = 0; i < tree.rays.size(); ++i) print(tree.rays[i], i + 1);
  print_safely("pixel {},{}, sample {}: {}\n", *x, *y, sample, text_of(tree.value));
  return kDone;
}

}  // namespace lambent::cli
