#include "fuzz/mutate.h"

#include <algorithm>
#include <array>
#include <random>
#include <vector>

namespace lambent::testing {
namespace {

// Zero, the ends of each type, and just past them.
constexpr std::array kNumbers{"0",   "0",    "-1",         "1e-9",       "1e-20", "1e-39",
                              "1e9", "1e19", "1e30",       "-1e30",      "3e38",  "1e300",
                              "nan", "inf",  "2147483647", "4294967295", "65537", "1",
                              "2",   "180",  "-0.5",       "99999999999"};
// As integers, and as the floats NaN, infinity, 3e38 and -1.
constexpr std::array kWords{0u,          1u,          3u,          200u,        0x10000u,   0x7fffffffu,
                            0xffffffffu, 0x80000000u, 0x7f800000u, 0x7f61b1e6u, 0xbf800000u};

struct Span {
  size_t start, size;
};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_in_word(char c) {
  return is_digit(c) || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || c == '_' || c == '.' || c == '-';
}
bool is_in_line(char c) { return c != '\n'; }

std::vector<Span> runs_of(const std::string& text, bool (*belongs)(char)) {
  std::vector<Span> runs;
  for (size_t i = 0; i < text.size(); ++i) {
    if (!belongs(text[i])) continue;
    if (i == 0 || !belongs(text[i - 1])) runs.push_back({i, 0});
    ++runs.back().size;
  }
  return runs;
}

}  // namespace

std::string mutated(std::string sample, uint32_t seed) {
  std::mt19937 random(seed);
  const auto one_of = [&](const auto& choices) { return choices[random() % choices.size()]; };
  const auto replace = [&](Span span, const std::string& by) {
    return sample.replace(span.start, span.size, by);
  };
  const auto text_of = [&](Span span) { return sample.substr(span.start, span.size); };

  std::vector<Span> numbers, names;
  for (const Span& word : runs_of(sample, is_in_word))
    (is_digit(sample[word.start]) || sample[word.start] == '-' ? numbers : names).push_back(word);
  if (names.empty()) names = numbers;
  const Span line = one_of(runs_of(sample, is_in_line)), name = one_of(names);
  const bool is_binary = std::ranges::count(sample, '\0') > 0;

  switch (random() % 16) {
    case 0:
      return sample.substr(0, random() % sample.size());
    case 1:
      return replace(line, "");
    case 2:
      return replace(line, text_of(line) + '\n' + text_of(line));
    case 3:
      return replace(name, "");
    case 4:
    case 5:
      return replace(name, text_of(one_of(names)));
    case 6: {
      const size_t place = random() % sample.size();
      return replace({place, 1}, {static_cast<char>(random())});
    }
    default:
      break;
  }
  if (!numbers.empty() && (!is_binary || random() % 4 == 0)) {
    const Span number = one_of(numbers);
    return replace(number, one_of(kNumbers));
  }
  const uint32_t word = one_of(kWords);
  const size_t place = line.start + random() % line.size / sizeof word * sizeof word;
  return replace({place, sizeof word}, {reinterpret_cast<const char*>(&word), sizeof word});
}

}  // namespace lambent::testing
