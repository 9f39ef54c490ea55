#include "backends/cpu/tiling.h"

#include <algorithm>
#include <utility>

#include "backends/cpu/stage_table.h"

namespace lambent::cpu {
namespace {

constexpr uint32_t kUsualSamples = 1 << 14, kLongestSide = 64;

uint32_t tile_side(const kernel::Window& window, uint32_t sample_count) {
  constexpr uint32_t kFewestTiles = 32;
  const uint32_t most = std::min(kUsualSamples / sample_count, window.width * window.height / kFewestTiles);
  uint32_t side = 8;
  while (side < kLongestSide && 4 * side * side <= most) side *= 2;
  return side;
}

}  // namespace

bool TileJobs::next_slice() {
  jobs_.clear();
  patches_.clear();
  for (; jobs_.empty() && done_ < kWhole; done_ = std::exchange(next_, std::min(next_ + step_, kWhole))) {
    for (const auto& [first, runs, patch] : pixels_) {
      for (uint32_t i = (runs * done_ + kWhole / 2) / kWhole; i < (runs * next_ + kWhole / 2) / kWhole; ++i) {
        jobs_.push_back({first.x, first.y, first.index, first.first_sample + i * run_});
        patches_.push_back(patch);
      }
    }
  }
  return !jobs_.empty();
}

void TileJobs::rest_reuse(uint32_t end, transport::RenderState& state) const {
  // One sample a pixel is too little to go by. Until a trial can be a small part of an iteration, one will
  // do.
  constexpr uint32_t kFirstVerdict = 4, kFirstRetrial = 16;
  if (end < kFirstVerdict) return;
  for (const Due& due : pixels_) state.reuse_rests[due.first.index] = std::max(kFirstRetrial, end + end / 2);
}

Tiling::Tiling(const kernel::Constants& scene, const transport::RenderState& state, uint32_t end,
               uint32_t run, bool reuses_paths)
    : scene_(scene),
      state_(state),
      end_(end),
      run_(run),
      side_(tile_side(scene.window, end - state.samples)),
      reuses_paths_(reuses_paths),
      salt_(hash(hash(scene.seed) + state.samples + 1)) {
  if (reuses_paths) {
    shift_x_ = salt_ % kPatchSide;
    shift_y_ = (salt_ >> 16) % kPatchSide;
    fray_ = kPatchSide / 2;
  }
  columns_ = (scene.window.width + shift_x_ + fray_ - 2) / side_ + 1;
  rows_ = (scene.window.height + shift_y_ + fray_ - 2) / side_ + 1;
}

void Tiling::open(uint32_t index, TileJobs& tile) const {
  const kernel::Window& window = scene_.window;
  const uint32_t left = index % columns_ * side_, top = index / columns_ * side_;
  const auto before = [](uint32_t place, uint32_t by) { return place - std::min(place, by); };
  const uint32_t end_x = std::min(before(left + side_, shift_x_), window.width);
  const uint32_t end_y = std::min(before(top + side_, shift_y_), window.height);
  tile.pixels_.clear();
  uint32_t samples = 0;
  const bool is_even = !scene_.allocates_samples || end_ <= kernel::kFirstSharing;
  const uint32_t even_runs = kernel::runs_due(nullptr, state_.samples, end_, run_);
  const auto add = [&](uint32_t x, uint32_t y) {
    const uint32_t pixel = y * window.width + x, own = fray_ > 1 ? hash(pixel + salt_) : 0;
    const uint32_t across = x + shift_x_ + (own & (fray_ - 1)) - left;
    const uint32_t down = y + shift_y_ + (own >> 16 & (fray_ - 1)) - top;
    if (across >= side_ || down >= side_ || state_.stopped[pixel] != 0) return;
    const uint32_t first = state_.pixels[pixel].samples;
    const uint32_t runs =
        is_even && first == state_.samples
            ? even_runs
            : kernel::runs_due(is_even ? nullptr : &state_.allotments[pixel], first, end_, run_);
    const auto patch = static_cast<uint16_t>(down / kPatchSide * kLongestSide + across / kPatchSide);
    tile.pixels_.push_back({{window.x + x, window.y + y, pixel, first}, runs, patch});
    samples += runs * run_;
  };
  // The pixels of a packet make about a square.
  const uint32_t each = end_ - state_.samples;
  const uint32_t band = scene_.is_whitted || each < 4 ? 4 : each < 16 ? 2 : 1;
  for (uint32_t y = before(top, shift_y_ + fray_ - 1); y < end_y; y += band) {
    for (uint32_t x = before(left, shift_x_ + fray_ - 1); x < end_x; ++x) {
      for (uint32_t row = y; row < std::min(y + band, end_y); ++row) add(x, row);
    }
  }
  tile.run_ = run_;
  const auto is_rested = [&](const TileJobs::Due& due) { return state_.reuse_rests[due.first.index] < end_; };
  tile.tries_reuse_ =
      reuses_paths_ && 4 * std::ranges::count_if(tile.pixels_, is_rested) > std::ssize(tile.pixels_);
  const uint32_t trial = tile.tries_reuse_ && each >= 8 * run_ && run_ >= 2 ? TileJobs::kWhole / 8 : 0;
  const uint32_t slices = std::max((samples + kUsualSamples / 2) / kUsualSamples, 1u);
  tile.step_ = (TileJobs::kWhole - trial + slices - 1) / slices;
  tile.done_ = 0;
  tile.next_ = trial > 0 ? std::min(trial, tile.step_) : tile.step_;
}

}  // namespace lambent::cpu
