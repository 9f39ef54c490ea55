#include "lpe/explain.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "lpe/automaton.h"
#include "lpe/examples.h"

namespace lambent::lpe {
namespace {

using Kind = Node::Kind;

constexpr size_t kExampleCount = 5;

std::string times(const Node& node) {
  if (node.most == node.least) return fmt::format("exactly {}", node.least);
  if (node.most != Node::kUnbounded) return fmt::format("{} to {}", node.least, node.most);
  return node.least == 0 ? "any number" : fmt::format("{} or more", node.least);
}

std::string describe(const Node& node) {
  if (node.kind == Kind::kEvent) {
    if (node.test.words.empty()) return "any scatter event";
    return node.role == 's' ? "an event that is " + node.test.words : node.test.words;
  }
  const char* separator = node.kind == Kind::kSequence ? ", then "
                          : node.kind == Kind::kAnd    ? " and also "
                                                       : " or ";
  std::string text;
  for (const Tree& part : node.parts) {
    const bool plain = part->kind == Kind::kEvent || part->kind == Kind::kRepeat;
    text += (text.empty() ? "" : separator) + (plain ? describe(*part) : "(" + describe(*part) + ")");
  }
  if (node.kind == Kind::kRepeat) return fmt::format("{} of [{}]", times(node), text);
  return node.kind == Kind::kNot ? "all but " + text : text;
}

Tree without(const Tree& paths, const Tree& removed) {
  return join(Kind::kAnd, {paths, join(Kind::kNot, {removed})});
}

std::optional<Path> shortest(const Expression& expression, const Tree& paths,
                             std::span<const Event> alphabet) {
  const std::vector<Path> found = shortest_paths(expression, paths, alphabet, 1);
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

class Checker {
 public:
  Checker(const Expression& expression, const Location& where, Warnings& warnings)
      : expression_(expression), where_(where), warnings_(warnings) {}

  bool check_possible() {
    if (shortest(expression_, expression_.paths, example_events(expression_))) return true;
    warn("can match no path, so its pass is black");
    return false;
  }

  // For when nothing has given a more exact reason.
  void check_present(std::span<const Event> alphabet) {
    if (warned_ || shortest(expression_, expression_.paths, alphabet)) return;
    const bool needs_background =
        matches(expression_, parse_path("C B")) || matches(expression_, parse_path("C RD B"));
    warn(fmt::format("matches nothing in this scene, so its pass is black{}",
                     needs_background ? "; an environment is L unless it has is_light = false, and the pass "
                                        "'background' takes it either way"
                                      : ""));
  }

  // The textbook L(D|S)*E dates from before G.
  void check_glossy(std::span<const Event> alphabet) {
    const auto takes = [&](const char* path) { return matches(expression_, parse_path(path)); };
    const auto is_glossy = [](const Event& e) { return !is_terminal(e.type) && e.mode == Mode::kGlossy; };
    if ((expression_.dialect == Dialect::kHeckbert || expression_.dialect == Dialect::kIray) &&
        expression_.text.find('G') == std::string::npos && std::ranges::any_of(alphabet, is_glossy) &&
        takes("C RD RS RD La") && takes("C RS RD RS La") && !takes("C RG RG RG La")) {
      warn("leaves out glossy events, which are neither D nor S; add G");
    }
  }

  void check_readings(std::span<const Event> alphabet) {
    if (!expression_.ambiguous) return;
    for (const Dialect dialect : {Dialect::kRenderMan, Dialect::kArnold}) {
      Tree other;
      try {
        other = parse(expression_.text, dialect).paths;
      } catch (const Error&) {
        continue;  // so it is not in that dialect
      }
      const Tree& ours = expression_.paths;
      if (const auto path = shortest(
              expression_, join(Kind::kChoice, {without(ours, other), without(other, ours)}), alphabet)) {
        warn(fmt::format("could also be {}, which {} the path {}; name the dialect", to_string(dialect),
                         matches(expression_, *path) ? "leaves" : "takes", to_string(*path)));
        return;
      }
    }
  }

  void check_labels(std::span<const Event> alphabet) {
    std::set<std::string> used;
    for (const Event& event : alphabet) used.insert(event.labels.begin(), event.labels.end());
    const std::vector<std::string> candidates(used.begin(), used.end());
    for (const std::string& label : expression_.labels) {
      if (used.contains(label)) continue;
      warn(fmt::format("names the label '{}', which the scene does not use{}", label,
                       did_you_mean(label, candidates)));
    }
  }

  // C.*L is often taken for the beauty.
  void check_emitters(std::span<const Event> alphabet) {
    const Tree& ours = expression_.paths;
    if (shortest(expression_, without(parse("C.+L").paths, ours), example_events(expression_))) return;
    for (const auto& [paths, what] :
         {std::pair{"C.+O", "emissive objects (O)"}, {"C.+B", "background (B)"}}) {
      const Tree theirs = parse(paths).paths;
      if (shortest(expression_, theirs, alphabet) &&
          !shortest(expression_, join(Kind::kAnd, {ours, theirs}), alphabet)) {
        warn(fmt::format("leaves out the scene's {}; the beauty is C.* in osl", what));
      }
    }
  }

 private:
  void warn(std::string_view text) {
    warned_ = true;
    warnings_.add(where_, "the light path expression \"{}\", read as {}, {}", expression_.text,
                  to_string(expression_.dialect), text);
  }

  const Expression& expression_;
  const Location& where_;
  Warnings& warnings_;
  bool warned_ = false;
};

}  // namespace

std::string explain(const Expression& expression) {
  std::string text = fmt::format("Dialect: {}{}\nPaths: {}\n", to_string(expression.dialect),
                                 expression.ambiguous ? " (assumed)" : "", describe(*expression.paths));
  const Prefixes& prefixes = expression.prefixes;
  for (const auto& [given, effect] : {std::pair{prefixes.invert, "one minus the light"},
                                      {prefixes.unoccluded, "without shadowing"},
                                      {prefixes.shadows, "the light that shadows take away"},
                                      {prefixes.no_clamp, "not clamped"},
                                      {prefixes.no_throughput, "not weighted by the path's throughput"},
                                      {prefixes.overwrite, "replaced, not added to"},
                                      {prefixes.no_infinite_check, "not tested for infinity"}}) {
    if (given) text += fmt::format("Value: {}\n", effect);
  }
  if (expression.alpha) text += fmt::format("Transparent: {}\n", describe(*expression.alpha));
  const std::vector<Event> alphabet = example_events(expression);
  for (const auto& [heading, paths] :
       {std::pair{"Takes:", expression.paths}, {"Leaves:", without(parse("C.*").paths, expression.paths)}}) {
    const std::vector<Path> examples = shortest_paths(expression, paths, alphabet, kExampleCount);
    text += fmt::format("{}{}\n", heading, examples.empty() ? " nothing" : "");
    for (const Path& path : examples) text += fmt::format("  {}\n", to_string(path));
  }
  return text;
}

void check(const Expression& expression, const Location& where, Warnings& warnings) {
  // The readings nearly always differ on B, which a scene has only if it says so.
  std::vector<Event> alphabet = example_events(expression);
  std::erase_if(alphabet, [](const Event& event) { return event.type == Type::kBackground; });
  Checker checker(expression, where, warnings);
  checker.check_possible();
  checker.check_glossy(alphabet);
  checker.check_readings(alphabet);
}

void check(const Expression& expression, std::span<const Event> alphabet, const Location& where,
           Warnings& warnings) {
  Checker checker(expression, where, warnings);
  if (checker.check_possible()) checker.check_emitters(alphabet);
  checker.check_glossy(alphabet);
  checker.check_readings(alphabet);
  checker.check_labels(alphabet);
  checker.check_present(alphabet);
}

}  // namespace lambent::lpe
