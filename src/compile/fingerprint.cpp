#include "compile/fingerprint.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "compile/description.h"
#include "compile/pass_list.h"
#include "scene/settings_table.h"
#include "scene/still.h"

namespace lambent {
namespace {

using Entries = std::map<std::string, std::string>;

struct Rule {
  std::string_view start;        // Of the keys that it is for.
  std::optional<Aspect> aspect;  // None: they change no sample.
};

// The first that fits counts. A setting that none fits is of Aspect::kSettings, so a new one is never missed.
constexpr auto kRules = std::to_array<Rule>({
    {"geometry", Aspect::kGeometry},
    {"materials", Aspect::kMaterials},
    {"lights", Aspect::kLights},
    {"camera", Aspect::kCamera},
    {"passes", Aspect::kPasses},
    {"render.spp", {}},
    {"render.time", {}},
    {"render.threads", {}},
    {"render.device", {}},
    {"render.isa", {}},
    {"render.camera", {}},
    {"render.seed", Aspect::kFilm},
    {"render.noise", Aspect::kFilm},
    {"render.learning", Aspect::kFilm},
    {"render.reuse", Aspect::kFilm},
    {"render.denoise", Aspect::kPasses},  // These two add their guides.
    {"render.smooth", Aspect::kPasses},
    {"film.half", {}},
    {"film.separate_passes", {}},
    {"film.occlusion_distance", Aspect::kPasses},
    {"film.", Aspect::kFilm},
    {"animation.", {}},  // They have had their effect on the still.
    {"effects.", Aspect::kGeometry},
    {"environment.", Aspect::kLights},
    {"color.space", Aspect::kSettings},
    {"color.", {}},
    {"tonemap.", {}},
    {"bloom.", {}},
    {"checkpoint.", {}},
    {"cluster.", {}},
});

std::optional<Aspect> aspect_of(std::string_view key) {
  const auto* rule = std::ranges::find_if(kRules, [&](const Rule& r) { return key.starts_with(r.start); });
  return rule == kRules.end() ? Aspect::kSettings : rule->aspect;
}

Entries changed_settings(Settings settings) {
  if (settings.render.spp != 1) settings.film.center_single_sample = false;
  const bool smooths = is_smoothed(settings);
  settings.render.smooth.reset();
  if (smooths != is_smoothed(settings)) settings.render.smooth = smooths;
  Entries entries;
  for (const Setting& setting : settings_table()) {
    // The backplate's bytes are among the lights'.
    if (setting.is_path || !aspect_of(setting.key)) continue;
    if (std::string value = setting.print(settings); value != setting.print({}))
      entries[setting.key] = std::move(value);
  }
  return entries;
}

Entries entries_of(const Fingerprint& fingerprint) {
  Entries entries;
  for (const Setting& setting : settings_table()) entries[setting.key] = setting.print({});
  for (const std::string& line : fingerprint) {
    const size_t equals = line.find('=');
    entries[line.substr(0, equals)] = line.substr(equals + 1);
  }
  return entries;
}

}  // namespace

Fingerprint fingerprint_of(const Scene& scene, FileDigests* known) {
  if (!is_still(scene)) {
    Warnings shown_elsewhere;
    return fingerprint_of(still_at(scene, scene.settings.animation.frame, shown_elsewhere), known);
  }
  FileDigests own;
  FileDigests& files = known != nullptr ? *known : own;
  Entries entries = changed_settings(scene.settings);
  const auto enter = [&](const char* aspect, const std::string& bytes) {
    entries[aspect] = to_string(digest_of(bytes));
  };
  enter("geometry", compiler::describe_geometry(scene, files));
  enter("materials", compiler::describe_materials(scene, files));
  enter("lights", compiler::describe_lights(scene, files));
  enter("camera", compiler::describe_camera(active_camera(scene), files));
  enter("passes", compiler::describe_passes(scene, files));

  Fingerprint fingerprint;
  for (const auto& [key, value] : entries) fingerprint.push_back(fmt::format("{}={}", key, value));
  return fingerprint;
}

std::string differences(const Fingerprint& before, const Fingerprint& now, std::span<const Aspect> aspects) {
  Entries was = entries_of(before), is = entries_of(now);
  for (const auto& entry : was) is.try_emplace(entry.first, "not known");
  std::vector<std::string> causes;
  for (const auto& [key, value] : is) {
    const std::optional<Aspect> aspect = aspect_of(key);
    if (was[key] == value || !aspect || std::ranges::count(aspects, *aspect) == 0) continue;
    causes.push_back(key.find('.') == std::string::npos
                         ? fmt::format("the {} {}", key, key.ends_with('s') ? "differ" : "differs")
                         : fmt::format("{} was {} and is now {}", key, was[key], value));
  }
  return fmt::to_string(fmt::join(causes, "; "));
}

}  // namespace lambent
