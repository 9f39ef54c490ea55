#include "compile/albedo_tables.h"

#include <tbb/parallel_for.h>

#include "kernel/lobes/albedo.h"
#include "kernel/lobes/fresnel.h"
#include "kernel/lobes/microfacet.h"
#include "math/sobol.h"

namespace lambent::compiler {
namespace {

using kernel::kAlbedoRows;
using kernel::kAlbedoSteps;
using Kind = Interface::Kind;

kernel::Albedo<float> integrate(const Interface& interface, float alpha, float eta, float cosine) {
  if (alpha == 0) {
    const float reflected = kernel::fresnel_dielectric(cosine, eta);
    return {reflected, 1 - reflected};
  }
  constexpr uint32_t kSamples = 512;
  const kernel::Microfacets<float> facets{alpha, alpha, interface.beckmann};
  const Vec3f out{safe_sqrt(1 - cosine * cosine), 0, cosine};
  kernel::Albedo<float> sum{0, 0};
  for (uint32_t i = 0; i < kSamples; ++i) {
    const Vec2f hammersley{(to_float(i) + 0.5f) / kSamples, to_float(reverse_bits(i) >> 8) * 0x1p-24f + 0.5f / kSamples};
    const Vec3f facet = facets.sample_visible(out, hammersley);
    const float share = interface.kind == Kind::kMirror ? 1 : kernel::fresnel_dielectric(dot(out, facet), eta);
    const Vec3f reflected = kernel::reflect(out, facet);
    if (reflected.z > 0) sum.reflected += share * facets.unmasked(reflected) / kSamples;
    if (share >= 1) continue;
    const Vec3f refracted = kernel::refract(out, facet, eta);
    if (refracted.z < 0) sum.transmitted += (1 - share) * facets.unmasked(refracted) / kSamples;
  }
  if (interface.kind == Kind::kLosslessCoat) sum.transmitted = 1 - sum.reflected;
  return sum;
}

void fill_row(const Interface& interface, float alpha, float eta, Vec4f* row) {
  std::array<kernel::Albedo<float>, kAlbedoSteps + 1> knots{};
  tbb::parallel_for(0u, kAlbedoSteps + 1, [&](uint32_t i) {
    knots[i] = integrate(interface, alpha, eta, std::max(square(to_float(i) / kAlbedoSteps), 1e-4f));
  });
  for (uint32_t i = 0; i < kAlbedoSteps; ++i) {
    row[i] = {knots[i].reflected, knots[i].transmitted, knots[i + 1].reflected, knots[i + 1].transmitted};
  }
}

// The cosine-weighted mean of the reflected share.
float mean_reflectance(const Interface& interface, float alpha, float eta) {
  const uint32_t steps = alpha == 0 ? 4096 : 64;
  float sum = 0;
  for (uint32_t i = 0; i < steps; ++i) {
    const float cosine = (to_float(i) + 0.5f) / to_float(steps);
    sum += 2 * cosine * integrate(interface, alpha, eta, cosine).reflected;
  }
  return sum / to_float(steps);
}

}  // namespace

uint32_t AlbedoTables::table(const Interface& interface) {
  const auto [entry, is_new] = tables_.try_emplace(interface, static_cast<uint32_t>(entries_.size()));
  if (!is_new) return entry->second;
  for (uint32_t side = 0; side < (interface.kind == Kind::kGlass ? 2 : 1); ++side) {
    for (uint32_t row = 0; row < (interface.alpha ? 1 : kAlbedoRows); ++row) {
      const float alpha = interface.alpha.value_or(square(to_float(row) / (kAlbedoRows - 1)));
      entries_.resize(entries_.size() + kAlbedoSteps);
      fill_row(interface, std::max(alpha, kernel::kSmallestAlpha), side == 0 ? interface.ior : 1 / interface.ior,
               &entries_[entries_.size() - kAlbedoSteps]);
    }
  }
  return entry->second;
}

float AlbedoTables::inner_reflectance(const Interface& coat) {
  const auto [entry, is_new] = inner_reflectances_.try_emplace(coat, 0.f);
  if (!is_new) return entry->second;
  // It changes by a few percent over all roughnesses, so a textured coat takes a middling one.
  const float alpha = coat.alpha.value_or(0.25f);
  // Where nothing is lost, reciprocity gives what gets out from what gets in.
  const bool lossless = coat.kind == Kind::kLosslessCoat || alpha == 0;
  return entry->second = lossless ? 1 - (1 - mean_reflectance(coat, alpha, coat.ior)) / square(coat.ior)
                                  : mean_reflectance(coat, alpha, 1 / coat.ior);
}

}  // namespace lambent::compiler
