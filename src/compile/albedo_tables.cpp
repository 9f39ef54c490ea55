#include "compile/albedo_tables.h"

#include <tbb/parallel_for.h>

#include "compile/diffusion_profile.h"
#include "kernel/lobes/albedo.h"
#include "kernel/lobes/fresnel.h"
#include "kernel/lobes/microfacet.h"
#include "math/sobol.h"

namespace lambent::compiler {
namespace {

using kernel::kAlbedoRowSize;
using kernel::kAlbedoSteps;
using Kind = Interface::Kind;

using Facets = kernel::Microfacets<float>;

// `azimuth` is the grid's |y| / (|x| + |y|).
kernel::Albedo<float> integrate(const Interface& interface, const Facets& facets, float eta, float cosine,
                                float azimuth) {
  constexpr uint32_t kSamples = 512;
  const Vec3f out =
      normalize(Vec3f{1 - azimuth, azimuth, 0}) * safe_sqrt(1 - cosine * cosine) + Vec3f{0, 0, cosine};
  const bool layer = interface.kind == Kind::kLayer || (interface.kind == Kind::kGlassLayer && eta >= 1);
  kernel::Albedo<float> sum{0, 0};
  for (uint32_t i = 0; i < kSamples; ++i) {
    const Vec2f hammersley{(to_float(i) + 0.5f) / kSamples,
                           to_float(reverse_bits(i) >> 8) * 0x1p-24f + 0.5f / kSamples};
    const Vec3f facet = facets.sample_visible(out, hammersley);
    const float share =
        interface.kind == Kind::kMirror ? 1 : kernel::fresnel_dielectric(dot(out, facet), eta);
    const Vec3f reflected = kernel::reflect(out, facet);
    const float escapes = reflected.z > 0 ? facets.unmasked(reflected) : 0;
    sum.reflected += share * escapes / kSamples;
    if (layer) sum.transmitted += (1 - share) * escapes / kSamples;
    if (share >= 1 || layer) continue;
    const Vec3f refracted = kernel::refract(out, facet, eta);
    if (refracted.z < 0) sum.transmitted += (1 - share) * facets.unmasked(refracted) / kSamples;
  }
  if (interface.kind == Kind::kLosslessCoat) sum.transmitted = 1 - sum.reflected;
  return sum;
}

// The cosine-weighted mean of f(cosine).
template <class Function>
float diffuse_mean(uint32_t steps, const Function& f) {
  float sum = 0;
  for (uint32_t i = 0; i < steps; ++i) {
    const float cosine = (to_float(i) + 0.5f) / to_float(steps);
    sum += 2 * cosine * f(cosine);
  }
  return sum / to_float(steps);
}

// Where nothing is lost, reciprocity gives what gets out from what gets in.
float lossless_inner_reflectance(float mean_transmittance, float ior) {
  return 1 - mean_transmittance / square(ior);
}

float position_of(uint32_t point, uint32_t points) {
  return points > 1 ? to_float(point) / to_float(points - 1) : 0;
}

void fill_row(const Interface& interface, const Facets& facets, float eta, float azimuth, Vec4f* row) {
  std::array<kernel::Albedo<float>, kAlbedoSteps + 1> knots{};
  tbb::parallel_for(0u, kAlbedoSteps + 1, [&](uint32_t i) {
    knots[i] =
        integrate(interface, facets, eta, std::max(square(to_float(i) / kAlbedoSteps), 1e-4f), azimuth);
  });
  for (uint32_t i = 0; i < kAlbedoSteps; ++i) {
    row[i] = {knots[i].reflected, knots[i].transmitted, knots[i + 1].reflected, knots[i + 1].transmitted};
  }
}

// The rows of one roughness, which are `around` views around the normal.
void fill_rows(const Interface& interface, const Facets& facets, float eta, uint32_t around, Vec4f* rows) {
  for (uint32_t i = 0; i < around; ++i)
    fill_row(interface, facets, eta, position_of(i, around), rows + size_t{i} * kAlbedoRowSize);
  if (interface.kind != Kind::kCoat && interface.kind != Kind::kLosslessCoat) return;

  // Through the kernel's own look-up, so that what it lets in and what it lets out agree.
  kernel::LobeForm form{};
  form.anisotropic = interface.anisotropic;
  const uint32_t turns = interface.anisotropic ? 8 : 1;
  float inner = 0;
  for (uint32_t turn = 0; turn < turns; ++turn) {
    const Vec2f heading = unit_circle((to_float(turn) + 0.5f) / to_float(4 * turns));
    const auto entering = [&](float cosine) {
      return kernel::look_up_albedo<float>(rows, form, {}, {heading.x, heading.y, cosine}, false).transmitted;
    };
    const auto returning = [&](float cosine) {
      return integrate(interface, facets, 1 / eta, cosine, heading.y / (heading.x + heading.y)).reflected;
    };
    // The lossless value bounds the other, which its quadrature could otherwise push to a gain of energy.
    const float lossless = lossless_inner_reflectance(diffuse_mean(256, entering), eta);
    inner += interface.kind == Kind::kCoat ? min(diffuse_mean(64, returning), lossless) : lossless;
  }
  for (uint32_t i = 0; i < around; ++i) rows[i * kAlbedoRowSize + kAlbedoSteps].x = inner / to_float(turns);
}

}  // namespace

uint32_t AlbedoTables::table(const Interface& interface) {
  const auto [entry, is_new] = tables_.try_emplace(interface, static_cast<uint32_t>(entries_.size()));
  if (is_new) append_table(interface);
  return entry->second;
}

uint32_t AlbedoTables::tables_by_ior(Interface interface) {
  interface.ior = 0;  // No single table has it.
  const auto [entry, is_new] = tables_.try_emplace(interface, static_cast<uint32_t>(entries_.size()));
  for (uint32_t i = 0; is_new && i < kernel::kIorPoints; ++i) {
    interface.ior = kernel::ior_at_place(position_of(i, kernel::kIorPoints));
    append_table(interface);
  }
  return entry->second;
}

void AlbedoTables::append_table(const Interface& interface) {
  const auto& [kind, beckmann, anisotropic, alphas, ior] = interface;
  const auto [alpha_u, alpha_v] = alphas.value_or(std::pair(-1.f, -1.f));
  const Memo::Key key("albedos", kind, beckmann, anisotropic, alpha_u, alpha_v, ior);
  if (const auto known = memo_ != nullptr ? memo_->find<std::vector<Vec4f>>(key) : nullptr) {
    entries_.insert(entries_.end(), known->begin(), known->end());
    return;
  }
  const auto first = static_cast<ptrdiff_t>(entries_.size());
  integrate_table(interface);
  if (memo_ != nullptr) memo_->keep(key, std::vector(entries_.begin() + first, entries_.end()));
}

void AlbedoTables::integrate_table(const Interface& interface) {
  const kernel::AlbedoGrid grid(!interface.alphas, interface.anisotropic);
  const uint32_t sides = interface.kind == Kind::kGlass || interface.kind == Kind::kGlassLayer ? 2 : 1,
                 roughnesses = grid.along_u * grid.along_v;
  Vec4f* rows = &*entries_.insert(entries_.end(), size_t{sides} * grid.rows() * kAlbedoRowSize, {0, 0, 0, 0});
  tbb::parallel_for(0u, sides * roughnesses, [&](uint32_t i) {
    const float along_u = square(position_of(i % roughnesses / grid.along_v, grid.along_u));
    const float along_v =
        interface.anisotropic ? square(position_of(i % grid.along_v, grid.along_v)) : along_u;
    const auto [alpha_u, alpha_v] = interface.alphas.value_or(std::pair(along_u, along_v));
    const Facets facets{max(alpha_u, kernel::kSmallestAlpha), max(alpha_v, kernel::kSmallestAlpha),
                        interface.beckmann};
    fill_rows(interface, facets, i < roughnesses ? interface.ior : 1 / interface.ior, grid.around,
              rows + size_t{i} * grid.around * kAlbedoRowSize);
  });
}

float AlbedoTables::inner_reflectance(const Interface& coat) {
  if (coat.alphas != std::pair(0.f, 0.f)) {
    const uint32_t first = table(coat);
    return entries_[first + kAlbedoSteps].x;
  }
  const auto entering = [&](float cosine) { return 1 - kernel::fresnel_dielectric(cosine, coat.ior); };
  return lossless_inner_reflectance(diffuse_mean(1024, entering), coat.ior);
}

uint32_t AlbedoTables::diffusion_profile(const Color& color, const Color& free_paths, float anisotropy,
                                         float ior) {
  const auto first = static_cast<uint32_t>(entries_.size());
  append_diffusion_profile(color, free_paths, anisotropy, ior, entries_);
  return first;
}

}  // namespace lambent::compiler
