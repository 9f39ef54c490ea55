#include "lpe/tree.h"

#include <algorithm>

namespace lambent::lpe {
namespace {

Test combine(Test::Kind kind, std::vector<Test> parts, const char* conjunction) {
  std::string words;
  for (const Test& part : parts) {
    if (!part.words.empty()) words += (words.empty() ? "" : conjunction) + part.words;
  }
  return {.kind = kind, .parts = std::move(parts), .words = std::move(words)};
}

Tree finish(Node node) {
  node.whole = node.kind == Node::Kind::kNot || node.kind == Node::Kind::kAnd;
  for (const Tree& part : node.parts) {
    node.whole |= part->whole;
    node.size += part->size;
    node.depth = std::max(node.depth, part->depth + 1);
  }
  return std::make_shared<const Node>(std::move(node));
}

}  // namespace

bool Test::accepts(const Event& event, bool seen_directly) const {
  const auto holds = [&](const Test& part) { return part.accepts(event, seen_directly); };
  switch (kind) {
    case Kind::kAll:
      return std::ranges::all_of(parts, holds);
    case Kind::kAny:
      return std::ranges::any_of(parts, holds);
    case Kind::kNone:
      return std::ranges::none_of(parts, holds);
    case Kind::kType:
      return (mask & bits(event.type)) != 0;
    case Kind::kMode:
      return (mask & bits(event.mode)) != 0;
    case Kind::kLobe:
      return static_cast<int>(mask) == event.lobe;
    case Kind::kLabel:
      return std::ranges::find(event.labels, label) != event.labels.end();
    case Kind::kHoldout:
      return event.holdout;
    case Kind::kSeenDirectly:
      return seen_directly;
  }
  return false;
}

Test type_test(uint32_t types, std::string words) {
  return {.kind = Test::Kind::kType, .mask = types, .words = std::move(words)};
}

Test mode_test(uint32_t modes, std::string words) {
  return {.kind = Test::Kind::kMode, .mask = modes, .words = std::move(words)};
}

Test label_test(const std::string& label) {
  return {.kind = Test::Kind::kLabel, .label = label, .words = "labelled '" + label + "'"};
}

Test all_of(std::vector<Test> parts) { return combine(Test::Kind::kAll, std::move(parts), " and "); }

Test any_of(std::vector<Test> parts) {
  Test test = combine(Test::Kind::kAny, std::move(parts), " or ");
  if (test.parts.size() > 1) test.words = "(" + test.words + ")";
  return test;
}

Test none_of(std::vector<Test> parts) {
  Test test = any_of(std::move(parts));
  test.kind = Test::Kind::kNone;
  test.words = "not " + (test.words.empty() ? "anything" : test.words);
  return test;
}

Test scatter_test(char letter) {
  switch (letter) {
    case 'R':
      return type_test(bits(Type::kReflect), "reflected");
    case 'T':
      return type_test(bits(Type::kTransmit), "transmitted");
    case 'V':
      return type_test(bits(Type::kVolume), "in a volume");
    case 'D':
      return mode_test(bits(Mode::kDiffuse), "diffuse");
    case 'G':
      return mode_test(bits(Mode::kGlossy), "glossy");
    default:
      return mode_test(bits(Mode::kSharp), "sharp");
  }
}

Tree event_node(Test test, char role) { return finish({.test = std::move(test), .role = role}); }

Tree join(Node::Kind kind, std::vector<Tree> parts) {
  if (parts.size() == 1 && kind != Node::Kind::kNot) return parts[0];
  return finish({.kind = kind, .parts = std::move(parts)});
}

Tree repeat(Tree part, int least, int most) {
  return finish({.kind = Node::Kind::kRepeat, .parts = {std::move(part)}, .least = least, .most = most});
}

Tree reversed(const Tree& tree) {
  Node node = *tree;
  for (Tree& part : node.parts) part = reversed(part);
  if (node.kind == Node::Kind::kSequence) std::ranges::reverse(node.parts);
  return std::make_shared<const Node>(std::move(node));
}

}  // namespace lambent::lpe
