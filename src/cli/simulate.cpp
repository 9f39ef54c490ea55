#include "cli/simulate.h"

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "cli/frames.h"
#include "cli/messages.h"
#include "cli/printable.h"
#include "cli/progress.h"
#include "cli/scene_options.h"
#include "render/outputs.h"
#include "render/simulate.h"

namespace lambent::cli {
namespace {

double total_of(const SimulatedFrame& frame) {
  double total = 0;
  for (const auto& [holder, kilograms] : frame.mass) total += kilograms;
  return total;
}

void write_frames(const std::filesystem::path& file, const std::vector<SimulatedFrame>& frames,
                  double seconds) {
  nlohmann::ordered_json rows = nlohmann::ordered_json::array();
  for (const SimulatedFrame& frame : frames) {
    nlohmann::ordered_json mass;
    for (const auto& [holder, kilograms] : frame.mass) mass[holder] = kilograms;
    rows.push_back({{"frame", frame.frame},
                    {"time", frame.time},
                    {"particles", frame.particles},
                    {"mass", std::move(mass)},
                    {"total_mass", total_of(frame)}});
  }
  const nlohmann::ordered_json json{{"seconds", {{"simulate", seconds}}}, {"frames", std::move(rows)}};
  write_file(file, json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

void print_masses(const std::vector<SimulatedFrame>& frames) {
  const SimulatedFrame &first = frames.front(), &last = frames.back();
  print_safely("{:<20}{:>14}{:>14}{:>14}\n", "soil, kg", fmt::format("frame {}", first.frame), "most",
               fmt::format("frame {}", last.frame));
  for (size_t i = 0; i < first.mass.size(); ++i) {
    const auto held = [&](const SimulatedFrame& frame) { return frame.mass[i].second; };
    print_safely("{:<20}{:>14.3f}{:>14.3f}{:>14.3f}\n", first.mass[i].first, held(first),
                 held(*std::ranges::max_element(frames, {}, held)), held(last));
  }
  print_safely("{:<20}{:>14.3f}{:>14}{:>14.3f}\n", "total", total_of(first), "", total_of(last));
}

}  // namespace

int simulate(const SimulateOptions& options) {
  const std::optional<FrameRange> typed = parse_frames(options.frames);
  if (!options.stats.empty() && lower_extension(options.stats) != ".json")
    throw UsageError(
        fmt::format("--stats takes a name that ends in .json, not '{}'", options.stats.string()));
  ShownWarnings warnings;
  const Scene scene = load(options.scene, warnings);
  warnings.show();
  if (scene.effects.empty()) throw Error("the scene has no effects to simulate; add some with [[effects]]");
  if (!options.stats.empty()) check_output(scene, options.stats);
  const auto [first, last] = typed ? *typed : all_frames(scene);

  const Stopwatch simulating;
  const std::vector<SimulatedFrame> frames = lambent::simulate(scene, first, last);
  const double seconds = simulating.seconds();
  say("Simulated the frames {}:{} in {}, with up to {} particles.", first, last, duration_text(seconds),
      std::ranges::max_element(frames, {}, &SimulatedFrame::particles)->particles);
  print_masses(frames);
  if (options.stats.empty()) return kDone;
  write_frames(options.stats, frames, seconds);
  say("Wrote {}", options.stats.string());
  return kDone;
}

}  // namespace lambent::cli
