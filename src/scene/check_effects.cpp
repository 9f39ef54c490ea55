#include <set>

#include "scene/check.h"
#include "scene/effect.h"

namespace lambent {
namespace {

constexpr double kLongest = 1e6;  // Beyond this many metres, single precision cannot follow a particle.

void check_point(const Check& check, const char* key, const Vec3d& point) {
  for (int axis = 0; axis < 3; ++axis) check.within(key, point[axis], -kLongest, kLongest);
}

void check_emitter(const Check& check, const EffectSetup& setup, EmitterRole role) {
  const Emitter& emitter = setup.emitter(role);
  const std::string table = kEmitterNames.at(static_cast<size_t>(role));
  const auto within = [&](const char* key, float value, double low, double high) {
    check.within((table.empty() ? key : table + "." + key).c_str(), value, low, high);
  };
  const auto curve = [&]<class T>(const char* key, const LifeCurve<T>& values, double high) {
    if (values.empty()) check.fail("{} has no value; give it one or more", key);
    for (const T& value : values) {
      if constexpr (std::is_same_v<T, Color>) {
        for (int channel = 0; channel < 3; ++channel) within(key, value[channel], 0, high);
      } else {
        within(key, value, 0, high);
      }
    }
  };
  within("rate", emitter.rate, 0, 1e9);
  within("life", emitter.life, 0.001, 1e4);
  within("radius", emitter.radius, 0, 1e4);
  within("height", emitter.height, -1e4, 1e4);
  within("speed", emitter.speed, 0, 1e4);
  within("cone", emitter.cone, 0, 180);
  within("variety", emitter.variety, 0, 0.95);
  within("weight", emitter.weight, -100, 100);
  within("lift", emitter.lift, -1e4, 1e4);
  within("drag", emitter.drag, 0, 1e4);
  within("turbulence", emitter.turbulence, 0, 1e4);
  within("eddy", emitter.eddy, 0.001, 1e4);
  within("bounce", emitter.bounce, 0, 1);
  curve("size", emitter.size, 1e4);
  curve("opacity", emitter.opacity, 1e4);
  curve("color", emitter.color, 1);
  curve("glow", emitter.glow, 1e9);
  curve("glow_color", emitter.glow_color, 1e9);
  curve("distortion", emitter.distortion, 1e4);
  curve("blur", emitter.blur, 1e4);
  within("reach", emitter.reach, 0.001, kLongest);
  within("billow", emitter.billow, 0, 1);
  within("churn", emitter.churn, 0, 100);
  within("stretch", emitter.stretch, 0, 10);

  double most_throttle = setup.throttle.empty() ? 1 : 0;
  for (const auto& [time, factor] : setup.throttle) most_throttle = std::max(most_throttle, factor);
  const double seconds = std::min<double>(emitter.life, setup.stop - setup.start);
  const double count =
      emitter.burst + emitter.rate * most_throttle * seconds * (setup.is_soil() ? setup.flow / 1000 : 1);
  if (count > kMostParticles) {
    check.fail("it would have {:.0f} particles, past the limit of {:.0f}; lower its rate or life", count,
               kMostParticles);
  }
}

void check_container(const Check& check, const EffectSetup& setup, const Scene& scene) {
  check.within("pours", setup.pours.x, 0, 180);
  check.within("pours", setup.pours.y, setup.pours.x, 180);
  if (!setup.edge.empty() && setup.edge.size() != 2) check.fail("edge needs two points, one at each end");
  for (const Vec3d& point : setup.edge) check_point(check, "edge", point);
  if (!setup.empty && !setup.full) {
    if (!setup.parent) check.fail("it has no shape; give it a parent to fit, or the meshes empty and full");
    return;
  }
  const auto mesh_of = [&](std::optional<uint32_t> index) {
    return index ? scene.objects[*index].mesh : nullptr;
  };
  const auto empty = mesh_of(setup.empty), full = mesh_of(setup.full);
  if (!empty || !full) check.fail("empty and full must both name an object that has a mesh");
  if (empty->positions.size() != full->positions.size() || empty->uvs.size() != full->uvs.size()) {
    check.fail("empty has {} vertices and {} uvs, but full has {} and {}; make one by moving the other's",
               empty->positions.size(), empty->uvs.size(), full->positions.size(), full->uvs.size());
  }
}

void check_conveyor(const Check& check, const EffectSetup& setup) {
  if (setup.path.size() < 2) check.fail("it needs a path of two or more points");
  for (const Vec3d& point : setup.path) check_point(check, "path", point);
  for (size_t i = 1; i < setup.path.size(); ++i) {
    if (length(setup.path[i] - setup.path[i - 1]) == 0)
      check.fail("its path has a point twice; take one out");
  }
  check.within("width", setup.width, 0.001, 100);
  check.within("height", setup.height, 0.001, 100);
  check.within("speed", setup.speed, 0, 100);
}

void check_field(const Check& check, const EffectSetup& setup) {
  check.within("cell", setup.cell, 0.001, 100);
  check.within("depth", setup.depth, 0, 1000);
  if (std::min(setup.size.x, setup.size.y) < 2 * setup.cell) check.fail("its size must be two cells or more");
  if (setup.size.x * setup.size.y / square(setup.cell) > kMostSoilCells)
    check.fail("it has more than the limit of {:.0f} cells; raise its cell", kMostSoilCells);
  for (const auto& [x, z, radius, height] : setup.mounds) {
    check_point(check, "mounds", {x, 0, z});
    check.within("a mound's radius", radius, 0.001, kLongest);
    check.within("a mound's height", height, 0, 1000);
  }
}

void check_source(const Check& check, const std::string& from, const Scene& scene) {
  std::vector<std::string> stores;
  for (const Effect& other : scene.effects) {
    if (other.setup->is_field() || other.setup->kind == EffectKind::kContainer) stores.push_back(other.name);
  }
  if (from.empty() || std::ranges::count(stores, from) > 0) return;
  check.fail("there is no ground, heap or container '{}' to take from{}", from, hint_for_name(from, stores));
}

void check_effect(const Check& check, const EffectSetup& setup, const Scene& scene) {
  check.index("parent", setup.parent, scene.objects.size());
  check.index("empty", setup.empty, scene.objects.size());
  check.index("full", setup.full, scene.objects.size());
  check.index("material", setup.material, scene.materials.size());
  check_point(check, "position", setup.position);
  if (!is_finite(normalize(setup.direction))) check.fail("its direction has no length");
  check.within("scale", setup.scale, 1e-4, 1e4);
  check.finite("start", setup.start);
  check.at_least("stop", setup.stop, setup.start);
  for (size_t i = 0; i < setup.throttle.size(); ++i) {
    check.finite("throttle", setup.throttle[i].x);
    check.within("a factor of throttle", setup.throttle[i].y, 0, 1000);
    if (i > 0 && setup.throttle[i].x <= setup.throttle[i - 1].x)
      check.fail("throttle must be in order of time");
  }
  check.within("relief", setup.relief, 0, 10);
  check.within("relief_size", setup.relief_size, 1e-6, kLongest);
  check.within("density", setup.density, 1, 1e5);
  check.within("repose", setup.repose, 1, 85);
  check.within("flow", setup.flow, 0, 1e9);
  check.within("fill", setup.fill, 0, 1);
  for (const double side : {setup.size.x, setup.size.y}) check.within("size", side, 0, kLongest);
  check_source(check, setup.from, scene);
  for (size_t i = 0; i < setup.emitters.size(); ++i) {
    if (setup.has(static_cast<EmitterRole>(i))) check_emitter(check, setup, static_cast<EmitterRole>(i));
  }
  if (setup.kind == EffectKind::kContainer) check_container(check, setup, scene);
  if (setup.kind == EffectKind::kConveyor) check_conveyor(check, setup);
  if (setup.is_field()) check_field(check, setup);
  if (setup.kind == EffectKind::kRelief && !setup.material)
    check.fail("it needs a material to give relief to");
}

}  // namespace

void check_effects(const Scene& scene) {
  for (size_t i = 0; i < scene.effects.size(); ++i) {
    if (!scene.effects[i].setup) Check("effect", scene.effects, i).fail("it has no setup");
  }
  std::set<std::string> names{kAir, kSpilled, kSupply};
  for (size_t i = 0; i < scene.effects.size(); ++i) {
    const Check check("effect", scene.effects, i);
    if (!names.insert(effect_title(scene, i)).second)
      check.fail("its name is taken by another effect, or is {}, {} or {}; rename it", kAir, kSpilled,
                 kSupply);
    check_effect(check, *scene.effects[i].setup, scene);
  }
}

}  // namespace lambent
