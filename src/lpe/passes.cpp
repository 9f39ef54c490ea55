#include "lpe/passes.h"

#include <algorithm>
#include <map>
#include <set>

namespace lambent::lpe {
namespace {

constexpr Dialect kIray = Dialect::kIray;
constexpr Dialect kRenderMan = Dialect::kRenderMan;

std::vector<Pass> all_passes() {
  std::vector<Pass> passes = {
      {"emission", "[LpLa]E", kIray},
      {"background", "LeE", kIray},
      {"no_background", "^(LeE)", kIray},
      {"visible", "LE", kIray},
      // As for render.max_depth, going straight through a cut-out or a pane is no bounce.
      {"direct", "Cs*[RTV]s*[LOB]"},
      {"indirect", "Cs*<[RTV][^s]>s*<[RTV][^s]>.*"},
      {"caustics", "L.*SDE", kIray},
      {"no_caustics", "^(L.*SDE)", kIray},
      {"reflection_direct", "L[<RG><RS>]E", kIray},
      {"reflection_indirect", "L.+[<RG><RS>]E", kIray},
      {"transmitted", "L.*TE", kIray},
      {"first_diffuse", "L.*DE", kIray},
      {"first_glossy", "L.*GE", kIray},
      {"first_sharp", "L.*SE", kIray},
      {"point_lights", "Lp.*E", kIray},
      {"area_lights", "La.*E", kIray},
      {"environment_lights", "Le.*E", kIray},
      {"from_lights", "C.*L"},
      {"from_objects", "C.*O"},
      {"from_background", "C.*B"},
      {"arnold_emission", "C[LO]"},
      {"arnold_background", "CB"},
      {"arnold_direct", "C[RTV]L"},
      {"arnold_indirect", "C[RTV][RTVOB].*"},
      {"cycles_emission", "Cs*[LO]"},
      {"cycles_environment", "Cs*B"},
      {"cycles_diffuse", "Cs*<[RT]D>.*"},
      {"cycles_glossy", "Cs*<R[GS]>.*"},
      {"cycles_transmission", "Cs*<T[GS]>.*"},
      {"cycles_volume", "Cs*V.*"},
      {"denoiser_diffuse", "C(D[DS]*[LO])|[LO]", kRenderMan},
      {"denoiser_specular", "CS[DS]*[LO]", kRenderMan},
  };
  // By the event next to the camera. Light from any emitter is direct after one event.
  for (const auto& [name, first] : {std::pair<std::string, std::string>{"diffuse", "C<RD>"},
                                    {"specular", "C<R[GS][^'coat''sheen']>"},
                                    {"coat", "C<R[GS]'coat'>"},
                                    {"sheen", "C<R[GS]'sheen'[^'coat']>"},
                                    {"transmission", "C<T[GSs]>"},
                                    {"subsurface", "C<TD>"},
                                    {"volume", "CV"}}) {
    passes.push_back({name, first + ".*"});
    passes.push_back({name + "_direct", first + "[LOB]"});
    passes.push_back({name + "_indirect", first + "[RTV].*"});
    passes.push_back({name + "_albedo", first + "A"});
  }
  return passes;
}

const std::map<std::string_view, std::vector<std::string_view>> kSets = {
    {"classic",
     {"visible", "diffuse_direct", "diffuse_indirect", "reflection_direct", "reflection_indirect",
      "transmitted", "volume"}},
    {"bounces", {"visible", "direct", "indirect"}},
    {"modes", {"visible", "first_diffuse", "first_glossy", "first_sharp"}},
    {"lobes",
     {"emission", "background", "diffuse", "specular", "coat", "sheen", "transmission", "subsurface",
      "volume"}},
    {"lightkinds", {"point_lights", "area_lights", "environment_lights"}},
    {"emitters", {"from_lights", "from_objects", "from_background"}},
    {"caustics_split", {"caustics", "no_caustics"}},
    {"arnold_depth", {"arnold_emission", "arnold_background", "arnold_direct", "arnold_indirect"}},
    {"arnold_lobes",
     {"arnold_emission", "arnold_background", "diffuse", "specular", "coat", "sheen", "transmission",
      "subsurface", "volume"}},
    {"cycles",
     {"cycles_emission", "cycles_environment", "cycles_diffuse", "cycles_glossy", "cycles_transmission",
      "cycles_volume"}},
    {"renderman",
     {"visible", "diffuse_direct", "diffuse_indirect", "reflection_direct", "reflection_indirect",
      "subsurface", "transmission", "volume"}},
    {"renderman_denoiser", {"denoiser_diffuse", "denoiser_specular"}},
};

std::string iray_label(std::string_view label) {
  std::string text = "'";
  for (const char c : label) {
    if (c == '\\' || c == '\'' || c == '"') text += '\\';
    text += c;
  }
  return text + "'";
}

std::vector<Pass> light_group_passes(std::span<const std::string> groups) {
  std::vector<Pass> passes;
  std::string all;
  for (const std::string& group : std::set(groups.begin(), groups.end())) {
    passes.push_back({"light_" + group, "E.*<L" + iray_label(group) + ">", kIray});
    all += iray_label(group);
  }
  passes.push_back({"ungrouped", all.empty() ? "E.*L" : "E.*<L[^" + all + "]>", kIray});
  return passes;
}

}  // namespace

std::vector<Pass> built_in_passes(std::string_view name, std::span<const std::string> light_groups) {
  if (name == "lightgroups") return light_group_passes(light_groups);
  const std::vector<Pass> passes = all_passes();
  const auto set = kSets.find(name);
  std::vector<Pass> chosen;
  for (const std::string_view member : set == kSets.end() ? std::vector{name} : set->second) {
    const auto pass = std::ranges::find(passes, member, &Pass::name);
    if (pass != passes.end()) chosen.push_back(*pass);
  }
  return chosen;
}

std::vector<std::string> built_in_pass_names() {
  std::vector<std::string> names;
  for (const Pass& pass : all_passes()) names.push_back(pass.name);
  return names;
}

std::vector<std::string> built_in_set_names() {
  std::vector<std::string> names = {"lightgroups"};
  for (const auto& set : kSets) names.emplace_back(set.first);
  return names;
}

}  // namespace lambent::lpe
