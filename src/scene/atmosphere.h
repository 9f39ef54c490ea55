#pragma once

#include <array>
#include <span>
#include <vector>

#include "math/vector.h"

namespace lambent {

// Light scattered towards the eye along one line of sight, split by phase function, since that varies
// far faster across the sky than the rest does.
struct Skylight {
  Color rayleigh{}, aureole{}, isotropic{};

  // `cosine` is of the angle from the sun.
  Color radiance(float cosine) const;
};

// The Earth's air, aerosols and ozone, seen from the ground, under a sun that is white and of unit
// irradiance in space. Computed at 16 wavelengths; results are linear Rec. 709. Angles are radians.
class Atmosphere {
 public:
  Atmosphere(double sun_elevation, double turbidity, const Color& ground_albedo);

  // On a surface that faces the sun.
  Color sun_irradiance() const;

  // At one elevation above the horizon, for each azimuth from the sun's.
  std::vector<Skylight> skylight(double elevation, std::span<const double> azimuths) const;

  static constexpr size_t kBands = 16;
  using Spectrum = std::array<float, kBands>;

 private:
  struct Step;
  struct Path;

  // Coefficients per kilometre, for densities of air, aerosol and ozone relative to their peaks.
  Spectrum scattering(const Vec3f& density) const;
  Spectrum extinction(const Vec3f& density, float aerosol_share) const;

  Path march(double height, double cos_zenith, size_t steps) const;
  Spectrum sunlight(float height, float cos_sun) const;
  Spectrum ambient(float height, float cos_sun) const;
  void tabulate_sunlight();
  void tabulate_ambient(const Spectrum& ground_albedo);

  double sun_elevation_;
  Spectrum air_{}, aerosol_{}, ozone_{};
  std::array<Color, kBands> band_colors_;
  std::vector<Spectrum> sunlight_;  // The transmittance from space, by height and direction.
  std::vector<Spectrum> ambient_;   // The mean radiance of scattered light, by height and sun elevation.
};

}  // namespace lambent
