#include "image/ids.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

namespace lambent {
namespace {

std::vector<std::string> numbered_names(int count) {
  std::vector<std::string> names(count);
  for (int i = 0; i < count; ++i) names[i] = "object" + std::to_string(i);
  return names;
}

// From the specification's example of a manifest, and the tests of Psyop's decoder.
TEST(CryptomatteId, AgreesWithThePublishedExamples) {
  EXPECT_EQ(std::bit_cast<uint32_t>(cryptomatte_id("bunny")), 0x13851a76u);
  EXPECT_EQ(std::bit_cast<uint32_t>(cryptomatte_id("default")), 0x42c9679fu);
  EXPECT_EQ(cryptomatte_id("hello"), 6.0705627102400005616e-17f);
  EXPECT_EQ(cryptomatte_id("cube"), -4.08461912519e+15f);
  EXPECT_EQ(cryptomatte_id("sphere"), 2.79018604383e+15f);
  EXPECT_EQ(cryptomatte_id("равнина"), -1.3192631212399999468e-25f);
  EXPECT_EQ(cryptomatte_id("mädchen"), 6.2361298211599995797e+25f);
}

TEST(CryptomatteId, IsAlwaysANormalFloat) {
  EXPECT_TRUE(std::isnormal(cryptomatte_id("")));
  for (const std::string& name : numbered_names(4000))
    ASSERT_TRUE(std::isnormal(cryptomatte_id(name))) << name;
}

TEST(IntegerIds, AreDistinctWholeAndIndependentOfOrder) {
  std::vector<std::string> names = numbered_names(30'000);  // Some 27 pairs share a hash.
  std::vector<float> ids = integer_ids(names);
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), names.size());
  for (const float id : ids) ASSERT_TRUE(id >= 1 && id < 1 << 24 && id == std::floor(id)) << id;
  std::ranges::reverse(names);
  std::ranges::reverse(ids);
  EXPECT_EQ(integer_ids(names), ids);
}

TEST(IntegerIds, StayWhenOtherNamesComeOrGo) {
  EXPECT_EQ(integer_ids(std::vector<std::string>{"ball"})[0],
            integer_ids(std::vector<std::string>{"floor", "ball", "apple"})[1]);
}

}  // namespace
}  // namespace lambent
