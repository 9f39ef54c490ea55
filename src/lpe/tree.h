// What every dialect is parsed into: a regular expression over tests of one event, camera first.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "lpe/event.h"

namespace lambent::lpe {

template <class... Enum>
constexpr uint32_t bits(Enum... values) {
  return ((1u << static_cast<int>(values)) | ...);
}

constexpr uint32_t kScatterTypes = bits(Type::kReflect, Type::kTransmit, Type::kVolume);
constexpr uint32_t kLightTypes =
    bits(Type::kPointLight, Type::kAreaLight, Type::kDirectionalLight, Type::kEnvironmentLight);
constexpr uint32_t kEmitterTypes = kLightTypes | bits(Type::kObject, Type::kBackground);

struct Test {
  enum class Kind { kAll, kAny, kNone, kType, kMode, kLobe, kLabel, kHoldout, kSeenDirectly };
  Kind kind = Kind::kAll;
  uint32_t mask = 0;  // bits of types or modes, or a lobe number
  std::string label{};
  std::vector<Test> parts{};
  std::string words{};  // for `explain`; empty if there is nothing to say

  // RenderMan has another name for an emitter that directly follows the camera.
  bool accepts(const Event& event, bool seen_directly) const;
};

Test type_test(uint32_t types, std::string words = {});
Test mode_test(uint32_t modes, std::string words);
Test label_test(const std::string& label);
Test all_of(std::vector<Test> parts);
Test any_of(std::vector<Test> parts);
Test none_of(std::vector<Test> parts);

// The meaning of R, T, V, D, G and S, on which the dialects build.
Test scatter_test(char letter);

struct Node;
using Tree = std::shared_ptr<const Node>;

struct Node {
  // kNot and kAnd apply to whole paths, so only they and kChoice may stand above them.
  enum class Kind { kEvent, kSequence, kChoice, kRepeat, kNot, kAnd };
  static constexpr int kUnbounded = -1;

  Kind kind = Kind::kEvent;
  std::vector<Tree> parts{};
  Test test{};
  int least = 1, most = 1;
  char role = 's';     // 's' scatter; else an end of the path, which iray divides into 'E' and 'L'
  bool whole = false;  // holds a kNot or kAnd
  size_t size = 1, depth = 1;
};

Tree event_node(Test test, char role = 's');
// A sequence, choice or intersection of one part is that part.
Tree join(Node::Kind kind, std::vector<Tree> parts);
Tree repeat(Tree part, int least, int most);
Tree reversed(const Tree& tree);

}  // namespace lambent::lpe
