#include "formats/pbrt/tokens.h"

#include <fast_float/fast_float.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <optional>

#include "base/scanning.h"

namespace lambent::pbrt {
namespace {

constexpr size_t kBytesPerTask = 1 << 18;

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool ends_line(char c) { return c == '\n' || c == '\r' || c == '\0'; }
bool ends_word(char c) { return is_space(c) || c == ']' || c == '[' || c == '"' || c == '#' || c == '\0'; }

// Moves `at` past the word there if that is a finite number of the type.
template <class T>
bool scan(const char*& at, const char* end, T& value) {
  const auto [stop, failure] = fast_float::from_chars(after_plus({at, end}), end, value);
  if constexpr (std::is_floating_point_v<T>) {
    // Out of range, it has become zero or infinite.
    if (failure == std::errc::invalid_argument || !ends_word(*stop) || !std::isfinite(value)) return false;
  } else if (failure != std::errc() || !ends_word(*stop)) {
    // Exporters write whole numbers as "8.0" too.
    double real = 0;
    const char* after = at;
    if (!scan(after, end, real) || real != std::floor(real)) return false;
    if (std::abs(real) > std::numeric_limits<T>::max()) return false;
    value = static_cast<T>(real);
    at = after;
    return true;
  }
  at = stop;
  return true;
}

// Nothing if `list` holds anything but numbers and white space.
template <class T>
std::optional<std::vector<T>> scan_in_parallel(std::string_view list) {
  std::vector<const char*> cuts{list.data()};
  const char* const end = list.data() + list.size();
  while (cuts.back() != end) {
    cuts.push_back(
        std::find_if(cuts.back() + std::min<size_t>(kBytesPerTask, end - cuts.back()), end, is_space));
  }
  std::vector<std::vector<T>> parts(cuts.size() - 1);
  std::atomic<bool> sound = true;
  tbb::parallel_for(size_t{0}, parts.size(), [&](size_t i) {
    std::vector<T> part;
    for (const char* at = cuts[i]; at < cuts[i + 1];) {
      if (is_space(*at)) {
        ++at;
      } else if (!scan(at, end, part.emplace_back())) {
        sound = false;
        return;
      }
    }
    parts[i] = std::move(part);
  });
  if (!sound) return std::nullopt;
  size_t count = 0;
  for (const std::vector<T>& part : parts) count += part.size();
  std::vector<T> values;
  values.reserve(count);
  for (std::vector<T>& part : parts) {
    values.insert(values.end(), part.begin(), part.end());
    part = std::vector<T>();
  }
  return values;
}

char unescaped(char letter) {
  constexpr std::string_view kLetters = "bfnrt\\'\"";
  constexpr std::string_view kMeanings = "\b\f\n\r\t\\'\"";
  const size_t index = kLetters.find(letter);
  return index == std::string_view::npos ? '\0' : kMeanings[index];
}

}  // namespace

Tokens::Tokens(const std::string& text, std::string file)
    : at_(without_byte_order_mark(text).data()),
      end_(text.c_str() + text.size()),
      where_{std::move(file), 1} {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw Error(where_, "this is UTF-16; save it as UTF-8");
  }
}

char Tokens::peek() {
  for (;; ++at_) {
    if (*at_ == '#') {
      while (!ends_line(*at_)) ++at_;
    }
    if (!is_space(*at_)) break;
    if (*at_ == '\n' || (*at_ == '\r' && at_[1] != '\n')) ++where_.line;
  }
  if (*at_ == '\0' && at_ != end_) {
    throw Error(where_, "this is binary data or UTF-16, not plain text; save it as UTF-8");
  }
  return *at_;
}

bool Tokens::take(char bracket) {
  if (peek() != bracket) return false;
  ++at_;
  return true;
}

std::string_view Tokens::word() {
  peek();
  const char* start = at_;
  while (!ends_word(*at_)) ++at_;
  return {start, at_};
}

std::string Tokens::quoted(std::string_view what) {
  if (!take('"')) fail_expecting(fmt::format("{} in double quotes", what));
  const char* start = at_;
  std::string text;
  bool is_windows_path = false;
  for (; *at_ != '"'; ++at_) {
    if (ends_line(*at_)) throw Error(where_, "a string has no closing quote on its line; add one");
    const char meaning = *at_ == '\\' ? unescaped(at_[1]) : '\0';
    is_windows_path |= *at_ == '\\' && meaning != '\\' && meaning != '"' && meaning != '\'';
    text += meaning != '\0' ? meaning : *at_;
    if (meaning != '\0') ++at_;
  }
  // No name has a tab or a line break in it, but "maps\tile.png" is common.
  if (is_windows_path) text.assign(start, at_);
  ++at_;
  return text;
}

template <class T>
T Tokens::number() {
  peek();
  T value{};
  if (!scan(at_, end_, value)) fail_expecting(std::is_integral_v<T> ? "a whole number" : "a finite number");
  return value;
}

template <class T>
std::vector<T> Tokens::numbers() {
  const std::string_view rest(at_, end_);
  const size_t size = rest.find(']');
  if (size != std::string_view::npos && size > kBytesPerTask) {
    // A list with comments or mistakes is left to the loop below, which knows its lines.
    const std::string_view list = rest.substr(0, size);
    if (std::optional<std::vector<T>> values = scan_in_parallel<T>(list)) {
      const auto feeds = std::ranges::count(list, '\n');
      where_.line += static_cast<int>(feeds > 0 ? feeds : std::ranges::count(list, '\r'));
      at_ += size + 1;
      return std::move(*values);
    }
  }
  std::vector<T> values;
  while (!take(']')) {
    if (*at_ == '\0' || *at_ == '"') fail_expecting("a number or the ']' that ends the list");
    values.push_back(number<T>());
  }
  return values;
}

void Tokens::fail_expecting(std::string_view wanted) {
  if (peek() == '\0') throw Error(where_, "the file ends where {} should be", wanted);
  const char* stop = std::find_if(at_, end_, is_space);
  refuse_word(where_, wanted, {at_, stop});
}

template float Tokens::number<float>();
template double Tokens::number<double>();
template int32_t Tokens::number<int32_t>();
template std::vector<float> Tokens::numbers<float>();
template std::vector<int32_t> Tokens::numbers<int32_t>();

}  // namespace lambent::pbrt
