// With NDEBUG, toml++ 3.3 lets Clang assume things that bad input makes false, as in "[\1".
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <algorithm>

#include "base/utf8.h"
#include "formats/native/document.h"

namespace lambent::native {
namespace {

constexpr int kLongestDottedKey = 1000;

// toml++ limits how deep values nest, but recurses without limit over the parts of a dotted key.
void check_dotted_keys(std::string_view text, const std::string& file) {
  int line = 1;
  int dots = 0;
  char before = '\n';
  for (const char c : text) {
    if (c == '\n') ++line;
    if (c == '\n' || c == ',') dots = 0;
    if (c == '.' && before != '.' && ++dots > kLongestDottedKey) {
      throw Error(Location{file, line}, "a key has more than the limit of {} parts", kLongestDottedKey);
    }
    before = c;
  }
}

// What people who type TOML most often got wrong when toml++ says `complaint`.
std::string_view remedy_for(std::string_view complaint) {
  const auto says = [&](std::string_view words) { return complaint.find(words) != std::string_view::npos; };
  if (says("utf-8")) return "; save the file as UTF-8";
  if (says(R"(after '\r')")) return "; save the file with LF or CRLF line ends";
  if (says("space or tab")) return "; replace the non-breaking space by a plain one";
  if (says("escape") || says("unicode scalar")) return "; write paths with / or in 'single quotes'";
  if (says("redefine")) return "; a name may appear only once";
  if (says("table header")) return R"(; a name with spaces, accents, / or * needs quotes: [objects."a b"])";
  if (says("inline table")) return "; keep { ... } on one line, with no comma at its end";
  return R"(; values look like 0.5, "text", true or [1, 2, 3])";
}

Value convert(const toml::node& node, std::string_view key, const std::string& file) {
  Value value;
  value.key = key;
  value.file = &file;
  value.line = static_cast<int>(node.source().begin.line);
  if (const toml::table* table = node.as_table()) {
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [name, item] : *table) entries.emplace_back(&name, &item);
    std::sort(entries.begin(), entries.end(),
              [](const auto& a, const auto& b) { return a.first->source().begin < b.first->source().begin; });
    value.items.reserve(entries.size());
    for (const auto& [name, item] : entries) value.items.push_back(convert(*item, name->str(), file));
  } else if (const toml::array* array = node.as_array()) {
    value.kind = Value::Kind::kList;
    value.items.reserve(array->size());
    for (const toml::node& item : *array) value.items.push_back(convert(item, key, file));
  } else if (const auto* text = node.as_string()) {
    value.kind = Value::Kind::kText;
    value.text = text->get();
  } else if (const auto* flag = node.as_boolean()) {
    value.kind = Value::Kind::kBool;
    value.number = flag->get() ? 1 : 0;
  } else if (node.is_number()) {
    value.kind = Value::Kind::kNumber;
    value.number = node.is_integer() ? static_cast<double>(node.as_integer()->get()) : node.ref<double>();
  } else {
    throw Error(value.location(), "'{}' is a date or a time; put it in quotes if it is a name", key);
  }
  return value;
}

std::string escaped(std::string_view text, bool as_latin1) {
  std::string result = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\') result += '\\';
    const bool plain = byte >= 0x20 && (byte < 0x7f || (byte > 0x7f && !as_latin1));
    result += plain ? std::string(1, c) : fmt::format("\\u{:04x}", byte);
  }
  return result + '"';
}

}  // namespace

Value parse_toml(std::string_view text, const std::string& file) {
  check_dotted_keys(text, file);
  try {
    return convert(toml::parse(text), "", file);
  } catch (const toml::parse_error& failure) {
    throw Error(Location{file, static_cast<int>(failure.source().begin.line)},
                "not valid TOML at column {} ({}){}", failure.source().begin.column, failure.description(),
                remedy_for(failure.description()));
  }
}

std::string toml_string(std::string_view text) { return escaped(text, !is_utf8(text)); }

}  // namespace lambent::native
