#include "formats/ply/header.h"

#include <array>

#include "base/text.h"

namespace lambent::ply {
namespace {

// Both names of each Type, in its order.
constexpr std::array<std::array<std::string_view, 2>, 10> kTypeNames{{{"char", "int8"},
                                                                      {"uchar", "uint8"},
                                                                      {"short", "int16"},
                                                                      {"ushort", "uint16"},
                                                                      {"int", "int32"},
                                                                      {"uint", "uint32"},
                                                                      {"long", "int64"},
                                                                      {"ulong", "uint64"},
                                                                      {"float", "float32"},
                                                                      {"double", "float64"}}};

bool take_word(LineScanner& in, std::string_view word) {
  if (lower_case(in.peek_word()) != word) return false;
  in.word();
  return true;
}

Type read_type(LineScanner& in) {
  for (size_t i = 0; i < kTypeNames.size(); ++i) {
    if (take_word(in, kTypeNames[i][0]) || take_word(in, kTypeNames[i][1])) return static_cast<Type>(i);
  }
  in.fail_expecting("a type such as float, int or uchar");
}

std::optional<std::endian> read_byte_order(LineScanner& in) {
  if (take_word(in, "ascii")) return std::nullopt;
  if (take_word(in, "binary_little_endian")) return std::endian::little;
  if (take_word(in, "binary_big_endian")) return std::endian::big;
  in.fail_expecting("ascii, binary_little_endian or binary_big_endian");
}

Property read_property(LineScanner& in) {
  Property property;
  if (take_word(in, "list")) property.length_type = read_type(in);
  property.type = read_type(in);
  property.name = lower_case(in.word());
  return property;
}

void check_counts(const Header& header, size_t bytes) {
  size_t left = header.byte_order ? bytes : bytes + 1;  // The last line of text need not be ended.
  for (const Element& element : header.elements) {
    size_t shortest_row = 0;
    for (const Property& property : element.properties) {
      const Type first = property.length_type.value_or(property.type);
      shortest_row += header.byte_order ? with_type(first, [](auto zero) { return sizeof zero; }) : 2;
    }
    if (shortest_row > 0 && element.count > left / shortest_row) {
      throw Error(
          element.location,
          "{} of '{}' do not fit in the {} bytes of data; the file is cut short or the count is wrong",
          element.count, element.name, bytes);
    }
    left -= element.count * shortest_row;
  }
}

}  // namespace

Header read_header(LineScanner& in) {
  if (!in.find_statement() || !take_word(in, "ply")) {
    throw Error(in.where(), "this is not a PLY file: it must start with 'ply', in ASCII");
  }
  Header header;
  bool has_format = false;
  for (bool ended = false; !ended; in.finish_line()) {
    if (!in.find_statement()) throw Error(in.where(), "there is no 'end_header'; the file is cut short");
    if (take_word(in, "format")) {
      header.byte_order = read_byte_order(in);
      has_format = true;
    } else if (take_word(in, "element")) {
      header.elements.push_back({lower_case(in.word()), in.where(), in.number<uint64_t>(), {}});
    } else if (take_word(in, "property")) {
      if (header.elements.empty()) throw Error(in.where(), "a property needs an 'element' line before it");
      header.elements.back().properties.push_back(read_property(in));
    } else if (take_word(in, "end_header")) {
      if (!has_format) throw Error(in.where(), "the header needs a 'format' line");
      ended = true;
    } else if (!take_word(in, "comment") && !take_word(in, "obj_info")) {
      in.fail_expecting("format, element, property, comment or end_header");
    }
  }
  check_counts(header, in.unread().size());
  return header;
}

}  // namespace lambent::ply
