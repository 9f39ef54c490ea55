#include "effects/simulation.h"

#include <utility>

#include "effects/container.h"
#include "effects/conveyor.h"
#include "effects/ground.h"
#include "scene/place_at.h"

namespace lambent::effects {
namespace {

constexpr double kHoldAfterDigging = 0.6;  // Seconds, in which a bucket can curl up.
constexpr double kDustOfDigging = 0.4;     // Against that of a fall.

// By its name, so that an effect keeps its look when others come and go.
uint32_t seed_of(const std::string& title, uint32_t seed) {
  for (const char letter : title) seed = hash(seed + 1) ^ static_cast<uint8_t>(letter);
  return hash(seed);
}

}  // namespace

struct Simulation::Actor {
  const EffectSetup& setup() const { return *effect.setup; }
  Swarm& swarm(EmitterRole role) { return *swarms.at(static_cast<size_t>(role)); }

  // From its frame, at that share of the last step, to the world.
  Birth in_world(const Birth& local, float share, double rate) const {
    const Vec3f first = before.point(local.position), last = now.point(local.position);
    return {mix(first, last, share), now.vector(local.direction),
            now.vector(local.velocity) + (last - first) * static_cast<float>(rate)};
  }

  Effect effect;
  std::string title;
  Affine<float> now{}, before{};
  std::array<std::optional<Swarm>, kEmitterNames.size()> swarms{};
  std::unique_ptr<Holder> holder{};
  std::vector<Vec3f> edge{};  // In its frame.
  bool has_burst = false;
};

Simulation::Simulation(const Scene& scene, const Routines& routines)
    : routines_(routines),
      settings_(scene.settings.effects),
      objects_(objects_in_time(scene)),
      obstacles_(scene, time_of(0)),
      shown_time_(time_of(0)) {
  for (size_t i = 0; i < scene.effects.size(); ++i) {
    Actor& actor = actors_.emplace_back(scene.effects[i], effect_title(scene, i));
    const EffectSetup& setup = actor.setup();
    actor.now = as<float>(frame_at(setup, time_of(0)));
    for (uint32_t role = 0; role < actor.swarms.size(); ++role) {
      if (!setup.has(static_cast<EmitterRole>(role))) continue;
      actor.swarms.at(role).emplace(setup.emitters.at(role), static_cast<float>(setup.scale),
                                    hash(seed_of(actor.title, settings_.seed) + role), obstacles_);
    }
    make_holder(actor);
  }
}

Simulation::~Simulation() = default;

// It is rigid, so that sizes and speeds are in metres under any parent. A ground's is level and still.
Transform Simulation::frame_at(const EffectSetup& setup, double time) const {
  const Transform parent = world_at(objects_, setup.parent, setup.is_field() ? 0 : time);
  if (setup.is_field()) return translation(parent.point(setup.position));
  const Vec3d y = normalize(parent.vector(setup.direction));
  const Vec3d& sideways = abs(normalize(setup.direction).x) < 0.9 ? parent.x : parent.y;
  const Vec3d z = normalize(cross(sideways, y));
  if (!is_finite(z)) return translation(parent.point(setup.position));  // The parent is scaled to nothing.
  return {cross(y, z), y, z, parent.point(setup.position)};
}

void Simulation::make_holder(Actor& actor) {
  const EffectSetup& setup = actor.setup();
  const Transform from_world = inverse(frame_at(setup, time_of(0)));
  const Transform from_parent = from_world * world_at(objects_, setup.parent, time_of(0));
  const auto in_frame = [&](const std::vector<Vec3d>& points) {
    std::vector<Vec3f> moved(points.size());
    std::ranges::transform(points, moved.begin(),
                           [&](const Vec3d& p) { return as<float>(from_parent.point(p)); });
    return moved;
  };
  actor.edge = in_frame(setup.edge);
  if (setup.is_field()) {
    actor.holder = std::make_unique<Ground>(setup, actor.now.origin, obstacles_);
  } else if (setup.kind == EffectKind::kConveyor) {
    actor.holder = std::make_unique<Conveyor>(actor.effect, in_frame(setup.path));
  } else if (setup.kind == EffectKind::kContainer && setup.full) {
    std::vector<Mesh> shapes;
    for (const uint32_t index : {*setup.empty, *setup.full}) {
      const Affine<float> place = as<float>(from_parent * objects_[index].transform);
      for (Vec3f& position : shapes.emplace_back(*objects_[index].mesh).positions)
        position = place.point(position);
    }
    Hollow hollow = Hollow::between({{&shapes.front(), kIdentity}}, {{&shapes.back(), kIdentity}});
    actor.holder = std::make_unique<Container>(actor.effect, std::move(hollow), std::move(shapes));
  } else if (setup.kind == EffectKind::kContainer) {
    PlacedMeshes walls = obstacles_.shapes_of(*setup.parent);
    for (auto& [mesh, transform] : walls) transform = from_world * transform;
    actor.holder = std::make_unique<Container>(actor.effect, Hollow::fitted(walls, setup.size, setup.repose),
                                               std::vector<Mesh>{});
  }
}

double Simulation::steps_until(double time) const {
  return std::floor((time + settings_.lead_in) * settings_.rate + 1e-6);
}

bool Simulation::leads_to(const Scene& scene, double time) const {
  const auto physics = [](const Settings::Effects& s) {
    return std::tie(s.seed, s.rate, s.lead_in, s.gravity, s.wind);
  };
  const auto alike = [](const Actor& actor, const Effect& effect) {
    return actor.effect.setup == effect.setup && actor.effect.name == effect.name;
  };
  return physics(settings_) == physics(scene.settings.effects) &&
         static_cast<double>(steps_) <= steps_until(time) &&
         std::ranges::equal(actors_, scene.effects, alike) && obstacles_.are_those_of(scene);
}

void Simulation::check_reach(double time) const {
  const double steps = steps_until(time);
  if (steps > kMostSteps) {
    throw Error(
        "effects need {:.0f} steps to reach {} s, past the limit of {:.0f}; choose an earlier frame or "
        "lower effects.rate",
        steps, time, kMostSteps);
  }
}

void Simulation::advance_to(double time) {
  check_reach(time);
  while (static_cast<double>(steps_) < steps_until(time)) step();
  shown_time_ = time;
}

void Simulation::step() {
  const double time = time_of(++steps_), seconds = 1 / settings_.rate;
  obstacles_.move_to(time);
  holders_.clear();
  for (Actor& actor : actors_) {
    const Transform frame = frame_at(actor.setup(), time);
    actor.before = std::exchange(actor.now, as<float>(frame));
    if (actor.holder)
      holders_.push_back(
          {actor.holder.get(), actor.now, as<float>(inverse(frame)), actor.setup().is_field()});
  }
  const auto [x, y, z] = settings_.wind;
  const Surroundings around{routines_,
                            obstacles_,
                            holders_,
                            as<float>(Vec3d{x, y, z}),
                            static_cast<float>(settings_.gravity),
                            time,
                            static_cast<float>(seconds)};
  for (Actor& actor : actors_) {
    std::vector<Landing> landings;
    for (std::optional<Swarm>& swarm : actor.swarms) {
      if (swarm) std::ranges::move(swarm->advance(around, actor.holder.get()), std::back_inserter(landings));
    }
    for (const auto& [point, mass, place, raises_dust] : landings) {
      if (place != nullptr) place->holder->add(place->to_local.point(point), mass);
      if (place == nullptr) spilled_ += mass;
      if (raises_dust) raise_dust(actor, point, mass);
    }
  }
  for (Actor& actor : actors_) {
    if (actor.setup().is_soil()) {
      move_soil(actor);
      continue;
    }
    const Swarm::Source source = [&](Dice& /*dice*/, float share) {
      return actor.in_world({{0, 0, 0}, {0, 1, 0}}, share, settings_.rate);
    };
    const bool bursts = time >= actor.setup().start && !std::exchange(actor.has_burst, true);
    for (std::optional<Swarm>& swarm : actor.swarms) {
      if (swarm && bursts) swarm->emit_burst(source);
      if (swarm) swarm->emit(actor.setup().throttle_at(time - seconds / 2) * seconds, around.seconds, source);
    }
  }
}

void Simulation::raise_dust(Actor& actor, const Vec3f& point, double kilograms) {
  actor.swarm(EmitterRole::kDust).emit(kilograms / 1000, 0, [&](Dice& /*dice*/, float /*share*/) {
    return Birth{point + Vec3f{0, static_cast<float>(0.15 * actor.setup().scale), 0}, {0, 1, 0}};
  });
}

void Simulation::dig(Actor& actor) {
  auto& bucket = static_cast<Container&>(*actor.holder);
  for (const PlacedHolder& place : holders_) {
    if (!place.is_ground) continue;
    auto& ground = static_cast<Ground&>(*place.holder);
    const Vec3f a = actor.now.point(actor.edge[0]), b = actor.now.point(actor.edge[1]),
                middle = mix(a, b, 0.5f);
    const std::optional<Contact> above = ground.touch(place.to_local.point(middle), 0);
    const double taken = ground.cut(place.to_local.point(a), place.to_local.point(b), bucket.room());
    if (taken > 0 || above) bucket.hold_for(kHoldAfterDigging);
    if (taken <= 0) continue;
    bucket.add({}, taken);
    raise_dust(actor, above ? place.to_world.point(above->point) : middle, taken * kDustOfDigging);
  }
}

// From the holder that it names, or else from the endless supply.
double Simulation::draw_soil(const Actor& actor, double kilograms) {
  const std::string& from = actor.setup().from;
  if (!from.empty()) return std::ranges::find(actors_, from, &Actor::title)->holder->take(kilograms);
  supplied_ += kilograms;
  return kilograms;
}

void Simulation::move_soil(Actor& actor) {
  const EffectSetup& setup = actor.setup();
  const double seconds = 1 / settings_.rate,
               open = setup.throttle_at(time_of(steps_) - seconds / 2) * seconds;
  if (!actor.edge.empty()) dig(actor);
  const double fallen = actor.holder ? actor.holder->step(seconds, actor.now.transposed({0, 1, 0}))
                                     : draw_soil(actor, setup.flow * open);
  if (setup.kind == EffectKind::kConveyor) {
    auto& belt = static_cast<Conveyor&>(*actor.holder);
    const double wanted = (setup.flow > 0 || setup.from.empty() ? setup.flow : belt.full_flow()) * open;
    belt.feed(draw_soil(actor, std::min(wanted, belt.full_flow() * seconds)), seconds);
  }
  actor.swarm(EmitterRole::kGrains)
      .emit_soil(fallen, static_cast<float>(seconds), [&](Dice& dice, float share) {
        return actor.in_world(actor.holder ? actor.holder->outlet(dice) : Birth{{0, 0, 0}, {0, 1, 0}}, share,
                              settings_.rate);
      });
}

std::vector<std::pair<std::string, double>> Simulation::masses() const {
  std::vector<std::pair<std::string, double>> all;
  double air = 0;
  for (const Actor& actor : actors_) {
    if (actor.holder) all.emplace_back(actor.title, actor.holder->mass());
    if (const auto& grains = actor.swarms[static_cast<size_t>(EmitterRole::kGrains)]) air += grains->mass();
  }
  all.insert(all.end(), {{kAir, air}, {kSpilled, spilled_}, {kSupply, 0 - supplied_}});
  return all;
}

size_t Simulation::particle_count() const {
  size_t count = 0;
  for (const Actor& actor : actors_) {
    for (const std::optional<Swarm>& swarm : actor.swarms) count += swarm ? swarm->count() : 0;
  }
  return count;
}

void Simulation::add_sprites(size_t effect, std::vector<Sprite>& sprites) const {
  for (const std::optional<Swarm>& swarm : actors_[effect].swarms) {
    if (swarm) swarm->add_sprites(static_cast<float>(std::max(shown_time_ - time_of(steps_), 0.0)), sprites);
  }
}

Simulation::Soil Simulation::soil(size_t effect) {
  Actor& actor = actors_[effect];
  return {actor.holder ? actor.holder->mesh() : nullptr, frame_at(actor.setup(), shown_time_)};
}

}  // namespace lambent::effects
