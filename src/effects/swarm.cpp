#include "effects/swarm.h"

#include <tbb/parallel_for.h>

#include <numeric>
#include <utility>

#include "math/frame.h"
#include "math/warp.h"

namespace lambent::effects {
namespace {

constexpr float kClearance = 0.002f;  // From a surface, after a bounce.
constexpr float kSlack =
    0.12f;  // How near to a holder's soil a grain counts as in it, once it has hit a shape.
constexpr float kGrip = 0.3f;    // The share of its sliding speed that a heavy particle loses in a bounce.
constexpr float kLevel = 0.75f;  // The least Y of the normal of a surface on which spilled soil stays.
// Seconds. A grain's own life starts when it lands, and one that has not by then is spilled.
constexpr float kLongestFall = 30;
constexpr float kStride = 0.25f, kMostStrides = 64;
constexpr double kMostGrainsInAStep = 1e5;
constexpr uint32_t kOneRollsIn = 6;  // Some grains give their mass to a heap and roll on down it.

Emitter scaled(Emitter emitter, float scale) {
  for (float* length : {&emitter.radius, &emitter.height, &emitter.speed, &emitter.lift, &emitter.turbulence,
                        &emitter.eddy, &emitter.reach})
    *length *= scale;
  for (auto* curve : {&emitter.size, &emitter.distortion, &emitter.blur}) {
    for (float& length : *curve) length *= scale;
  }
  return emitter;
}

// The last particle takes the place of each that has expired.
void remove_expired(Block& block, std::vector<Landing>& landings) {
  for (uint32_t row = block.count; row-- > 0;) {
    if (block.age[row] < 1) continue;
    if (block.mass[row] > 0) landings.push_back({block.position(row), block.mass[row], nullptr, false});
    const uint32_t last = --block.count;
    block.set(row, block.position(last), block.velocity(last));
    block.age[row] = block.age[last], block.pace[row] = block.pace[last];
    block.seed[row] = block.seed[last], block.mass[row] = block.mass[last];
  }
}

}  // namespace

Swarm::Swarm(const Emitter& emitter, float scale, uint32_t seed, const Obstacles& obstacles)
    : emitter_(scaled(emitter, scale)), obstacles_(obstacles), seed_(seed) {}

void Swarm::emit(double amount, float seconds, const Source& birth) {
  owed_ += amount * emitter_.rate;
  const double count = std::floor(owed_);
  owed_ -= count;
  add(static_cast<size_t>(count), 0.0, seconds, birth);
}

void Swarm::emit_burst(const Source& birth) { add(emitter_.burst, 0, 0, birth); }

void Swarm::emit_soil(double kilograms, float seconds, const Source& birth) {
  if (kilograms <= 0) return;
  const double count = std::clamp(std::round(kilograms / 1000 * emitter_.rate), 1.0, kMostGrainsInAStep);
  add(static_cast<size_t>(count), kilograms / count, seconds, birth);
}

void Swarm::add(size_t count, double mass_of_each, float seconds, const Source& birth) {
  if (count == 0) return;
  if (static_cast<double>(this->count() + count) > 2 * kMostParticles)
    throw Error("an effect has more than the limit of {:.0f} particles; lower its rate or life",
                kMostParticles);
  const auto cap = static_cast<float>(1 - std::cos(radians(emitter_.cone)));
  for (size_t i = 0; i < count; ++i) {
    if (blocks_.empty() || blocks_.back()->count == Block::kRows)
      blocks_.push_back(std::make_unique<Block>());
    Block& block = *blocks_.back();
    const uint32_t row = block.count++;
    Dice dice(block.seed[row] = hash(seed_ + hash(born_++)));
    // Births are spread over the step, or a fast jet would be a string of beads.
    const float share = (static_cast<float>(i) + dice()) / static_cast<float>(count),
                lived = (1 - share) * seconds;
    const auto [origin, direction, carried] = birth(dice, share);
    const Frame<float> frame = frame_around(direction);
    const Vec2f offset = sample_disc(dice.pair()) * emitter_.radius;
    const Vec3f heading = frame.to_world(sample_cap(dice.pair(), cap));
    const Vec3f velocity = carried + heading * (emitter_.speed * dice.around_one(emitter_.variety));
    const Vec3f start = origin + frame.to_world({offset.x, offset.y, emitter_.height});
    Vec3f position = start + velocity * lived;
    if (emitter_.collides && lived > 0) {
      // From where its source was as the step began. The next step makes it bounce.
      const Vec3f from = start - carried * (seconds - lived);
      const auto movers = obstacles_.movers_in({min(from, position), max(from, position)});
      if (const auto contact = obstacles_.sweep(from, position, movers))
        position = contact->point + contact->normal * kClearance;
    }
    block.set(row, position, velocity);
    block.pace[row] =
        1 / (mass_of_each > 0 ? kLongestFall : emitter_.life * dice.around_one(emitter_.variety));
    block.age[row] = min(lived * block.pace[row], 1.f);
    block.mass[row] = mass_of_each;
  }
}

// Returns whether it ended any particle's life.
bool Swarm::collide(Block& block, const Surroundings& around, const Holder* source,
                    std::vector<Landing>& landings) const {
  const auto before = [&](uint32_t row) {
    return block.position(row) - block.velocity(row) * around.seconds;
  };
  Bounds box;
  for (uint32_t row = 0; row < block.count; ++row) box.grow(block.position(row)), box.grow(before(row));
  const std::vector<uint32_t> movers = around.obstacles.movers_in(box);

  bool ended = false;
  for (uint32_t row = 0; row < block.count; ++row) {
    std::optional<Contact> contact = around.obstacles.sweep(before(row), block.position(row), movers);
    const Vec3f end = contact ? contact->point : block.position(row);
    const bool has_soil = block.mass[row] > 0;
    const float slack = contact && has_soil ? kSlack : 0;
    // A fast grain asks along its path, or it would jump over a thin holder.
    const uint32_t strides =
        has_soil ? to_uint(min(length(end - before(row)) / kStride, kMostStrides)) + 1 : 1;
    const PlacedHolder* entered = nullptr;
    Vec3f reached = end;
    for (uint32_t left = strides; left-- > 0 && entered == nullptr;) {
      reached = mix(end, before(row), to_float(left) / to_float(strides));
      for (const PlacedHolder& place : around.holders) {
        if (place.holder == source || !(has_soil || place.is_ground)) continue;
        const auto touch = place.holder->touch(place.to_local.point(reached), left == 0 ? slack : 0);
        if (!touch) continue;
        contact = {place.to_world.point(touch->point), place.to_world.vector(touch->normal)};
        entered = &place;
        break;
      }
    }
    if (!contact) continue;

    const auto& [point, normal, carried] = *contact;
    if (has_soil && (entered != nullptr || (normal.y > kLevel && length_squared(carried) == 0))) {
      landings.push_back({reached, std::exchange(block.mass[row], 0), entered, true});
      block.age[row] = 0;
      block.pace[row] = 1 / (emitter_.life * Dice(block.seed[row] + 2).around_one(emitter_.variety));
      if (entered != nullptr && !(entered->is_ground && block.seed[row] % kOneRollsIn == 0))
        block.age[row] = 1, ended = true;
    }
    const Vec3f relative = block.velocity(row) - carried, head_on = normal * min(dot(relative, normal), 0.f);
    const Vec3f sliding = (relative - head_on) * (emitter_.weight > 0 ? 1 - kGrip : 1);
    block.set(row, point + normal * kClearance, carried + sliding - head_on * emitter_.bounce);
  }
  return ended;
}

std::vector<Landing> Swarm::advance(const Surroundings& around, const Holder* source) {
  // The eddies drift at the pace at which they turn over.
  const double turns = 0.4 * around.time * emitter_.turbulence / emitter_.eddy;
  const Forces forces{.seconds = around.seconds,
                      .fall = around.gravity * emitter_.weight * around.seconds,
                      .lift = emitter_.lift * around.seconds,
                      .catch_up = -std::expm1(-emitter_.drag * around.seconds),
                      .wind = around.wind,
                      .turbulence = emitter_.turbulence,
                      .per_eddy = 1 / emitter_.eddy,
                      .eddy_phase = static_cast<float>(std::fmod(turns, 10))};
  std::vector<std::vector<Landing>> landings(blocks_.size());
  tbb::parallel_for(size_t{0}, blocks_.size(), [&](size_t i) {
    bool expired = around.routines.advance(*blocks_[i], forces);
    if (emitter_.collides) expired |= collide(*blocks_[i], around, source, landings[i]);
    if (expired) remove_expired(*blocks_[i], landings[i]);
  });
  std::erase_if(blocks_, [](const auto& block) { return block->count == 0; });
  std::vector<Landing> all;
  for (const auto& some : landings) all.insert(all.end(), some.begin(), some.end());
  return all;
}

size_t Swarm::count() const {
  size_t sum = 0;
  for (const auto& block : blocks_) sum += block->count;
  return sum;
}

double Swarm::mass() const {
  double sum = 0;
  for (const auto& block : blocks_)
    sum = std::accumulate(block->mass.begin(), block->mass.begin() + block->count, sum);
  return sum;
}

void Swarm::add_sprites(float later, std::vector<Sprite>& sprites) const {
  std::vector<size_t> firsts{sprites.size()};
  for (const auto& block : blocks_) firsts.push_back(firsts.back() + block->count);
  sprites.resize(firsts.back());
  const Emitter& e = emitter_;
  tbb::parallel_for(size_t{0}, blocks_.size(), [&](size_t i) {
    const Block& block = *blocks_[i];
    for (uint32_t row = 0; row < block.count; ++row) {
      Dice dice(block.seed[row] + 1);
      const float age = block.age[row] + later * block.pace[row], churned = age / block.pace[row] * e.churn;
      // Few grains are large; and each shrinks away at the end, where a puff fades.
      const float size =
          e.solid ? (1 + e.variety * (3 * square(square(dice())) - 0.6f)) * min(10 * (1 - age), 1.f)
                  : dice.around_one(e.variety);
      const Color color = over_life(e.color, age) * (e.solid ? dice.around_one(0.4f * e.variety) : 1);
      sprites[firsts[i] + row] = {
          .position = block.position(row) + block.velocity(row) * later,
          .radius = max(over_life(e.size, age) * size, 0.f),
          .stretch = block.velocity(row) * (0.5f * e.stretch),
          .opacity = over_life(e.opacity, age),
          .color = min(color, {1, 1, 1}),
          .glow = over_life(e.glow_color, age) * over_life(e.glow, age),
          .billow = e.billow,
          .phases = {dice() + churned, dice() - 0.8f * churned, dice() + 1.3f * churned},
          .distortion = over_life(e.distortion, age),
          .blur = over_life(e.blur, age),
          .reach = e.reach,
          .seed = block.seed[row],
          .solid = e.solid};
    }
  });
}

}  // namespace lambent::effects
