#include "gather/histories.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "base/diagnostics.h"
#include "kernel/controls.h"

namespace lambent::gathering {
namespace {

using kernel::Automaton;
using kernel::kPassesPerBlock;
using Words = std::vector<uint32_t>;

constexpr size_t kMostTuples = 4096, kMostClasses = 1024, kMostCells = 1 << 24;

[[noreturn]] void refuse() {
  throw Error(
      "the passes tell more histories of light apart than the irradiance cache can keep; simplify their "
      "expressions, or use the integrator 'path'");
}

std::set<uint32_t> diffuse_classes(const kernel::FlatScene& scene) {
  std::set<uint32_t> classes;
  for (size_t object = 0; object < scene.rules.size(); ++object) {
    const kernel::MaterialForm& form = scene.forms[scene.materials[scene.finishes[object].material].form];
    for (uint32_t i = 0; i < form.lobe_count; ++i) {
      if (form.lobes[i].event.mode == kernel::EventMode::kDiffuse)
        classes.insert(scene.event_classes[scene.rules[object].first_class + 1 + i]);
    }
  }
  return classes;
}

// Appends a table of the passes that accept, and points the automaton at it. taker(state, terminal, take)
// calls take(block, bits).
template <class Taker>
void append_accepts(Automaton& automaton, size_t states, size_t terminals, Words& rows, const Taker& taker) {
  if (automaton.block_count * states * terminals > kMostCells) refuse();
  automaton.terminal_classes = terminals;
  automaton.block_size = states * terminals;
  automaton.first_accept = rows.size();
  rows.resize(rows.size() + size_t{automaton.block_count} * automaton.block_size);
  for (uint32_t cell = 0; cell < automaton.block_size; ++cell) {
    taker(cell / terminals, cell % terminals, [&](uint32_t block, uint32_t bits) {
      rows[automaton.first_accept + size_t{block} * automaton.block_size + cell] |= bits;
    });
  }
}

// The histories of one automaton. Its `entries` are the states in which a path can read the cache. A tuple
// holds where some events lead each entry; an outcome holds, by entry and block, the passes that accept.
class Follower {
 public:
  Follower(const kernel::FlatScene& scene, const Automaton& source, const std::set<uint32_t>& diffuse,
           bool with_direct_light)
      : rows_(scene.automaton_rows),
        source_(source),
        places_(source.block_size / source.terminal_classes, kNone) {
    for (uint32_t state = 0; state < places_.size(); ++state) {
      for (const uint32_t event : diffuse) {
        const uint32_t entry = after(state, event);
        if (entry == 0 || places_[entry] != kNone) continue;
        places_[entry] = entries_.size();
        entries_.push_back(entry);
      }
    }
    find_tuples();
    std::set<uint32_t> terminals;
    for (const auto& emitter : scene.emitters) terminals.insert(emitter.terminal_class);
    for (uint32_t tuple = with_direct_light ? kStart : kStart + 1; tuple < tuples_.size(); ++tuple) {
      for (const uint32_t terminal : terminals) note_class(outcome(tuple, terminal));
    }
  }

  // The state before any event. What ends there is direct light.
  static constexpr uint32_t kStart = 1;

  uint32_t class_count() const { return outcomes_.size(); }

  // For the paths from the camera.
  kernel::HistoryReader reader(uint32_t first_class, Words& rows) const {
    Automaton automaton = source_;
    append_accepts(automaton, places_.size(), class_count(), rows,
                   [&](uint32_t state, uint32_t history, const auto& take) {
                     for (uint32_t block = 0; places_[state] != kNone && block < source_.block_count; ++block)
                       take(block, outcomes_[history][places_[state] * source_.block_count + block]);
                   });
    return {automaton, first_class};
  }

  // For the paths that gather: their automaton, and how it reads the points that they find.
  std::pair<Automaton, kernel::HistoryReader> gatherer(uint32_t first_class, Words& rows) const {
    Automaton automaton = source_;
    automaton.mask = std::bit_ceil(static_cast<uint32_t>(tuples_.size())) - 1;
    automaton.first_next = rows.size();
    rows.insert(rows.end(), next_.begin(), next_.end());
    automaton.first_pass = first_class / kPassesPerBlock * kPassesPerBlock;
    automaton.block_count = (first_class + class_count() - 1 - automaton.first_pass) / kPassesPerBlock + 1;
    const auto take_class = [&](const Words& found, const auto& take) {
      const auto known = classes_.find(found);
      if (known == classes_.end()) return;
      const uint32_t column = first_class + known->second - automaton.first_pass;
      take(column / kPassesPerBlock, 1u << column % kPassesPerBlock);
    };
    Automaton reading = automaton;
    append_accepts(automaton, tuples_.size(), source_.terminal_classes, rows,
                   [&](uint32_t tuple, uint32_t terminal, const auto& take) {
                     take_class(outcome(tuple, terminal), take);
                   });
    append_accepts(reading, tuples_.size(), class_count(), rows,
                   [&](uint32_t tuple, uint32_t history, const auto& take) {
                     take_class(joined(tuple, history), take);
                   });
    return {automaton, {reading, first_class}};
  }

 private:
  uint32_t after(uint32_t state, uint32_t event) const {
    return rows_[source_.first_next + state * source_.scatter_classes + event];
  }

  void find_tuples() {
    tuples_ = {Words(entries_.size(), 0), entries_};
    std::map<Words, uint32_t> known{{tuples_[0], 0}};
    for (size_t from = 0; from < tuples_.size(); ++from) {
      for (uint32_t event = 0; event < source_.scatter_classes; ++event) {
        Words tuple = tuples_[from];
        for (uint32_t& state : tuple) state = after(state, event);
        const auto [entry, is_new] = known.try_emplace(tuple, tuples_.size());
        if (is_new) tuples_.push_back(std::move(tuple));
        next_.push_back(entry->second);
      }
      if (tuples_.size() > kMostTuples || tuples_.size() * entries_.size() > kMostCells) refuse();
    }
  }

  Words outcome(uint32_t tuple, uint32_t terminal) const {
    Words takers;
    for (const uint32_t state : tuples_[tuple]) {
      for (uint32_t block = 0; block < source_.block_count; ++block) {
        takers.push_back(rows_[source_.first_accept + block * source_.block_size +
                               state * source_.terminal_classes + terminal]);
      }
    }
    return takers;
  }

  // The outcome of a tuple's events, and then those of a class.
  Words joined(uint32_t tuple, uint32_t history) const {
    Words takers;
    for (const uint32_t state : tuples_[tuple]) {
      for (uint32_t block = 0; block < source_.block_count; ++block) {
        takers.push_back(
            places_[state] == kNone ? 0 : outcomes_[history][places_[state] * source_.block_count + block]);
      }
    }
    return takers;
  }

  void note_class(const Words& takers) {
    if (std::ranges::all_of(takers, [](uint32_t bits) { return bits == 0; })) return;
    if (classes_.try_emplace(takers, outcomes_.size()).second) outcomes_.push_back(takers);
    if (outcomes_.size() > kMostClasses) refuse();
  }

  const Words& rows_;
  const Automaton& source_;
  Words places_;  // Of each state among the entries, or kNone.
  Words entries_;
  std::vector<Words> tuples_;
  Words next_;
  std::vector<Words> outcomes_;
  std::map<Words, uint32_t> classes_;
};

}  // namespace

Histories histories_of(const kernel::FlatScene& scene, bool with_direct_light) {
  Histories histories;
  histories.rows = scene.automaton_rows;
  histories.readers.resize(scene.automata.size());
  uint32_t used_bits = 0;
  const auto add_automaton = [&](Automaton automaton, kernel::HistoryReader reader, uint32_t start) {
    automaton.shift = reader.automaton.shift = used_bits;
    used_bits += std::popcount(automaton.mask);
    histories.automata.push_back(automaton);
    histories.gathering_readers.push_back(reader);
    ++histories.sweeps.back().automaton_count;
    histories.sweeps.back().start_states |= start << automaton.shift;
  };
  const auto add_sweep = [&] {
    kernel::Sweep& sweep = histories.sweeps.emplace_back(scene.sweep);
    sweep.first_automaton = histories.automata.size();
    sweep.automaton_count = sweep.start_states = used_bits = 0;
    sweep.collects_albedo = false;
    if (sweep.has_controls)
      add_automaton(scene.automata.front(), {}, static_cast<uint32_t>(kernel::ControlState::kGathering));
  };
  add_sweep();

  const std::set<uint32_t> diffuse = diffuse_classes(scene);
  for (const kernel::Constants& constants : scene.sweeps) {
    const kernel::Sweep& sweep = constants.sweep;
    for (uint32_t a = sweep.has_controls ? 1 : 0; sweep.is_plain && a < sweep.automaton_count; ++a) {
      const Follower follower(scene, scene.automata[sweep.first_automaton + a], diffuse, with_direct_light);
      if (follower.class_count() == 0) continue;
      histories.readers[sweep.first_automaton + a] = follower.reader(histories.class_count, histories.rows);
      const auto [automaton, reader] = follower.gatherer(histories.class_count, histories.rows);
      if (used_bits + std::popcount(automaton.mask) > 32) add_sweep();
      add_automaton(automaton, reader, Follower::kStart);
      histories.class_count += follower.class_count();
      if (histories.class_count > kMostClasses) refuse();
    }
  }
  return histories;
}

}  // namespace lambent::gathering
