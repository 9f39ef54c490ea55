// The osl dialect, its variants arnold and karma, and renderman, which has the same grammar.
#include <map>

#include "base/diagnostics.h"
#include "base/text.h"
#include "lpe/reader.h"

namespace lambent::lpe {
namespace {

using Kind = Node::Kind;
using PrefixTable = std::map<std::string, bool Prefixes::*>;

const PrefixTable kOslPrefixes = {{"unoccluded", &Prefixes::unoccluded}, {"shadow", &Prefixes::shadows}};
const PrefixTable kRenderManPrefixes = {{"unoccluded", &Prefixes::unoccluded},
                                        {"shadows", &Prefixes::shadows},
                                        {"holdouts", &Prefixes::holdouts},
                                        {"noclamp", &Prefixes::no_clamp},
                                        {"nothruput", &Prefixes::no_throughput},
                                        {"overwrite", &Prefixes::overwrite},
                                        {"noinfinitecheck", &Prefixes::no_infinite_check}};

const std::map<std::string, std::string_view> kRenderManNames = {
    {"emission", "CO"},
    {"diffuse", "CDL"},
    {"indirectdiffuse", "C<RD>([DS]+L)|([DS]*O)"},
    {"specular", "CSL"},
    {"indirectspecular", "C<RS>([DS]+L)|([DS]*O)"},
    {"subsurface", "C<TD>([DS]+L)|([DS]*O)"},
    {"refraction", "C<TS>([DS]+L)|([DS]*O)"},
    {"caustics", "CDS+L"},
    {"shadowcollector", "shadows;C<.[DS]'collector'>L"},
    {"reflectioncollector", "C<RS'collector'>([DS]+L)|([DS]*O)"}};

constexpr uint32_t kCameraType = bits(Type::kCamera);
constexpr uint32_t kSpecularModes = bits(Mode::kGlossy, Mode::kSharp, Mode::kStraight);
// The lights that RenderMan calls O when the camera sees them.
constexpr uint32_t kVisibleLights = bits(Type::kAreaLight, Type::kEnvironmentLight, Type::kBackground);

Tree paths_with_holdout() {
  const Tree anything = repeat(event_node({}), 0, Node::kUnbounded);
  const Tree holdout = event_node({.kind = Test::Kind::kHoldout, .words = "on a holdout"});
  return join(Kind::kSequence, {anything, holdout, anything});
}

class OslParser {
 public:
  explicit OslParser(Reader& reader) : in_(reader), renderman_(reader.dialect() == Dialect::kRenderMan) {}

  Expression expression(Prefixes prefixes) {
    if (renderman_ && in_.take("color") && in_.peek() != 'l') in_.fail(0, "\"lpe:\" must follow \"color\"");
    if (in_.take("lpe:") && !renderman_) in_.fail(0, "\"lpe:\" belongs to renderman");
    if (!renderman_) prefixes.invert = in_.take("!");
    for (size_t at = in_.position();; at = in_.position()) {
      const std::string word(in_.take_word_before(';'));
      if (word.empty()) break;
      if (!renderman_ && !kOslPrefixes.contains(word) && kRenderManPrefixes.contains(word)) {
        in_.fail(at, fmt::format("the prefix '{}' belongs to renderman", word));
      }
      prefixes.*look_up(renderman_ ? kRenderManPrefixes : kOslPrefixes, word, at, "prefix") = true;
    }
    const size_t start = in_.position();
    if (renderman_ && in_.peek() >= 'a' && in_.peek() <= 'z') {
      if (const std::string name(in_.take_word_before('\0')); !name.empty()) {
        Reader built_in(look_up(kRenderManNames, name, start, "built-in name"), Dialect::kRenderMan);
        Expression result = OslParser(built_in).expression(prefixes);
        result.text = in_.expression().text;
        return result;
      }
    }
    std::vector<Tree> parts = {alternatives()};
    while (!in_.at_end()) parts.push_back(alternatives());
    if (renderman_ && !has_camera_) in_.fail(start, "the camera is missing; begin with C");
    Expression result = in_.expression();
    result.prefixes = prefixes;
    result.paths = join(Kind::kSequence, std::move(parts));
    if (prefixes.holdouts) result.paths = join(Kind::kAnd, {result.paths, paths_with_holdout()});
    return result;
  }

 private:
  // Positions between angle brackets. Every position from kLabel on holds a label.
  enum Field { kType, kMode, kLabel, kAlone };

  template <class Value>
  Value look_up(const std::map<std::string, Value>& table, const std::string& word, size_t at,
                std::string_view what) {
    if (const auto found = table.find(word); found != table.end()) return found->second;
    std::vector<std::string> known;
    known.reserve(table.size());
    for (const auto& entry : table) known.push_back(entry.first);
    in_.fail(at, fmt::format("'{}' is not a {} of this dialect{}", word, what, did_you_mean(word, known)));
  }

  // "|" joins just the items on either side of it.
  Tree alternatives() {
    std::vector<Tree> parts = {item()};
    while (in_.take("|")) parts.push_back(item());
    return join(Kind::kChoice, std::move(parts));
  }

  Tree item() { return in_.take_quantifier(primary()); }

  Tree primary() {
    const size_t start = in_.position();
    std::vector<Tree> parts;
    named_types_ = 0;
    if (in_.take("(")) {
      in_.until_closed(start, ')', [&] { parts.push_back(alternatives()); });
      return join(Kind::kSequence, std::move(parts));
    }
    if (in_.take("[")) {
      if (in_.peek() == '^') return node_of(set(start, kAlone));
      in_.until_closed(start, ']', [&] { parts.push_back(item()); });
      return join(Kind::kChoice, std::move(parts));
    }
    if (!in_.take("<")) return node_of(symbol(kAlone));
    std::vector<Test> slots;
    in_.until_closed(start, '>', [&] {
      const auto field = static_cast<Field>(std::min<size_t>(slots.size(), kLabel));
      const size_t at = in_.position();
      slots.push_back(in_.take("[") ? set(at, field) : symbol(field));
    });
    return node_of(all_of(std::move(slots)));
  }

  // Wildcards and negations reach some types only; the others must be named.
  Tree node_of(Test test) {
    const uint32_t reach = renderman_ ? kScatterTypes : kScatterTypes | kEmitterTypes | kCameraType;
    if (test.words.empty() && !renderman_) test.words = "of any kind, even an emitter";
    has_camera_ |= (named_types_ & kCameraType) != 0;
    const bool ends = (named_types_ & ~bits(Type::kUser)) != 0;
    return event_node(all_of({type_test(reach | named_types_), std::move(test)}), ends ? 'L' : 's');
  }

  Test set(size_t start, Field field) {
    const bool negated = in_.take("^");
    const uint32_t named_before = named_types_;
    std::vector<Test> members;
    in_.until_closed(start, ']', [&] { members.push_back(symbol(field)); });
    if (!negated) return any_of(std::move(members));
    named_types_ = named_before;
    return none_of(std::move(members));
  }

  // Positions are strict: a symbol in another's position is legal and never matches.
  Test symbol(Field field) {
    const auto only_in = [&](Field own, Test test) {
      return field == own || field == kAlone ? std::move(test) : type_test(0, "impossible");
    };
    if (in_.take(".")) return {};
    if (in_.peek() == '\'') return only_in(kLabel, in_.take_label());
    if (const char letter = in_.take_one_of("RTV")) return only_in(kType, scatter_test(letter));
    if (const char letter = in_.take_one_of(renderman_ ? "CLO" : "CLOBA")) return only_in(kType, end(letter));
    const size_t start = in_.position();
    if (const char letter = in_.take_one_of(renderman_ ? "DSU" : "DGSs")) {
      return only_in(kMode, all_of({mode(letter), lobe(letter, start)}));
    }
    if (renderman_ || !in_.take("x")) in_.fail_on_next_token();
    if (field == kAlone) in_.fail(start, "the mode x may stand only between < and >");
    return only_in(kMode, type_test(~kScatterTypes));
  }

  Test named(uint32_t types, std::string words) {
    named_types_ |= types;
    return type_test(types, std::move(words));
  }

  Test end(char letter) {
    if (letter == 'C') return named(kCameraType, "the camera");
    if (letter == 'B') return named(bits(Type::kBackground), "a background that is not a light");
    if (letter == 'A') return named(bits(Type::kAlbedo), "the albedo");
    const bool light = letter == 'L';
    if (!renderman_) {
      return light ? named(kLightTypes, "a light") : named(bits(Type::kObject), "an emissive object");
    }
    const Test visible = all_of({named(kVisibleLights, ""), {.kind = Test::Kind::kSeenDirectly}});
    Test test = light ? all_of({named(kLightTypes | kVisibleLights, ""), none_of({visible})})
                      : any_of({named(bits(Type::kObject), ""), visible});
    test.words = light ? "a light that is not seen directly" : "an emissive object or a light seen directly";
    return test;
  }

  Test mode(char letter) {
    if (letter == 'U') return named(bits(Type::kUser), "a user lobe");
    Test test = letter == 's' ? mode_test(bits(Mode::kStraight), "straight through") : scatter_test(letter);
    if (letter == 'S' && (renderman_ || in_.dialect() == Dialect::kArnold)) {
      test = mode_test(kSpecularModes, "not diffuse");
    } else if (letter == 'G' && in_.dialect() == Dialect::kKarma) {
      test = mode_test(bits(Mode::kGlossy, Mode::kSharp), "glossy or sharp");
    }
    return all_of({type_test(kScatterTypes), std::move(test)});
  }

  Test lobe(char letter, size_t start) {
    const std::optional<int> number = renderman_ ? in_.take_number() : std::nullopt;
    if (!number) return {};
    if (*number < 1 || *number > lobe_count(letter)) {
      in_.fail(start, fmt::format("the lobes of {} are numbered 1 to {}", letter, lobe_count(letter)));
    }
    return {.kind = Test::Kind::kLobe,
            .mask = static_cast<uint32_t>(*number),
            .words = fmt::format("lobe {}", *number)};
  }

  Reader& in_;
  bool renderman_;
  bool has_camera_ = false;
  uint32_t named_types_ = 0;  // by the event being read
};

}  // namespace

Expression read_osl(Reader& reader) { return OslParser(reader).expression({}); }

}  // namespace lambent::lpe
