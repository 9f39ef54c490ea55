#pragma once

// What an effect is made of. docs/effects.md describes each value under the same name.

#include <algorithm>

#include "scene/scene.h"

namespace lambent {

enum class EffectKind {
  kParticles,
  kHeat,
  kFire,
  kFlare,
  kSmoke,
  kDust,
  kFallingSoil,
  kContainer,
  kConveyor,
  kGround,
  kHeap,
  kRelief,
};
inline constexpr std::array kEffectKindNames{"particles", "heat",   "fire",         "flare",
                                             "smoke",     "dust",   "falling_soil", "container",
                                             "conveyor",  "ground", "heap",         "relief"};

// Values at even steps over a particle's life.
template <class T>
using LifeCurve = std::vector<T>;

template <class T>
T over_life(const LifeCurve<T>& curve, float age) {
  const float position = clamp(age, 0.f, 1.f) * static_cast<float>(curve.size() - 1);
  const auto before = static_cast<size_t>(position);
  return mix(curve[before], curve[std::min(before + 1, curve.size() - 1)], position - floor(position));
}

// One kind of particle: how it is born, how it moves, and how it looks.
struct Emitter {
  float rate = 100;  // A second; but a tonne for the grains and the dust of soil.
  uint32_t burst = 0;
  float life = 2;
  float radius = 0;  // Of the disc on which they are born.
  float height = 0;  // Of that disc, along the effect's direction.
  float speed = 1;
  float cone = 15;        // Degrees from the direction.
  float variety = 0.25f;  // The share by which life, speed and size differ.

  float weight = 0;  // A factor on gravity.
  float lift = 0;    // Upward acceleration at birth. It fades over the life, as the gas cools.
  float drag = 0;    // How fast it takes on the air's velocity, per second.
  float turbulence = 0;
  float eddy = 2;  // The length of the largest swirl.
  bool collides = true;
  float bounce = 0;

  LifeCurve<float> size{0.05f};  // The radius.
  LifeCurve<float> opacity{1};   // The optical depth through the middle.
  LifeCurve<Color> color{{0.8f, 0.8f, 0.8f}};
  LifeCurve<float> glow{0};  // The radiance through the middle.
  LifeCurve<Color> glow_color{{1, 1, 1}};
  LifeCurve<float> distortion{0}, blur{0};  // Lengths at the particle.
  float reach = 60;                         // From the camera, where those two have faded away.
  float billow = 0;                         // How ragged it is, from 0 to 1.
  float churn = 0.3f;                       // How often its ragged pattern changes, a second.
  float stretch = 0;                        // It is drawn out over the path of this many seconds.
  bool solid = false;
};

// The emitters of an effect. The keys of all but the first are in a table of their name.
enum class EmitterRole { kOwn, kHeat, kSmoke, kGrains, kDust };
inline constexpr std::array kEmitterNames{"", "heat", "smoke", "grains", "dust"};

struct EffectSetup {
  EffectKind kind = EffectKind::kParticles;
  std::optional<uint32_t> parent;  // An index into Scene::objects. Points and directions are in its space.
  Vec3d position{0, 0, 0};
  Vec3d direction{0, 1, 0};
  double scale = 1;
  double start = -kHuge, stop = kHuge;
  std::vector<Vec2<double>> throttle;  // Times, and factors on the rates and the flow.
  std::array<Emitter, kEmitterNames.size()> emitters;

  std::optional<uint32_t> material;  // An index into Scene::materials.
  double relief = 0.035, relief_size = 1.5;
  double density = 1600;
  double repose = 34;  // Degrees.
  std::string from;    // The name of a ground, a heap or a container.
  double flow = 0;     // Kilograms a second.
  double fill = 0;
  Vec2<double> size{0, 0};

  // Ground and heap.
  double cell = 0.1, depth = 0;
  std::vector<std::array<double, 4>> mounds;  // X, Z, radius and height.

  // Container.
  std::optional<uint32_t> empty, full;  // Indices into Scene::objects.
  Vec2<double> pours{30, 60};           // The tilts at which it starts to pour and is empty.
  std::vector<Vec3d> edge;

  // Conveyor.
  std::vector<Vec3d> path;
  double width = 0.7, height = 0.18, speed = 1.5;

  Emitter& emitter(EmitterRole role) { return emitters.at(static_cast<size_t>(role)); }
  const Emitter& emitter(EmitterRole role) const { return emitters.at(static_cast<size_t>(role)); }
  bool has(EmitterRole role) const;
  bool is_soil() const { return kind >= EffectKind::kFallingSoil && kind <= EffectKind::kHeap; }
  bool is_field() const { return kind == EffectKind::kGround || kind == EffectKind::kHeap; }
  // The factor on its rates and its flow.
  double throttle_at(double time) const;
};

EffectSetup preset(EffectKind kind);

// Its name, or else its type and number: "dust 3".
std::string effect_title(const Scene& scene, size_t index);

// The holders of soil that are not effects.
inline constexpr const char* kAir = "air";
inline constexpr const char* kSpilled = "spilled";
inline constexpr const char* kSupply = "supply";

inline constexpr double kMostParticles = 20e6;  // Of one emitter, at one time.
inline constexpr double kMostSoilCells = 4e6;

// The passes that `finish` makes of the sprites.
inline constexpr std::array kEffectPasses{"effects", "effects_depth", "effects_distortion"};
// A position in kEffectPasses, if the pass is one of them.
std::optional<size_t> effect_pass(const Pass& pass);

// When the last effect that stops has gone, in seconds; 0 if none does.
double end_of_effects(const Scene& scene);

// Adds the effects of an asset that `group` stands for, whose own parts start at those indices.
void place_effects(Scene& scene, const Scene& asset, uint32_t group, uint32_t first_object,
                   uint32_t first_material);

// Throws Error.
void check_effects(const Scene& scene);

}  // namespace lambent
