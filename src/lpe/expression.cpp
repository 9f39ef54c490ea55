#include "lpe/expression.h"

#include <algorithm>
#include <array>

#include "base/diagnostics.h"
#include "base/text.h"
#include "lpe/reader.h"

namespace lambent::lpe {
namespace {

constexpr size_t kLongestText = 16384;
const std::array<std::string, 6> kDialectNames = {"heckbert", "iray", "osl", "renderman", "arnold", "karma"};

// Empty if the text could be osl or renderman.
std::optional<Dialect> detect(std::string_view text) {
  std::string bare;  // less labels, names and prefixes
  bool renderman = false, iray = false, osl = false;
  for (size_t i = 0; i < text.size();) {
    if (text[i] == '\'') {
      for (++i; i < text.size() && text[i] != '\''; ++i) i += text[i] == '\\' ? 1 : 0;
      ++i;
      continue;
    }
    const std::string_view word = word_at(text, i);
    if (word.empty()) {
      bare += text[i++];
      continue;
    }
    i += word.size();
    const size_t after = text.find_first_not_of(kSpaces, i);
    const char next = after == std::string_view::npos ? '\0' : text[after];
    if (word == "lpe" && next == ':') {
      renderman = true;
    } else if (next == ':' || next == '=' || bare.ends_with('$')) {
      iray = true;
    } else if (next == ';' && word[0] >= 'a') {
      osl |= word == "shadow";
      renderman |= word != "shadow" && word != "unoccluded";
    } else {
      bare += word;
    }
  }
  const auto has = [&](std::string_view any) { return bare.find_first_of(any) != std::string::npos; };
  for (size_t i = 1; i < bare.size(); ++i) {
    renderman |= is_digit(bare[i]) && is_one_of(bare[i - 1], "DS");
  }
  if (renderman || has("U")) return Dialect::kRenderMan;
  if (iray || has("$&EI") || !has("C")) return Dialect::kIray;
  if (osl || has("GsxBA!")) return Dialect::kOsl;
  return std::nullopt;
}

}  // namespace

std::string to_string(Dialect dialect) { return kDialectNames.at(static_cast<size_t>(dialect)); }

Dialect parse_dialect(std::string_view name) {
  const auto found = std::ranges::find(kDialectNames, lower_case(name));
  if (found != kDialectNames.end()) return static_cast<Dialect>(found - kDialectNames.begin());
  throw Error("'{}' is not one of the dialects heckbert, iray, osl, renderman, arnold and karma{}", name,
              did_you_mean(name, kDialectNames));
}

std::vector<Expression> parse_outputs(std::string_view text, std::optional<Dialect> dialect) {
  if (text.size() > kLongestText) {
    throw Error("a light path expression of {} bytes is past the limit of {}; split it into several passes",
                text.size(), kLongestText);
  }
  if (!dialect) dialect = detect(text);
  Reader reader(text, dialect.value_or(Dialect::kOsl));
  const bool iray_family = dialect == Dialect::kIray || dialect == Dialect::kHeckbert;
  std::vector<Expression> outputs = iray_family ? read_iray(reader) : std::vector{read_osl(reader)};
  outputs.back().ambiguous = !dialect;
  return outputs;
}

Expression parse(std::string_view text, std::optional<Dialect> dialect) {
  return std::move(parse_outputs(text, dialect).back());
}

}  // namespace lambent::lpe
