#include "transport/light_tutor.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/memory.h"
#include "transport/iterations.h"

namespace lambent::transport {
namespace {

using kernel::kLightSlots;
using kernel::kLightSources;
using kernel::LightTally;

constexpr uint32_t kLessons = 10;  // The last is at 320 samples. Later ones would add little.
// Cells start twice as large as the path guide's, and are halved three times.
constexpr float kCoarsest = 2;
constexpr uint32_t kLevels = 4;
constexpr uint32_t kMapTurns = 9;  // 32 x 16 regions. Finer ones gain nothing.
constexpr uint32_t kMostTreeTurns = 11;
constexpr uint32_t kMostBins = 1 << 20, kMostRows = 1 << 13;
constexpr uint32_t kClaimsForRow = 64;
constexpr float kSamplesPerLesson = 1 << 20, kSamplesPerRow = 1 << 15;

constexpr float kMemory = 0.5f;    // What is left of the evidence after each lesson.
constexpr float kLegacy = 0.125f;  // The share of its parent's evidence that a cell starts with.
constexpr float kDoubt = 1;        // How many tries a node's parent counts for.
constexpr float kFloor =
    0.05f;  // Is added to each boost, so that a light that is seldom seen is still found.
constexpr Vec4f kEven{0.5f, 0.5f, 0.5f, 0.5f};

// Following the cache takes a tenth of the time, so from this lesson on it must take so much off the noise.
constexpr uint32_t kFirstTrial = 4;
constexpr float kLeastSaving = 0.2f;

// A node of the tree over some bins.
struct Summary {
  float tries = 0, mass = 0;
  float moment = 0;  // The mean square of what it brings without learning.
  float boost = 0;
};

Summary summary_of(const LightEvidence& bin) {
  return {bin.tries, bin.mass, ratio_or_zero(bin.squares, bin.tries)};
}

Summary join(const Summary& a, const Summary& b) {
  const float mass = a.mass + b.mass, share = mass > 0 ? b.mass / mass : 0.5f;
  return {a.tries + b.tries, mass, a.moment * (1 - share) + b.moment * share,
          a.boost * (1 - share) + b.boost * share};
}

// With few tries, a node is taken to be like its parent. That also keeps trying those that brought nothing.
void doubt(Summary& node, const Summary& parent) {
  node.moment = (node.moment * node.tries + parent.moment * kDoubt) / (node.tries + kDoubt);
  node.boost = std::sqrt(node.moment);
}

// The bins of one source, as the leaves of a tree that is numbered as Steering's is.
class BinTree {
 public:
  explicit BinTree(std::span<const LightEvidence> bins) : leaves_(bins.size()), nodes_(2 * leaves_) {
    std::ranges::transform(bins, &nodes_[leaves_], summary_of);
    join_all();
  }

  const Summary& root() const { return nodes_[1]; }

  void fit(const Summary& all, Vec4f* leanings) {
    doubt(nodes_[1], all);
    for (size_t node = 2; node < nodes_.size(); ++node) doubt(nodes_[node], nodes_[node / 2]);
    join_all();
    const float floor = kFloor * root().boost + kTiny;
    const auto leaning = [&](size_t node) {
      if (node == 0) return 0.5f;
      const float first = nodes_[2 * node].boost + floor;
      return clamp(first / (first + nodes_[2 * node + 1].boost + floor), 1e-4f, 1 - 1e-4f);
    };
    for (size_t first = leaves_ / 4; first > 0; first /= 4) {
      for (size_t node = first; node < 2 * first; ++node)
        leanings[node] = {leaning(node), leaning(2 * node), leaning(2 * node + 1), 0};
    }
    if (leaves_ > 1) leanings[0] = {0, 0, leaning(1), 0};
  }

 private:
  void join_all() {
    for (size_t node = leaves_; --node > 0;) nodes_[node] = join(nodes_[2 * node], nodes_[2 * node + 1]);
  }

  size_t leaves_;
  std::vector<Summary> nodes_;
};

// Returns whether there were any.
bool take_in(std::span<LightTally> tallies, LightEvidence* evidence) {
  if (std::ranges::all_of(tallies, [](const LightTally& tally) { return tally.tries_and_mass == 0; }))
    return false;
  for (LightTally& tally : tallies) {
    const auto tries = static_cast<float>(tally.tries_and_mass >> LightTally::kTriesShift);
    const float mass = static_cast<float>(tally.tries_and_mass % (uint64_t{1} << LightTally::kTriesShift)) /
                       LightTally::kMassUnit;
    const float squares =
        static_cast<float>(tally.squares) / LightTally::kSquaresUnit * square(ratio_or_zero(tries, mass));
    *evidence = {evidence->tries * kMemory + tries, evidence->mass * kMemory + mass,
                 evidence->squares * kMemory + squares};
    ++evidence;
    tally = {};
  }
  return true;
}

bool is_dropped(const LightCache& cache) { return cache.slots.empty() && cache.lessons > 0; }

// Whether the next samples are tallied.
bool is_in_school(const RenderState& state) {
  return !state.lights.tallies.empty() && !state.is_glance &&
         iteration_end(state.samples) < state.final_samples;
}

// Rows that are only reserved cost nothing, and spare the copies.
template <class Row>
void add_rows(std::vector<Row>& table, size_t count, size_t most) {
  table.reserve(most);
  grow_large(table, count);
}

}  // namespace

LightTutor::LightTutor(const kernel::FlatScene& scene) : cells_(scene.guide) {
  // A shadow catcher needs the light that objects block as much as that which arrives.
  if (scene.guide.cell_count == 0 || scene.skips_next_event || scene.has_catcher) return;
  size_t choices = (scene.light_nodes.size() + 1) / 2;
  if (choices > 1) layout_.tree_turns = std::min<uint32_t>(std::bit_width(choices - 1) + 1, kMostTreeTurns);
  float best = 0;
  for (uint32_t i = 0; i < scene.distant_light_count; ++i) {
    const kernel::DistantLight& light = scene.distant_lights[i];
    if (light.chance > 0) ++choices;
    if (light.texture == kNone || light.is_only_aimed_at || light.chance <= best || i + 2 >= kLightSources)
      continue;
    best = light.chance;
    layout_.map = i;
    layout_.map_turns = kMapTurns;
  }
  if (choices > 1 || layout_.map != kNone) most_rows_ = std::min(kMostBins / layout_.bins(), kMostRows);
}

std::vector<uint32_t> LightTutor::method() const {
  constexpr uint32_t kVersion = 1;  // Raise it with any change to what the tables hold.
  if (most_rows_ == 0) return {};
  return {kVersion, layout_.map, layout_.map_turns, layout_.tree_turns};
}

bool LightTutor::is_sound(const LightCache& cache) const {
  if (cache.lessons > kLessons) return false;
  if (is_dropped(cache)) return cache.leanings.empty() && cache.tallies.empty();
  const size_t rows = rows_of(cache), bins = cache.claims.empty() ? 0 : rows * layout_.bins();
  const auto is_row = [&](uint32_t entry) { return entry % kLightSlots < rows; };
  return cache.slots.size() == kLightSlots && rows >= 1 && rows <= most_rows_ &&
         cache.leanings.size() == rows * layout_.bins() / 2 && cache.evidence.size() == bins &&
         cache.tallies.size() == bins && (cache.claims.empty() || cache.claims.size() == kLightSlots) &&
         std::ranges::all_of(cache.slots, [&](uint32_t entry) { return entry == kNone || is_row(entry); }) &&
         std::ranges::all_of(cache.claims, is_row, &kernel::SlotClaim::entry);
}

kernel::LightCacheView LightTutor::view(RenderState& state) const {
  LightCache& cache = state.lights;
  if (most_rows_ == 0 || is_dropped(cache)) return {};
  if (cache.slots.empty()) {
    cache.slots.assign(kLightSlots, kNone);
    cache.leanings.assign(layout_.bins() / 2, kEven);
    cache.evidence.resize(layout_.bins());
    cache.tallies.resize(layout_.bins());
    cache.claims.resize(kLightSlots);
  }
  kernel::LightCacheView view{layout_,
                              cells_,
                              std::min(cache.lessons + 1, kLevels),
                              cache.slots.data(),
                              cache.leanings.data(),
                              nullptr,
                              nullptr,
                              0};
  const float scale = kCoarsest / to_float(1u << (view.level_count - 1));
  view.cells.least_size *= scale;
  view.cells.size_per_distance *= scale;
  view.cells.cell_count = 1u << 31;
  if (!is_in_school(state)) return view;
  view.tallies = cache.tallies.data();
  view.claims = cache.claims.data();
  // Few rows need few samples, and threads would queue for their tallies.
  const float wanted = std::min(kSamplesPerLesson, kSamplesPerRow * static_cast<float>(rows_of(cache)));
  const uint32_t length = std::clamp(iteration_end(state.samples) / 2, 1u, 64u);
  view.tuition = std::min(wanted / (static_cast<float>(state.pixels.size()) * to_float(length)), 1.f);
  return view;
}

bool LightTutor::give_lesson(RenderState& state, uint32_t end) const {
  if (iteration_end(end - 1) != end || !is_in_school(state)) return false;
  LightCache& cache = state.lights;
  const size_t bins = layout_.bins();
  std::vector<Vec2f> noises(rows_of(cache));
  tbb::parallel_for(size_t{0}, rows_of(cache), [&](size_t row) {
    if (take_in({&cache.tallies[row * bins], bins}, &cache.evidence[row * bins]))
      noises[row] = fit_row({&cache.evidence[row * bins], bins}, &cache.leanings[row * bins / 2]);
  });
  const auto [without, with] = std::accumulate(noises.begin(), noises.end(), Vec2f{0, 0});
  if (++cache.lessons >= kFirstTrial && with > without * (1 - kLeastSaving)) {
    cache = {{}, {}, {}, {}, {}, cache.lessons};
  } else if (cache.lessons < kLessons) {
    divide_cells(cache);
  } else {
    cache = {std::move(cache.slots), std::move(cache.leanings), {}, {}, {}, cache.lessons};
  }
  return true;
}

Vec2f LightTutor::fit_row(std::span<const LightEvidence> bins, Vec4f* leanings) const {
  std::vector<BinTree> sources;
  std::array<size_t, kLightSources> firsts{};
  Summary all;
  for (uint32_t source = 0; source < kLightSources; ++source) {
    const bool is_map = layout_.map != kNone && source == layout_.map + 1;
    const uint32_t turns = is_map ? layout_.map_turns : source == 0 ? layout_.tree_turns : 0;
    firsts[source] = turns == 0 ? source : is_map ? kLightSources : layout_.first_tree_bin();
    all = join(all, sources.emplace_back(bins.subspan(firsts[source], size_t{1} << turns)).root());
  }
  Summary fitted;
  for (uint32_t source = 0; source < kLightSources; ++source) {
    sources[source].fit(all, leanings + firsts[source] / 2);
    fitted = join(fitted, sources[source].root());
  }
  const auto factor = [&](uint32_t source) {
    return fitted.boost > 0 ? sources[source].root().boost / fitted.boost + kFloor : 1;
  };
  leanings[0] = {factor(0), factor(1), factor(2), factor(3)};
  // Noise counts against the brightness, down to the dark level.
  return Vec2f{fitted.moment, square(fitted.boost)} * (fitted.tries / (1 + fitted.moment));
}

void LightTutor::divide_cells(LightCache& cache) const {
  std::vector<uint32_t> granted;
  for (uint32_t slot = 0; slot < kLightSlots; ++slot) {
    if (cache.claims[slot].count >= kClaimsForRow && cache.slots[slot] == kNone) granted.push_back(slot);
  }
  std::ranges::stable_sort(granted, std::greater(), [&](uint32_t slot) { return cache.claims[slot].count; });
  const size_t bins = layout_.bins(), old = rows_of(cache);
  granted.resize(std::min(granted.size(), most_rows_ - old));
  add_rows(cache.leanings, (old + granted.size()) * bins / 2, most_rows_ * bins / 2);
  add_rows(cache.evidence, (old + granted.size()) * bins, most_rows_ * bins);
  add_rows(cache.tallies, (old + granted.size()) * bins, most_rows_ * bins);
  tbb::parallel_for(size_t{0}, granted.size(), [&](size_t i) {
    const uint32_t entry = cache.claims[granted[i]].entry, parent = entry % kLightSlots;
    const size_t row = old + i;
    cache.slots[granted[i]] = entry - parent + static_cast<uint32_t>(row);
    std::copy_n(&cache.leanings[parent * bins / 2], bins / 2, &cache.leanings[row * bins / 2]);
    std::ranges::transform(std::span(&cache.evidence[parent * bins], bins), &cache.evidence[row * bins],
                           [](const LightEvidence& bin) -> LightEvidence {
                             return {bin.tries * kLegacy, bin.mass * kLegacy, bin.squares * kLegacy};
                           });
  });
  std::ranges::fill(cache.claims, kernel::SlotClaim{});
}

}  // namespace lambent::transport
