#include "formats/native/document.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "math/lanes.h"
#include "scene/names.h"

namespace lambent::native {
namespace {

// Makes `value` nested lists of `shape`, with the place and key of `origin`.
void lay_out(Value& value, std::span<const size_t> shape, const Value& origin) {
  value.kind = shape.empty() ? Value::Kind::kNumber : Value::Kind::kList;
  value.key = origin.key;
  value.file = origin.file;
  value.line = origin.line;
  if (shape.empty()) return;
  value.items.resize(shape.front());
  for (Value& item : value.items) lay_out(item, shape.subspan(1), origin);
}

// Returns the first number that it did not use.
template <class T>
const T* fill(Value& value, const T* numbers) {
  if (value.kind == Value::Kind::kNumber) value.number = static_cast<double>(*numbers++);
  for (Value& item : value.items) numbers = fill(item, numbers);
  return numbers;
}

bool is_small(std::span<const size_t> shape) {
  constexpr size_t kMostListed = 256;
  size_t count = 1;
  return std::ranges::all_of(shape, [&](size_t side) {
    return side <= kMostListed && (count *= std::max<size_t>(side, 1)) <= kMostListed;
  });
}

}  // namespace

void Value::hold(const Array& numbers) {
  array = &numbers;
  kind = Kind::kArray;
  if (!is_small(numbers.shape)) return;
  lay_out(*this, numbers.shape, *this);
  std::visit([&](const auto* first) { fill(*this, first); }, numbers.numbers);
}

size_t Value::count() const { return kind == Kind::kArray ? array->shape.front() : as_list().size(); }

void Value::for_each(const std::function<void(const Value&)>& visit) const {
  if (kind != Kind::kArray) {
    for (const Value& item : as_list()) visit(item);
    return;
  }
  const auto row_shape = std::span(array->shape).subspan(1);
  if (!is_small(row_shape)) expected("a row of a few numbers for each item");
  Value row;
  lay_out(row, row_shape, *this);
  std::visit(
      [&](const auto* next) {
        for (size_t i = 0; i < count(); ++i) {
          next = fill(row, next);
          visit(row);
        }
      },
      array->numbers);
}

std::string Value::excerpt() const {
  constexpr size_t kMostItems = 16;
  if (kind == Kind::kBool) return number != 0 ? "true" : "false";
  if (kind == Kind::kNumber) return fmt::format("{}", number);
  if (kind == Kind::kText) return '"' + text + '"';
  if (kind == Kind::kTable) return "a table";
  if (kind == Kind::kArray) return fmt::format("an array of {}", fmt::join(array->shape, "x"));
  std::vector<std::string> parts;
  for (size_t i = 0; i < items.size() && i <= kMostItems; ++i) {
    parts.push_back(i < kMostItems ? items[i].excerpt() : "...");
  }
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

const Value* Value::find(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &Value::key);
  return kind == Kind::kTable && found != items.end() ? &*found : nullptr;
}

void Value::expected(std::string_view what) const {
  throw Error(location(), "'{}' needs {}, not {}", key, what, excerpt());
}

bool Value::as_bool() const {
  if (kind != Kind::kBool) expected("true or false");
  return number != 0;
}

double Value::as_number() const {
  if (kind != Kind::kNumber) expected("a number");
  if (!(std::abs(number) <= kHuge)) expected(fmt::format("a number between -{0} and {0}", kHuge));
  return number;
}

uint32_t Value::as_whole() const {
  if (as_number() < 0 || number >= kNone || number != std::floor(number)) expected("a whole number from 0");
  return static_cast<uint32_t>(number);
}

const std::string& Value::as_text() const {
  if (kind != Kind::kText) expected("text in quotes");
  return text;
}

std::span<const Value> Value::as_list() const {
  if (kind != Kind::kList) expected("a list");
  return items;
}

std::span<const Value> Value::as_table() const {
  if (kind != Kind::kTable) expected("a table of keys");
  return items;
}

std::vector<double> Value::as_numbers(std::initializer_list<size_t> counts) const {
  if (kind != Kind::kList || std::ranges::find(counts, items.size()) == counts.end()) {
    std::vector<std::string> choices;
    for (const size_t count : counts) choices.push_back(std::to_string(count));
    expected(fmt::format("a list of {} numbers", list_of_choices(choices)));
  }
  std::vector<double> numbers(items.size());
  std::ranges::transform(items, numbers.begin(), &Value::as_number);
  return numbers;
}

Table::Table(const Value& value) : value_(value) { value.as_table(); }

const Value* Table::take(std::string_view key, bool applies) {
  (applies ? applicable_ : inapplicable_).insert(key);
  return applies ? value_.find(key) : nullptr;
}

const Value& Table::require(std::string_view key) {
  const Value* found = take(key);
  if (found == nullptr) throw Error(value_.location(), "'{}' needs the key '{}'", value_.key, key);
  return *found;
}

bool Table::at_most_one_of(std::initializer_list<std::string_view> keys) const {
  const Value* first = nullptr;
  for (const Value& item : value_.items) {
    if (std::ranges::find(keys, item.key) == keys.end()) continue;
    if (first != nullptr) {
      throw Error(item.location(), "'{}' and '{}' decide the same thing; keep one", first->key, item.key);
    }
    first = &item;
  }
  return first != nullptr;
}

void Table::refuse_the_rest(std::string_view what) const {
  for (const Value& item : value_.items) {
    if (applicable_.contains(item.key)) continue;
    const std::vector<std::string> keys(applicable_.begin(), applicable_.end());
    if (inapplicable_.contains(item.key)) {
      throw Error(item.location(), "'{}' does not apply to {}, which takes {}", item.key, what,
                  list_of_choices(keys));
    }
    throw Error(item.location(), "{} has no key '{}'{}", what, item.key, hint_for_name(item.key, keys));
  }
}

}  // namespace lambent::native
