#include "base/text.h"

#include <gmock/gmock.h>

#include "base/diagnostics.h"

namespace lambent {
namespace {

TEST(LowerCase, ChangesAsciiLettersAlone) { EXPECT_EQ(lower_case("AZ@[az_É"), "az@[az_É"); }

TEST(DidYouMean, FindsTheNearestName) {
  const std::vector<std::string> names{"roughness", "color", "LeftWall", "ball"};
  EXPECT_EQ(did_you_mean("rougness", names), "; did you mean 'roughness'?");
  EXPECT_EQ(did_you_mean("COLRO", names), "; did you mean 'color'?");
  EXPECT_EQ(did_you_mean("left", names), "; did you mean 'LeftWall'?");
  EXPECT_EQ(did_you_mean("wall", names), "; did you mean 'ball'?");
  EXPECT_EQ(did_you_mean("turbidity", names), "");
  EXPECT_EQ(did_you_mean("color", {}), "");
}

TEST(Error, StartsWithWhatIsKnownOfThePlace) {
  EXPECT_STREQ(Error(Location{"a.obj", 3}, "bad {}", 1).what(), "a.obj:3: bad 1");
  EXPECT_STREQ(Error(Location{"a.obj"}, "bad").what(), "a.obj: bad");
  EXPECT_STREQ(Error(Location{}, "bad").what(), "bad");
}

TEST(Warnings, KeepEachTextOnceWithItsFirstPlace) {
  Warnings warnings;
  warnings.add({"a", 1}, "odd {}", 1);
  warnings.add({"a", 2}, "odd {}", 1);
  warnings.add({"a", 3}, "odd {}", 2);
  EXPECT_THAT(warnings.messages(), ::testing::ElementsAre("a:1: odd 1", "a:3: odd 2"));
}

}  // namespace
}  // namespace lambent
