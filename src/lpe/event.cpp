#include "lpe/event.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <sstream>

#include "base/diagnostics.h"

namespace lambent::lpe {
namespace {

constexpr std::array<std::string_view, 12> kTypeNames = {"C",  "R",  "T",  "V", "U", "Lp",
                                                         "La", "Ld", "Le", "O", "B", "A"};
constexpr std::string_view kModeLetters = "DGSs";

bool is_light(Type type) { return type >= Type::kPointLight && type <= Type::kEnvironmentLight; }
bool scatters(Type type) { return type >= Type::kReflect && type <= Type::kVolume; }

}  // namespace

Event parse_event(std::string_view word) {
  const auto refuse = [&](std::string_view cause) {
    return Error("'{}' is not an event: {}. A path looks like \"C RD TS:glass RG2 La:key\"", word, cause);
  };
  std::string_view rest = word;
  const auto take = [&](std::string_view token) {
    if (!rest.starts_with(token)) return false;
    rest.remove_prefix(token.size());
    return true;
  };
  Event event;
  if (const auto name = std::ranges::find_if(kTypeNames, take); name != kTypeNames.end()) {
    event.type = static_cast<Type>(name - kTypeNames.begin());
  } else if (take("L")) {
    event.type = Type::kAreaLight;
  } else {
    throw refuse("it must begin with one of C R T V U L O B A");
  }

  char letter = 'U';
  if (scatters(event.type) || is_light(event.type)) {
    const auto mode = std::ranges::find_if(kModeLetters, [&](const char& c) { return take({&c, 1}); });
    if (mode != kModeLetters.end()) {
      event.mode = static_cast<Mode>(mode - kModeLetters.begin());
      letter = *mode;
    } else if (scatters(event.type)) {
      throw refuse("a mode D, G, S or s must follow its type");
    }
    if (letter == 's' && event.type != Type::kTransmit) throw refuse("only T goes straight through");
  }
  if (scatters(event.type) || event.type == Type::kUser) {
    const char* begin = rest.data();
    const auto [end, status] = std::from_chars(begin, begin + rest.size(), event.lobe);
    if (status == std::errc::result_out_of_range || event.lobe < 1 || event.lobe > lobe_count(letter)) {
      throw refuse(fmt::format("its lobe must be from 1 to {}", lobe_count(letter)));
    }
    rest.remove_prefix(end - begin);
    event.holdout = take("!");
  }
  while (take(":")) {
    event.labels.emplace_back(rest.substr(0, rest.find(':')));
    if (event.labels.back().empty()) throw refuse("a label must follow ':'");
    rest.remove_prefix(event.labels.back().size());
  }
  if (!rest.empty()) throw refuse(fmt::format("'{}' is left over", rest));
  return event;
}

Path parse_path(std::string_view text) {
  Path path;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) path.push_back(parse_event(word));
  bool well_formed = path.size() >= 2;
  for (size_t i = 0; i < path.size(); ++i) {
    well_formed &= (path[i].type == Type::kCamera) == (i == 0);
    well_formed &= is_terminal(path[i].type) == (i + 1 == path.size());
  }
  if (!well_formed) {
    throw Error("the path \"{}\" must be C, any scatter events, then one of L, O, B and A, as in \"C RD La\"",
                text);
  }
  return path;
}

std::string to_string(const Event& event) {
  std::string text(kTypeNames.at(static_cast<size_t>(event.type)));
  if (scatters(event.type) || (is_light(event.type) && event.mode != Mode::kDiffuse)) {
    text += kModeLetters.at(static_cast<size_t>(event.mode));
  }
  if (event.lobe != 1 || event.type == Type::kUser) text += std::to_string(event.lobe);
  if (event.holdout) text += '!';
  for (const std::string& label : event.labels) text += ':' + label;
  return text;
}

std::string to_string(const Path& path) {
  std::string text;
  for (const Event& event : path) text += (text.empty() ? "" : " ") + to_string(event);
  return text;
}

}  // namespace lambent::lpe
