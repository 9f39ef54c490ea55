#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lambent {

// The number that the Cryptomatte specification gives a name.
float cryptomatte_id(std::string_view name);

// A whole number from 1 to 2^24 - 1, which a float holds exactly, for each of these distinct names. It
// comes from the name alone, unless two names would share one.
std::vector<float> integer_ids(std::span<const std::string> names);

}  // namespace lambent
