#pragma once

// Checksums would stop every changed archive at the door. These follow the layout in docs/long-renders.md,
// and share no code with the reader.

#include <string>

namespace lambent::testing {

// The header, and then each section after a line with its type and name.
std::string unpacked(const std::string& archive);

// A well-formed archive, whatever has become of that text.
std::string packed(const std::string& sections);

// With a checksum that vouches for whatever its header and directory now say.
std::string resealed(std::string archive);

}  // namespace lambent::testing
