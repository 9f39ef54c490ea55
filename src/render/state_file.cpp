#include "render/state_file.h"

#include <algorithm>
#include <bit>

#include "render/light_cache_file.h"

namespace lambent {
namespace {

using kernel::Allotment;
using kernel::PixelSum;

std::vector<std::string> layer_names(const CompiledScene& scene) {
  std::vector<std::string> names;
  names.reserve(scene.layer_channels.size());
  for (const LightPass& pass : scene.passes.light) names.push_back("pass." + pass.name);
  constexpr std::array<const char*, kernel::kCatcherSumCount> kCatcherSums{"kept", "added", "bare",
                                                                           "coverage", "plate"};
  for (const char* sum : kCatcherSums) names.push_back(fmt::format("catcher.{}", sum));
  names.resize(scene.layer_channels.size());
  for (size_t i = 0; i < scene.data_sources.size(); ++i) {
    if (const auto& probe = scene.data_sources[i].probe)
      names[probe->layer] = "pass." + scene.passes.data[i].name;
  }
  return names;
}

// Each of these calls section(name, a number of its type, rows, member).

template <class State, class Section>
void for_each_sum(const CompiledScene& scene, State& state, const Section& section) {
  section("light", double{}, state.pixels, &PixelSum::light);
  section("squares", double{}, state.pixels, &PixelSum::squares);
  section("transparency", float{}, state.pixels, &PixelSum::transparency);
  section("counts", uint32_t{}, state.pixels, &PixelSum::samples);
  section("stopped", uint8_t{}, state.stopped, std::identity());
  const std::vector<std::string> names = layer_names(scene);
  for (size_t i = 0; i < names.size(); ++i) section(names[i], float{}, state.layers[i], std::identity());
}

template <class State, class Section>
void for_each_learned(State& state, const Section& section) {
  section("guide.moments", uint64_t{}, state.guide.moments, std::identity());
  section("guide.splits", float{}, state.guide.splits, std::identity());
  section("guide.densities", float{}, state.guide.densities, std::identity());
  section("allotment.share", float{}, state.allotments, &Allotment::share);
  section("allotment.variance", float{}, state.allotments, &Allotment::variance);
  section("allotment.mean", float{}, state.allotments, &Allotment::mean);
  section("allotment.samples", uint32_t{}, state.allotments, &Allotment::samples);
  section("allotment.legs", uint32_t{}, state.allotments, &Allotment::legs);
  section("reuse.rests", uint32_t{}, state.reuse_rests, std::identity());
}

// What the learned sections mean. Empty if nothing is learned.
std::vector<uint32_t> learning_of(const CompiledScene& scene) {
  constexpr uint32_t kMethod = 2;  // Raise it with any change to what they hold.
  if (scene.guide.cell_count == 0) return {};
  return {kMethod, scene.guide.cell_count, kernel::kGuideLevels, scene.allocates_samples, scene.reuses_paths};
}

// As if every pixel had had an even share when shares were last given out.
void start_learning(transport::RenderState& state) {
  state.guide.first_sample = state.samples;
  for (size_t i = 0; i < state.allotments.size(); ++i) {
    const PixelSum& pixel = state.pixels[i];
    if (pixel.samples == 0) continue;
    state.allotments[i].mean = static_cast<float>(luminance(pixel.light) / pixel.samples);
    state.allotments[i].samples = std::min(pixel.samples, std::bit_floor(state.samples));
  }
}

// The counts decide how much work a tile is given, and so its memory.
bool counts_agree(const transport::RenderState& state) {
  constexpr uint32_t kMostSamples = 1u << 24, kSpread = 16;
  const uint32_t most = kSpread * state.samples;
  for (size_t i = 0; i < state.pixels.size(); ++i) {
    if (state.stopped[i] == 0 && state.pixels[i].samples < state.samples / kSpread) return false;
  }
  return state.samples <= kMostSamples && state.guide.first_sample <= state.samples &&
         std::ranges::all_of(state.allotments, [&](const Allotment& allotment) {
           return allotment.share <= kSpread && allotment.samples <= most;
         });
}

}  // namespace

void write_state(ArchiveWriter& file, const std::string& prefix, const CompiledScene& scene,
                 const transport::RenderState& state) {
  const auto write = [&](const std::string& name, auto number, const auto& rows, auto member) {
    file.add<decltype(number)>(prefix + name, rows, member);
  };
  file.add_number(prefix + "samples", state.samples);
  file.add_number(prefix + "rays", state.rays);
  for_each_sum(scene, state, write);
  file.add<uint32_t>(prefix + "learning", learning_of(scene));
  if (learning_of(scene).empty()) return;
  file.add_number(prefix + "guide.first_sample", state.guide.first_sample);
  for_each_learned(state, write);
  write_light_cache(file, prefix + "lights.", scene, state.lights);
}

bool read_state(const ArchiveReader& file, const std::string& prefix, const CompiledScene& scene,
                transport::RenderState& state) {
  const auto read = [&](const std::string& name, auto number, auto& rows, auto member) {
    file.read_into<decltype(number)>(prefix + name, rows, member);
  };
  state.samples = file.number<uint32_t>(prefix + "samples");
  state.rays = file.number<uint64_t>(prefix + "rays");
  for_each_sum(scene, state, read);
  state.all_stopped = scene.noise > 0 && std::ranges::count(state.stopped, 0) == 0;

  const bool is_usable = file.read<uint32_t>(prefix + "learning") == learning_of(scene);
  if (!is_usable) start_learning(state);
  if (is_usable && !learning_of(scene).empty()) {
    state.guide.first_sample = file.number<uint32_t>(prefix + "guide.first_sample");
    if (file.count<uint64_t>(prefix + "guide.moments") > 0) state.guide.make_room(scene.guide);
    if (file.count<float>(prefix + "guide.splits") > 0) {
      state.guide.splits.resize(state.guide.moments.size() / kernel::kGuideBins * kernel::kGuideSplits);
      state.guide.densities.resize(state.guide.moments.size());
    }
    for_each_learned(state, read);
    state.lights = read_light_cache(file, prefix + "lights.", scene);
  }
  if (!counts_agree(state)) file.fail("its counts of samples disagree");
  return is_usable;
}

}  // namespace lambent
