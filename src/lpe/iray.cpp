// The iray dialect, and heckbert as iray less labels, light kinds, I, names and set operators.
#include <map>

#include "base/diagnostics.h"
#include "base/text.h"
#include "lpe/reader.h"

namespace lambent::lpe {
namespace {

using Kind = Node::Kind;

// Names can double an expression at each use.
constexpr size_t kMostNodes = 20000;
constexpr size_t kDeepestTree = 256;

// The outlines of a tree's matches, such as "EsL": roles in order, with a run of scatter events as one.
using Shapes = std::set<std::string>;

Shapes concatenate(const Shapes& heads, const Shapes& tails) {
  Shapes shapes;
  for (const std::string& head : heads) {
    for (const std::string& tail : tails) {
      const std::string shape = head + tail.substr(head.ends_with('s') && tail.starts_with('s') ? 1 : 0);
      shapes.insert(shape.size() > 3 ? "too long" : shape);
    }
  }
  return shapes;
}

Shapes shapes_of(const Node& node) {
  if (node.kind == Kind::kEvent) return {std::string(1, node.role)};
  Shapes shapes, run = {""};
  if (node.kind == Kind::kRepeat) {
    // Whatever more repeats would make invalid, two already do.
    const Shapes once = shapes_of(*node.parts[0]);
    const int most = node.most == Node::kUnbounded ? 2 : std::min(node.most, 2);
    for (int count = 0; count <= most; ++count, run = concatenate(run, once)) {
      if (count >= std::min(node.least, 2)) shapes.insert(run.begin(), run.end());
    }
    return shapes;
  }
  for (const Tree& part : node.parts) {
    if (node.kind == Kind::kChoice) {
      shapes.merge(shapes_of(*part));
    } else {
      run = concatenate(run, shapes_of(*part));
    }
  }
  return node.kind == Kind::kChoice ? shapes : run;
}

class IrayParser {
 public:
  explicit IrayParser(Reader& reader) : in_(reader), iray_(reader.dialect() == Dialect::kIray) {}

  std::vector<Expression> outputs() {
    std::vector<Expression> outputs = {output()};
    while (iray_ && in_.take(",")) outputs.push_back(output());
    if (!in_.at_end()) in_.fail_on_next_token();
    return outputs;
  }

 private:
  // What stands at one position between angle brackets. `field` is 'E' eye, 'I' irradiance, 'L' light,
  // 't' type, 'm' mode, 'l' label or '.'.
  struct Slot {
    Test test;
    char field;
  };

  Expression output() {
    if (iray_) {
      const size_t start = in_.position();
      if (in_.take_word_before('=').empty() && in_.take("result ")) in_.take_word_before('=');
      const std::string_view head = in_.since(start);
      if (!head.empty() && head.find("lpexpr") == std::string_view::npos) {
        in_.fail(start, "only \"lpexpr=\" or \"result lpexpr=\" may stand in front");
      }
    }
    const size_t start = in_.position();
    const std::string name(iray_ ? in_.take_word_before(':') : "");
    if (name == "lpe") in_.fail(start, "\"lpe:\" belongs to renderman");
    if (!name.empty() && is_one_of(name[0], "ELIRTVDGS")) {
      in_.fail(start, "a name must not begin with the letter of an event; use lower case");
    }
    const Tree paths = whole_paths();
    if (!name.empty() && !names_.emplace(name, paths).second) in_.fail(start, "this name is already defined");
    Tree alpha;
    std::string alpha_text;
    if (iray_ && in_.take(";")) {
      const size_t alpha_start = in_.position();
      in_alpha_ = true;
      alpha = whole_paths();
      in_alpha_ = false;
      alpha_text = in_.since(alpha_start);
    }
    Expression expression = in_.expression();
    expression.name = name;
    expression.paths = paths;
    expression.alpha = alpha;
    expression.alpha_text = alpha_text;
    return expression;
  }

  Tree whole_paths() {
    const size_t start = in_.position();
    return camera_first(intersection(), start);
  }

  Tree camera_first(const Tree& tree, size_t start) {
    if (tree->size > kMostNodes || tree->depth > kDeepestTree) {
      in_.fail(start, "this is too large with its names written out; split it into several passes");
    }
    if (tree->kind == Kind::kChoice) {
      std::vector<Tree> parts = tree->parts;
      for (Tree& part : parts) part = camera_first(part, start);
      return join(Kind::kChoice, std::move(parts));
    }
    if (tree->whole) return tree;
    bool forwards = false, backwards = false;
    for (const std::string& shape : shapes_of(*tree)) {
      if (shape == "EL" || shape == "EsL" || (in_alpha_ && (shape == "E" || shape == "Es"))) {
        forwards = true;
      } else if (shape == "LE" || shape == "LsE" || (in_alpha_ && shape == "sE")) {
        backwards = true;
      } else {
        in_.fail(start, "every match needs exactly one eye E and one light L, at opposite ends, as in L.*E");
      }
    }
    if (!backwards) return tree;
    return forwards ? join(Kind::kChoice, {tree, reversed(tree)}) : reversed(tree);
  }

  Tree intersection() {
    const size_t start = in_.position();
    Tree first = alternatives();
    if (!iray_ || in_.peek() != '&') return first;
    std::vector<Tree> parts = {camera_first(first, start)};
    while (in_.take("&")) {
      const size_t next = in_.position();
      parts.push_back(camera_first(alternatives(), next));
    }
    return join(Kind::kAnd, std::move(parts));
  }

  Tree alternatives() {
    const size_t start = in_.position();
    int complements = 0;
    while (iray_ && in_.take("^")) ++complements;
    std::vector<Tree> parts = {sequence()};
    while (in_.take("|")) parts.push_back(sequence());
    Tree tree = join(Kind::kChoice, std::move(parts));
    if (complements > 0) tree = camera_first(tree, start);
    return complements % 2 == 1 ? join(Kind::kNot, {tree}) : tree;
  }

  Tree sequence() {
    std::vector<Tree> parts;
    bool whole = false;
    do {
      const size_t start = in_.position();
      whole |= in_.peek() == '$';
      parts.push_back(in_.take_quantifier(primary()));
      whole |= parts.back()->whole;
      if (whole && parts.size() > 1) in_.fail(start, "'^', '&' and names work on whole paths only");
    } while (!in_.at_end() && !is_one_of(in_.peek(), iray_ ? "|&),;" : "|)"));
    return join(Kind::kSequence, std::move(parts));
  }

  Tree primary() {
    const size_t start = in_.position();
    if (in_.take("(")) {
      Tree group;
      in_.until_closed(start, ')', [&] {
        if (group) in_.fail_on_next_token();
        group = intersection();
      });
      return group;
    }
    if (iray_ && in_.take("$")) return named(start);
    if (!in_.take("[")) return node_of(event());
    const bool negated = in_.take("^");
    std::vector<Tree> members;
    in_.until_closed(start, ']', [&] { members.push_back(node_of(event())); });
    if (!negated) return join(Kind::kChoice, std::move(members));
    std::vector<Test> tests;
    for (const Tree& member : members) {
      if (member->role == 'E' || member->role != members[0]->role) {
        in_.fail(start, "a negated set holds either lights or scatter events");
      }
      tests.push_back(member->test);
    }
    return node_of({none_of(std::move(tests)), members[0]->role});
  }

  Tree named(size_t start) {
    const std::string name(in_.take_word());
    if (const auto found = names_.find(name); found != names_.end()) return found->second;
    std::vector<std::string> known;
    known.reserve(names_.size());
    for (const auto& entry : names_) known.push_back(entry.first);
    in_.fail(start, fmt::format("no earlier output is named '{}'{}", name, did_you_mean(name, known)));
  }

  static Tree node_of(Slot slot) {
    if (is_one_of(slot.field, "EI")) return event_node(std::move(slot.test), 'E');
    const bool light = slot.field == 'L';
    return event_node(all_of({type_test(light ? kEmitterTypes : kScatterTypes), std::move(slot.test)}),
                      light ? 'L' : 's');
  }

  Slot event() {
    const size_t start = in_.position();
    if (!in_.take("<")) return symbol();
    std::vector<Test> tests;
    char head = '\0';
    std::string_view fields;  // that may still come
    in_.until_closed(start, '>', [&] {
      const size_t at = in_.position();
      Slot next = slot();
      if (head == '\0') {
        head = next.field;
        fields = head == 'L' ? "Llm." : head == 'I' ? "Il" : head == 'E' ? "E" : "tml";
      }
      if (head == 'L' && fields.starts_with('l') && next.field == 'm') fields.remove_prefix(1);
      if (fields.empty() || (next.field != '.' && next.field != fields[0])) {
        in_.fail(at, "the fields must come as <type mode 'label'>, or <light 'label' mode>");
      }
      fields.remove_prefix(1);
      tests.push_back(std::move(next.test));
    });
    return {all_of(std::move(tests)), head};
  }

  Slot slot() {
    const size_t start = in_.position();
    if (!in_.take("[")) return symbol();
    const bool negated = in_.take("^");
    std::vector<Test> tests;
    char field = '\0';
    in_.until_closed(start, ']', [&] {
      Slot member = symbol();
      if (field != '\0' && member.field != field) in_.fail(start, "this set mixes different fields");
      field = member.field;
      tests.push_back(std::move(member.test));
    });
    if (negated && is_one_of(field, "EI")) in_.fail(start, "the eye cannot be negated");
    return {negated ? none_of(std::move(tests)) : any_of(std::move(tests)), field};
  }

  Slot symbol() {
    if (iray_ && in_.peek() == '\'') return {in_.take_label(), 'l'};
    if (in_.take(".")) return {Test{}, '.'};
    if (in_.take("E")) return {type_test(bits(Type::kCamera), "the camera"), 'E'};
    if (iray_ && in_.take("I")) return {type_test(0, "an irradiance probe"), 'I'};
    if (in_.peek() == 'L') return {light(), 'L'};
    if (in_.take("S")) return {mode_test(bits(Mode::kSharp, Mode::kStraight), "sharp"), 'm'};
    const char letter = in_.take_one_of("RTVDG");
    if (letter == '\0') in_.fail_on_next_token();
    return {scatter_test(letter), is_one_of(letter, "DG") ? 'm' : 't'};
  }

  Test light() {
    const size_t start = in_.position();
    in_.take("L");
    switch (in_.take_one_of(iray_ ? "paem" : "")) {
      case 'p':
        return type_test(bits(Type::kPointLight), "a point or spot light");
      case 'a':
        return type_test(bits(Type::kAreaLight, Type::kObject), "an emissive surface");
      case 'e':
        return type_test(bits(Type::kDirectionalLight, Type::kEnvironmentLight, Type::kBackground),
                         "the environment");
      case 'm':
        if (in_.take("s") && !in_alpha_)
          in_.fail(start, "Lms may stand only in the alpha expression, after ';'");
        return type_test(0, "a matte lookup");
      default:
        return type_test(kEmitterTypes, "an emitter");
    }
  }

  Reader& in_;
  bool iray_;
  bool in_alpha_ = false;
  std::map<std::string, Tree> names_;
};

}  // namespace

std::vector<Expression> read_iray(Reader& reader) { return IrayParser(reader).outputs(); }

}  // namespace lambent::lpe
