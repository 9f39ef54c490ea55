#include "transport/emission.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>

#include "kernel/account.h"
#include "kernel/medium.h"
#include "kernel/photons/launch.h"

namespace lambent::transport {
namespace {

using kernel::LightKind;
using kernel::LobeKind;

Target enclose(std::span<const Target> spheres) {
  Bounds box;
  for (const Target& one : spheres)
    box.grow({one.centre - all_three(one.radius), one.centre + all_three(one.radius)});
  Target whole{box.centre(), 0, 0};
  for (const Target& one : spheres) {
    whole.radius = std::max(whole.radius, length(one.centre - whole.centre) + one.radius);
    whole.weight += one.weight;
  }
  return whole;
}

// The angle, in radians, through which an axis of a body turns while the shutter is open.
float turn_of(const kernel::FlatScene& scene, const kernel::Movement<float>& movement) {
  const auto angle = [](const Vec3f& a, const Vec3f& b) {
    return std::atan2(length(cross(a, b)), dot(a, b));
  };
  float sum = 0;
  for (uint32_t pose = movement.first_pose; pose < movement.first_pose + movement.pose_spans; ++pose) {
    const Affine<float>&from = scene.transforms[pose], &to = scene.transforms[pose + 1];
    sum += std::max({angle(from.x, to.x), angle(from.y, to.y), angle(from.z, to.z)});
  }
  return sum;
}

// Parts the spheres by place or by size, whichever varies more. Returns how many are in the second part.
size_t halve(std::span<Target> spheres) {
  const auto coordinate = [](const Target& one, int axis) {
    return axis < 3 ? one.centre[axis] : 2 * one.radius;
  };
  int widest = 0;
  float width = -1, middle = 0;
  for (int axis = 0; axis < 4; ++axis) {
    const auto [low, high] =
        std::ranges::minmax(spheres, {}, [&](const Target& one) { return coordinate(one, axis); });
    const float span = coordinate(high, axis) - coordinate(low, axis);
    if (span <= width) continue;
    widest = axis;
    width = span;
    middle = coordinate(low, axis) + span / 2;
  }
  return std::ranges::partition(spheres, [&](const Target& one) { return coordinate(one, widest) < middle; })
      .size();
}

// Whether its lobes bend light by a law that holds both ways.
bool is_reversible(const kernel::MaterialForm& form) {
  return !form.is_fibre &&
         std::ranges::none_of(std::span(form.lobes).first(form.lobe_count),
                              [](const auto& lobe) { return lobe.blurred || lobe.keeps_radiance; });
}

bool has_narrow_lobe(const kernel::FlatScene& scene, const kernel::Material<float>& material) {
  constexpr float kWidestAlpha = 0.3f;
  const kernel::MaterialForm& form = scene.forms[material.form];
  for (uint32_t i = 0; i < form.lobe_count; ++i) {
    const kernel::LobeForm& lobe = form.lobes[i];
    const kernel::Lobe<float>& numbers = scene.lobes[material.first_lobe + i];
    if (lobe.event.mode == kernel::EventMode::kDiffuse || lobe.kind == LobeKind::kStraight ||
        lobe.kind == LobeKind::kSubsurface || lobe.kind == LobeKind::kAmbient)
      continue;
    // Refraction narrows a lobe.
    if (lobe.sharp || lobe.varies_in_roughness || lobe.kind == LobeKind::kRefraction ||
        numbers.alpha_u * numbers.alpha_v < square(kWidestAlpha))
      return true;
  }
  return false;
}

LightKind kind_of(const kernel::Light<float>& light) {
  return static_cast<LightKind>(light.flags & kernel::kLightKindBits);
}

double area_of(const kernel::Light<float>& light) {
  return kernel::launch_detail::patch_at(kind_of(light), light, light.shape.origin + light.shape.x).area;
}

// Leaves out its textures.
double power_of(const kernel::Light<float>& light) {
  const LightKind kind = kind_of(light);
  const double brightness = average(light.emission);
  if (kind <= LightKind::kSpot) return brightness * 2 * kPi * kernel::launch_detail::beam_height(kind, light);
  const double power =
      brightness * kPi * area_of(light) * ((light.flags & kernel::kShinesBothWays) != 0 ? 2 : 1);
  return power > 0 && power < kHuge ? power : 0;
}

// The walk from the camera cannot tell of a medium that only opaque surfaces bound.
void add_named_media(const kernel::FlatScene& scene, std::span<kernel::PhotonSource<float>> sources) {
  for (size_t object = 0; object < scene.bodies.size(); ++object) {
    const kernel::Finish<float>& finish = scene.finishes[object];
    if (finish.first_light == kNone) continue;
    const uint32_t count =
        finish.light_stride == 0 ? 1 : scene.meshes[scene.body_meshes[object]].triangle_count;
    for (auto& source : sources.subspan(scene.distant_light_count + finish.first_light, count)) {
      if (source.inner_media == 0) source.inner_media = scene.materials[finish.material].media >> 16;
    }
  }
}

}  // namespace

std::vector<Target> cluster(std::vector<Target> spheres, size_t count) {
  struct Group {
    std::span<Target> members;
    Target whole;
    bool is_final = false;
  };
  if (spheres.empty()) return {};
  std::vector<Group> groups{{spheres, enclose(spheres)}};
  const auto waste = [](const Group& group) {
    return group.is_final ? -1 : group.whole.weight * group.whole.radius;
  };
  while (groups.size() < count) {
    Group& worst = *std::ranges::max_element(groups, {}, waste);
    if (worst.is_final) break;
    const std::span<Target> members = worst.members;
    const size_t second = halve(members);
    worst.is_final = second == 0 || second == members.size();
    if (worst.is_final) continue;
    worst = {members.last(second), enclose(members.last(second))};
    groups.push_back(
        {members.first(members.size() - second), enclose(members.first(members.size() - second))});
  }
  std::vector<Target> wholes(groups.size());
  std::ranges::transform(groups, wholes.begin(), &Group::whole);
  return wholes;
}

std::vector<uint32_t> photon_traits(const kernel::FlatScene& scene) {
  using namespace kernel;
  std::vector<uint32_t> traits(scene.finishes.size());
  for (size_t object = 0; object < traits.size(); ++object) {
    const Material<float>& material = scene.materials[scene.finishes[object].material];
    const MaterialForm& form = scene.forms[material.form];
    const uint32_t receives = form.has_spread && !form.is_fibre ? kReceivesPhotons : 0;
    if (object >= scene.bodies.size()) {
      traits[object] = kSeenByLobes | receives | kRelaysPhotons;
      continue;
    }
    const uint32_t seen = scene.visibilities[object] & kSeenByLobes, passes = kSeenByLobes & ~seen;
    const bool shadows = (scene.visibilities[object] & (kBlocksShadows | kDimsShadows)) != 0;
    traits[object] = passes << kPassesShift | ((passes & ~kSeenByDiffuse) | (shadows ? 0 : kSeenByDiffuse))
                                                  << kPassesDirectShift;
    // Such glass lets direct light through in place of its caustic.
    if (scene.has_rules && (scene.rules[object].flags & kCastsNoShadows) != 0) continue;
    traits[object] |= seen | receives;
    if (seen == 0 || !is_reversible(form) || (scene.bodies[object].flags & kIsCulled) != 0) continue;
    traits[object] |= kRelaysPhotons | (has_narrow_lobe(scene, material) ? kCastsCaustics : 0);
  }
  return traits;
}

bool has_small_light(const kernel::FlatScene& scene) {
  constexpr float kLargestSolidAngle = 0.05f;
  const auto is_small = [](const kernel::DistantLight& light) {
    return light.texture != kNone ? light.chance > 0 : 2 * kPi * light.cap_height < kLargestSolidAngle;
  };
  return std::ranges::any_of(scene.distant_lights, is_small) ||
         std::ranges::any_of(scene.lamps, [&](const kernel::LightRange& lamp) {
           double solid_angle = 0;
           for (const auto& light : std::span(scene.lights).subspan(lamp.first, lamp.count)) {
             if ((light.flags & kernel::kHasNoBody) != 0) return true;
             solid_angle +=
                 area_of(light) /
                 std::max(length_squared(light.shape.origin - scene.camera.to_world.origin), kTiny);
           }
           return !(solid_angle > kLargestSolidAngle);
         });
}

std::vector<Bounds> object_bounds(const kernel::FlatScene& scene) {
  std::vector<Bounds> meshes(scene.meshes.size()), objects(scene.bodies.size());
  tbb::parallel_for(size_t{0}, meshes.size(), [&](size_t i) {
    const kernel::Mesh& mesh = scene.meshes[i];
    Bounds box;
    for (const auto& vertex :
         std::span(scene.vertices)
             .subspan(mesh.first_vertex, size_t{mesh.vertex_count} * (mesh.vertex_spans + 1)))
      box.grow(vertex.position);
    meshes[i] = box;
  });
  tbb::parallel_for(size_t{0}, objects.size(), [&](size_t i) {
    if (scene.body_meshes[i] == kNone) return;
    const kernel::Body<float>& body = scene.bodies[i];
    const Bounds& local = meshes[scene.body_meshes[i]];
    const kernel::Movement<float> movement =
        scene.has_motion ? scene.movements[i] : kernel::Movement<float>{body.transform, 0, 0, 0};
    for (uint32_t step = 0; step <= movement.pose_spans; ++step) {
      objects[i].grow((body.flags & kernel::kIsInstance) != 0
                          ? transformed(local, as<double>(scene.transforms[movement.first_pose + step]))
                          : local);
    }
  });
  for (const Quadric& quadric : scene.quadrics) {
    if (quadric.disc_radius2 <= 1) objects[quadric.object] = quadric.bounds;
  }
  return objects;
}

EmissionPlan::EmissionPlan(const kernel::FlatScene& scene, PhotonTracer& tracer, kernel::PhotonMode mode)
    : objects_(photon_traits(scene)) {
  // Within one moment, what spins would turn away from its photons. So paths keep all of its light.
  constexpr float kMostTurn = 2 * kPi / 3;
  for (size_t i = 0; mode == kernel::PhotonMode::kCasting && scene.has_motion && i < scene.bodies.size();
       ++i) {
    if (turn_of(scene, scene.movements[i]) > kMostTurn) objects_[i] &= ~kernel::kReceivesPhotons;
  }
  const uint32_t distant_count = scene.distant_light_count;
  emission_.light_count = distant_count + static_cast<uint32_t>(scene.lights.size());
  sources_.resize(emission_.light_count);
  const kernel::SceneView view = scene.view();
  // Paths get the light of these whatever is in the way, or from stand-ins, so there is nothing to weigh.
  const auto is_left_to_paths = [&](uint32_t light) {
    return mode == kernel::PhotonMode::kCasting &&
           ((kernel::emitter_of<float>(view, light).flags & kernel::kCastsNoShadows) != 0 ||
            (light < distant_count && scene.distant_lights[light].extracted.count > 0));
  };
  std::array<double, 2> totals{};  // Of distant lights and of the others, which have no unit in common.
  for (uint32_t i = 0; i < distant_count; ++i) {
    const kernel::DistantLight& light = scene.distant_lights[i];
    if (is_left_to_paths(i)) continue;
    sources_[i].share = 1;
    lamps_.push_back({{i, 1}, light.extracted.count > 0 ? 1 : light.sole_chance});
    totals[0] += lamps_.back().first_chance;
  }
  for (const kernel::LightRange& lamp : scene.lamps) {
    if (is_left_to_paths(distant_count + lamp.first)) continue;
    double power = 0;
    for (uint32_t i = lamp.first; i < lamp.first + lamp.count; ++i) power += power_of(scene.lights[i]);
    if (power <= 0) continue;
    for (uint32_t i = lamp.first; i < lamp.first + lamp.count; ++i)
      sources_[distant_count + i].share = static_cast<float>(power_of(scene.lights[i]) / power);
    lamps_.push_back({{distant_count + lamp.first, lamp.count}, power});
    totals[1] += power;
  }
  has_light_ = totals[0] + totals[1] > 0;
  if (!has_light_) return;
  const double classes = totals[0] > 0 && totals[1] > 0 ? 2 : 1;
  for (Lamp& lamp : lamps_) {
    if (lamp.first_chance > 0)
      lamp.first_chance /= classes * totals[lamp.lights.first < distant_count ? 0 : 1];
  }
  favour({}, 0);
  if (!scene.has_media) return;
  tracer.find_media(sources_);
  add_named_media(scene, sources_);
}

void EmissionPlan::set_targets(std::span<const Target> targets) {
  targets = targets.first(std::min<size_t>(targets.size(), kernel::kMostTargets));
  double total = 0, sum = 0;
  for (const Target& target : targets) total += target.weight;
  emission_.target_count = 0;
  for (const auto& [centre, radius, weight] : targets) {
    // Narrower than this, rounding would decide which rays are within it.
    const float least = std::max(1e-4f * max_component(abs(centre)), 1e-12f);
    emission_.targets[emission_.target_count] = {centre.x, centre.y, centre.z, std::max(radius, least)};
    emission_.target_shares[emission_.target_count++] = static_cast<float>((sum += weight) / total);
  }
}

void EmissionPlan::favour(std::span<const double> worth, float trust) {
  const double total = std::reduce(worth.begin(), worth.end());
  std::vector<double> chances;
  chances.reserve(lamps_.size());
  for (const auto& [lights, first_chance] : lamps_) {
    const auto own = total > 0 ? worth.subspan(lights.first, lights.count) : worth.first(0);
    chances.push_back(
        total > 0 ? std::lerp(first_chance, std::reduce(own.begin(), own.end()) / total, double{trust})
                  : first_chance);
  }
  share_out(chances);
}

void EmissionPlan::share_out(std::span<const double> lamp_chances) {
  std::vector<double> sums(sources_.size());
  for (size_t lamp = 0; lamp < lamps_.size(); ++lamp) {
    const kernel::LightRange& lights = lamps_[lamp].lights;
    for (uint32_t i = lights.first; i < lights.first + lights.count; ++i)
      sums[i] = lamp_chances[lamp] * sources_[i].share;
  }
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  light_shares_.resize(sums.size());
  for (size_t i = 0; i < sums.size(); ++i) {
    // On the grid of the random numbers, so that a difference is exactly a chance.
    light_shares_[i] = static_cast<float>(std::round(sums[i] / sums.back() / kEpsilon) * kEpsilon);
    sources_[i].chance = light_shares_[i] - (i > 0 ? light_shares_[i - 1] : 0);
  }
  for (const auto& [lights, first_chance] : lamps_) {
    const float start = light_shares_[lights.first] - sources_[lights.first].chance;
    for (auto& source : std::span(sources_).subspan(lights.first, lights.count)) {
      source.lamp_start = start;
      source.lamp_chance = light_shares_[lights.first + lights.count - 1] - start;
    }
  }
}

}  // namespace lambent::transport
