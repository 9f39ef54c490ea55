#include "gather/builder.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "backends/cpu/launcher.h"
#include "backends/cpu/stage_table.h"
#include "gather/sequence.h"

namespace lambent::gathering {
namespace {

using kernel::GatherTask;

constexpr uint32_t kTileSide = 32;  // In sites.
constexpr uint32_t kTileSlots = 8192;
constexpr double kLaterWork = 0.1;  // Roughly their share, for the progress.

// The noise of a point shows as a patch of its own size, so the coarse ones need the most rays. They are also
// the fewest. A site keeps its grade in the bits of its flags that surveys leave clear.
constexpr uint32_t kGradeShift = 8;
constexpr std::array<float, 4> kRateByGrade{1, 4, 2, 0.25f};

uint32_t grade_of(const Site& site) { return (site.flags >> kGradeShift) % kRateByGrade.size(); }

uint32_t grade_at(const Plan& plan, int32_t level) {
  if (!plan.grades_rates || plan.min >= 0) return 0;
  return level >= 0 ? 3 : level == -1 ? 0 : level == -2 ? 2 : 1;
}

uint32_t rate_of(const Plan& plan, uint32_t grade) {
  return to_uint(to_float(plan.view_rate) * kRateByGrade[grade]);
}

uint32_t in_whole_blocks(uint32_t columns) {
  return (columns + kernel::kPassesPerBlock - 1) / kernel::kPassesPerBlock * kernel::kPassesPerBlock;
}

// Keeps the `count` sites with the lowest seeds, which are an even sample of them.
void thin_out(std::vector<Site>& sites, size_t count) {
  if (sites.size() <= count) return;
  std::ranges::stable_sort(sites, {}, &Site::seed);
  sites.resize(count);
}

// A curved mirror spreads its sites further apart than their cones know. `slots` is a grid of this `width`.
void widen_spacings(std::span<const uint32_t> slots, uint32_t width, std::span<Site> sites) {
  constexpr float kMostWidening = 8;
  for (size_t i = 0; i < slots.size(); ++i) {
    Site& site = sites[slots[i]];
    if ((site.flags & kernel::kSeenIndirectly) == 0) continue;
    float nearest = kHuge;
    const auto compare = [&](size_t other) {
      if (sites[slots[other]].spacing > 0)
        nearest = min(nearest, length(sites[slots[other]].position - site.position));
    };
    if (i % width > 0) compare(i - 1);
    if (i % width + 1 < width) compare(i + 1);
    if (i >= width) compare(i - width);
    if (i + width < slots.size()) compare(i + width);
    if (nearest < kHuge) site.spacing = clamp(nearest, site.spacing, kMostWidening * site.spacing);
  }
}

}  // namespace

kernel::Gathering gathering_for(const Plan& plan, const kernel::Camera& camera, const Histories& histories,
                                const transport::PhotonMaps& photons) {
  kernel::Gathering gathering{};
  gathering.interpolates = plan.interpolates;
  gathering.direct_rays = plan.direct_rays;
  gathering.has_photons = plan.has_photons();
  gathering.bounces = plan.has_photons() ? kNone : plan.bounces;
  // Below 1, which is the spread after a diffuse lobe.
  gathering.sharp_spread =
      camera.projection == kernel::Projection::kOrthographic ? 0 : min(camera.scale.y, kBelowOne);
  gathering.global = photons.global.view();
  gathering.caustic = photons.caustic.view();
  gathering.class_count = histories.class_count;
  gathering.history_rows = histories.rows.data();
  return gathering;
}

PointTree later_tree(const PointSet& set, uint32_t count) { return {set, count, 1}; }

Builder::Builder(const kernel::FlatScene& scene, transport::Launcher& launcher, const Plan& plan,
                 const Histories& histories, Store& store)
    : scene_(scene.view()),
      launcher_(launcher),
      plan_(plan),
      histories_(histories),
      store_(store),
      gathering_(gathering_for(plan, scene.camera, histories, store.photons)) {
  scene_.seed = plan.seed;
  scene_.automata = histories.automata.data();
  scene_.automaton_rows = histories.rows.data();
  gathering_.readers = histories.gathering_readers.data();
}

void Builder::begin_step(double share) { step_start_ += std::exchange(step_share_, share); }

bool Builder::goes_on(double done_of_step) {
  is_stopped_ = is_stopped_ || !heartbeat_(step_start_ + step_share_ * done_of_step);
  return !is_stopped_;
}

bool Builder::cover_view(const transport::Heartbeat& heartbeat) {
  heartbeat_ = heartbeat;
  step_start_ = step_share_ = 0;
  const Store::Ends complete = store_.ends.empty() ? Store::Ends{} : store_.ends.back();
  store_.later.resize(complete.later);
  store_.visible.resize(complete.visible);
  size_shares(store_.later);
  size_shares(store_.visible);
  if (plan_.has_later_points()) cover_later();
  if (plan_.has_visible_points()) cover_visible();
  if (!is_stopped_) store_.ends.push_back({store_.later.size(), store_.visible.size()});
  return !is_stopped_;
}

bool Builder::renew_shares(const transport::Heartbeat& heartbeat) {
  heartbeat_ = heartbeat;
  step_start_ = step_share_ = 0;
  size_shares(store_.later);
  size_shares(store_.visible);
  if (histories_.class_count == 0) return true;
  begin_step(kLaterWork);
  gather(store_.later, 0, store_.later.size(), plan_.sec_rate, {});
  uint32_t first = 0;
  for (const Store::Ends& ends : store_.ends) {
    // Each view's points read the later ones that there were then.
    later_ = later_tree(store_.later, ends.later);
    while (first < ends.visible) {
      const uint32_t grade = grade_of(store_.visible.sites[first]);
      uint32_t end = first;
      while (end < ends.visible && grade_of(store_.visible.sites[end]) == grade) ++end;
      begin_step((1 - kLaterWork) * (end - first) / store_.visible.size());
      gather(store_.visible, std::exchange(first, end), end, rate_of(plan_, grade), {});
    }
  }
  return !is_stopped_;
}

// Later points are seen only in a blur, so their number follows the scene and not the resolution.
void Builder::cover_later() {
  constexpr int32_t kLevels = 3;
  // Few, wide points hide the noise of few rays, but brighten what is lit only by many bounces: by 6% on the
  // dark wall of Bitterli's staircase.
  const bool has_few_rays = plan_.sec_rate < 32;
  const float first_sites = has_few_rays ? 1024 : 4096;
  const Vec2f radii = has_few_rays ? Vec2f{0.1f, 0.4f} : Vec2f{0.02f, 0.08f};
  const float pixels = to_float(scene_.window.width) * to_float(scene_.window.height);
  const int32_t first = std::min(std::ilogb(sqrt(first_sites / pixels)), 1 - kLevels);
  later_ = later_tree(store_.later, store_.later.size());
  for (int32_t level = first; level < first + kLevels && !is_stopped_; ++level) {
    begin_step(kLaterWork / kLevels);
    std::vector<Site> sites = survey(GatherTask::kSurveyLater, level, room() / 8);
    if (sites.empty()) continue;
    // A site's spacing is how far its ray has come, which is little in a corner.
    std::vector<float> spacings(sites.size());
    std::ranges::transform(sites, spacings.begin(), &Site::spacing);
    const auto median = spacings.begin() + std::ssize(spacings) / 2;
    std::ranges::nth_element(spacings, median);
    for (Site& site : sites) site.spacing = max(site.spacing, *median);
    add_points(store_.later, sites, plan_.sec_rate, radii);
    later_ = later_tree(store_.later, store_.later.size());
  }
}

void Builder::cover_visible() {
  // Points with few rays are blended with more neighbours.
  const float reach = plan_.view_rate < 64 ? 3.f : 2.2f;
  bool is_stale = true;
  if (plan_.is_hasty) splits_.assign(size_t{scene_.window.width / 2 + 2} * (scene_.window.height / 2 + 2), 0);
  for (int32_t level = plan_.min; level <= plan_.max && !is_stopped_; ++level) {
    begin_step((1 - kLaterWork) / (plan_.max - plan_.min + 1));
    if (is_stale) {
      visible_ = PointTree();  // Never two at once.
      visible_ = PointTree(store_.visible, store_.visible.size());
    }
    double total = 0;
    for (const CachePoint& point : store_.visible.points) total += luminance(point.light);
    gathering_.white = static_cast<float>(total / std::max(store_.visible.size(), 1u));
    std::vector<Site> sites = survey(GatherTask::kSurveyVisible, level, room());
    const uint32_t grade = grade_at(plan_, level);
    for (Site& site : sites) site.flags |= grade << kGradeShift;
    // Near other surfaces a point may shrink until it leaves gaps, if a finer level is there to fill them.
    const float least = plan_.is_hasty ? 0.7f : 0.25f;
    add_points(store_.visible, sites, rate_of(plan_, grade),
               {level < plan_.max ? least * reach : reach, reach});
    is_stale = !sites.empty();
  }
}

// Of the group with these coordinates, in groups from the corner of the frame.
uint8_t& Builder::split_at(uint32_t x, uint32_t y) {
  const kernel::Window& window = scene_.window;
  return splits_[size_t{y - window.y / 2} * (window.width / 2 + 2) + (x - window.x / 2)];
}

size_t Builder::room() const {
  const size_t most = plan_.bytes / kBytesPerPoint;
  return most - std::min<size_t>(most, store_.later.size() + store_.visible.size());
}

// The sites of a level that need a point: `room` at most.
std::vector<Site> Builder::survey(GatherTask task, int32_t level, size_t room) {
  kernel::Gathering gathering = gathering_;
  gathering.task = task;
  gathering.later = later_.view(store_.later);
  gathering.visible = visible_.view(store_.visible);
  gathering.level_size = std::ldexp(1.f, -level);
  gathering.coarsest_size = std::ldexp(1.f, -plan_.min);
  gathering.contrast = plan_.contrast;
  const bool is_hasty = plan_.is_hasty && task == GatherTask::kSurveyVisible;
  gathering.least_coverage = is_hasty ? 1.3f : 0.7f;  // Points with few rays need company.
  if (is_hasty && level == 0) {
    // Contrast alone counts. A point that would serve one pixel costs more than tracing its paths.
    gathering.least_coverage = 0;
    gathering.coarsest_size = std::numeric_limits<float>::infinity();
  }

  const int shift = std::max(-level, 0);
  const kernel::Window& window = scene_.window;
  const uint32_t left = window.x >> shift, right = ((window.x + window.width - 1) >> shift) + 1;
  const uint32_t top = window.y >> shift, bottom = ((window.y + window.height - 1) >> shift) + 1;
  const uint32_t side = kTileSide >> std::max(level, 0);
  const uint32_t columns = (right - left + side - 1) / side,
                 tiles = columns * ((bottom - top + side - 1) / side);
  // A few hundred tiles at a time, so that sites for which there is no room do not pile up.
  constexpr uint32_t kTilesAtOnce = 256;
  std::vector<Site> sites;
  for (uint32_t first = 0; first < tiles && goes_on(0); first += kTilesAtOnce) {
    std::vector<std::vector<Site>> found(std::min(kTilesAtOnce, tiles - first));
    tbb::parallel_for(size_t{0}, found.size(), [&](size_t i) {
      const uint32_t x = left + (first + i) % columns * side, y = top + (first + i) / columns * side;
      found[i] = survey_tile(gathering, {x, y, std::min(side, right - x), std::min(side, bottom - y)}, level);
    });
    for (const std::vector<Site>& some : found) sites.insert(sites.end(), some.begin(), some.end());
    is_full_ |= sites.size() > room;
    thin_out(sites, room);
  }
  return sites;
}

std::vector<Site> Builder::survey_tile(kernel::Gathering gathering, const kernel::Window& cells,
                                       int32_t level) {
  Workspace& work = workspaces_.local();
  const kernel::Window& window = scene_.window;
  const uint32_t size = 1u << std::max(-level, 0), samples = 1u << 2 * std::max(level, 0);
  // A vector of lanes is a square of sites, which share most of their neighbours.
  constexpr uint32_t kBand = 4;
  std::vector<uint32_t> slots(size_t{cells.width} * cells.height, kNone);
  const bool is_hasty = plan_.is_hasty && gathering.task == GatherTask::kSurveyVisible;
  work.jobs.clear();
  for (uint32_t top = 0; top < cells.height; top += kBand) {
    for (uint32_t x = 0; x < cells.width; ++x) {
      for (uint32_t y = top; y < std::min(top + kBand, cells.height); ++y) {
        if (is_hasty && level == 0 && split_at((cells.x + x) / 2, (cells.y + y) / 2) == 0) continue;
        slots[y * cells.width + x] = work.jobs.size();
        work.jobs.push_back(
            {std::clamp((cells.x + x) * size + size / 2, window.x, window.x + window.width - 1),
             std::clamp((cells.y + y) * size + size / 2, window.y, window.y + window.height - 1), 0, 0});
      }
    }
  }
  const auto count = static_cast<uint32_t>(work.jobs.size() * samples);
  if (count == 0) return {};
  // The cells that are left out share an empty site.
  work.sites.assign(count + 1, {});
  std::ranges::replace(slots, kNone, count);
  gathering.sites = work.sites.data();

  kernel::SceneView scene = scene_;
  scene.gathering = &gathering;
  scene.centres_samples = level <= 0;
  scene.skips_next_event = scene.skips_roulette = true;
  scene.sweep.automaton_count = 0;
  scene.sweep.has_controls = scene.sweep.collects_albedo = false;
  // What light the paths find is of no use.
  const uint32_t columns = in_whole_blocks(scene.pass_count);
  work.sums.assign(count, {0, 0, 0, 0});
  work.pass_sums.assign(size_t{3} * columns, 0);
  cpu::BounceLog no_log{};
  cpu::trace_tile(launcher_, scene,
                  {work.jobs.data(), static_cast<uint32_t>(work.jobs.size()), samples, &no_log},
                  {work.sums.data(), work.pass_sums.data(), columns, count});

  if (gathering.task == GatherTask::kSurveyVisible && samples == 1)
    widen_spacings(slots, cells.width, work.sites);
  for (uint32_t i = 0; is_hasty && level == -1 && i < slots.size(); ++i) {
    if ((work.sites[slots[i]].flags & kernel::kNeedsPoint) != 0)
      split_at(cells.x + i % cells.width, cells.y + i / cells.width) = 1;
  }
  std::vector<Site> needy;
  for (Site site : work.sites) {
    if ((site.flags & kernel::kNeedsPoint) == 0) continue;
    // Another level or view may use the same pixel.
    site.seed = hash(hash(site.seed + bits_of(site.spacing)) +
                     bits_of(site.position.x + site.position.y + site.position.z));
    needy.push_back(site);
  }
  return needy;
}

void Builder::size_shares(PointSet& set) const {
  const size_t bytes = sizeof(Color) * histories_.class_count * (store_.later.size() + store_.visible.size());
  // Lanes index the shares with 31 bits.
  if (bytes > std::min(plan_.bytes, sizeof(float) << 31)) {
    throw Error(
        "the passes need more than {} MiB in the irradiance cache; raise gi.cache_memory, or ask for fewer",
        bytes >> 20);
  }
  set.shares.reserve(size_t{3} * histories_.class_count * set.size());
  set.shares.resize(size_t{3} * histories_.class_count * set.size());
}

void Builder::add_points(PointSet& set, std::span<const Site> sites, uint32_t rate, const Vec2f& radii) {
  const uint32_t first = set.size();
  set.resize(first + sites.size());
  std::ranges::copy(sites, set.sites.begin() + first);
  size_shares(set);
  set.resize(gather(set, first, set.size(), rate, radii));
  size_shares(set);
}

uint32_t Builder::gather(PointSet& set, uint32_t first, uint32_t end, uint32_t rate, const Radii& radii) {
  kernel::Gathering gathering = gathering_;
  if (&set == &store_.visible) gathering.later = later_.view(store_.later);
  const uint32_t each = std::max(kTileSlots / (rate + kFeelers), 1u);
  // Some tenths of a second lie between two heartbeats. The tiles are the same however many those are.
  const uint32_t at_once = 32 * tbb::this_task_arena::max_concurrency() * each;
  uint32_t done = first;
  while (done < end && goes_on(static_cast<double>(done - first) / (end - first))) {
    const uint32_t count = std::min(at_once, end - done);
    tbb::parallel_for(
        0u, (count + each - 1) / each,
        [&](uint32_t tile) {
          const uint32_t begin = done + tile * each;
          gather_tile(gathering, set, begin, std::min(each, end - begin), rate, radii);
        },
        tbb::simple_partitioner());
    done += count;
  }
  return done;
}

void Builder::gather_tile(const kernel::Gathering& gathering, PointSet& set, uint32_t first, uint32_t count,
                          uint32_t rate, const Radii& radii) {
  Workspace& work = workspaces_.local();
  const size_t slots = rate + kFeelers;  // Of each point.
  const auto pattern = [&](size_t i) { return std::span(work.patterns).subspan(i * rate, rate); };
  work.patterns.resize(size_t{count} * rate);
  for (uint32_t i = 0; i < count; ++i)
    fill_pattern(plan_.sequence, plan_.scrambling, set.sites[first + i].seed, pattern(i));
  work.paths.resize(count * slots);
  work.distances.resize(count * slots);
  const uint32_t columns = in_whole_blocks(histories_.class_count);
  work.pass_sums.assign(size_t{count} * columns * 3, 0);

  kernel::SceneView scene = scene_;
  scene.gathering = &gathering;
  kernel::SampleSums film{};
  // Every sweep follows the same paths, and so finds the same sums.
  for (const kernel::Sweep& sweep : histories_.sweeps) {
    scene.sweep = sweep;
    for (uint32_t i = 0; i < count; ++i) {
      const Site& site = set.sites[first + i];
      start_rays(scene, site, pattern(i), i * slots, &work.paths[i * slots],
                 radii ? radii->y * site.spacing : 0);
    }
    work.sums.assign(count * slots, {0, 0, 0, 0});
    film = {work.sums.data(), work.pass_sums.data(), columns, static_cast<uint32_t>(slots)};
    cpu::BounceLog no_log{};
    cpu::trace_tile(launcher_, scene,
                    {nullptr, count, film.slots_per_row, &no_log, work.paths.data(), work.distances.data()},
                    film);
  }

  const float wards_limit = plan_.is_hasty ? 0.5f : 0.25f;
  for (uint32_t i = 0; i < count; ++i) {
    const Site& site = set.sites[first + i];
    const Estimate found = estimate(site, pattern(i), &work.sums[i * slots], &work.distances[i * slots],
                                    radii.value_or(Vec2f{1, 1}) * site.spacing, wards_limit);
    if (radii) {
      set.points[first + i] = found.point;
      set.balls[first + i] = {site.position.x, site.position.y, site.position.z, 1 / found.radius};
    }
    float* share = set.shares.data() + size_t{first + i} * 3 * histories_.class_count;
    for (uint32_t history = 0; history < histories_.class_count; ++history) {
      for (int c = 0; c < 3; ++c)
        *share++ =
            ratio_or_zero(film.pass_row(i)[c * columns + history], found.point.light[c] * to_float(rate));
    }
  }
}

}  // namespace lambent::gathering
