#pragma once

#include <string>

namespace lambent::testing {

// As they lie in memory, one after another.
template <class... T>
std::string bytes_of(T... values) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  return bytes;
}

}  // namespace lambent::testing
