#include "compile/diffusion_profile.h"

#include <algorithm>

#include "kernel/diffusion_profile.h"
#include "scene/diffusion.h"

namespace lambent::compiler {

void append_diffusion_profile(const Color& color, const Color& free_paths, float anisotropy, float ior,
                              std::vector<Vec4f>& rows) {
  const auto slab = [&](int c) { return Slab::reflecting(color[c], anisotropy, ior); };
  const std::array slabs{slab(0), slab(1), slab(2)};
  double nearest = kHuge, farthest = 0;
  for (int c = 0; c < 3; ++c) {
    // A shorter reach makes shorter rays, so the rings end where next to no light does.
    const double least = 1e-3 * slabs[c].reflectance();
    double reach = Slab::kFarthest;
    while (reach > 1 && slabs[c].ring(reach / 1.25) < least) reach /= 1.25;
    nearest = std::min(nearest, Slab::kNearest * free_paths[c]);
    farthest = std::max(farthest, reach * free_paths[c]);
  }
  const double step = std::log(farthest / nearest) / kernel::kProfileRings;
  rows.push_back({static_cast<float>(nearest), static_cast<float>(farthest), static_cast<float>(step), 0});

  std::array<Vec3d, kernel::kProfileRings> rings{};
  Vec3d total{0, 0, 0};
  for (uint32_t i = 0; i < rings.size(); ++i) {
    const double radius = nearest * std::exp((i + 0.5) * step);
    for (int c = 0; c < 3; ++c) rings[i][c] = slabs[c].ring(radius / free_paths[c]);
    total += rings[i];
  }
  float before = 0;
  for (const Vec3d& ring : rings) {
    const Color share = as<float>(ring / total);
    rows.push_back({share.x, share.y, share.z, before});
    before += average(share);
  }
}

}  // namespace lambent::compiler
