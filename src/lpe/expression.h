// Reading light path expressions. docs/light-path-expressions.md describes the dialects.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lpe/tree.h"

namespace lambent::lpe {

enum class Dialect { kHeckbert, kIray, kOsl, kRenderMan, kArnold, kKarma };

std::string to_string(Dialect dialect);
Dialect parse_dialect(std::string_view name);  // throws Error

// The renderer applies these to the value. `holdouts` is already part of the selection.
struct Prefixes {
  bool invert = false;  // "!": one minus the value
  bool unoccluded = false;
  bool shadows = false;
  bool holdouts = false;
  bool no_clamp = false;
  bool no_throughput = false;
  bool overwrite = false;
  bool no_infinite_check = false;
};

struct Expression {
  std::string text;  // all that was parsed, earlier outputs included
  Dialect dialect = Dialect::kOsl;
  bool ambiguous = false;  // osl was assumed, and nothing in the text rules out renderman
  std::string name{};      // iray's "name:"
  Prefixes prefixes{};
  Tree paths{};
  // Iray's paths that count as transparent, which may end without a light. Empty if not given.
  std::string alpha_text{};
  Tree alpha{};
  std::vector<std::string> labels{};  // that the text mentions, sorted, each once
};

// Detects the dialect unless one is given. Throws Error with the column, the dialect and a caret line.
// Only iray has several outputs, separated by commas; `parse` returns the last.
std::vector<Expression> parse_outputs(std::string_view text, std::optional<Dialect> dialect = {});
Expression parse(std::string_view text, std::optional<Dialect> dialect = {});

}  // namespace lambent::lpe
