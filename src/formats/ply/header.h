#pragma once

#include <bit>
#include <optional>
#include <string>
#include <vector>

#include "formats/line_scanner.h"
#include "math/lanes.h"

namespace lambent::ply {

enum class Type { kInt8, kUint8, kInt16, kUint16, kInt32, kUint32, kInt64, kUint64, kFloat32, kFloat64 };

// Calls `visit` with a zero of the C++ type.
template <class Visit>
LM_INLINE auto with_type(Type type, Visit&& visit) {
  // clang-format off
  switch (type) {
    case Type::kInt8: return visit(int8_t{});
    case Type::kUint8: return visit(uint8_t{});
    case Type::kInt16: return visit(int16_t{});
    case Type::kUint16: return visit(uint16_t{});
    case Type::kInt32: return visit(int32_t{});
    case Type::kUint32: return visit(uint32_t{});
    case Type::kInt64: return visit(int64_t{});
    case Type::kUint64: return visit(uint64_t{});
    case Type::kFloat32: return visit(float{});
    default: return visit(double{});
  }
  // clang-format on
}

struct Property {
  std::string name;  // In lower case, as an element's is.
  Type type = Type::kFloat32;
  std::optional<Type> length_type;  // Set for a list.
};

struct Element {
  std::string name;
  Location location;
  uint64_t count = 0;
  std::vector<Property> properties;
};

struct Header {
  std::optional<std::endian> byte_order;  // None for ASCII.
  std::vector<Element> elements;
};

// Leaves `in` at the start of the data, which is long enough for the counts, so that they are safe to
// allocate for. Throws Error.
Header read_header(LineScanner& in);

}  // namespace lambent::ply
