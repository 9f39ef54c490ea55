#include "compile/photometry.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <numbers>

namespace lambent::compiler {
namespace {

constexpr uint32_t kFineSteps = 720, kFinestSteps = 1800;

// The fewest even steps over `span` degrees, from `least` on, that land on all the angles.
uint32_t steps_for(const std::vector<double>& angles, double span, uint32_t least, uint32_t most) {
  for (uint32_t steps = least; steps < most; steps += least) {
    const auto is_met = [&](double angle) { return std::abs(std::remainder(angle, span / steps)) < 1e-3; };
    if (std::ranges::all_of(angles, is_met)) return steps;
  }
  return most;
}

// Columns go once around from +X and rows from the nadir to the zenith, both ends included. Where they land
// on the file's angles, bilinear filtering gives just what it does.
PackedImage map_of(const Photometry& photometry, double peak) {
  const bool is_polar = photometry.type == Photometry::Type::kC;
  const bool is_whole = photometry.vertical.front() == 0 && photometry.vertical.back() == 180;
  // Where the angles end the light does, and that edge is a step wide.
  const uint32_t down =
      is_polar ? steps_for(photometry.vertical, 180, is_whole ? 1 : kFineSteps, kFinestSteps) : kFineSteps;
  const uint32_t around = !is_polar ? kFineSteps
                          : photometry.horizontal.size() == 1
                              ? 1
                              : steps_for(photometry.horizontal, 360, 4, kFineSteps);
  PackedImage map{around + 1, down + 1, Precision::kFloat, 1, {}, false, {}};
  map.words.resize(size_t{map.width} * map.height);
  tbb::parallel_for(0u, map.height, [&](uint32_t row) {
    // Just off the poles, the planes can still be told apart.
    const double polar = std::clamp(std::numbers::pi * row / down, 1e-9, std::numbers::pi - 1e-9);
    for (uint32_t column = 0; column < map.width; ++column) {
      const double turn = 2 * std::numbers::pi * column / around;
      const Vec3d direction{std::sin(polar) * std::cos(turn), std::sin(polar) * std::sin(turn),
                            -std::cos(polar)};
      map.words[size_t{row} * map.width + column] =
          bits_of(static_cast<float>(photometry.towards(direction) / peak));
    }
  });
  return map;
}

}  // namespace

LampProfiles::Profile LampProfiles::read(const Light& source) {
  Profile profile{read_ies(source.ies, source.location), nullptr, 0, 0};
  profile.peak = std::ranges::max(profile.photometry.candelas);
  PackedImage map = map_of(profile.photometry, profile.peak);
  size_t lit = map.words.size();
  while (lit > 0 && float_from_bits(map.words[lit - 1]) < kEpsilon) --lit;
  const size_t lit_rows = (lit + map.width - 1) / map.width;
  profile.reach = std::numbers::pi * static_cast<double>(lit_rows) / (map.height - 1);
  profile.map = std::make_shared<const DecodedImage>(std::move(map));
  return profile;
}

void LampProfiles::apply(const Light& source, kernel::Light<float>& lamp) {
  const Profile& profile = *textures_.memo().get({"photometry", source.ies}, [&] { return read(source); });
  const bool mirrored = source.transform.determinant() < 0;
  const auto [texture, is_new] = known_.try_emplace({&profile, mirrored}, 0);
  if (is_new) texture->second = textures_.add_photometry(profile.map, mirrored);

  const Vec3f& nadir = lamp.shape.z;
  lamp.shape.y = frame_around(nadir, as<float>(normalize(source.transform.x))).x;
  const double tilt = degrees(std::acos(clamp(-nadir.y, -1.f, 1.f)));
  lamp.emission *=
      static_cast<float>(profile.photometry.factor_at(tilt) * (source.ies_normalize ? 1 : profile.peak));
  if (source.kind == LightKind::kPoint && profile.reach < std::numbers::pi) {
    // As a spot with a hard edge, it is not chosen for what lies in its dark.
    lamp.shape.x = {static_cast<float>(profile.reach), 1e6f, 0};
    lamp.flags = static_cast<uint32_t>(kernel::LightKind::kSpot);
  }
  lamp.flags |= (texture->second + 1) << kernel::kLightTextureShift;
}

}  // namespace lambent::compiler
