#pragma once

#include <span>
#include <string>
#include <string_view>

namespace lambent {

// ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);

// "; did you mean 'x'?" for the candidate nearest to `typed`, or "" if none is near.
std::string did_you_mean(std::string_view typed, std::span<const std::string> candidates);

}  // namespace lambent
