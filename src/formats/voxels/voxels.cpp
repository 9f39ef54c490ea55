#include "formats/voxels/voxels.h"

#include <fmt/ranges.h>

#include "base/files.h"
#include "formats/module.h"
#include "formats/spectrum.h"
#include "formats/voxels/vdb.h"

namespace lambent {
namespace {

namespace fs = std::filesystem;

// As the manual of Mitsuba 3 gives it, under `gridvolume`. All is little-endian.
struct VolHeader {
  std::array<char, 4> signature{'V', 'O', 'L', 3};
  int32_t encoding = 1;  // 32-bit floats.
  std::array<int32_t, 3> size{};
  int32_t channels = 1;
  Vec3f lower{0, 0, 0}, upper{1, 1, 1};
};

VoxelGrid read_vol(const fs::path& file, const Location& cited_at) {
  const std::string bytes = read_file(file, cited_at);
  const Location where{file.string()};
  VolHeader header;
  if (bytes.size() >= sizeof header) std::memcpy(&header, bytes.data(), sizeof header);
  if (bytes.size() < sizeof header || header.signature != VolHeader{}.signature)
    throw Error(where, "it is not a grid in version 3 of the .vol format");
  if (header.encoding != 1) throw Error(where, "its voxels are not 32-bit floats; write it again with those");
  std::vector<float> values((bytes.size() - sizeof header) / sizeof(float));
  if (!values.empty())
    std::memcpy(values.data(), bytes.data() + sizeof header, values.size() * sizeof(float));
  VoxelGrid grid = VoxelGrid::from_dense({header.size[0], header.size[1], header.size[2]},
                                         static_cast<uint32_t>(header.channels), values, where);
  const Transform box =
      translation(as<double>(header.lower)) * scaling(as<double>(header.upper - header.lower));
  if (is_finite(inverse(box))) grid.placement = box;
  return grid;
}

voxels::Chosen read_voxels(const fs::path& file, const std::string& grid, const Location& cited_at) {
  const std::string extension = lower_extension(file);
  if (extension == ".vol") return {"", read_vol(file, cited_at), {}};
  if (extension != ".vdb")
    throw Error(cited_at, "cannot read voxels from '{}'; its name must end in .vdb or .vol", file.string());
  if (std::error_code failure; !fs::is_regular_file(file, failure))
    throw Error(cited_at, "cannot find the grid '{}'; paths are relative to the file that names them",
                file.string());
  auto* read =
      reinterpret_cast<decltype(lambent_read_vdb)*>(find_in_module("vdb", "lambent_read_vdb", cited_at));
  return std::move(*std::unique_ptr<voxels::Chosen>(read(file.c_str(), grid.c_str())));
}

Field field_of(voxels::Chosen& chosen, const fs::path& file) {
  Field field;
  field.voxels = std::make_shared<const VoxelGrid>(std::move(chosen.voxels));
  field.file = file;
  field.grid = chosen.name;
  return field;
}

}  // namespace

Field read_field(const fs::path& file, const std::string& grid, const Location& cited_at) {
  voxels::Chosen chosen = read_voxels(file, grid, cited_at);
  return field_of(chosen, file);
}

void heat(Field& field, float kelvin, const Location& where) {
  constexpr float kStep = 50, kColdest = 500, kHottest = 20'000, kUnit = 1500;
  const VoxelGrid& temperatures = *field.voxels;
  if (temperatures.channels() != 1) throw Error(where, "a grid of temperatures must have one channel");
  std::vector<Color> hues(static_cast<size_t>(kHottest / kStep) + 2);
  for (size_t i = 0; i < hues.size(); ++i) {
    const Color color =
        spectrum_color(blackbody_spectrum(max(to_float(i) * kStep, kColdest)), Illuminant::kEqualEnergy);
    hues[i] = color / luminance(color);
  }
  const VoxelIndex& size = temperatures.size();
  VoxelGrid light({size[0], size[1], size[2]}, 3, where);
  light.placement = temperatures.placement;
  for_each_stored_voxel(temperatures, {}, size, [&](const VoxelIndex& voxel) {
    const float temperature = temperatures.at(voxel) * kelvin;
    if (temperature < kColdest) return;
    const float place = min(temperature, kHottest) / kStep;
    const uint32_t row = to_uint(place);
    const Color color =
        mix(hues[row], hues[row + 1], place - to_float(row)) * square(square(temperature / kUnit));
    for (int c = 0; c < 3; ++c) light.set(voxel, c, color[c]);
  });
  field.voxels = std::make_shared<const VoxelGrid>(std::move(light));
  field.kelvin = kelvin;
}

Scene read_volume(const fs::path& file, Warnings& warnings) {
  const Location where{file.string()};
  voxels::Chosen chosen = read_voxels(file, "", where);
  if (!chosen.others.empty()) {
    warnings.add(
        where,
        "the grid '{}' is the density; to use {} as well, name it in a material's glow_field or albedo",
        chosen.name, fmt::join(chosen.others, " or "));
  }
  Mesh box = cube_mesh();
  box.normals.clear();
  for (Vec3f& corner : box.positions)
    corner = as<float>(chosen.voxels.placement.point(as<double>(corner) * 0.5 + all_three(0.5)));

  Scene scene;
  Object& object = scene.objects.emplace_back();
  Material& material = scene.materials.emplace_back();
  object.name = file.stem().string();
  object.location = material.location = where;
  object.shape = Shape::kMesh;
  object.flip_normals = chosen.voxels.placement.determinant() < 0;
  object.mesh = std::make_shared<const Mesh>(std::move(box));
  object.material = 0;
  material.name = "smoke";
  material.kind = MaterialKind::kVolume;
  material.medium.scattering = all_three(0.8f);
  material.medium.absorption = all_three(0.2f);
  material.medium.density = field_of(chosen, file);
  return scene;
}

void write_vol(const VoxelGrid& voxels, const fs::path& file) {
  VolHeader header;
  std::ranges::copy(voxels.size(), header.size.begin());
  header.channels = static_cast<int32_t>(voxels.channels());
  std::string bytes(reinterpret_cast<const char*>(&header), sizeof header);
  for_each_voxel({}, voxels.size(), 1, [&](const VoxelIndex& voxel) {
    for (uint32_t c = 0; c < voxels.channels(); ++c) {
      const float value = voxels.at(voxel, c);
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
  });
  write_file(file, bytes);
}

}  // namespace lambent
