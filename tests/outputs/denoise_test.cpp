#include "render/denoise.h"

#include <random>

#include "render/balance.h"
#include "results.h"

namespace lambent::testing {
namespace {

using enum Layer::Kind;

void add_sum(RenderResult& result, const std::string& name, const std::vector<std::string>& parts) {
  add_layer(result, name, "RGB", kLight, [&](uint32_t x, uint32_t y, size_t c) {
    float sum = 0;
    for (const std::string& part : parts)
      sum += find_layer(result, part)->values[3 * (size_t{y} * result.image.width + x) + c];
    return sum;
  });
}

void expect_sets_add_up(const RenderResult& result) {
  for (const auto& set : result.sets) {
    for (size_t i = 0; i < result.image.pixels.size(); ++i) {
      Color sum{0, 0, 0};
      for (const std::string& name : set) {
        const Color part = color_at(*find_layer(result, name), i);
        ASSERT_LE(max_component(-part), 0) << name;
        sum += part;
      }
      const Color beauty = result.image.pixels[i].xyz();
      ASSERT_LE(max_component(abs(sum - beauty) - beauty * 2e-5f), 0) << set[0] << " at " << i;
    }
  }
}

// A wall under a red and a blue lamp, with sparse sparkles, in three sets that overlap.
class Denoise : public ::testing::Test {
 protected:
  Denoise() {
    const auto noisy = [&](const char* name, std::array<float, 3> mean, float share_lit) {
      add_layer(result, name, "RGB", kLight, [&](uint32_t, uint32_t, size_t c) {
        return uniform() < share_lit ? mean[c] * 2 * uniform() / share_lit : 0;
      });
    };
    noisy("red", {0.5f, 0, 0}, 1);
    noisy("blue", {0, 0.1f, 0.5f}, 1);
    noisy("sparkle", {0.01f, 0.01f, 0.01f}, 0.05f);
    noisy("empty", {0, 0, 0}, 1);
    add_sum(result, "lamps", {"red", "blue"});
    add_sum(result, "not_red", {"blue", "sparkle"});
    result.sets = {{"red", "blue", "sparkle", "empty"}, {"lamps", "sparkle"}, {"red", "not_red", "empty"}};
    for (size_t i = 0; i < result.image.pixels.size(); ++i) {
      const Color sum = color_at(*find_layer(result, "red"), i) + color_at(*find_layer(result, "not_red"), i);
      result.image.pixels[i] = {sum.x, sum.y, sum.z, 1};
    }
    add_flat(result, "albedo", "RGB", kData, {0.5f, 0.5f, 0.5f});
    add_flat(result, "normal", "XYZ", kData, {0, 0, 1});
  }

  float uniform() { return static_cast<float>(random() >> 8) / (1 << 24); }
  float squared_error(const std::string& name, const Color& truth) const {
    float sum = 0;
    for (size_t i = 0; i < result.image.pixels.size(); ++i) {
      const Color error =
          (name.empty() ? result.image.pixels[i].xyz() : color_at(*find_layer(result, name), i)) - truth;
      sum += dot(error, error);
    }
    return sum;
  }

  std::mt19937 random{1};  // NOLINT(bugprone-random-generator-seed): a test must repeat.
  RenderResult result = blank(48, 48);
};

TEST_F(Denoise, CleansTheBeautyAndThePassesWhichStillAddUp) {
  const RenderResult before = result;
  denoise(result);
  EXPECT_LT(squared_error("", {0.51f, 0.11f, 0.51f}), squared_error("noisy", {0.51f, 0.11f, 0.51f}) / 20);
  EXPECT_LT(squared_error("red", {0.5f, 0, 0}), squared_error("red_noisy", {0.5f, 0, 0}) / 20);
  expect_sets_add_up(result);
  for (const Layer& layer : before.layers) {
    EXPECT_EQ(find_layer(result, layer.name + (layer.kind == kLight ? "_noisy" : ""))->values, layer.values);
  }
  for (size_t i = 0; i < result.image.pixels.size(); ++i) {
    ASSERT_EQ(length(color_at(*find_layer(result, "noisy"), i) - before.image.pixels[i].xyz()), 0);
    ASSERT_EQ(color_at(*find_layer(result, "red"), i).z, 0);
  }
  EXPECT_EQ(squared_error("empty", {0, 0, 0}), 0);
}

TEST_F(Denoise, LeavesThePlateAloneWhereNothingIsAndNoShadowFalls) {
  result.sets.clear();
  result.layers.erase(result.layers.begin(), result.layers.end() - 2);
  for (Vec4f& pixel : result.image.pixels) pixel.w = 0;  // A catcher is a hole.
  result.image.at(5, 5) = {0, 0, 0, 0};
  add_layer(result, kCatcherShadow, "RGB", kData,
            [&](uint32_t x, uint32_t, size_t) { return x < 16 ? uniform() : 1; });
  denoise(result);
  EXPECT_THAT(result.image.at(5, 5), ::testing::FieldsAre(0, 0, 0, 0));
  for (size_t y = 0; y < 48; ++y) {
    EXPECT_NEAR(color_at(*find_layer(result, kCatcherShadow), y * 48 + 6).y, 0.5, 0.15);
    EXPECT_NEAR(color_at(*find_layer(result, kCatcherShadow), y * 48 + 40).y, 1, 0.5 / 255);
  }
}

TEST_F(Denoise, ItsNamesGiveWayToTheUsers) {
  result.sets.clear();
  result.layers.erase(result.layers.begin() + 1, result.layers.end() - 2);
  result.layers[0].name = "noisy";
  denoise(result);
  const auto named = [](const char* name) { return ::testing::Field(&Layer::name, name); };
  EXPECT_THAT(result.layers, ::testing::ElementsAre(named("noisy"), named("albedo"), named("normal"),
                                                    named("noisy_noisy"), named("noisy_noisy_noisy")));
}

TEST_F(Denoise, AFailureChangesNothing) {
  const RenderResult before = result;
  EXPECT_THAT([&] { denoise(result, {.albedo = "colour"}); }, refuses("no layer 'colour'"));
  result.sets.push_back({"missing"});
  EXPECT_THAT([&] { denoise(result); }, refuses("no light pass 'missing'"));
  ASSERT_EQ(result.layers.size(), before.layers.size());
  EXPECT_EQ(result.layers[0].values, before.layers[0].values);
  EXPECT_EQ(result.image.at(3, 3).x, before.image.at(3, 3).x);
}

TEST_F(Denoise, SetsAddUpWhateverTheFilterDid) {
  // The last of these has no member of its own, and takes them from two others.
  result.sets.push_back({"lamps", "sparkle", "empty"});
  const std::vector<Layer> before = result.layers;
  std::vector<FilteredPass> passes;
  for (size_t i = 0; i < 6; ++i) {
    for (float& value : result.layers[i].values) value = uniform() < 0.5f ? 0 : uniform();
    passes.push_back({&before[i], &result.layers[i]});
  }
  for (Vec4f& pixel : result.image.pixels) pixel = {uniform(), uniform() < 0.5f ? 0 : 1e-6f, 1e4f, 1};
  balance_sets(result.image, passes, {{0, 1, 2, 3}, {4, 2}, {0, 5, 3}, {4, 2, 3}});
  expect_sets_add_up(result);
}

}  // namespace
}  // namespace lambent::testing
