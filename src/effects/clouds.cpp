#include "effects/clouds.h"

#include <fmt/ranges.h>
#include <tbb/parallel_for.h>

#include <algorithm>

#include "effects/lighting.h"
#include "effects/patterns.h"
#include "math/frame.h"
#include "math/warp.h"

namespace lambent::effects {
namespace {

// (1 - r^2)^(3/2) in a ball adds up to this times (1 - r^2)^2 along a line, which is a sprite's profile.
constexpr float kChord = 3 * kPi / 8;
constexpr float kLeastRadius = 1.2f;  // In voxels.

Bounds bounds_of(std::span<const Sprite> puffs) {
  Bounds box;
  for (const Sprite& puff : puffs) {
    const Vec3f reach = all_three(puff.radius) + abs(puff.stretch);
    box.grow(Bounds{puff.position - reach, puff.position + reach});
  }
  return box;
}

// With room for the puffs that are widened to a voxel.
Bounds padded(const Bounds& box, uint32_t voxels) {
  const Vec3f margin = all_three(2 * max_component(box.size()) / to_float(voxels));
  return {box.lower - margin, box.upper + margin};
}

// A dense grid over some puffs.
class Canvas {
 public:
  Canvas(std::span<const Sprite> puffs, uint32_t voxels)
      : puffs_(puffs), box_(padded(bounds_of(puffs), voxels)) {
    for (int axis = 0; axis < 3; ++axis)
      counts_.at(axis) =
          std::llround(std::ceil(box_.size()[axis] / max_component(box_.size()) * to_float(voxels)));
    step_ = box_.size() / as<float>(Vec3<int64_t>{counts_[0], counts_[1], counts_[2]});
  }

  size_t count() const { return counts_[0] * counts_[1] * counts_[2]; }

  // Calls visit(voxel, puff, weight); the weights along a line through a puff add up to its sprite's profile.
  // Each slice has one thread, and takes the puffs in order.
  template <class Visit>
  void paint(const Visit& visit) const {
    tbb::parallel_for(int64_t{0}, counts_[2], [&](int64_t z) {
      for (const Sprite& puff : puffs_) paint_slice(puff, z, visit);
    });
  }

  Field field_of(std::span<const float> values, uint32_t channels) const {
    VoxelGrid grid = VoxelGrid::from_dense(counts_, channels, values, {});
    grid.placement = translation(as<double>(box_.lower)) * scaling(as<double>(box_.size()));
    Field field;
    field.voxels = std::make_shared<const VoxelGrid>(std::move(grid));
    return field;
  }

 private:
  float centre(int axis, int64_t index) const {
    return box_.lower[axis] + (static_cast<float>(index) + 0.5f) * step_[axis];
  }

  template <class Visit>
  void paint_slice(const Sprite& puff, int64_t z, const Visit& visit) const {
    const float radius = max(puff.radius, kLeastRadius * max_component(step_));
    const Vec3f reach = all_three(radius) + abs(puff.stretch);
    if (abs(centre(2, z) - puff.position.z) >= reach.z) return;
    const float longer = radius + length(puff.stretch);
    const float weight = square(puff.radius) / (kChord * square(radius) * longer);
    const Frame<float> frame =
        frame_around(normalize_or(puff.stretch, sample_cap(Dice(~puff.seed).pair(), 2.f)));
    const float billow = puff.billow * smooth_step(radius / max_component(step_) - kLeastRadius);
    const auto span = [&](int axis) {
      const auto index = [&](float at) {
        return std::clamp<int64_t>(std::llround((at - box_.lower[axis]) / step_[axis]), 0, counts_.at(axis));
      };
      return std::pair{index(puff.position[axis] - reach[axis]), index(puff.position[axis] + reach[axis])};
    };
    const auto [x0, x1] = span(0);
    const auto [y0, y1] = span(1);
    for (int64_t y = y0; y < y1; ++y) {
      for (int64_t x = x0; x < x1; ++x) {
        const Vec3f offset = Vec3f{centre(0, x), centre(1, y), centre(2, z)} - puff.position;
        const Vec3f p = frame.to_local(offset) / Vec3f{radius, radius, longer};
        float body = 1 - length_squared(p);
        if (body <= 0) continue;
        if (billow > 0) body = ragged(body, lumps(p.z, p.x, p.y, puff.phases), billow);
        visit((z * counts_[1] + y) * counts_[0] + x, puff, weight * body * sqrt(body));
      }
    }
  }

  std::span<const Sprite> puffs_;
  Bounds box_;
  std::array<int64_t, 3> counts_{};
  Vec3f step_{};
};

void add_matter(std::span<const Sprite> puffs, uint32_t voxels, Medium& medium) {
  const Canvas canvas(puffs, voxels);
  const auto differs = [&](const Sprite& puff) { return !(puff.color == puffs[0].color); };
  const bool is_mixed = std::ranges::any_of(puffs, differs);
  std::vector<float> density(canvas.count());
  std::vector<Color> albedo(is_mixed ? canvas.count() : 0, {0, 0, 0});
  canvas.paint([&](size_t voxel, const Sprite& puff, float weight) {
    density[voxel] += weight * puff.opacity;
    if (is_mixed) albedo[voxel] += puff.color * (weight * puff.opacity);
  });
  medium.density = canvas.field_of(density, 1);
  medium.scattering = is_mixed ? Color{1, 1, 1} : puffs[0].color;
  medium.absorption = Color{1, 1, 1} - medium.scattering;
  if (!is_mixed) return;
  for (size_t i = 0; i < albedo.size(); ++i)
    albedo[i] = min(albedo[i] * ratio_or_zero(1.f, density[i]), {1, 1, 1});
  medium.albedo = canvas.field_of({&albedo[0].x, 3 * albedo.size()}, 3);
}

// A flame is small beside its smoke, so it has a grid of its own.
void add_glow(std::span<const Sprite> puffs, uint32_t voxels, Medium& medium) {
  const Canvas canvas(puffs, voxels);
  std::vector<Color> glow(canvas.count(), {0, 0, 0});
  canvas.paint([&](size_t voxel, const Sprite& puff, float weight) { glow[voxel] += puff.glow * weight; });
  medium.glow_field = canvas.field_of({&glow[0].x, 3 * glow.size()}, 3);
  medium.glow = {1, 1, 1};
}

void merge_overlapping(std::vector<Cloud>& clouds, uint32_t voxels) {
  for (size_t i = 0; i < clouds.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const Bounds a = padded(bounds_of(clouds[i].puffs), voxels),
                   b = padded(bounds_of(clouds[j].puffs), voxels);
      if (!overlap(a, b)) continue;
      std::ranges::move(clouds[i].names, std::back_inserter(clouds[j].names));
      std::ranges::move(clouds[i].puffs, std::back_inserter(clouds[j].puffs));
      clouds.erase(clouds.begin() + static_cast<ptrdiff_t>(i));
      i = 0;  // The larger box may meet others.
    }
  }
}

}  // namespace

void add_clouds(std::vector<Cloud> clouds, uint32_t voxels, Scene& scene) {
  std::erase_if(clouds, [](const Cloud& cloud) { return cloud.puffs.empty(); });
  merge_overlapping(clouds, voxels);
  for (const auto& [names, puffs] : clouds) {
    Material material;
    material.name = fmt::format("{}", fmt::join(names, "+"));
    material.labels = names;
    material.kind = MaterialKind::kVolume;
    material.medium.anisotropy = kPuffAnisotropy;
    material.medium.fields_in_world = true;
    std::vector<Sprite> matter, flames;
    for (const Sprite& puff : puffs) {
      if (puff.opacity > 0) matter.push_back(puff);
      if (max_component(puff.glow) > 0) flames.push_back(puff);
    }
    if (!matter.empty()) add_matter(matter, voxels, material.medium);
    if (!flames.empty()) add_glow(flames, voxels, material.medium);

    const Bounds box = padded(bounds_of(puffs), voxels);
    Object& object = scene.objects.emplace_back();
    object.name = material.name + "/cloud";
    object.shape = Shape::kCube;
    object.transform = translation(as<double>(box.centre())) * scaling(as<double>(box.size()) * 0.5);
    object.material = scene.materials.size();
    scene.materials.push_back(std::move(material));
  }
}

}  // namespace lambent::effects
