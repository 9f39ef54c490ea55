#include "transport/photon_pilot.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "kernel/photons/estimate.h"

namespace lambent::transport {
namespace {

using kernel::PhotonMode;
using Photon = kernel::Photon<float>;

constexpr uint32_t kPilotSalt = 0x70696c74u;
// What the pilot takes a surface to send towards the camera, of the irradiance that it gets.
constexpr float kTypicalResponse = 0.5f * kInvPi;

Target sphere_around(const Bounds& box, float weight) {
  return {box.centre(), length(box.size()) / 2, weight};
}

// Appends `spheres`, with weights that add up to `weight`. The root evens them out, where they are guesses.
void append(const std::vector<Target>& spheres, float weight, bool evens, std::vector<Target>& targets) {
  const auto part = [&](const Target& sphere) { return evens ? std::sqrt(sphere.weight) : sphere.weight; };
  double total = 0;
  for (const Target& sphere : spheres) total += part(sphere);
  for (const Target& sphere : spheres)
    targets.push_back({sphere.centre, sphere.radius, static_cast<float>(weight * part(sphere) / total)});
}

}  // namespace

bool may_have_caustics(const kernel::FlatScene& scene) {
  uint32_t found = 0;
  for (const uint32_t traits : photon_traits(scene)) found |= traits;
  return scene.max_depth >= 2 && (found & kernel::kCastsCaustics) != 0 &&
         (found & kernel::kReceivesPhotons) != 0;
}

PhotonPilot::PhotonPilot(const kernel::FlatScene& scene, PhotonTracer& tracer, PhotonMode mode,
                         uint32_t camera_paths)
    : scene_(scene), tracer_(tracer), mode_(mode), plan_(scene, tracer, mode) {
  if (!plan_.has_light() || scene.bodies.empty() || scene.max_depth == 0) return;
  Bounds world;
  survey_view(camera_paths, world);
  if (world.empty()) return;
  const uint32_t* traits = plan_.view().objects;
  const std::vector<Bounds> boxes = object_bounds(scene);
  for (size_t object = 0; object < boxes.size(); ++object) {
    if (boxes[object].empty()) continue;
    world.grow(boxes[object]);
    Target sphere = sphere_around(boxes[object], 0);
    sphere.weight = square(std::min(sphere.radius / remoteness(sphere.centre), 1.f));
    if ((traits[object] & kernel::kCastsCaustics) != 0 && sphere.weight > 0) casters_.push_back(sphere);
  }
  const Vec3f room = world.size() * 0.05f + all_three(0.05f * view_distance_);
  world = {world.lower - room, world.upper + room};
  plan_.set_world(world);
  whole_ = sphere_around(world, 1);
  std::vector<Target> targets;
  add_guesses(kernel::kMostTargets, 1, targets);
  plan_.set_targets(targets);
  has_work_ = true;
}

float PhotonPilot::remoteness(const Vec3f& point) const {
  return std::max(length(point - scene_.camera.to_world.origin), view_distance_ / 2);
}

void PhotonPilot::survey_view(uint32_t paths, Bounds& world) {
  constexpr float kNeighbours = 12;
  store_.trace(tracer_, {PhotonMode::kImportance, hash(scene_.seed ^ kPilotSalt), plan_.view(), {}},
               {.paths = paths, .photons = size_t{8} * paths});
  std::vector<float> distances;
  for (const PhotonBatch& batch : store_.batches()) {
    for (const Photon& photon : batch.photons) {
      world.grow(photon.position);
      if ((photon.flags & kernel::kIndirectPhoton) == 0)
        distances.push_back(length(photon.position - scene_.camera.to_world.origin));
    }
  }
  if (distances.empty()) {
    world = {};
    return;
  }
  const auto median = distances.begin() + std::ssize(distances) / 2;
  std::ranges::nth_element(distances, median);
  view_distance_ = std::max(*median, 1e-12f);
  store_.fit_radii(kNeighbours, [&](const Vec3f& point) { return remoteness(point) / 4; });
  store_.build(1, false, importance_);
  for (const Photon& photon : importance_.photons) {
    if ((photon.flags & kernel::kIndirectPhoton) == 0) seen_.push_back({photon.position, photon.radius, 1});
  }
}

float PhotonPilot::importance_at(const Photon& photon) const {
  const bool in_medium = (photon.flags & kernel::kPhotonInMedium) != 0;
  const Vec3f normal = kernel::unpack_normal<float>(photon.normal);
  float sum = 0;
  kernel::find_photons(
      importance_.view(), photon.position, in_medium, 0.f, kHuge, true, [&](uint32_t index, bool) {
        const Photon& seen = importance_.photons[index];
        // Light on the far side of a surface may show through it.
        const float side =
            in_medium || dot(kernel::unpack_normal<float>(seen.normal), normal) > 0 ? 1 : 0.02f;
        const bool is_deferred = mode_ == PhotonMode::kCasting && (seen.flags & kernel::kIndirectPhoton) != 0;
        sum += side * (is_deferred ? 0.1f : 1) * average(seen.power) /
               kernel::photon_extent(seen.radius, in_medium);
      });
  return sum;
}

void PhotonPilot::add_guesses(size_t count, float weight, std::vector<Target>& targets) const {
  const bool wants_all = mode_ == PhotonMode::kGlobal;
  const size_t for_view = std::max<size_t>(count / (wants_all ? 2 : 6), 1);
  append({whole_}, weight * (wants_all ? 0.5f : 0.1f), false, targets);
  append(cluster(seen_, for_view), weight * (wants_all ? 0.4f : 0.1f), true, targets);
  append(cluster(casters_, count - 1 - for_view), weight * (wants_all ? 0.1f : 0.8f), true, targets);
}

PhotonYield PhotonPilot::run_trial(uint32_t paths, const kernel::PhotonReach& reach) {
  const kernel::Emission emission = plan_.view();
  store_.trace(tracer_, {mode_, hash(hash(scene_.seed ^ kPilotSalt) + ++trials_), emission, reach},
               {.paths = paths, .photons = size_t{8} * paths, .notes_first_hits = true});
  const std::span<PhotonBatch> batches = store_.batches();
  const float share = 1 / to_float(store_.paths());
  struct Worth {
    float light, wanted;  // The second is the part that paths from the camera would leave to it.
  };
  std::vector<std::vector<Worth>> worths(batches.size());
  tbb::parallel_for(size_t{0}, batches.size(), [&](size_t b) {
    for (const Photon& photon : batches[b].photons) {
      const float light = average(photon.power) * share * importance_at(photon) * kTypicalResponse;
      // Hopeful, since better aim will raise the photons' odds.
      const float odds = 4 * kPi * reach.worth * kernel::photon_extent(photon.radius, false);
      const float part = mode_ == PhotonMode::kCasting ? odds / (odds + photon.rivalry) : 1;
      worths[b].push_back(light > 0 && light < kHuge ? Worth{light, light * part} : Worth{});
    }
  });

  PhotonYield yield;
  yield.bytes_per_path = static_cast<double>(store_.bytes()) * share;
  std::vector<double> by_light(emission.light_count);
  std::vector<Target> useful;
  for (size_t b = 0; b < batches.size(); ++b) {
    std::vector<float> by_path(store_.batch_size());
    for (size_t i = 0; i < worths[b].size(); ++i) {
      const Photon& photon = batches[b].photons[i];
      const auto [light, wanted] = worths[b][i];
      if (!(wanted > 0)) continue;
      yield.light += light;
      if ((photon.flags & kernel::kIndirectPhoton) != 0) yield.blurred_light += wanted;
      yield.variance += square(double{wanted}) / share;
      yield.rivals.emplace_back(light, 0.5f * average(photon.power) / std::max(photon.rivalry, kTiny));
      by_light[photon.light] += wanted;
      by_path[batches[b].paths[i]] += wanted;
    }
    for (size_t path = 0; path < by_path.size(); ++path) {
      // It stands for the rays around it that the trial did not take.
      const Vec4f& hit = batches[b].first_hits[path];
      if (by_path[path] > 0) useful.push_back({hit.xyz(), std::sqrt(hit.w * share), by_path[path]});
    }
  }
  if (useful.empty()) return yield;

  // A map may be used again from another point of view.
  const float trust = mode_ == PhotonMode::kCasting ? 0.9f : 0.7f;
  constexpr size_t kGuesses = 5, kHaloes = 3;
  const std::vector<Target> learned = cluster(std::move(useful), kernel::kMostTargets - kGuesses - kHaloes);
  // What the trial just missed would be left to the guesses, whose few photons are bright.
  std::vector<Target> haloes = cluster(learned, kHaloes), targets;
  for (Target& halo : haloes) halo.radius *= 1.5f;
  append(learned, trust * 0.85f, false, targets);
  append(haloes, trust * 0.15f, true, targets);
  add_guesses(kGuesses, 1 - trust, targets);
  plan_.set_targets(targets);
  plan_.favour(by_light, trust);
  return yield;
}

}  // namespace lambent::transport
