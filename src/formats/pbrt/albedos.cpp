#include "formats/pbrt/albedos.h"

#include <algorithm>

#include "formats/spectrum.h"
#include "math/sobol.h"
#include "math/warp.h"
#include "scene/diffusion.h"

namespace lambent::pbrt {
namespace {

constexpr int kMostBounces = 64;

// A GGX facet that `view` sees. Dupuy and Benyoub 2023, "Sampling visible GGX normals with spherical caps".
Vec3f visible_facet(const Vec3f& view, float alpha, const Vec2f& random) {
  const Vec3f stretch{alpha, alpha, 1};
  const Vec3f stretched = normalize(view * stretch);
  const float z = mix(-stretched.z, 1.f, random.y);
  const Vec2f around = unit_circle(random.x) * std::sqrt(std::max(1 - z * z, 0.f));
  return normalize_or((Vec3f{around.x, around.y, z} + stretched) * stretch, {0, 0, 1});
}

// Smith's G1, of a direction that should point up.
float unmasked(float cosine, float alpha) {
  return cosine > 0 ? 2 * cosine / (cosine + std::sqrt(mix(square(alpha), 1.f, square(cosine)))) : 0;
}

Vec3f mirrored(const Vec3f& view, const Vec3f& facet) { return facet * (2 * dot(view, facet)) - view; }

// Turned round, so that it points up. Along the facet where it cannot refract.
Vec3f refracted(const Vec3f& view, const Vec3f& facet, float ior) {
  const Vec3f along = (view - facet * dot(view, facet)) / ior;
  return normalize(along + facet * std::sqrt(std::max(1 - length_squared(along), 0.f)));
}

}  // namespace

Coat::Coat(float ior, float thickness, int most_events)
    : ior_(ior), thickness_(thickness), bounces_(std::min(most_events / 2, kMostBounces)) {
  constexpr int kSteps = 256;
  for (int step = 0; step < kSteps; ++step) {
    const float cosine = (static_cast<float>(step) + 0.5f) / kSteps;
    const float weight = 2 * cosine / kSteps;
    const float reflected = dielectric_reflectance(cosine, 1 / ior);
    const float kept = std::exp(-thickness / cosine);
    clear_return_ += weight * reflected;
    return_ += weight * reflected * kept * kept;
    transmittance_ += weight * (1 - reflected) * kept;
  }
  transmittance_ = std::min(transmittance_ / std::max(1 - clear_return_, kEpsilon), 1.f);
}

float Coat::plastic_color(float albedo) const {
  // Light leaves the base a geometric series of times, which a plastic sums as color / (1 - color x return).
  const float ratio = std::min(albedo * return_, kBelowOne);
  const float sum =
      square(transmittance_) * albedo * (1 - std::pow(ratio, static_cast<float>(bounces_))) / (1 - ratio);
  return sum / (1 + sum * clear_return_);
}

// By walks between the two. Each direction is told from the surface that it is about to meet, or has just
// left.
Coat::Reflection Coat::over_metal(const Color& reflectance, float alpha, float top_alpha) const {
  constexpr uint32_t kPaths = 4096;
  uint32_t drawn = 0;
  const auto random = [&] { return to_float(hash(++drawn) >> 8) * 0x1p-24f; };
  const auto facet_for = [&](const Vec3f& view, float width) {
    return visible_facet(view, width, {random(), random()});
  };
  const std::vector<Color> colors = reflectance_powers(reflectance, bounces_);
  Reflection reflection{};
  Color sum{0, 0, 0};
  float entered = 0;
  const auto mean = [&] { return max(sum * ratio_or_zero(1.f, entered), {0, 0, 0}); };
  std::vector<std::pair<float, float>> tilts;  // With their weights.
  for (uint32_t path = 0; path < kPaths; ++path) {
    if (path == kPaths / 2) reflection.facing_albedo = mean();
    const float sine_squared = (to_float(path) + 0.5f) / kPaths;
    const Vec3f outside{std::sqrt(sine_squared), 0, std::sqrt(1 - sine_squared)};
    const Vec3f entrance = facet_for(outside, top_alpha);
    Vec3f down = refracted(outside, entrance, ior_);
    const float let_in = 1 - dielectric_reflectance(dot(outside, entrance), ior_);
    entered += let_in;
    float weight = let_in * unmasked(down.z, top_alpha);
    for (int bounce = 0; bounce < bounces_ && down.z > 0; ++bounce) {
      const Vec3f up = mirrored(down, facet_for(down, alpha));
      if (!(up.z > 0)) break;
      weight *= unmasked(up.z, alpha) * std::exp(-thickness_ / down.z - thickness_ / up.z);
      const Vec3f exit = facet_for(up, top_alpha), away = refracted(up, exit, 1 / ior_);
      const float returned = dielectric_reflectance(dot(up, exit), 1 / ior_);
      const Color leaving = colors[bounce] * (weight * (1 - returned) * unmasked(away.z, top_alpha));
      sum += leaving;
      const Vec3f half = normalize_or(outside + away, {0, 0, 1});
      tilts.emplace_back(std::hypot(half.x, half.y), average(leaving));
      down = mirrored(up, exit);
      weight *= returned * unmasked(down.z, top_alpha);
    }
  }
  reflection.albedo = mean();
  std::ranges::sort(tilts);
  float left = average(sum) / 2;
  for (const auto& [tilt, weight] : tilts) {
    if (left <= 0) break;
    reflection.tilt = tilt;
    left -= weight;
  }
  return reflection;
}

Coat::Tinted Coat::as_tinted(float facing_albedo, float albedo) const {
  // The mean of what a tint lets through, over the light that enters within this squared sine of the normal.
  const auto passed = [&](float tint, float widest) {
    constexpr int kSteps = 128;
    float entered = 0, sum = 0;
    for (int step = 0; step < kSteps; ++step) {
      const float sine_squared = (static_cast<float>(step) + 0.5f) / kSteps * widest;
      const float weight = 1 - dielectric_reflectance(std::sqrt(1 - sine_squared), ior_);
      entered += weight;
      sum += weight * std::pow(tint, 1 / std::sqrt(std::max(1 - sine_squared / square(ior_), kEpsilon)));
    }
    return ratio_or_zero(sum, entered);
  };
  float low = 0, high = 1;
  for (int step = 0; step < 12; ++step) {
    const float tint = (low + high) / 2, whole = passed(tint, 1);
    const bool is_too_dark = whole < albedo || whole * facing_albedo < passed(tint, 0.5f) * albedo;
    (is_too_dark ? low : high) = tint;
  }
  return {high, std::min(ratio_or_zero(albedo, passed(high, 1)), 1.f)};
}

float metal_alpha(float tilt) {
  const Coat none(1, 0, 2);
  float low = 0, high = 1;
  for (int step = 0; step < 10; ++step) {
    const float alpha = (low + high) / 2;
    (none.over_metal({1, 1, 1}, alpha).tilt < tilt ? low : high) = alpha;
  }
  return low;
}

// It reflects color x once + color^2 x (1 - once), where `once` is a white metal's single scattering.
Color metal_color(const Color& albedo, float alpha) {
  const float once = Coat(1, 0, 2).over_metal({1, 1, 1}, alpha).albedo.x;
  const auto solve = [&](float share) {
    return std::min(2 * share / (once + std::sqrt(once * once + 4 * std::max(1 - once, 0.f) * share)), 1.f);
  };
  return {solve(albedo.x), solve(albedo.y), solve(albedo.z)};
}

Color reflectance_of(const ComplexIor& metal, float outside) {
  const Color less = metal.eta - all_three(outside), more = metal.eta + all_three(outside);
  return (less * less + metal.k * metal.k) / (more * more + metal.k * metal.k);
}

}  // namespace lambent::pbrt
