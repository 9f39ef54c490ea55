#include "image/color.h"

#include "image/view.h"
#include "pixels.h"
#include "support/files.h"

namespace lambent::testing {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;

Vec4f shown(const ViewSettings& settings, float grey) {
  Vec4f pixel{grey, grey, grey, 0.5f};
  make_view(settings).transform({&pixel, 1});
  return pixel;
}

ViewSettings view_named(const std::string& name) {
  ViewSettings settings;
  settings.view = name;
  return settings;
}

TEST(Color, WorkingSpacesHaveTheirPublishedPrimaries) {
  const auto are = [](const Chromaticities& c) { return Pointwise(FloatNear(2e-5f), c); };
  EXPECT_THAT(chromaticities_of("lin_rec709"),
              are({0.64f, 0.33f, 0.3f, 0.6f, 0.15f, 0.06f, 0.3127f, 0.329f}));
  EXPECT_THAT(chromaticities_of("lin_rec2020"),
              are({0.708f, 0.292f, 0.17f, 0.797f, 0.131f, 0.046f, 0.3127f, 0.329f}));
  EXPECT_THAT(chromaticities_of("ACES2065-1"),
              are({0.7347f, 0.2653f, 0, 1, 0.0001f, -0.077f, 0.32168f, 0.33767f}));
}

TEST(Color, Rec709ReachesTheWorkingSpace) {
  EXPECT_TRUE(rec709_to("Linear Rec.709 (sRGB)") == as<float>(kIdentity));
  const Affine<float> matrix = rec709_to("acescg");
  EXPECT_LT(length(matrix.x - Color{0.6131f, 0.0702f, 0.0206f}), 1e-4f);
  EXPECT_LT(length(matrix.vector({1, 1, 1}) - Color{1, 1, 1}), 1e-5f);
  EXPECT_THAT([] { rec709_to("ACEScct"); }, refuses("not a linear"));
  EXPECT_THAT([] { rec709_to("lin_rec202"); }, refuses("did you mean 'lin_rec2020'"));
}

TEST(View, StandardIsTheSrgbCurveAfterExposure) {
  ViewSettings settings;
  settings.exposure = 1;
  const Vec4f middle_grey{0.46136f, 0.46136f, 0.46136f, 0.5f};
  EXPECT_THAT(shown(settings, 0.09f), is_pixel(middle_grey));
  settings.display = "Display P3 - Display";
  EXPECT_THAT(shown(settings, 0.09f), is_pixel(middle_grey));
}

TEST(View, AcesRollsHighlightsOff) {
  const ViewSettings aces = view_named("aces");
  EXPECT_LT(shown(aces, 2).x + 0.02f, shown(aces, 8).x);
  EXPECT_LT(shown(aces, 8).x, 1);
  EXPECT_THAT(shown(view_named("ACES 2.0 - SDR 100 nits (Rec.709)"), 2), is_pixel(shown(aces, 2), 0));
}

TEST(View, UnknownNamesGetTheChoices) {
  EXPECT_THAT([] { make_view(view_named("standrad")); }, refuses("did you mean 'standard'"));
  EXPECT_THAT([] { make_view(view_named("Filmic")); }, refuses("'Un-tone-mapped'"));
  ViewSettings settings;
  settings.display = "Display P3";
  EXPECT_THAT([&] { make_view(settings); }, refuses("did you mean 'Display P3 - Display'"));
}

TEST(View, AStudiosConfigIsReachedThroughItsInterchangeRole) {
  const ScratchFolder folder;
  ViewSettings settings = view_named("Dim");
  settings.config = folder.write("config.ocio", R"(ocio_profile_version: 2
roles: {default: scene, aces_interchange: scene}
displays:
  Monitor:
    - !<View> {name: Dim, colorspace: halved}
colorspaces:
  - !<ColorSpace> {name: scene}
  - !<ColorSpace>
    name: halved
    from_scene_reference: !<CDLTransform> {slope: [0.5, 0.5, 0.5]}
)");
  EXPECT_THAT(shown(settings, 0.6f), is_pixel({0.3f, 0.3f, 0.3f, 0.5f}));
  settings.view = "aces";
  EXPECT_THAT(shown(settings, 2), is_pixel(shown(view_named("aces"), 2), 0));
  settings.view = "Dim";
  settings.config = folder / "gone.ocio";
  EXPECT_THAT([&] { make_view(settings); }, refuses("gone.ocio"));
}

}  // namespace
}  // namespace lambent::testing
