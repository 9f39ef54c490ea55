#include "formats/line_scanner.h"

#include <gtest/gtest.h>

namespace lambent {
namespace {

TEST(LineScanner, TakesNoPartOfAWordForANumber) {
  for (const std::string word : {"1.5x", "1.5.2", "1.5,2", "-.", "--1.5"})
    EXPECT_FALSE(LineScanner(word, "").try_number<float>()) << word;
}

}  // namespace
}  // namespace lambent
