#include <complex>
#include <set>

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

using Inputs = std::initializer_list<std::pair<std::string_view, FloatInput>>;

// A white OpenPBR material, or a principled one, with some inputs set by name. A colour becomes grey.
Material layered(Inputs settings, MaterialKind kind = kOpenPbr, bool thin = false) {
  Material material = white(kind, 0.6f);
  OpenPbr& pbr = material.openpbr;
  pbr.base_color = pbr.subsurface_color = {kWhite};
  pbr.specular_roughness = {0.6f};
  pbr.geometry_thin_walled = material.thin = thin;
  std::set<std::string_view> found;
  for_each_input(material, [&]<class T>(std::string_view name, Input<T>& input) {
    for (const auto& [key, value] : settings) {
      if (key != name) continue;
      found.insert(key);
      input.texture = value.texture;
      if constexpr (std::is_same_v<T, Color>) {
        input.value = kWhite * value.value;
      } else {
        input.value = value.value;
      }
    }
  });
  if (found.size() != settings.size()) throw std::logic_error("no such input");
  return material;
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
      {"rough_diffuse",
       layered({{"base_diffuse_roughness", {0.8f}}, {"specular_weight", {0}}, {"base_color", {0.6f}}})},
      {"fuzz", layered({{"fuzz_weight", {1}}, {"base_weight", {0}}, {"specular_weight", {0}}})},
      {"edge_tinted_metal", layered({{"base_metalness", {1}},
                                     {"base_color", {0.7f}},
                                     {"specular_color", {0.5f}},
                                     {"specular_roughness_anisotropy", {0.5f}},
                                     {"specular_rotation", {30}}})},
      {"filmed_glass",
       layered({{"transmission_weight", {0.8f}}, {"thin_film_weight", {1}}, {"specular_color", {0.7f}}})},
      {"thin_wall",
       layered({{"transmission_weight", {0.5f}}, {"subsurface_weight", {0.5f}}}, kOpenPbr, true)},
      {"every_layer", layered({{"fuzz_weight", {0.5f}},
                               {"coat_weight", {1, 0}},
                               {"coat_roughness", {0.5f}},
                               {"base_metalness", {0.5f, 0}},
                               {"transmission_weight", {0.5f}}})},
      {"principled_coat", layered({{"clearcoat", {20}}, {"color", {0}}, {"sheen", {1}}}, kPrincipled)},
      {"principled",
       layered({{"metallic", {0.3f}}, {"spec_trans", {1, 0}}, {"flatness", {0.5f}}, {"anisotropic", {0.5f}}},
               kPrincipled)},
      {"principled_thin", layered({{"spec_trans", {0.5f}}, {"diff_trans", {1}}}, kPrincipled, true)},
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

// Regained energy depends on the view alone, so only single scattering is reciprocal. So does what one layer
// passes to the next, and Mitsuba's principled glass weighs its two sides differently.
TEST_P(EveryBsdf, SingleScatteringIsReciprocal) {
  if (GetParam().material.kind >= kOpenPbr && GetParam().name != std::string_view("rough_diffuse")) return;
  const Material material = with(GetParam().material, &Material::multiple_scattering, false);
  for_each_draw(material,
                [](const Swatch& swatch, const Vec3f& out, const Bsdf& bsdf, const Scatter& scatter) {
                  const Vec3f& in = scatter.direction;
                  EXPECT_TRUE(is_close(bsdf.evaluate(in).value * (square(scatter.eta) / std::abs(in.z)),
                                       swatch.seen_from(in).evaluate(out).value / std::abs(out.z), 2e-3f));
                });
}

// Photons scatter by it (Veach 1997, section 5.3).
TEST_P(EveryBsdf, ReversedIsTheSameSurfaceSeenFromTheOtherDirection) {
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
      const Color expected = swatch.seen_from(in, 0.7f, tilted).evaluate(out).value;
      ASSERT_TRUE(is_close(bsdf.reversed(in).evaluate(out).value, expected, 1e-3f));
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
    EXPECT_TRUE(is_close(bsdf.sharp_adjoint_weight(scatter, kUp), kWhite, 1e-5f));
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

class LayeredFurnace : public ::testing::TestWithParam<Case> {};

INSTANTIATE_TEST_SUITE_P(
    , LayeredFurnace,
    ::testing::ValuesIn(std::vector<Case>{
        {"plastic", layered({})},
        {"rough_diffuse", layered({{"base_diffuse_roughness", {1}}})},
        {"half_metal", layered({{"base_metalness", {0.5f}}})},
        {"brushed_metal", layered({{"base_metalness", {1}}, {"specular_roughness_anisotropy", {0.6f}}})},
        {"glass", layered({{"transmission_weight", {1}}})},
        {"dull_glass", layered({{"transmission_weight", {0.7f}}, {"specular_weight", {0.4f}}})},
        {"thin_wall",
         layered({{"transmission_weight", {0.5f}}, {"subsurface_weight", {0.5f}}}, kOpenPbr, true)},
        {"coat", layered({{"coat_weight", {0.8f}}, {"coat_roughness", {0.4f}}, {"base_metalness", {0.3f}}})},
        {"fuzz", layered({{"fuzz_weight", {1}}, {"fuzz_roughness", {0.3f}}})},
        {"film",
         layered({{"thin_film_weight", {1}}, {"thin_film_ior", {2}}, {"transmission_weight", {0.5f}}})},
        {"tinted_gloss", layered({{"specular_level", {0.6f}}, {"specular_facing_color", {5}}})},
        {"textured_index", layered({{"specular_ior", {2.5f, 0}}, {"specular_weight", {1, 0}}})},
        {"textured_glass", layered({{"specular_ior", {2.5f, 0}}, {"transmission_weight", {1}}})},
        {"every_layer", layered({{"fuzz_weight", {1, 0}},
                                 {"coat_weight", {1, 0}},
                                 {"base_metalness", {0.5f, 0}},
                                 {"transmission_weight", {0.5f}},
                                 {"opacity", {1, 0}}})}}),
    ::testing::PrintToStringParamName());

TEST_P(LayeredFurnace, WhiteLayersKeepAllTheEnergy) {
  for (const float roughness : {0.f, 0.3f, 0.65f, 1.f}) {
    Material material = GetParam().material;
    material.openpbr.specular_roughness = {roughness};
    const Swatch swatch(material);
    for (const float cosine : kViewCosines)
      EXPECT_NEAR(albedo(swatch.seen_from(view_at(cosine))), 1, 0.01) << roughness << " seen at " << cosine;
  }
}

TEST(Layers, ATextureGivesTheLobesOfItsValue) {
  for (const char* name :
       {"base_color", "base_metalness", "specular_roughness", "specular_weight", "coat_weight", "fuzz_weight",
        "thin_film_weight", "transmission_weight", "specular_stretch"}) {
    const Swatch textured(layered({{name, {0.9f, 0}}})), constant(layered({{name, {0.9f * 0.7f}}}));
    const Vec3f out = view_at(0.6f), in = normalize(Vec3f{-0.5f, -0.6f, 0.5f});
    EXPECT_TRUE(is_close(textured.seen_from(out).evaluate(in).value,
                         constant.seen_from(out).evaluate(in).value, 5e-3f))
        << name;
  }
}

TEST(Layers, RotationTurnsTheHighlightFromUTowardsV) {
  const Swatch swatch(layered(
      {{"base_metalness", {1}}, {"specular_roughness_anisotropy", {0.9f}}, {"specular_rotation", {45}}}));
  const auto towards = [&](float y) {
    return swatch.seen_from(kUp).evaluate(normalize(Vec3f{0.5f, y, 1})).value.x;
  };
  EXPECT_GT(towards(0.5f), 100 * towards(-0.5f));
}

// The expected values are from BSDF.eval of Mitsuba 3.9.1, in scalar_rgb.
TEST(Layers, PrincipledHasMitsubasValues) {
  struct Value {
    bool thin;
    float cosine;
    Vec3f in;
    Color expected;
  };
  for (const auto& [thin, cosine, in, expected] :
       {Value{false, 0.6f, {-0.6f, -0.5f, 0.6f}, {0.381518f, 0.236687f, 0.128064f}},
        Value{false, 0.08f, {0.5f, 0.5f, 0.3f}, {0.0811314f, 0.0409371f, 0.0107914f}},
        Value{false, 0.6f, {-0.5f, -0.4f, -0.8f}, {0.795168f, 0.562268f, 0.281134f}},
        Value{false, -0.6f, {-0.6f, -0.5f, -0.6f}, {0.245898f, 0.245898f, 0.245898f}},
        Value{true, 0.08f, {0.5f, 0.5f, 0.3f}, {0.0625174f, 0.0314388f, 0.00812988f}},
        Value{true, 0.6f, {-0.5f, -0.4f, -0.8f}, {0.743483f, 0.371742f, 0.0929354f}},
        Value{true, -0.6f, {-0.6f, -0.5f, -0.6f}, {0.0823072f, 0.0498538f, 0.0255138f}}}) {
    Material material = layered({{"metallic", {0.3f}},
                                 {"spec_trans", {0.4f}},
                                 {"spec_tint", {0.3f}},
                                 {"anisotropic", {0.5f}},
                                 {"sheen", {0.7f}},
                                 {"sheen_tint", {0.5f}},
                                 {"flatness", {0.4f}},
                                 {"clearcoat", {1}},
                                 {"clearcoat_gloss", {0.2f}},
                                 {"diff_trans", {0.8f}}},
                                kPrincipled, thin);
    material.color = {{0.8f, 0.4f, 0.1f}};
    EXPECT_TRUE(
        is_close(Swatch(material).seen_from(view_at(cosine)).evaluate(normalize(in)).value, expected, 1e-3f))
        << thin << ' ' << cosine;
  }
}

TEST(Layers, ATintedCoatAbsorbsAlongTheRefractedPath) {
  const auto coated = [](float tint) {
    return Swatch(layered(
        {{"base_metalness", {1}}, {"coat_weight", {1}}, {"coat_darkening", {0}}, {"coat_color", {tint}}}));
  };
  const Swatch tinted = coated(0.4f), clear = coated(1);
  for (const float cosine : {1.f, 0.5f, 0.1f}) {
    const auto seen = [&](const Swatch& swatch) {
      return swatch.seen_from(view_at(cosine)).evaluate(kUp).value;
    };
    const float inside = std::sqrt(1 - (1 - cosine * cosine) / square(OpenPbr{}.coat_ior.value));
    EXPECT_TRUE(is_close(seen(tinted), seen(clear) * std::pow(0.4f, 1 / inside), 1e-3f)) << cosine;
  }
}

// The swatch is a fibre along x, which a view meets where it would meet a tube with this normal.
Material fibre(float beta_m, float beta_n, float sigma_a) {
  Material material = white(kHair);
  material.hair.pigment = Pigment::kSigmaA;
  material.hair.sigma_a = {Color{1, 2, 3} * sigma_a};
  material.hair.beta_m = {beta_m};
  material.hair.beta_n = {beta_n};
  material.hair.fibre = Fibre::kTube;
  return material;
}

TEST(Hair, DrawsFromItsDensity) {
  for (const auto& [beta_m, beta_n] : {std::pair(0.4f, 0.35f), std::pair(0.9f, 0.8f)}) {
    const Swatch swatch(fibre(beta_m, beta_n, 0.3f));
    for (const float cosine : {1.f, 0.6f, 0.08f})
      EXPECT_TRUE(follows_its_density(swatch.seen_from(view_at(cosine)))) << beta_m << " seen at " << cosine;
  }
}

TEST(Hair, WithNoPigmentKeepsAllTheEnergy) {
  for (const float roughness : {0.f, 0.1f, 0.4f, 1.f}) {
    const Swatch swatch(fibre(roughness, roughness, 0));
    for (const float cosine : kViewCosines) {
      const Bsdf bsdf = swatch.seen_from(view_at(cosine));
      EXPECT_NEAR(albedo(bsdf), 1, 1e-3) << roughness << " seen at " << cosine;
      if (roughness < 0.4f) continue;
      // Its own samples would agree with a density that does not add up to 1.
      constexpr uint32_t kSamples = 16384;
      double sum = 0;
      for (uint32_t i = 0; i < kSamples; ++i) {
        const Vec4f u = sobol<float>(reverse_bits(i), 1);
        sum += bsdf.evaluate(sample_cap<float>({u.x, u.y}, 2)).value.x * 4 * kPi / kSamples;
      }
      EXPECT_NEAR(sum, 1, 0.01) << roughness << " seen at " << cosine;
    }
  }
}

TEST(Hair, ATextureGivesTheLobesOfItsValue) {
  Material textured = fibre(0.5f, 0.5f, 1);
  textured.hair.beta_m.texture = textured.hair.sigma_a.texture = 0;
  const Vec3f out = view_at(0.6f), in = normalize(Vec3f{-0.5f, -0.6f, -0.5f});
  EXPECT_TRUE(is_close(Swatch(textured).seen_from(out).evaluate(in).value,
                       Swatch(fibre(0.35f, 0.5f, 0.7f)).seen_from(out).evaluate(in).value, 1e-3f));
}

// Airy's sum for one wavelength, head-on.
TEST(Fresnel, AThinFilmInterferes) {
  const auto airy = [](double film, double base, double waves) {
    const std::complex<double> below =
        (film - base) / (film + base) * std::polar(1.0, 4 * kPi * film * waves);
    return std::norm(((1 - film) / (1 + film) + below) / (1.0 + (1 - film) / (1 + film) * below));
  };
  for (const float film : {1.22f, 2.f}) {
    for (const float thickness : {0.f, 0.05f, 0.11f}) {
      EXPECT_NEAR(kernel::fresnel_film(1.f, film, thickness, kWhite * 0.04f).y,
                  airy(film, 1.5, thickness / 0.545), 0.005)
          << film << ' ' << thickness;
    }
  }
}

TEST(Fresnel, TheEdgeTintHoldsAt82Degrees) {
  const Color head_on{0.9f, 0.6f, 0.3f}, tint{1, 0.8f, 0.5f};
  EXPECT_TRUE(is_close(kernel::fresnel_edge_tinted(1 / 7.f, head_on, tint),
                       kernel::fresnel_schlick(1 / 7.f, head_on) * tint, 1e-5f));
  EXPECT_TRUE(is_close(kernel::fresnel_edge_tinted(1.f, head_on, tint), head_on, 1e-6f));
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
