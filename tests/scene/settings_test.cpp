#include <gmock/gmock.h>

#include "base/files.h"
#include "scene/settings_table.h"
#include "support/files.h"

namespace lambent {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Settings, TakeListsInEachSpelling) {
  for (const char* text : {"640x480", "640X480", "640,480", "[640, 480]", " [ 640 , 480 ] "}) {
    Settings settings;
    set_setting(settings, "film.resolution", text);
    EXPECT_THAT(settings.film.resolution, ElementsAre(640, 480)) << text;
  }
  Settings settings;
  set_setting(settings, "film.crop", "0,1,64,32");
  EXPECT_EQ(settings.film.crop, (std::array<uint32_t, 4>{0, 1, 64, 32}));
  set_setting(settings, "film.crop", "[]");
  EXPECT_FALSE(settings.film.crop);
}

TEST(Settings, TakeWordsFlagsAndNumbers) {
  Settings settings;
  set_setting(settings, "film.filter", "Gaussian");
  set_setting(settings, "film.half", "false");
  set_setting(settings, "render.camera", "\"close up\"");
  set_setting(settings, "render.seed", "4294967295");
  set_setting(settings, "color.exposure", "-1.5");
  EXPECT_EQ(settings.film.filter, Filter::kGaussian);
  EXPECT_FALSE(settings.film.half);
  EXPECT_EQ(settings.render.camera, "close up");
  EXPECT_EQ(settings.render.seed, 4294967295u);
  EXPECT_EQ(settings.color.exposure, -1.5);
}

TEST(Settings, RefuseWhatIsOutOfRangeAndSayWhatIsAllowed) {
  const std::vector<std::pair<const char*, const char*>> cases{{"render.spp", "-1"},
                                                               {"render.spp", "1.5"},
                                                               {"render.spp", "16777217"},
                                                               {"render.spp", ""},
                                                               {"render.max_depth", "1025"},
                                                               {"render.time", "nan"},
                                                               {"render.time", "1,5"},
                                                               {"film.half", "maybe"},
                                                               {"film.resolution", "0x10"},
                                                               {"film.resolution", "65537x1"},
                                                               {"film.resolution", "16385x16384"},
                                                               {"film.resolution", "640"},
                                                               {"film.resolution", "1x2x3"},
                                                               {"film.crop", "5,0,5,9"}};
  for (const auto& item : cases) {
    Settings settings;
    EXPECT_THAT([&] { set_setting(settings, item.first, item.second); },
                ThrowsMessage<Error>(HasSubstr("it must be")))
        << item.first << "=" << item.second;
  }
}

TEST(Settings, SuggestTheKeyThatWasMeant) {
  for (const char* key : {"render.sp", "spp", "film.spp"}) {
    Settings settings;
    EXPECT_THAT([&] { set_setting(settings, key, "1"); },
                ThrowsMessage<Error>(HasSubstr("did you mean 'render.spp'")));
  }
}

TEST(Settings, TheReferencePageIsCurrent) {
  const std::string page = settings_reference();
  EXPECT_TRUE(read_file(testing::source_folder() / "docs" / "settings.md") == page) << "It should be:\n"
                                                                                    << page;
}

}  // namespace
}  // namespace lambent
