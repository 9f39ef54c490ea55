#include "compile/sweeps.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "compile/controls.h"
#include "compile/program.h"
#include "kernel/controls.h"
#include "lpe/automaton.h"
#include "lpe/explain.h"

namespace lambent::compiler {
namespace {

// The rules under which a pass's light is counted, where they are not the beauty's.
struct Terms {
  bool unclamped = false, lights_only = false, unoccluded = false, unweighted = false;
  bool unit_backdrop = false, shows_holdouts = false, subtracted = false;

  friend auto operator<=>(const Terms&, const Terms&) = default;
};

std::vector<Terms> terms_of(const lpe::Prefixes& prefixes, const CompiledScene& flat) {
  Terms terms;
  terms.unclamped = flat.sweep.clamp < kHuge && (prefixes.no_clamp || prefixes.invert || prefixes.shadows);
  terms.unoccluded = prefixes.unoccluded || prefixes.shadows;
  terms.unweighted = prefixes.no_throughput;
  terms.lights_only = terms.unoccluded || terms.unweighted;
  terms.unit_backdrop = prefixes.invert;
  terms.shows_holdouts = prefixes.holdouts && flat.has_holes;
  if (!prefixes.shadows) return {terms};
  // A shadow is the light without occlusion, less the same light with it.
  Terms occluded = terms;
  occluded.unoccluded = false;
  occluded.subtracted = true;
  return {terms, occluded};
}

kernel::Constants under(const Terms& terms, kernel::Constants constants) {
  kernel::Sweep& sweep = constants.sweep;
  sweep.is_beauty = false;
  sweep.is_plain = terms == Terms{};
  if (terms.unclamped) sweep.clamp = kHuge;
  if (terms.lights_only) sweep.aims_only = kSeenByPaths;
  constants.separates_lobes |= terms.lights_only;
  constants.resamples_lights &= !terms.lights_only;
  sweep.unoccluded = terms.unoccluded;
  sweep.unweighted = terms.unweighted;
  sweep.unit_backdrop = terms.unit_backdrop;
  sweep.shows_holdouts = terms.shows_holdouts;
  sweep.sign = terms.subtracted ? -1 : 1;
  constants.has_backdrop |= terms.unit_backdrop;
  if (sweep.aims_only != 0) constants.distant_irradiance = constants.sole_distant_irradiance;
  return constants;
}

// The gap in a cut-out is an event in OSL alone. Other renderers, and the built-in passes, look through it.
bool sees_gaps(const LightPass& pass) {
  return !pass.built_in && pass.expression.dialect == lpe::Dialect::kOsl;
}

bool is_gap(const lpe::Event& event) { return event.mode == lpe::Mode::kStraight && event.lobe == 1; }

// The invisible bound of a medium is an event in no dialect.
bool is_boundary(const lpe::Event& event) {
  return event.mode == lpe::Mode::kStraight && event.lobe == kBoundaryLobe;
}

// Events that no automaton tells apart share a class. Scatter and terminal classes are numbered apart.
struct Classes {
  std::vector<uint32_t> of_event;
  std::array<std::vector<uint32_t>, 2> examples;  // An event of each class, by whether it is terminal.
};

struct Group {
  Terms terms;
  bool sees_gaps;
  std::vector<uint32_t> passes;
  lpe::Automata automata;
};

Classes common_classes(const Alphabet& alphabet, const std::vector<Group>& groups) {
  Classes classes;
  std::array<std::map<std::vector<uint32_t>, uint32_t>, 2> known;
  for (uint32_t event = 0; event < alphabet.events.size(); ++event) {
    std::vector<uint32_t> key;
    key.reserve(groups.size() + 2);
    key.push_back(control_class(alphabet, event));
    key.push_back(is_gap(alphabet.events[event]) ? 1 : is_boundary(alphabet.events[event]) ? 2 : 0);
    for (const Group& group : groups) key.push_back(group.automata.class_of[event]);
    const size_t kind = lpe::is_terminal(alphabet.events[event].type) ? 1 : 0;
    const auto [entry, is_new] = known[kind].try_emplace(key, static_cast<uint32_t>(known[kind].size()));
    if (is_new) classes.examples[kind].push_back(event);
    classes.of_event.push_back(entry->second);
  }
  return classes;
}

kernel::Automaton append_automaton(const lpe::Automaton& from, const Group& group, const Alphabet& alphabet,
                                   const Classes& classes, std::vector<uint32_t>& rows) {
  const auto end = [&] { return static_cast<uint32_t>(rows.size()); };
  kernel::Automaton to{};
  to.mask = std::bit_ceil(static_cast<uint32_t>(from.states)) - 1;
  to.scatter_classes = static_cast<uint32_t>(classes.examples[0].size());
  to.terminal_classes = static_cast<uint32_t>(classes.examples[1].size());
  to.first_next = end();
  for (size_t state = 0; state < from.states; ++state) {
    for (const uint32_t event : classes.examples[0]) {
      const bool unseen =
          is_boundary(alphabet.events[event]) || (!group.sees_gaps && is_gap(alphabet.events[event]));
      rows.push_back(unseen ? state : from.after(state, group.automata.class_of[event]));
    }
  }
  to.first_accept = end();
  constexpr uint32_t kBlock = kernel::kPassesPerBlock;
  const auto [first, last] = std::ranges::minmax(from.expressions);
  to.first_pass = group.passes[first] / kBlock * kBlock;
  to.block_count = (group.passes[last] - to.first_pass) / kBlock + 1;
  to.block_size = static_cast<uint32_t>(from.states) * to.terminal_classes;
  rows.resize(rows.size() + size_t{to.block_count} * to.block_size);
  for (uint32_t cell = 0; cell < to.block_size; ++cell) {
    const uint32_t event = classes.examples[1][cell % to.terminal_classes];
    for (uint32_t left = from.accepting(cell / to.terminal_classes, group.automata.class_of[event]);
         left != 0; left &= left - 1) {
      const uint32_t pass = group.passes[from.expressions[lowest_bit(left)]] - to.first_pass;
      rows[to.first_accept + pass / kBlock * to.block_size + cell] |= 1u << pass % kBlock;
    }
  }
  return to;
}

bool takes_albedo(const lpe::Automaton& automaton, const Group& group, const Alphabet& alphabet) {
  for (size_t event = 0; event < alphabet.events.size(); ++event) {
    const lpe::Type type = alphabet.events[event].type;
    if (type != lpe::Type::kAlbedo && type != lpe::Type::kUser) continue;
    const uint32_t column = group.automata.class_of[event];
    for (size_t state = 0; state < automaton.states; ++state) {
      if ((type == lpe::Type::kUser ? automaton.after(state, column) : automaton.accepting(state, column)) !=
          0)
        return true;
    }
  }
  return false;
}

void warn_of(const LightPass& pass, const Alphabet& alphabet, Warnings& warnings) {
  if (pass.expression.prefixes.overwrite) {
    warnings.add(pass.location,
                 "the prefix 'overwrite' adds like any pass; that differs only if a path matches twice");
  }
  if (pass.built_in) return;
  // The events hold only the labels that some pass mentions, and a misspelt one needs the others as hints.
  std::vector<lpe::Event> events = alphabet.events;
  if (!pass.expression.prefixes.invert && !alphabet.has_backdrop)
    events[alphabet.backdrop] = events[alphabet.albedo];
  lpe::Event& hints = events[alphabet.albedo];
  std::ranges::set_difference(alphabet.labels, pass.expression.labels, std::back_inserter(hints.labels));
  lpe::check(pass.expression, events, pass.location, warnings);
}

std::vector<Group> compile_groups(const Alphabet& alphabet, const CompiledScene& flat) {
  std::map<std::pair<Terms, bool>, std::vector<uint32_t>> members;
  for (uint32_t pass = 0; pass < flat.passes.light.size(); ++pass) {
    for (const Terms& terms : terms_of(flat.passes.light[pass].expression.prefixes, flat))
      members[{terms, sees_gaps(flat.passes.light[pass])}].push_back(pass);
  }
  std::vector<Group> groups;
  for (const auto& [key, passes] : members) {
    std::vector<lpe::Expression> expressions;
    for (const uint32_t pass : passes) expressions.push_back(flat.passes.light[pass].expression);
    groups.push_back({key.first, key.second, passes, lpe::compile(expressions, alphabet.events)});
  }
  return groups;
}

}  // namespace

void compile_sweeps(const Scene& scene, const Alphabet& alphabet, CompiledScene& flat, Warnings& warnings) {
  const double clamp = scene.settings.render.clamp;
  flat.sweep.clamp = clamp > 0 ? static_cast<float>(clamp) : kHuge;
  flat.transparent |= flat.has_catcher;  // The photograph is the backdrop.
  flat.has_backdrop |= flat.transparent;

  for (const LightPass& pass : flat.passes.light) warn_of(pass, alphabet, warnings);
  const std::vector<Group> groups = compile_groups(alphabet, flat);
  const Classes classes = common_classes(alphabet, groups);
  if (flat.has_rules) {
    for (uint32_t& event : flat.event_classes) event = classes.of_event[event];
    for (auto& emitter : flat.emitters) emitter.terminal_class = classes.of_event[emitter.terminal_class];
    flat.sweep.albedo_class = classes.of_event[alphabet.albedo];
    flat.sweep.user_end_class = classes.of_event[alphabet.user_end];
    flat.sweep.backdrop_class = classes.of_event[alphabet.backdrop];
  }

  std::optional<kernel::Automaton> controls;
  if (has_controls(scene))
    controls = compile_controls(scene.settings.illumination, alphabet, classes.examples[0], flat);
  // No path need go further than its light can count. Whitted's depth also holds back what mirrors show.
  if (!scene.settings.illumination.indirect && !flat.is_whitted)
    flat.max_depth = std::min(flat.max_depth, 1u);

  uint32_t used_bits = 0;
  const auto add_automaton = [&](kernel::Automaton automaton, uint32_t start) {
    kernel::Sweep& sweep = flat.sweeps.back().sweep;
    automaton.shift = used_bits;
    used_bits += std::popcount(automaton.mask);
    flat.automata.push_back(automaton);
    ++sweep.automaton_count;
    sweep.start_states |= start << automaton.shift;
  };
  const auto add_sweep = [&](const Terms& terms) -> kernel::Sweep& {
    flat.sweeps.push_back(under(terms, flat));
    flat.sweeps.back().sweep.first_automaton = static_cast<uint32_t>(flat.automata.size());
    used_bits = 0;
    if (controls) add_automaton(*controls, static_cast<uint32_t>(kernel::ControlState::kUnscattered));
    return flat.sweeps.back().sweep;
  };
  add_sweep({}).is_beauty = true;
  Terms open_terms;
  for (const Group& group : groups) {
    if (std::exchange(open_terms, group.terms) != group.terms) add_sweep(group.terms);
    for (const lpe::Automaton& automaton : group.automata.automata) {
      const kernel::Automaton compiled =
          append_automaton(automaton, group, alphabet, classes, flat.automaton_rows);
      if (compiled.mask == 0) continue;  // It matches nothing.
      if (used_bits + std::popcount(compiled.mask) > 32) add_sweep(group.terms);
      add_automaton(compiled, automaton.start);
      flat.sweeps.back().sweep.collects_albedo |= takes_albedo(automaton, group, alphabet);
    }
  }
  if (flat.has_catcher) {
    kernel::Sweep& bare = add_sweep({});
    bare.is_bare = true;
    bare.is_plain = false;
  }
  static_cast<kernel::Constants&>(flat) = flat.sweeps.front();
}

}  // namespace lambent::compiler
