#include "lpe/automaton.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <random>

#include "base/diagnostics.h"
#include "lpe/passes.h"

namespace lambent::lpe {
namespace {

const std::vector<std::string> kWords = {"RD", "RG:coat", "RS:sheen", "RG2",  "TD:a", "TG",   "TS:a", "Ts",
                                         "VD", "VG",      "La",       "Lp:a", "Ld",   "Le:b", "O",    "B"};
constexpr size_t kScatterWords = 10;
using Symbols = std::vector<size_t>;

std::vector<Event> alphabet() {
  std::vector<Event> events(kWords.size());
  std::ranges::transform(kWords, events.begin(), parse_event);
  return events;
}

std::vector<Symbols> paths_up_to(size_t bounces) {
  std::vector<Symbols> open = {{}}, paths;
  for (size_t i = 0; i < open.size(); ++i) {
    for (size_t symbol = open[i].size() < bounces ? 0 : kScatterWords; symbol < kWords.size(); ++symbol) {
      Symbols longer = open[i];
      longer.push_back(symbol);
      (symbol < kScatterWords ? open : paths).push_back(longer);
    }
  }
  return paths;
}

// A bit for each expression that takes the path.
uint64_t takers(const Automata& compiled, const Symbols& path) {
  uint64_t mask = 0;
  for (const Automaton& automaton : compiled.automata) {
    State state = automaton.start;
    for (size_t i = 0; i + 1 < path.size(); ++i) state = automaton.after(state, compiled.class_of[path[i]]);
    const uint64_t accepted = automaton.accepting(state, compiled.class_of[path.back()]);
    for (size_t bit = 0; bit < automaton.expressions.size(); ++bit) {
      mask |= (accepted >> bit & 1) << automaton.expressions[bit];
    }
  }
  return mask;
}

// A pattern with a meaning that owes nothing to the parsers: it maps a set of places in a path to the places
// that can follow. Both sets are bit masks.
struct Pattern {
  std::string forwards, backwards;
  std::function<uint32_t(const Symbols&, uint32_t)> advance;
};

// `members` has an x under each of kWords that the text takes.
Pattern atom(const std::string& text, const std::string& members) {
  return {text, text, [members](const Symbols& path, uint32_t from) {
            uint32_t to = 0;
            for (size_t i = 0; i < path.size(); ++i)
              to |= members[path[i]] == 'x' ? (from & 1u << i) << 1 : 0;
            return to;
          }};
}

Pattern then(const Pattern& a, const Pattern& b) {
  return {a.forwards + b.forwards, b.backwards + a.backwards,
          [a, b](const Symbols& path, uint32_t from) { return b.advance(path, a.advance(path, from)); }};
}

Pattern random_pattern(std::mt19937& random, const std::vector<Pattern>& atoms, int depth) {
  if (depth == 0) return atoms[random() % atoms.size()];
  const Pattern a = random_pattern(random, atoms, depth - 1);
  const Pattern b = random_pattern(random, atoms, static_cast<int>(random() % depth));
  const auto choice = random() % 4;
  if (choice == 0) return then(a, b);
  if (choice == 1) {
    return {fmt::format("(({})|({}))", a.forwards, b.forwards),
            fmt::format("(({})|({}))", a.backwards, b.backwards), [a, b](const Symbols& path, uint32_t from) {
              return a.advance(path, from) | b.advance(path, from);
            }};
  }
  const uint32_t least = random() % 3, most = choice == 2 ? least + random() % 3 : 7;
  const std::string count =
      choice == 2 ? fmt::format("{{{},{}}}", least, most) : std::array{"*", "+", "{2,}"}[least];
  return {"(" + a.forwards + ")" + count, "(" + a.backwards + ")" + count,
          [=](const Symbols& path, uint32_t from) {
            uint32_t to = 0;
            for (uint32_t n = 0; n <= most && from != 0; ++n, from = a.advance(path, from))
              to |= n >= least ? from : 0;
            return to;
          }};
}

TEST(LpeAutomaton, AgreesWithANaiveMatcher) {
  const Pattern any = atom(".", "xxxxxxxxxx------"), sharp = atom("S", "--x---xx--------");
  const Pattern wide = atom("S", "-xxx-xxx-x------"), light = atom("L", "----------xxxx--");
  const Pattern emitter = atom("L", "----------xxxxxx"), labelled = atom("<T.'a'>", "----x-x---------");
  const std::vector<std::tuple<Dialect, std::vector<Pattern>, Pattern>> dialects = {
      {Dialect::kHeckbert, {any, sharp}, emitter},
      {Dialect::kIray,
       {any, sharp, labelled, atom("[^<RD>]", "-xxxxxxxxx------")},
       atom("Le", "------------xx-x")},
      {Dialect::kOsl, {atom(".", "xxxxxxxxxxxxxxxx"), atom("S", "--x---x---------"), labelled}, light},
      {Dialect::kArnold, {wide, atom("[^D]", "-xxx-xxx-xxxxxxx")}, light},
      {Dialect::kKarma, {atom("G", "-xxx-xx--x------"), labelled}, light},
      {Dialect::kRenderMan, {any, wide, atom("S2", "---x------------")}, atom("[LO]", "----------xxxxxx")}};
  const std::vector<Symbols> paths = paths_up_to(4);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose
  int taken = 0;
  for (auto [dialect, atoms, end] : dialects) {
    atoms.push_back(atom("D", "x---x---x-------"));
    atoms.push_back(atom("R", "xxxx------------"));
    const bool has_eye = dialect == Dialect::kHeckbert || dialect == Dialect::kIray;
    for (const size_t budget : {200, 5000, 1 << 20}) {
      std::vector<Pattern> patterns;
      std::vector<Expression> expressions;
      for (int i = 0; i < 40; ++i) {
        Pattern& pattern = patterns.emplace_back(then(random_pattern(random, atoms, 3), end));
        std::string text = !has_eye ? "C" + pattern.forwards
                           : i % 2  ? "E" + pattern.forwards
                                    : pattern.backwards + "E";
        if (dialect == Dialect::kIray && i % 3 == 1) {
          text += " & ^E" + patterns[0].forwards;
          pattern.advance = [a = pattern, b = patterns[0]](const Symbols& path, uint32_t from) {
            return a.advance(path, from) & ~b.advance(path, from);
          };
        }
        expressions.push_back(parse(text, dialect));
      }
      const Automata compiled = compile(expressions, alphabet(), budget);
      for (size_t trial = 0; trial < 500; ++trial) {
        const Symbols& path = paths[trial < 100 ? trial : random() % paths.size()];
        const uint64_t mask = takers(compiled, path);
        taken += std::popcount(mask);
        for (size_t i = 0; i < patterns.size(); ++i) {
          ASSERT_EQ(mask >> i & 1, patterns[i].advance(path, 1) >> path.size()) << expressions[i].text;
        }
      }
    }
  }
  EXPECT_GT(taken, 10000);
}

TEST(LpeAutomaton, EverySetPartitionsTheBeautyInOneAutomaton) {
  const std::vector<std::string> groups = {"a", "b", "it's"};
  for (const std::string& name : built_in_set_names()) {
    std::vector<Expression> members;
    for (const Pass& pass : built_in_passes(name, groups))
      members.push_back(parse(pass.expression, pass.dialect));
    const Automata compiled = compile(members, alphabet());
    EXPECT_EQ(compiled.automata.size(), 1u) << name;
    for (const Symbols& path : paths_up_to(3)) ASSERT_EQ(std::popcount(takers(compiled, path)), 1) << name;
  }
}

TEST(LpeAutomaton, BackgroundTakesAnEnvironmentThatIsALight) {
  for (const std::string& name : built_in_pass_names()) {
    const Pass pass = built_in_passes(name).at(0);
    const bool taken = matches(parse(pass.expression, pass.dialect), parse_path("C Le"));
    if (name == "background" || name == "emission") {
      EXPECT_EQ(taken, name == "background");
    }
  }
}

TEST(LpeAutomaton, IsMinimalInStatesAndClasses) {
  const Automaton automaton = compile(std::array{parse("E(D|G|S)*(DD)*.{0,9}L")}, alphabet()).automata.at(0);
  EXPECT_EQ(automaton.states, 2u);
  EXPECT_EQ(automaton.scatter_classes, 1u);
  EXPECT_EQ(automaton.terminal_classes, 1u);
}

TEST(LpeAutomaton, RefusesOnlyWhatExplodesByItself) {
  for (const char* text : {"L.{30}D.*E", "C((.{1024}){1024}){1024}L", "C((.{0,1024}){0,99})*D.{99}L"}) {
    const std::array expressions = {parse(text)};
    EXPECT_THROW(compile(expressions, alphabet()), Error) << text;
  }
  const std::array large = {parse("E.*D.{10}L"), parse("E.*T.{10}L"), parse("E.{1024}L"),
                            parse("L.*D.{30}E")};
  EXPECT_GT(compile(large, alphabet()).automata.size(), 1u);
}

}  // namespace
}  // namespace lambent::lpe
