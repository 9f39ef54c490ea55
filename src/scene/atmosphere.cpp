// Single scattering is integrated along each line of sight. Higher orders are taken as isotropic and
// summed as a geometric series, after Hillaire, "A Scalable and Production Ready Sky and Atmosphere
// Rendering Technique" (2020). That alone would spread haze's forward scattering over the whole sky, so
// here the forward lobe stays in the beam, and is drawn around the sun as its aureole.
//
// Lengths are kilometres. The planet, the profiles, the Rayleigh coefficient and the ozone data are those
// of the demo of Bruneton's "Precomputed Atmospheric Scattering: a New Implementation" (2017).

#include "scene/atmosphere.h"

#include <algorithm>

#include "math/transform.h"
#include "scene/xyz.h"

namespace lambent {
namespace {

using Spectrum = Atmosphere::Spectrum;
constexpr size_t kBands = Atmosphere::kBands;

constexpr double kGroundRadius = 6360;
constexpr double kThickness = 80;
constexpr double kAirScaleHeight = 8;
constexpr double kAerosolScaleHeight = 1.2;
constexpr double kRayleighAtOneMicron = 1.24062e-3;
// In 1e-25 m^2, averaged over each band; and 300 Dobson units in a tent from 10 to 40 km, per m^2 and km.
constexpr Spectrum kOzoneCrossSection{0.021f, 0.070f, 0.195f, 0.430f, 0.838f, 1.541f, 2.447f, 3.296f,
                                      4.469f, 4.550f, 4.662f, 3.478f, 2.450f, 1.663f, 1.076f, 0.701f};
constexpr double kOzonePeakDensity = 300 * 2.687e20 / 15;

// Aerosols scatter this share of what they stop: most into a Henyey-Greenstein lobe, the rest evenly.
constexpr float kAerosolAlbedo = 0.9f;
constexpr float kForwardShare = 0.85f;
constexpr float kForwardAsymmetry = 0.8f;
constexpr float kAureole = kAerosolAlbedo * kForwardShare;

constexpr float kIsotropic = kInvPi / 4;
constexpr size_t kSunlightRows = 48;
constexpr size_t kSunlightColumns = 96;
constexpr size_t kAmbientRows = 12;
constexpr size_t kAmbientColumns = 15;
// The sun stands within this angle of the eye's sun at all points that the eye sees.
constexpr double kAmbientReach = radians(7);

double band_nanometres(size_t band) { return 410 + 20 * static_cast<double>(band); }

template <class Band>
LM_INLINE Spectrum spectrum(Band&& band) {
  Spectrum result;
  for (size_t i = 0; i < kBands; ++i) result[i] = band(i);
  return result;
}

// What each band adds to red, green and blue, scaled so that a flat spectrum is white. The matching
// functions are the multi-lobe fit of Wyman, Sloan and Shirley (JCGT 2(2), 2013).
std::array<Color, kBands> band_colors() {
  std::array<Color, kBands> colors{};
  Color sum{0, 0, 0};
  for (size_t i = 0; i < kBands; ++i) {
    const auto lobe = [&](double peak, double below, double above) {
      const double offset = band_nanometres(i) - peak;
      return exp(-square(offset * (offset < 0 ? below : above)) / 2);
    };
    const Vec3d xyz{0.362 * lobe(442, 0.0624, 0.0374) + 1.056 * lobe(599.8, 0.0264, 0.0323) -
                        0.065 * lobe(501.1, 0.0490, 0.0382),
                    0.821 * lobe(568.8, 0.0213, 0.0247) + 0.286 * lobe(530.9, 0.0613, 0.0322),
                    1.217 * lobe(437, 0.0845, 0.0278) + 0.681 * lobe(459, 0.0385, 0.0725)};
    colors[i] = as<float>(kXyzToRec709.vector(xyz));
    sum += colors[i];
  }
  for (Color& color : colors) color = color / sum;
  return colors;
}

Color to_color(const Spectrum& values, const std::array<Color, kBands>& colors) {
  Color sum{0, 0, 0};
  for (size_t i = 0; i < kBands; ++i) sum += colors[i] * values[i];
  return sum;
}

// A piece of a straight ray, at its middle.
struct Segment {
  float distance, length, height;
  Vec3f density;
};

double horizon_cosine(double height) { return -sqrt(1 - square(kGroundRadius / (kGroundRadius + height))); }

// Cuts the ray up to the ground or to space into pieces, shortest at its start.
template <class Visit>
void for_each_segment(double height, double cos_zenith, size_t count, Visit&& visit) {
  const double radius = kGroundRadius + height;
  const double to_nearest = -radius * cos_zenith;
  const auto half_chord = [&](double sphere) {
    return sqrt(std::max(0.0, square(to_nearest) - square(radius) + square(sphere)));
  };
  const double end = cos_zenith < horizon_cosine(height)
                         ? to_nearest - half_chord(kGroundRadius)
                         : to_nearest + half_chord(kGroundRadius + kThickness);
  const double unit = end / static_cast<double>(count * count);
  for (size_t i = 0; i < count; ++i) {
    const double length = unit * static_cast<double>(2 * i + 1);
    const double t = unit * static_cast<double>(i * i) + length / 2;
    const double h = std::max(0.0, sqrt(square(radius) + t * (t - 2 * to_nearest)) - kGroundRadius);
    const Vec3d density{exp(-h / kAirScaleHeight), exp(-h / kAerosolScaleHeight),
                        std::max(0.0, 1 - abs(h - 25) / 15)};
    visit(Segment{static_cast<float>(t), static_cast<float>(length), static_cast<float>(h),
                  as<float>(density)});
  }
}

// The densities integrated along a ray.
Vec3f column_density(double height, double cos_zenith) {
  Vec3f sum{0, 0, 0};
  for_each_segment(height, cos_zenith, 40,
                   [&](const Segment& piece) { sum += piece.density * piece.length; });
  return sum;
}

double fraction(size_t index, size_t count) {
  return static_cast<double>(index) / static_cast<double>(count - 1);
}

// Bilinear, in a table whose rows are spaced by the square root of height. `across` is from 0 to 1.
Spectrum look_up(const std::vector<Spectrum>& table, size_t columns, float height, float across) {
  const auto locate = [](float position, size_t count) {
    const float scaled = clamp(position, 0.f, 0.9999f) * static_cast<float>(count - 1);
    const uint32_t cell = to_uint(scaled);
    return std::pair{cell, scaled - to_float(cell)};
  };
  const auto [row, down] = locate(sqrt(height / static_cast<float>(kThickness)), table.size() / columns);
  const auto [column, right] = locate(across, columns);
  const Spectrum* low = &table[row * columns + column];
  const Spectrum* high = low + columns;
  return spectrum([&](size_t i) {
    return mix(mix(low[0][i], low[1][i], right), mix(high[0][i], high[1][i], right), down);
  });
}

// The sun as seen from points along a ray.
class SunAlongRay {
 public:
  SunAlongRay(double height, double cos_zenith, double azimuth, double sun_elevation)
      : start_(static_cast<float>((kGroundRadius + height) * std::sin(sun_elevation))),
        slope_(
            static_cast<float>(cos_zenith * std::sin(sun_elevation) +
                               sqrt(1 - square(cos_zenith)) * std::cos(sun_elevation) * std::cos(azimuth))) {}

  float cos_zenith(float distance, float height) const {
    return (start_ + slope_ * distance) / (static_cast<float>(kGroundRadius) + height);
  }

 private:
  float start_, slope_;
};

}  // namespace

// The radiance that a segment sends to the start of its ray, for a unit source in it.
struct Atmosphere::Step {
  float distance, height;
  Spectrum air, all, aureole;  // By Rayleigh scattering; by all but the forward lobe; by that lobe.
};

struct Atmosphere::Path {
  std::vector<Step> steps;
  float length = 0;
  Spectrum transmittance{};
};

Color Skylight::radiance(float cosine) const {
  constexpr float g = kForwardAsymmetry;
  const float spread = 1 + g * g - 2 * g * cosine;
  const Color sum = isotropic + rayleigh * (kIsotropic * 0.75f * (1 + square(cosine))) +
                    aureole * (kIsotropic * (1 - g * g) / (spread * sqrt(spread)));
  return max(sum, {0, 0, 0});  // The reddest skies lie outside the gamut.
}

Atmosphere::Atmosphere(double sun_elevation, double turbidity, const Color& ground_albedo)
    : sun_elevation_(sun_elevation), band_colors_(band_colors()) {
  // The optical depth at 550 nm. It is half of what Preetham, Shirley and Smits (1999) take, which brings
  // the sun nearer Hosek and Wilkie's at the same turbidity. Other bands follow Angstrom's law.
  const double aerosol_depth = 0.05 * (turbidity - 1);
  Spectrum albedo{};
  for (size_t i = 0; i < kBands; ++i) {
    const double microns = band_nanometres(i) / 1000;
    air_[i] = static_cast<float>(kRayleighAtOneMicron * std::pow(microns, -4));
    aerosol_[i] = static_cast<float>(aerosol_depth * std::pow(microns / 0.55, -1.3) / kAerosolScaleHeight);
    ozone_[i] = static_cast<float>(kOzoneCrossSection[i] * 1e-25 * kOzonePeakDensity);
    albedo[i] = microns < 0.5 ? ground_albedo.z : microns < 0.58 ? ground_albedo.y : ground_albedo.x;
  }
  tabulate_sunlight();
  tabulate_ambient(albedo);
}

Spectrum Atmosphere::scattering(const Vec3f& density) const {
  return spectrum(
      [&](size_t i) { return air_[i] * density.x + aerosol_[i] * density.y * (kAerosolAlbedo - kAureole); });
}

Spectrum Atmosphere::extinction(const Vec3f& density, float aerosol_share) const {
  return spectrum([&](size_t i) {
    return air_[i] * density.x + aerosol_[i] * density.y * aerosol_share + ozone_[i] * density.z;
  });
}

Atmosphere::Path Atmosphere::march(double height, double cos_zenith, size_t steps) const {
  Path path;
  path.transmittance.fill(1);
  // Aureole light that is scattered forwards again is counted there, so here it is lost in full.
  Spectrum unscattered = path.transmittance;
  // Integrates `transmittance` over a uniform segment, and carries it to the segment's end.
  const auto cross_segment = [](Spectrum& transmittance, const Spectrum& per_km, float length) {
    return spectrum([&](size_t i) {
      const float stopped = transmittance[i] * -std::expm1(-per_km[i] * length);
      transmittance[i] -= stopped;
      return stopped / per_km[i];
    });
  };
  for_each_segment(height, cos_zenith, steps, [&](const Segment& piece) {
    const Spectrum seen =
        cross_segment(path.transmittance, extinction(piece.density, 1 - kAureole), piece.length);
    const Spectrum seen_sharp = cross_segment(unscattered, extinction(piece.density, 1), piece.length);
    const Spectrum all = scattering(piece.density);
    path.steps.push_back({piece.distance, piece.height,
                          spectrum([&](size_t i) { return seen[i] * air_[i] * piece.density.x; }),
                          spectrum([&](size_t i) { return seen[i] * all[i]; }), spectrum([&](size_t i) {
                            return seen_sharp[i] * aerosol_[i] * piece.density.y * kAureole;
                          })});
    path.length += piece.length;
  });
  return path;
}

// Columns are spaced by the square root of the cosine's excess over the horizon's.
void Atmosphere::tabulate_sunlight() {
  for (size_t row = 0; row < kSunlightRows; ++row) {
    const double height = kThickness * square(fraction(row, kSunlightRows));
    for (size_t column = 0; column < kSunlightColumns; ++column) {
      const double cos_zenith = mix(horizon_cosine(height), 1.0, square(fraction(column, kSunlightColumns)));
      const Spectrum depth = extinction(column_density(height, cos_zenith), 1 - kAureole);
      sunlight_.push_back(spectrum([&](size_t i) { return exp(-depth[i]); }));
    }
  }
}

Spectrum Atmosphere::sunlight(float height, float cos_sun) const {
  const auto horizon = static_cast<float>(horizon_cosine(height));
  if (cos_sun < horizon) return {};
  return look_up(sunlight_, kSunlightColumns, height, sqrt((cos_sun - horizon) / (1 - horizon)));
}

void Atmosphere::tabulate_ambient(const Spectrum& ground_albedo) {
  constexpr size_t kRings = 16;
  constexpr std::array kAzimuths{radians(22.5), radians(67.5), radians(112.5), radians(157.5)};
  ambient_.resize(kAmbientRows * kAmbientColumns);
  for (size_t row = 0; row < kAmbientRows; ++row) {
    const double height = kThickness * square(fraction(row, kAmbientRows));
    const std::span<Spectrum> means(&ambient_[row * kAmbientColumns], kAmbientColumns);
    Spectrum returned{};  // The share of a uniform glow that comes back after one more bounce.
    for (size_t ring = 0; ring < kRings; ++ring) {
      // Rings crowd at the horizon, where the air is deepest.
      const double u = (2 * static_cast<double>(ring) + 1) / kRings - 1;
      const double cos_zenith = u * abs(u);
      const auto weight = static_cast<float>(2 * abs(u) / kRings);
      const Path path = march(height, cos_zenith, 16);
      const float grounded = cos_zenith < horizon_cosine(height) ? 1 : 0;
      const Spectrum ground =
          spectrum([&](size_t i) { return grounded * path.transmittance[i] * ground_albedo[i]; });
      for (const Step& step : path.steps) {
        returned = spectrum([&](size_t i) { return returned[i] + weight * step.all[i]; });
      }
      for (size_t column = 0; column < kAmbientColumns; ++column) {
        const double sun_elevation =
            sun_elevation_ + kAmbientReach * (2 * fraction(column, kAmbientColumns) - 1);
        const auto add = [&, &mean = means[column]](const Spectrum& share, const Spectrum& light,
                                                    float factor) {
          const float scale = factor * weight / kAzimuths.size();
          mean = spectrum([&](size_t i) { return mean[i] + share[i] * light[i] * scale; });
        };
        for (const double azimuth : kAzimuths) {
          const SunAlongRay sun(height, cos_zenith, azimuth, sun_elevation);
          for (const Step& step : path.steps) {
            add(step.all, sunlight(step.height, sun.cos_zenith(step.distance, step.height)), kIsotropic);
          }
          const float cos_sun = sun.cos_zenith(path.length, 0);
          add(ground, sunlight(0, cos_sun), cos_sun * kInvPi);
        }
      }
    }
    for (Spectrum& mean : means) mean = spectrum([&](size_t i) { return mean[i] / (1 - returned[i]); });
  }
}

Spectrum Atmosphere::ambient(float height, float cos_sun) const {
  const double offset = std::asin(clamp(cos_sun, -1.f, 1.f)) - sun_elevation_;
  return look_up(ambient_, kAmbientColumns, height, static_cast<float>(0.5 + offset / (2 * kAmbientReach)));
}

Color Atmosphere::sun_irradiance() const {
  const Spectrum depth = extinction(column_density(0, std::max(0.0, std::sin(sun_elevation_))), 1);
  return max(to_color(spectrum([&](size_t i) { return exp(-depth[i]); }), band_colors_), {0, 0, 0});
}

std::vector<Skylight> Atmosphere::skylight(double elevation, std::span<const double> azimuths) const {
  const Path path = march(0, std::sin(elevation), 48);
  std::vector<Skylight> lights;
  for (const double azimuth : azimuths) {
    const SunAlongRay sun(0, std::sin(elevation), azimuth, sun_elevation_);
    Spectrum rayleigh{}, aureole{}, isotropic{};
    for (const Step& step : path.steps) {
      const float cos_sun = sun.cos_zenith(step.distance, step.height);
      const Spectrum direct = sunlight(step.height, cos_sun);
      const Spectrum scattered = ambient(step.height, cos_sun);
      for (size_t i = 0; i < kBands; ++i) {
        rayleigh[i] += step.air[i] * direct[i];
        aureole[i] += step.aureole[i] * direct[i];
        isotropic[i] += (step.all[i] - step.air[i]) * direct[i] * kIsotropic + step.all[i] * scattered[i];
      }
    }
    lights.push_back({to_color(rayleigh, band_colors_), to_color(aureole, band_colors_),
                      to_color(isotropic, band_colors_)});
  }
  return lights;
}

}  // namespace lambent
