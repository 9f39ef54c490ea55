#pragma once

#include <cstdint>
#include <string>

namespace lambent::testing {

// The sample with one thing wrong: it is cut short, a number lies, a name is another's, or a line or a word
// is missing or doubled. The same on every machine.
std::string mutated(std::string sample, uint32_t seed);

}  // namespace lambent::testing
