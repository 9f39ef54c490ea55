#include "formats/line_scanner.h"

#include <gtest/gtest.h>

#include <bit>
#include <cstdlib>
#include <random>

namespace lambent {
namespace {

TEST(LineScanner, RoundsDecimalsAsTheCLibraryDoes) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int i = 0; i < 20'000; ++i) {
    std::string word = random() % 2 == 0 ? "-" : "";
    for (size_t digits = 1 + random() % 13; digits > 0; --digits)
      word += static_cast<char>(random() % 2 == 0 ? '0' : '0' + random() % 10);
    word.insert(word.size() - random() % word.size(), ".");
    if (i % 8 == 0) word += "e-3";
    LineScanner scanner(word, "");
    ASSERT_EQ(std::bit_cast<uint32_t>(scanner.number<float>()),
              std::bit_cast<uint32_t>(std::strtof(word.c_str(), nullptr)))
        << word;
  }
}

TEST(LineScanner, TakesNoPartOfAWordForANumber) {
  for (const std::string word : {"1.5x", "1.5.2", "1.5,2", "-.", "--1.5"})
    EXPECT_FALSE(LineScanner(word, "").try_number<float>()) << word;
}

}  // namespace
}  // namespace lambent
