#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <unordered_map>
#include <vector>

#include "backends/cpu/module/deal_plan.h"
#include "backends/cpu/module/group.h"
#include "kernel/allocation.h"

namespace lambent::cpu {

// Puts the samples of a finished tile in groups, and chooses which of their hauls are dealt out
// (kernel/reuse.h). Afterwards all light is in the samples' own sums.
template <class F>
class Dealer {
 public:
  // The samples have had `rays` in all.
  Dealt deal(const kernel::SceneView& scene, const rays::HierarchyView& hierarchy,
             const Junctions<F>& junctions, const Tile& tile, const kernel::SampleSums& film, uint64_t rays) {
    scene_ = &scene;
    junctions_ = &junctions;
    sums_ = film.sums;
    const float samples = to_float(tile.pixel_count * tile.sample_count);
    rays_each_ = max(static_cast<float>(rays) / samples, 3.f);
    image_noise_ = tile.image_noise;
    float gain = 1;  // Its root, since samples are shared out by the root of their noise.
    seed_ = hash(hash(hash(scene.seed) + tile.pixels[0].index) + tile.pixels[0].first_sample);
    group_.begin_tile(scene, junctions, film);
    CoherentTracer<F> tracer{hierarchy};
    sort_into_crowds(tile);
    for (const std::array<Crowd, 2>& pair : std::span(crowds_).first(numbers_.size())) {
      // Each goes by the other's samples: those that had a say in what becomes of their own would be biased.
      const std::array<DealPlan, 2> plans{plan_for(pair[0], pair[1]), plan_for(pair[1], pair[0])};
      for (size_t i = 0; i < 2; ++i) {
        deal_in_crowd(pair[i], plans[i], tracer);
        gain += (std::sqrt(plans[i].gain) - 1) * static_cast<float>(pair[i].slots.size()) / samples;
      }
    }
    constexpr float kCostOfNoting = 1.5f;  // In rays, for each sample.
    return {tracer.count, square(gain) > 1 + kCostOfNoting / rays_each_};
  }

 private:
  static constexpr uint32_t kMostMembers = Group<F>::kMostMembers;
  static constexpr std::array kHauls{kernel::kDirectHaul, kernel::kFoundHaul, kernel::kAimedHaul,
                                     kernel::kOnwardHaul};
  static constexpr Color kWhole{1, 1, 1};

  // The samples that may form groups: of one patch and one team, on one object, and facing alike.
  struct Crowd {
    std::vector<uint32_t> slots;
    std::vector<uint32_t> counts;  // Of each pixel's.
    uint32_t last_pixel;
    float earlier_samples;  // Of all its pixels.

    // A group has one member from each run of as many samples as there are groups. A run is no shorter than a
    // pixel's samples, which would gain nothing from each other.
    uint32_t groups() const {
      const size_t size = slots.size(),
                   pairs = std::inner_product(counts.begin(), counts.end(), counts.begin(), size_t{0});
      return std::max((size + kMostMembers - 1) / kMostMembers, pairs / size);
    }
  };

  struct Offer {
    kernel::Haul haul;
    uint32_t finder;
    Color channels;
    float worth, hue;
  };

  uint32_t next_random() { return hash(seed_ += 0x9e3779b9u); }
  Color light_of(kernel::Haul haul, uint32_t slot) const {
    return sums_[junctions_->slot_of(haul, slot)].xyz();
  }
  static size_t kind_of(kernel::Haul haul) { return is_direct(haul) ? 0 : 1; }

  void sort_into_crowds(const Tile& tile) {
    numbers_.clear();
    uint64_t last_key = 0;
    size_t number = 0;
    for (uint32_t job = 0, slot = 0; job < tile.pixel_count; ++job) {
      const kernel::PixelJob<float>& pixel = tile.pixels[job];
      for (uint32_t i = 0; i < tile.sample_count; ++i, ++slot) {
        const uint32_t facing = junctions_->facing(slot);
        if (facing == Junctions<F>::kAlone) continue;
        const uint64_t key =
            uint64_t{junctions_->rows()[slot].object} << 32 | uint32_t{tile.patches[job]} << 16 | facing;
        if (std::exchange(last_key, key) != key) number = number_of(key);
        Crowd& crowd = crowds_[number][kernel::team_of(pixel.x, pixel.y)];
        if (std::exchange(crowd.last_pixel, pixel.index) != pixel.index) {
          crowd.counts.push_back(0);
          crowd.earlier_samples += to_float(pixel.first_sample);
        }
        ++crowd.counts.back();
        crowd.slots.push_back(slot);
      }
    }
  }

  size_t number_of(uint64_t key) {
    const auto [entry, is_new] = numbers_.try_emplace(key, numbers_.size());
    if (!is_new) return entry->second;
    if (entry->second == crowds_.size()) crowds_.emplace_back();
    for (Crowd& crowd : crowds_[entry->second]) {
      crowd.slots.clear();
      crowd.counts.clear();
      crowd.last_pixel = kNone;
      crowd.earlier_samples = 0;
    }
    return entry->second;
  }

  DealPlan plan_for(const Crowd& crowd, const Crowd& witnesses) {
    if (crowd.counts.size() < 3) return {};
    Evidence evidence;
    const uint32_t* slot = witnesses.slots.data();
    parts_.clear();
    for (const uint32_t count : witnesses.counts) {
      for (uint32_t i = 0; i < count; ++i) parts_.push_back(parts_of(*slot++));
      if (parts_.size() < 2) continue;  // A lone sample is compared with the next pixel's.
      evidence.add_pixel(parts_);
      parts_.clear();
    }
    constexpr float kOthersWeight = 0.4f, kInvisible = 1e-6f;
    const auto size = static_cast<float>(crowd.slots.size()),
               pixels = static_cast<float>(crowd.counts.size());
    return evidence.best_plan(
        {.members = size / to_float(crowd.groups()),
         .samples = (crowd.earlier_samples + size) / pixels,
         .rays = rays_each_,
         .other_noise = kOthersWeight * image_noise_ * square(crowd.earlier_samples / pixels) + kInvisible,
         .dark_level = scene_->dark_level});
  }

  LM_INLINE SampleParts parts_of(uint32_t slot) const {
    SampleParts parts{light_of(kernel::kOwnHaul, slot), {}, {}};
    for (const kernel::Haul haul : kHauls) {
      const Color light = light_of(haul, slot);
      const Color offered = light * junctions_->wide_channels(junctions_->slot_of(haul, slot));
      parts.kept += light - offered;
      parts.offered[kind_of(haul)] += offered;
      parts.hauls[kind_of(haul)] += min(average(offered) * 1e20f, 1.f);
    }
    return parts;
  }

  void deal_in_crowd(const Crowd& crowd, const DealPlan& plan, CoherentTracer<F>& tracer) {
    for (const kernel::Haul haul : kHauls) {
      if (plan.deals[kind_of(haul)] > 0) continue;
      for (const uint32_t slot : crowd.slots) group_.give(junctions_->slot_of(haul, slot), slot, kWhole);
    }
    if (plan.deals[0] + plan.deals[1] == 0) return;
    const auto size = static_cast<uint32_t>(crowd.slots.size());
    const uint32_t groups = crowd.groups(), runs = (size + groups - 1) / groups;
    std::array<uint32_t, kMostMembers> places, strides;
    for (uint32_t run = 0; run < runs; ++run) {
      places[run] = next_random() % groups;
      strides[run] = next_random() % groups;
      while (std::gcd(strides[run], groups) != 1) ++strides[run];
    }
    for (uint32_t i = 0; i < groups; ++i) {
      group_.clear();
      for (uint32_t run = 0; run < runs; ++run) {
        places[run] += strides[run];
        if (places[run] >= groups) places[run] -= groups;
        if (const uint32_t index = run * groups + places[run]; index < size) group_.add(crowd.slots[index]);
      }
      for (size_t kind = 0; kind < 2; ++kind) {
        if (plan.deals[kind] == 0) continue;
        offers_.clear();
        for (uint32_t finder = 0; finder < group_.size(); ++finder) {
          offer(kHauls[2 * kind], finder);
          offer(kHauls[2 * kind + 1], finder);
        }
        draw(plan.deals[kind], plan.means[kind], tracer);
      }
    }
  }

  // Lists the channels of a haul that may be dealt out, and gives its finder the others.
  LM_INLINE void offer(kernel::Haul haul, uint32_t finder) {
    const uint32_t slot = group_.member(finder), row = junctions_->slot_of(haul, slot);
    const Color light = light_of(haul, slot);
    if (max_component(light) == 0) {
      // A pass may have more than the beauty: an albedo, say.
      if (scene_->pass_count > 0) group_.give(row, slot, kWhole);
      return;
    }
    const Color wide = junctions_->wide_channels(row), offered = light * wide;
    const float amount = average(offered);
    if (amount == 0) return group_.give(row, slot, kWhole);
    if (average(wide) < 1) group_.give(row, slot, kWhole - wide);
    // What is near, or comes by a narrow lobe, lights the patch unevenly, so that no other haul can stand for
    // it.
    const kernel::Junction<float>* rows = junctions_->rows();
    const bool parallel = scene_->camera.projection == kernel::Projection::kOrthographic;
    const float side = std::abs(scene_->camera.scale.y) * kPatchSide;
    const float distance = max(rows[row].distance, kTiny);
    const float angle = side * (parallel ? 1 / distance : rows[slot].distance / distance + 0.5f);
    const float unevenness = min(angle / junctions_->width(row), 2.f);
    offers_.push_back({haul, finder, wide, amount * (1 + unevenness), (offered.x - offered.y) / amount});
  }

  // A few hauls stand for all, by systematic resampling in the order of their hues: that keeps their total
  // and its colour, which is most of what a member needs to know. A group that has found more than the `mean`
  // gets more `deals`.
  void draw(float deals, float mean, CoherentTracer<F>& tracer) {
    std::ranges::sort(offers_, {}, &Offer::hue);
    constexpr float kUsualWorth = 1.3f;  // Of a unit of light.
    float step = max(mean * to_float(group_.size()) * kUsualWorth / deals, kTiny), total = 0;
    for (const Offer& offer : offers_) total += min(offer.worth, 4 * step);
    step = max(step, total / (2 * deals));
    float place = to_float(next_random() >> 8) * 0x1p-24f;
    for (const Offer& offer : offers_) {
      const float chance = min(offer.worth / step, 1.f);
      place += chance;
      if (place < 1) continue;
      place -= 1;
      group_.deal(offer.haul, offer.finder, offer.channels / chance, tracer);
    }
  }

  const kernel::SceneView* scene_ = nullptr;
  const Junctions<F>* junctions_ = nullptr;
  const Vec4f* sums_ = nullptr;
  uint32_t seed_ = 0;
  float rays_each_ = 0, image_noise_ = 0;
  std::unordered_map<uint64_t, size_t> numbers_;  // Of the pairs of crowds.
  std::vector<std::array<Crowd, 2>> crowds_;
  std::vector<SampleParts> parts_;
  Group<F> group_;
  std::vector<Offer> offers_;
};

}  // namespace lambent::cpu
