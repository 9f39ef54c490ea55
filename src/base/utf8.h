#pragma once

#include <string_view>

namespace lambent {

bool is_utf8(std::string_view text);

}  // namespace lambent
