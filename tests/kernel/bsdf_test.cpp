#include <complex>

#include "kernel/chi_square.h"
#include "kernel/compiled.h"
#include "kernel/material.h"

namespace lambent::testing {
namespace {

using Bsdf = kernel::Bsdf<float>;
using Scatter = kernel::Scatter<float>;
using enum MaterialKind;
using enum Distribution;

constexpr Vec3f kUp{0, 0, 1};
constexpr Color kWhite{1, 1, 1};
constexpr std::array<float, 6> kViewCosines{1, 0.6f, 0.08f, -0.95f, -0.6f, -0.08f};

Vec3f view_at(float cosine) {
  const float sine = std::sqrt(1 - cosine * cosine);
  return {0.8f * sine, 0.6f * sine, cosine};
}

Material white(MaterialKind kind, float roughness = 0, Distribution distribution = kGgx) {
  Material material;
  material.kind = kind;
  material.color = {kWhite};
  material.roughness = {roughness};
  material.distribution = distribution;
  return material;
}

template <class T>
Material with(Material material, T Material::* field, const std::type_identity_t<T>& value) {
  material.*field = value;
  return material;
}

Material brushed(const Material& material, float across) {
  return with(material, &Material::roughness_v, FloatInput{across});
}
Material sheet(float roughness, Distribution distribution = kGgx) {
  return with(white(kDielectric, roughness, distribution), &Material::thin, true);
}
Material mixed(uint32_t first, uint32_t second) {
  return with(with(white(kMix), &Material::parts, {first, second}), &Material::amount, {0.3f});
}

// A compiled material on a surface that faces +z. Texture 0 is a ramp whose value is u, and
// materials 0 to 3, for mixing, are plastic, rough glass, a mirror and rough metal.
class Swatch {
 public:
  explicit Swatch(const Material& material) {
    Scene scene;
    Image ramp(2, 1);
    ramp.pixels[1] = {1, 1, 1, 1};
    Texture& texture = scene.textures.emplace_back();
    texture.pixels = std::make_shared<const TextureImage>(ramp);
    texture.uv_matrix = {0.5f, 0, 0.25f, 0, 1, 0};
    scene.materials = {white(kPlastic, 0.5f), white(kDielectric, 0.7f), white(kConductor),
                       white(kConductor, 0.6f, kBeckmann)};
    for (Material& part : scene.materials) part.multiple_scattering = material.multiple_scattering;
    add_object(scene, Shape::kRectangle, material);
    flat_ = compiled(scene);
  }

  Bsdf seen_from(const Vec3f& out, float u = 0.7f, const Vec3f& shading_normal = kUp) const {
    const kernel::Surface<float> surface{{}, kUp, shading_normal, {1, 0, 0}, {0, 1, 0}, {u, 0.5f}, 0, {}};
    Bsdf bsdf{};
    kernel::make_bsdf<float>(flat_.view(), flat_.forms[0], 0, 0, surface, out, true, bsdf);
    return bsdf;
  }

 private:
  kernel::FlatScene flat_;
};

Scatter draw(const Bsdf& bsdf, Random& random) {
  const Vec2f u = random.pair();
  return bsdf.sample(u, random.next(), true);
}

bool is_spread(const Scatter& scatter) { return scatter.density != kHuge; }

::testing::AssertionResult follows_its_density(const Bsdf& bsdf) {
  return directions_follow(
      [&](Random& random) {
        const Scatter scatter = draw(bsdf, random);
        return is_spread(scatter) ? std::optional(scatter.direction) : std::nullopt;
      },
      [&](const Vec3f& in) { return bsdf.evaluate(in).density; });
}

// The share of the light's power that is scattered. Radiance shrinks by eta^2 across an interface.
float albedo(const Bsdf& bsdf) {
  constexpr uint32_t kSamples = 8192;
  double sum = 0;
  for (uint32_t i = 0; i < kSamples; ++i) {
    const Vec4f u = sobol<float>(reverse_bits(i), 1);
    const Scatter scatter = bsdf.sample({u.x, u.y}, u.z, true);
    sum += average(scatter.weight) * square(scatter.eta);
  }
  return static_cast<float>(sum / kSamples);
}

struct Case {
  const char* name;
  Material material;

  friend void PrintTo(const Case& c, std::ostream* stream) { *stream << c.name; }
};

std::vector<Case> cases() {
  const ComplexIor gold{{0.14f, 0.37f, 1.44f}, {3.98f, 2.39f, 1.6f}};
  const Material red = with(white(kDiffuse), &Material::color, {{0.5f, 0.2f, 0.1f}});
  return {
      {"diffuse", red},
      {"translucent", with(red, &Material::translucency, {{0.1f, 0.4f, 0.2f}})},
      {"smooth_plastic", with(with(red, &Material::kind, kPlastic), &Material::nonlinear, true)},
      {"rough_plastic", white(kPlastic, 0.5f, kBeckmann)},
      {"ggx_gold", with(white(kConductor, 0.5f), &Material::complex_ior, gold)},
      {"beckmann_metal", white(kConductor, 0.9f, kBeckmann)},
      {"brushed_ggx", brushed(white(kConductor, 0.4f), 0.8f)},
      {"brushed_beckmann", brushed(white(kConductor, 0.7f, kBeckmann), 0.4f)},
      {"ggx_glass", white(kDielectric, 0.6f)},
      {"beckmann_glass", white(kDielectric, 0.7f, kBeckmann)},
      {"brushed_glass", brushed(white(kDielectric, 0.5f), 0.9f)},
      {"textured_glass", with(white(kDielectric), &Material::roughness, {1, 0})},
      {"rough_sheet", sheet(0.5f)},
      {"masked_metal", with(white(kConductor, 0.6f), &Material::opacity, {1, 0})},
      {"plastic_and_glass", mixed(0, 1)},
      {"mirror_and_metal", mixed(2, 3)},
      {"metal_backed", with(red, &Material::back, 3)},
  };
}

class EveryBsdf : public ::testing::TestWithParam<Case> {
 protected:
  // Calls check(swatch, out, bsdf, scatter) for some directions that are drawn from each view.
  template <class Check>
  static void for_each_draw(const Material& material, Check&& check) {
    const Swatch swatch(material);
    Random random;
    int checked = 0;
    for (const float cosine : kViewCosines) {
      SCOPED_TRACE(cosine);
      const Bsdf bsdf = swatch.seen_from(view_at(cosine));
      for (int i = 0; i < 200 && !HasFailure(); ++i) {
        const Scatter scatter = draw(bsdf, random);
        if (!is_spread(scatter) || std::abs(scatter.direction.z) < 0.01f) continue;
        check(swatch, view_at(cosine), bsdf, scatter);
        ++checked;
      }
    }
    EXPECT_GT(checked, 100);
  }
};

INSTANTIATE_TEST_SUITE_P(, EveryBsdf, ::testing::ValuesIn(cases()), ::testing::PrintToStringParamName());

TEST_P(EveryBsdf, DrawsFromItsDensity) {
  const Swatch swatch(GetParam().material);
  for (const float cosine : kViewCosines) {
    const Bsdf bsdf = swatch.seen_from(view_at(cosine));
    if (cosine < 0 && !bsdf.form->transmits && !GetParam().material.back) continue;
    EXPECT_TRUE(follows_its_density(bsdf)) << "seen at a cosine of " << cosine;
  }
}

TEST(ClassicBsdf, DrawsFromItsDensity) {
  for (int brdf = 0; brdf <= static_cast<int>(Brdf::kTorranceSparrow); ++brdf) {
    Material material = with(white(kClassic), &Material::color, {kWhite * 0.01f});
    material.classic = {.ambient = kWhite,
                        .specular = {kWhite},
                        .exponent = 12,
                        .brdf = static_cast<Brdf>(brdf),
                        .fresnel_diffuse = true};
    const Swatch swatch(material);
    for (const float cosine : {1.f, 0.6f, 0.2f}) {
      const Bsdf bsdf = swatch.seen_from(view_at(cosine));
      EXPECT_TRUE(follows_its_density(bsdf)) << "BRDF " << brdf << " seen at a cosine of " << cosine;
    }
  }
}

TEST_P(EveryBsdf, SampleAgreesWithEvaluate) {
  for_each_draw(GetParam().material,
                [](const Swatch&, const Vec3f& out, const Bsdf& bsdf, const Scatter& scatter) {
                  const auto response = bsdf.evaluate(scatter.direction);
                  EXPECT_NEAR(length(scatter.direction), 1, 1e-4);
                  EXPECT_TRUE(is_close(scatter.density, response.density, 1e-5f));
                  EXPECT_TRUE(is_close(scatter.weight * scatter.density, response.value, 1e-5f));
                  EXPECT_EQ(scatter.crosses, scatter.direction.z * out.z < 0);
                  EXPECT_EQ(scatter.crosses, bsdf.crosses(scatter.direction));
                });
}

TEST_P(EveryBsdf, ReversedIsTheSurfaceSeenFromTheOtherDirection) {
  for_each_draw(GetParam().material,
                [](const Swatch& swatch, const Vec3f& out, const Bsdf& bsdf, const Scatter& scatter) {
                  const auto reversed = bsdf.reversed(scatter.direction).evaluate(out);
                  const auto fresh = swatch.seen_from(scatter.direction).evaluate(out);
                  EXPECT_TRUE(is_close(reversed.density, fresh.density, 1e-3f));
                  EXPECT_TRUE(is_close(reversed.value, fresh.value, 1e-3f));
                });
}

// Regained energy depends on the view alone, so only single scattering is reciprocal.
TEST_P(EveryBsdf, SingleScatteringIsReciprocal) {
  const Material material = with(GetParam().material, &Material::multiple_scattering, false);
  for_each_draw(material,
                [](const Swatch& swatch, const Vec3f& out, const Bsdf& bsdf, const Scatter& scatter) {
                  const Vec3f& in = scatter.direction;
                  EXPECT_TRUE(is_close(bsdf.evaluate(in).value * (square(scatter.eta) / std::abs(in.z)),
                                       swatch.seen_from(in).evaluate(out).value / std::abs(out.z), 2e-3f));
                });
}

// Veach 1997, section 5.3: f*(out, in) = f(in, out) |out . shading| / |out . geometric|.
TEST_P(EveryBsdf, AdjointSwapsTheDirectionsAndMakesUpForShadingNormals) {
  const Swatch swatch(GetParam().material);
  const Vec3f tilted = normalize(Vec3f{0.2f, -0.1f, 1});
  Random random;
  for (const float cosine : {0.9f, 0.5f, -0.7f}) {
    const Vec3f out = view_at(cosine);
    const Bsdf bsdf = swatch.seen_from(out, 0.7f, tilted);
    for (int i = 0; i < 200; ++i) {
      const Scatter scatter = draw(bsdf, random);
      const Vec3f& in = scatter.direction;
      if (!is_spread(scatter) || in.z * dot(in, tilted) < 1e-2f) continue;
      if (std::abs(dot(in, tilted)) <= 0.05f) continue;  // Seen from there, the normal is bent.
      const Color expected = swatch.seen_from(in, 0.7f, tilted).evaluate(out).value * std::abs(in.z / out.z);
      ASSERT_TRUE(is_close(bsdf.evaluate_adjoint(in, kUp).value, expected, 1e-3f));
      ASSERT_TRUE(is_close(bsdf.adjoint_weight(scatter, kUp), expected / scatter.density, 1e-3f));
    }
  }
}

TEST(SmoothGlass, FollowsSnellAndScalesRadianceButNotPower) {
  const Swatch swatch(white(kDielectric));
  for (const float cosine : {0.5f, -0.9f}) {
    const Vec3f out = view_at(cosine);
    const Bsdf bsdf = swatch.seen_from(out);
    const Scatter scatter = bsdf.sample({0.5f, 0.5f}, 0.99f, true);
    const float eta = cosine > 0 ? 1.5f : 1 / 1.5f;
    EXPECT_TRUE(scatter.crosses);
    EXPECT_NEAR(scatter.direction.x * eta, -out.x, 1e-6);
    EXPECT_TRUE(is_close(scatter.weight, kWhite / square(eta), 1e-5f));
    EXPECT_TRUE(is_close(bsdf.adjoint_weight(scatter, kUp), kWhite, 1e-5f));
  }
  EXPECT_FALSE(swatch.seen_from(view_at(-0.5f)).sample({0.5f, 0.5f}, 0.99f, true).crosses);
}

TEST(Opacity, LetsTheRestThroughAndOneSidedIsBlackFromBehind) {
  const Swatch mask(with(white(kDiffuse), &Material::opacity, {1, 0}));
  EXPECT_TRUE(is_close(mask.seen_from(kUp, 0.25f).transmittance(), kWhite * 0.75f, 1e-5f));
  EXPECT_NEAR(albedo(mask.seen_from(kUp, 0.25f)), 1, 1e-3);
  EXPECT_TRUE(Swatch(with(white(kDiffuse), &Material::two_sided, false)).seen_from(-kUp).is_black());
}

class Furnace : public ::testing::TestWithParam<Case> {
 protected:
  // The least and greatest albedo over roughness, constant and textured, and over the views.
  static std::pair<float, float> albedo_range(const Material& material) {
    const Swatch textured(with(material, &Material::roughness, {1, 0}));
    std::pair<float, float> range{kHuge, 0};
    for (const float roughness : {0.f, 0.1f, 0.3f, 0.53f, 0.78f, 1.f}) {
      const Swatch constant(with(material, &Material::roughness, {roughness}));
      for (const Swatch* swatch : {&constant, &textured}) {
        for (const float cosine : kViewCosines) {
          if (cosine < 0 && material.kind != kDielectric) continue;
          const float kept = albedo(swatch->seen_from(view_at(cosine), roughness));
          range = {min(range.first, kept), max(range.second, kept)};
          EXPECT_TRUE(std::isfinite(kept));
        }
      }
    }
    return range;
  }
};

INSTANTIATE_TEST_SUITE_P(, Furnace,
                         ::testing::Values(Case{"ggx_metal", white(kConductor)},
                                           Case{"beckmann_metal", white(kConductor, 0, kBeckmann)},
                                           Case{"brushed_metal", brushed(white(kConductor), 0.7f)},
                                           Case{"ggx_glass", white(kDielectric)},
                                           Case{"beckmann_glass", white(kDielectric, 0, kBeckmann)},
                                           Case{"sheet", sheet(0)}, Case{"ggx_plastic", white(kPlastic)},
                                           Case{"brushed_plastic", brushed(white(kPlastic), 0.7f)},
                                           Case{"beckmann_plastic", white(kPlastic, 0, kBeckmann)}),
                         ::testing::PrintToStringParamName());

TEST_P(Furnace, MultipleScatteringKeepsAllTheEnergy) {
  const auto [least, greatest] = albedo_range(GetParam().material);
  EXPECT_GT(least, 0.99f);
  EXPECT_LT(greatest, 1.01f);
}

TEST_P(Furnace, SingleScatteringLosesEnergyAndNeverGains) {
  const auto [least, greatest] =
      albedo_range(with(GetParam().material, &Material::multiple_scattering, false));
  EXPECT_LT(least, 0.95f);
  EXPECT_LT(greatest, 1.003f);  // The margin is the estimate's own error.
}

double exact_reflectance(double cosine, std::complex<double> eta) {
  const auto through = std::sqrt(1.0 - (1 - cosine * cosine) / (eta * eta));
  return (std::norm((cosine - eta * through) / (cosine + eta * through)) +
          std::norm((eta * cosine - through) / (eta * cosine + through))) /
         2;
}

TEST(Fresnel, MatchesComplexArithmetic) {
  Random random;
  for (int i = 0; i < 5000; ++i) {
    const float cosine = random.between(1e-3f, 1), eta = random.between(0.1f, 3), k = random.between(0.1f, 8);
    const double once = exact_reflectance(cosine, eta);
    ASSERT_NEAR(kernel::fresnel_conductor(cosine, eta, k), exact_reflectance(cosine, {eta, k}), 1e-4);
    ASSERT_NEAR(kernel::fresnel_dielectric(cosine, eta), once, 1e-4);
    if (once > 0.99) continue;
    ASSERT_NEAR(kernel::fresnel_thin_sheet(cosine, eta), once + square(1 - once) * once / (1 - once * once),
                1e-4);
  }
}

TEST(ChiSquare, AcceptsTheRightDensityAndRejectsSlightlyWrongOnes) {
  const auto follows = [](float (*density)(const Vec3f&)) {
    return directions_follow([](Random& random) { return sample_cosine(random.pair()); }, density);
  };
  EXPECT_TRUE(follows([](const Vec3f& w) { return max(w.z, 0.f) * kInvPi; }));
  EXPECT_FALSE(follows([](const Vec3f& w) { return max(w.z, 0.f) * kInvPi * 1.04f; }));
  EXPECT_FALSE(follows([](const Vec3f& w) { return max(w.z, 0.f) * kInvPi * (1 + 0.08f * w.x); }));
  EXPECT_FALSE(follows([](const Vec3f& w) { return w.z > 0.09f ? w.z * kInvPi : 0; }));
}

}  // namespace
}  // namespace lambent::testing
