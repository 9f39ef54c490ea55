#include "lpe/examples.h"

#include <set>

#include "lpe/automaton.h"

namespace lambent::lpe {
namespace {

struct Traits {
  std::set<std::vector<std::string>> labels = {{}};
  std::set<int> lobes = {1};
};

void collect(const Test& test, bool wanted, std::vector<std::string>& together, Traits& traits) {
  if (test.kind == Test::Kind::kLabel) {
    traits.labels.insert({test.label});
    if (wanted) together.push_back(test.label);
  }
  if (test.kind == Test::Kind::kLobe) traits.lobes.insert({static_cast<int>(test.mask), 2});
  for (const Test& part : test.parts)
    collect(part, wanted && test.kind != Test::Kind::kNone, together, traits);
}

void collect(const Node& node, Traits& traits) {
  std::vector<std::string> together;
  collect(node.test, true, together, traits);
  traits.labels.insert(together);
  for (const Tree& part : node.parts) collect(*part, traits);
}

}  // namespace

std::vector<Event> example_events(const Expression& expression) {
  Traits traits;
  collect(*expression.paths, traits);
  traits.labels.insert(expression.labels);
  std::vector<Event> events;
  for (const auto& labels : traits.labels) {
    for (const char* word : {"RD", "RG", "RS", "TD", "TG", "TS",  "Ts",  "VD",  "VG", "VS", "La",
                             "Lp", "Ld", "Le", "O",  "B",  "LpG", "LaG", "LdG", "U",  "A"}) {
      Event event = parse_event(word);
      event.labels = labels;
      for (const int lobe : traits.lobes) {
        const char letter = event.type == Type::kUser ? 'U' : word[1];
        if (lobe > (is_terminal(event.type) ? 1 : lobe_count(letter))) break;
        event.lobe = lobe;
        events.push_back(event);
        if (expression.prefixes.holdouts && !is_terminal(event.type))
          events.emplace_back(event).holdout = true;
      }
    }
  }
  return events;
}

std::vector<Path> shortest_paths(const Expression& expression, const Tree& paths,
                                 std::span<const Event> alphabet, size_t count) {
  Expression searched = expression;
  searched.paths = paths;
  const Automata compiled = compile({&searched, 1}, alphabet);
  const Automaton& automaton = compiled.automata[0];

  struct Step {
    State state;
    size_t parent;
    const Event* event;
  };
  // One event of each class will do, but point lights cannot stand for the others.
  std::vector<size_t> chosen;
  std::set<std::tuple<bool, bool, uint32_t>> seen;
  for (size_t i = 0; i < alphabet.size(); ++i) {
    const Type type = alphabet[i].type;
    if (seen.emplace(is_terminal(type), type == Type::kPointLight, compiled.class_of[i]).second)
      chosen.push_back(i);
  }
  std::vector<Step> steps = {{automaton.start, 0, nullptr}};
  std::vector<size_t> visits(automaton.states);
  std::vector<Path> found;
  for (size_t at = 0; at < steps.size(); ++at) {
    const State state = steps[at].state;
    for (const size_t i : chosen) {
      const Event& event = alphabet[i];
      if (!is_terminal(event.type)) {
        const State next = automaton.after(state, compiled.class_of[i]);
        if (next != kDead && visits[next]++ < count) steps.push_back({next, at, &event});
      } else if (automaton.accepting(state, compiled.class_of[i]) != 0 &&
                 (at > 0 || event.type != Type::kPointLight)) {
        Path backwards = {event};
        for (size_t step = at; step > 0; step = steps[step].parent) backwards.push_back(*steps[step].event);
        backwards.emplace_back();
        found.emplace_back(backwards.rbegin(), backwards.rend());
        if (found.size() == count) return found;
      }
    }
  }
  return found;
}

}  // namespace lambent::lpe
