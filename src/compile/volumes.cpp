#include "compile/volumes.h"

#include <tbb/parallel_for.h>

#include <algorithm>

namespace lambent::compiler {
namespace {

static_assert(VoxelGrid::kBrickSide == 1 << kernel::kBrickBits);

constexpr double kMostCellsAcross = 64;
constexpr int kLongestLeap = 12;
// Free paths across a cell. Where a ray meets such a majorant but not its voxel, tracking crawls and gives
// up.
constexpr double kDeepestCell = 1e6;

Vec3d size_of(const VoxelIndex& size) { return {double(size[0]), double(size[1]), double(size[2])}; }

Transform voxels_to_medium(const Field& field) {
  return field.transform * field.voxels->placement * inverse(scaling(size_of(field.voxels->size())));
}

Bounds bounds_of(const Transform& place, const Vec3d& lower, const Vec3d& upper) {
  return transformed({as<float>(lower), as<float>(upper)}, place);
}

// Of all that a lookup in a box of voxel space can read, with a thousandth of the box to spare for tracking's
// nudge.
float greatest_near(const VoxelGrid& grid, const Bounds& box) {
  VoxelIndex first{}, end{};
  for (int axis = 0; axis < 3; ++axis) {
    const float reach = 0.5f + 2e-3f * box.size()[axis], size = to_float(grid.size()[axis]);
    first[axis] = to_uint(clamp(std::floor(box.lower[axis] - reach), 0.f, size));
    end[axis] = to_uint(clamp(std::ceil(box.upper[axis] + reach), 0.f, size));
  }
  float greatest = 0;
  for_each_stored_voxel(grid, first, end, [&](const VoxelIndex& voxel) {
    for (uint32_t c = 0; c < grid.channels(); ++c) greatest = std::max(greatest, grid.at(voxel, c));
  });
  return greatest;
}

double mean_where_filled(const VoxelGrid& grid) {
  double sum = 0, count = 0;
  for (const float value : grid.values()) {
    sum += value;
    count += value > 0 ? 1 : 0;
  }
  return count > 0 ? sum / count : 0;
}

// Makes each empty cell minus the distance over which all its neighbours are empty too.
void mark_leaps(std::span<float> cells, const VoxelIndex& counts) {
  const std::array<size_t, 3> strides{1, counts[0], size_t{counts[0]} * counts[1]};
  std::vector<uint8_t> near(cells.size()), before;
  std::ranges::transform(cells, near.begin(), [](float majorant) { return majorant > 0; });
  for (int leap = 0; leap < kLongestLeap; ++leap) {
    for (size_t axis = 0; axis < 3; ++axis) {
      before = near;
      size_t i = 0;
      for_each_voxel({}, counts, 1, [&](const VoxelIndex& cell) {
        if (cell[axis] > 0) near[i] |= before[i - strides[axis]];
        if (cell[axis] + 1 < counts[axis]) near[i] |= before[i + strides[axis]];
        ++i;
      });
    }
    for (size_t i = 0; i < cells.size(); ++i) cells[i] -= near[i] != 0 ? 0.f : 1.f;
  }
}

}  // namespace

uint32_t VolumeTable::add(const Medium& medium, const Transform& to_world, const Location& where) {
  kernel::Volume volume{};
  volume.density = add_field(medium.density, to_world, where);
  volume.albedo = add_field(medium.albedo, to_world, where);
  volume.glow = add_field(medium.glow_field, to_world, where);
  const size_t known_cells = flat_.majorants.size();
  if (!cells_.contains(&medium)) cells_.emplace(&medium, add_cells(medium, to_world));
  const Cells& cells = cells_.at(&medium);
  const double cell_length = std::cbrt(std::abs(to_world.determinant() / cells.from_medium.determinant()));
  const auto is_too_deep = [&](float majorant) { return majorant * cell_length > kDeepestCell; };
  if (std::ranges::any_of(std::span(flat_.majorants).subspan(known_cells), is_too_deep)) {
    throw Error(where,
                "the medium is past the limit of {} free paths across a few voxels; lower its density, "
                "absorption or scattering",
                kDeepestCell);
  }
  volume.to_cells = as<float>(cells.from_medium * inverse(to_world));
  volume.cells = cells.counts;
  volume.first_cell = cells.first;
  flat_.volumes.push_back(volume);
  return static_cast<uint32_t>(flat_.volumes.size() - 1);
}

kernel::Field VolumeTable::add_field(const std::optional<Field>& field, const Transform& to_world,
                                     const Location& where) {
  if (!field) return {};
  const VoxelGrid& grid = *field->voxels;
  const auto [entry, is_new] =
      first_bricks_.try_emplace(&grid, static_cast<uint32_t>(flat_.voxel_bricks.size()));
  if (is_new) {
    const size_t first = flat_.voxels.size();
    if (first + grid.values().size() > VoxelGrid::kMostValues) {
      throw Error(where, "the scene's grids hold more than the limit of {} values; resample some",
                  VoxelGrid::kMostValues);
    }
    flat_.voxels.insert(flat_.voxels.end(), grid.values().begin(), grid.values().end());
    for (const uint32_t start : grid.bricks())
      flat_.voxel_bricks.push_back(static_cast<uint32_t>(first + start));
  }
  return {as<float>(inverse(to_world * voxels_to_medium(*field))),
          as<float>(size_of(grid.size())),
          grid.channels(),
          entry->second,
          grid.brick_counts()[0],
          grid.brick_counts()[1],
          field->filter == GridFilter::kNearest ? 0.f : 1.f,
          field->edge == GridEdge::kFade};
}

// The cells follow the axes of the first field, and cover all of them.
VolumeTable::Cells VolumeTable::add_cells(const Medium& medium, const Transform& to_world) {
  const Field& first = medium.density      ? *medium.density
                       : medium.glow_field ? *medium.glow_field
                                           : *medium.albedo;
  const Transform to_voxels = inverse(voxels_to_medium(first));
  Bounds box;
  for (const std::optional<Field>* field : {&medium.density, &medium.glow_field, &medium.albedo}) {
    if (*field)
      box.grow(
          bounds_of(to_voxels * voxels_to_medium(**field), {0, 0, 0}, size_of((*field)->voxels->size())));
  }
  // Smaller cells than a free path or two would cost more steps than they save collisions.
  const double extinction = max_component(medium.absorption + medium.scattering);
  const double voxel_length = std::cbrt(std::abs((to_world * voxels_to_medium(first)).determinant()));
  const double depth_per_voxel =
      extinction * voxel_length * (medium.density ? mean_where_filled(*first.voxels) : 1);
  const double longest = max_component(box.size());
  const double side = std::max({std::min(1 / depth_per_voxel, longest / 8), 2.0, longest / kMostCellsAcross});
  VoxelIndex counts{};
  for (int axis = 0; axis < 3; ++axis)
    counts[axis] = static_cast<uint32_t>(std::ceil(box.size()[axis] / side));
  const Transform cells_to_medium = voxels_to_medium(first) * translation(as<double>(box.lower)) *
                                    scaling(as<double>(box.size()) / size_of(counts));

  const size_t start = flat_.majorants.size();
  flat_.majorants.resize(start + size_t{counts[0]} * counts[1] * counts[2]);
  const std::span<float> majorants = std::span(flat_.majorants).subspan(start);
  const auto from_cells = [&](const std::optional<Field>& field) {
    return field ? inverse(voxels_to_medium(*field)) * cells_to_medium : kIdentity;
  };
  const Transform to_density = from_cells(medium.density), to_glow = from_cells(medium.glow_field);
  const bool glows = max_component(medium.glow) > 0;
  tbb::parallel_for(size_t{0}, majorants.size(), [&](size_t i) {
    const Vec3d cell =
        size_of({static_cast<uint32_t>(i % counts[0]), static_cast<uint32_t>(i / counts[0] % counts[1]),
                 static_cast<uint32_t>(i / counts[0] / counts[1])});
    const auto greatest = [&](const std::optional<Field>& field, const Transform& to_field) {
      return field ? greatest_near(*field->voxels, bounds_of(to_field, cell, cell + Vec3d{1, 1, 1})) : 1.f;
    };
    const float density = greatest(medium.density, to_density);
    // Glow is gathered at collisions, so there must be some even where nothing absorbs.
    const bool is_lit = glows && (medium.glow_field ? greatest(medium.glow_field, to_glow) : density) > 0;
    majorants[i] = static_cast<float>(std::max(extinction * density, is_lit ? 2 / (side * voxel_length) : 0));
  });
  mark_leaps(majorants, counts);
  return {inverse(cells_to_medium), as<float>(size_of(counts)), static_cast<uint32_t>(start)};
}

}  // namespace lambent::compiler
