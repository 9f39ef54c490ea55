#pragma once

// TOML as a plain tree that remembers its lines. This keeps toml++ to one translation unit.

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/diagnostics.h"

namespace lambent::native {

// Numbers that a program holds, row after row.
struct Array {
  std::variant<const float*, const double*, const int64_t*, const int32_t*, const uint32_t*, const uint8_t*>
      numbers;
  std::vector<size_t> shape;
};

// Each `as_` function throws an Error that says what was expected, if the value is something else.
struct Value {
  enum class Kind : uint8_t { kBool, kNumber, kText, kList, kTable, kArray };

  Kind kind = Kind::kTable;
  std::string key;  // The items of a list have the list's.
  double number = 0;
  std::string text;
  std::vector<Value> items;  // Of a list or a table, in the order of the file.
  const std::string* file = nullptr;
  int line = 0;
  const Array* array = nullptr;  // See `hold`.

  Location location() const { return {*file, line}; }
  // The value on one line, cut short if it is long.
  std::string excerpt() const;
  const Value* find(std::string_view name) const;
  [[noreturn]] void expected(std::string_view what) const;

  bool as_bool() const;
  double as_number() const;
  uint32_t as_whole() const;
  const std::string& as_text() const;
  std::span<const Value> as_list() const;
  std::span<const Value> as_table() const;
  // A list of as many numbers as one of `counts`.
  std::vector<double> as_numbers(std::initializer_list<size_t> counts) const;
  // The items of a list, or else the value itself.
  std::span<const Value> one_or_more() const { return kind == Kind::kList ? items : std::span(this, 1); }

  // Becomes `numbers`, which must outlive it. A few numbers become a list as well. More are of Kind::kArray,
  // which only the two functions below can read.
  void hold(const Array& numbers);
  // Of a list or an array. An array's rows pass through one Value, so that a large mesh is not copied.
  size_t count() const;
  void for_each(const std::function<void(const Value& item)>& visit) const;
};

// `file` is the name for messages, and must outlive the result. Throws Error.
Value parse_toml(std::string_view text, const std::string& file);

// As a TOML string. Text that is not UTF-8, which TOML cannot hold, is taken for Latin-1.
std::string toml_string(std::string_view text);

// A table that notes which keys were asked for, so that it can refuse the rest.
class Table {
 public:
  explicit Table(const Value& value);

  const Value& value() const { return value_; }
  bool has(std::string_view key) const { return value_.find(key) != nullptr; }
  // Null if the key is absent or does not apply. `key` must outlive the table.
  const Value* take(std::string_view key, bool applies = true);
  const Value& require(std::string_view key);
  // Throws Error if more than one of these is present. Returns whether one is.
  bool at_most_one_of(std::initializer_list<std::string_view> keys) const;
  // Throws Error for a key that was never taken. `what` is, say, "a diffuse material".
  void refuse_the_rest(std::string_view what) const;

 private:
  const Value& value_;
  std::set<std::string_view> applicable_;
  std::set<std::string_view> inapplicable_;
};

}  // namespace lambent::native
