#pragma once

#include <string>

#include "base/diagnostics.h"

namespace lambent {

// A pass as the user asks for it; compile/pass_list.h says what it amounts to.
struct Pass {
  std::string name;
  Location location;
  // A light path expression, the name of a built-in pass, "texture:NAME" or "attribute:NAME".
  // Empty: `name` is that of a built-in pass or set.
  std::string expression;
  std::string dialect;  // Empty: told from the text.
};

}  // namespace lambent
