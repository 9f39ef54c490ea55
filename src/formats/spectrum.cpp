#include "formats/spectrum.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "scene/xyz.h"

namespace lambent {
namespace {

constexpr int kShortest = 380;  // Nanometres.
constexpr int kLongest = 780;
constexpr int kStep = 5;

// The CIE 1931 2-degree observer (x, y, z) and the CIE illuminant D65 (w).
// clang-format off
constexpr std::array<Vec4<double>, (kLongest - kShortest) / kStep + 1> kCieTables{{
    {0.0014, 0.0000, 0.0065, 50.0},  {0.0022, 0.0001, 0.0105, 52.3},  {0.0042, 0.0001, 0.0201, 54.6},
    {0.0077, 0.0002, 0.0362, 68.7},  {0.0143, 0.0004, 0.0679, 82.8},  {0.0232, 0.0006, 0.1102, 87.1},
    {0.0435, 0.0012, 0.2074, 91.5},  {0.0776, 0.0022, 0.3713, 92.5},  {0.1344, 0.0040, 0.6456, 93.4},
    {0.2148, 0.0073, 1.0391, 90.1},  {0.2839, 0.0116, 1.3856, 86.7},  {0.3285, 0.0168, 1.6230, 95.8},
    {0.3483, 0.0230, 1.7471, 104.9}, {0.3481, 0.0298, 1.7826, 110.9}, {0.3362, 0.0380, 1.7721, 117.0},
    {0.3187, 0.0480, 1.7441, 117.4}, {0.2908, 0.0600, 1.6692, 117.8}, {0.2511, 0.0739, 1.5281, 116.3},
    {0.1954, 0.0910, 1.2876, 114.9}, {0.1421, 0.1126, 1.0419, 115.4}, {0.0956, 0.1390, 0.8130, 115.9},
    {0.0580, 0.1693, 0.6162, 112.4}, {0.0320, 0.2080, 0.4652, 108.8}, {0.0147, 0.2586, 0.3533, 109.1},
    {0.0049, 0.3230, 0.2720, 109.4}, {0.0024, 0.4073, 0.2123, 108.6}, {0.0093, 0.5030, 0.1582, 107.8},
    {0.0291, 0.6082, 0.1117, 106.3}, {0.0633, 0.7100, 0.0782, 104.8}, {0.1096, 0.7932, 0.0573, 106.2},
    {0.1655, 0.8620, 0.0422, 107.7}, {0.2257, 0.9149, 0.0298, 106.0}, {0.2904, 0.9540, 0.0203, 104.4},
    {0.3597, 0.9803, 0.0134, 104.2}, {0.4334, 0.9950, 0.0087, 104.0}, {0.5121, 1.0000, 0.0057, 102.0},
    {0.5945, 0.9950, 0.0039, 100.0}, {0.6784, 0.9786, 0.0027, 98.2},  {0.7621, 0.9520, 0.0021, 96.3},
    {0.8425, 0.9154, 0.0018, 96.1},  {0.9163, 0.8700, 0.0017, 95.8},  {0.9786, 0.8163, 0.0014, 92.2},
    {1.0263, 0.7570, 0.0011, 88.7},  {1.0567, 0.6949, 0.0010, 89.3},  {1.0622, 0.6310, 0.0008, 90.0},
    {1.0456, 0.5668, 0.0006, 89.8},  {1.0026, 0.5030, 0.0003, 89.6},  {0.9384, 0.4412, 0.0002, 88.6},
    {0.8544, 0.3810, 0.0002, 87.7},  {0.7514, 0.3210, 0.0001, 85.5},  {0.6424, 0.2650, 0.0000, 83.3},
    {0.5419, 0.2170, 0.0000, 83.5},  {0.4479, 0.1750, 0.0000, 83.7},  {0.3608, 0.1382, 0.0000, 81.9},
    {0.2835, 0.1070, 0.0000, 80.0},  {0.2187, 0.0816, 0.0000, 80.1},  {0.1649, 0.0610, 0.0000, 80.2},
    {0.1212, 0.0446, 0.0000, 81.2},  {0.0874, 0.0320, 0.0000, 82.3},  {0.0636, 0.0232, 0.0000, 80.3},
    {0.0468, 0.0170, 0.0000, 78.3},  {0.0329, 0.0119, 0.0000, 74.0},  {0.0227, 0.0082, 0.0000, 69.7},
    {0.0158, 0.0057, 0.0000, 70.7},  {0.0114, 0.0041, 0.0000, 71.6},  {0.0081, 0.0029, 0.0000, 73.0},
    {0.0058, 0.0021, 0.0000, 74.3},  {0.0041, 0.0015, 0.0000, 68.0},  {0.0029, 0.0010, 0.0000, 61.6},
    {0.0020, 0.0007, 0.0000, 65.7},  {0.0014, 0.0005, 0.0000, 69.9},  {0.0010, 0.0004, 0.0000, 72.5},
    {0.0007, 0.0002, 0.0000, 75.1},  {0.0005, 0.0002, 0.0000, 69.3},  {0.0003, 0.0001, 0.0000, 63.6},
    {0.0002, 0.0001, 0.0000, 55.0},  {0.0002, 0.0001, 0.0000, 46.4},  {0.0001, 0.0000, 0.0000, 56.6},
    {0.0001, 0.0000, 0.0000, 66.8},  {0.0001, 0.0000, 0.0000, 65.1},  {0.0000, 0.0000, 0.0000, 63.4},
}};
// clang-format on

Vec4<double> cie_at(int wavelength) {
  const auto row = static_cast<size_t>((wavelength - kShortest) / kStep);
  const double along = static_cast<double>((wavelength - kShortest) % kStep) / kStep;
  return mix(kCieTables[row], kCieTables[row + 1], along);
}

double value_at(const Spectrum& spectrum, double wavelength) {
  const auto above = std::ranges::upper_bound(spectrum, wavelength, {}, &SpectrumSample::wavelength);
  if (above == spectrum.begin() || above == spectrum.end()) return 0;
  const SpectrumSample& below = *std::prev(above);
  const double along = (wavelength - below.wavelength) / (above->wavelength - below.wavelength);
  return mix(below.value, above->value, along);
}

using Samples = std::array<double, kCieTables.size()>;

// What each sample of a reflectance adds to its colour under D65.
Vec3d response_at(size_t sample) {
  static const double white = std::transform_reduce(kCieTables.begin(), kCieTables.end(), 0.0, std::plus{},
                                                    [](const Vec4<double>& cie) { return cie.y * cie.w; });
  return kXyzToRec709.vector(kCieTables[sample].xyz() * (kCieTables[sample].w / white));
}

// The sigmoid of a parabola that has a colour, by Newton's steps towards it from grey.
Samples smooth_spectrum(const Color& given) {
  // No sigmoid reaches 0 or 1.
  const Vec3d color = as<double>(min(max(given, all_three(0.002f)), all_three(0.99f)));
  constexpr int kApproach = 16, kSteps = 24;
  Samples spectrum{};
  Vec3d parabola{0, 0, 0};
  for (int step = 1; step <= kSteps; ++step) {
    const double rest = square(std::max(1 - static_cast<double>(step) / kApproach, 0.0));
    Vec3d lack = mix(color, all_three(0.5), rest);
    Transform slopes{};
    for (size_t i = 0; i < spectrum.size(); ++i) {
      const double x = 2 * static_cast<double>(i) / (spectrum.size() - 1) - 1;
      const double height = dot(parabola, {1, x, x * x}), root = std::sqrt(1 + height * height);
      spectrum[i] = 0.5 + 0.5 * height / root;
      const Vec3d response = response_at(i), slope = response * (0.5 / (root * root * root));
      lack = lack - response * spectrum[i];
      slopes = {slopes.x + slope, slopes.y + slope * x, slopes.z + slope * (x * x), {0, 0, 0}};
    }
    const Vec3d change = inverse(slopes).vector(lack);
    if (!is_finite(change)) break;
    parabola += change * std::min(1.0, (1 + length(parabola)) / std::max(length(change), 1e-9));
  }
  return spectrum;
}

}  // namespace

Color reflectance_under(const Color& light, const Color& reflectance) {
  const Samples lamp = smooth_spectrum(light / (2 * max_component(light)));
  const Samples surface = smooth_spectrum(reflectance);
  Vec3d arriving{0, 0, 0}, leaving{0, 0, 0}, under_white{0, 0, 0};
  for (size_t i = 0; i < lamp.size(); ++i) {
    const Vec3d response = response_at(i);
    arriving += response * lamp[i];
    leaving += response * (lamp[i] * surface[i]);
    under_white += response * surface[i];
  }
  // A channel that the light has next to nothing in would take any value, so it stays as it is.
  const Color change = as<float>(leaving / arriving - under_white) * (light / max_component(light));
  return is_finite(change) ? min(max(reflectance + change, {0, 0, 0}), max(reflectance, {1, 1, 1}))
                           : reflectance;
}

std::vector<Color> reflectance_powers(const Color& reflectance, size_t count) {
  const bool is_grey = reflectance.x == reflectance.y && reflectance.y == reflectance.z;
  const Samples surface = is_grey ? Samples{} : smooth_spectrum(reflectance);
  Samples light = surface;
  std::vector<Color> powers;
  // What spectra add to the product of the colours, so that a fit that falls short does no harm.
  Color product{1, 1, 1}, fitted{}, fitted_product{1, 1, 1};
  while (powers.size() < count) {
    Vec3d sum{0, 0, 0};
    for (size_t i = 0; i < light.size(); light[i] *= surface[i], ++i) sum += response_at(i) * light[i];
    if (powers.empty()) fitted = as<float>(sum);
    product *= reflectance;
    fitted_product *= fitted;
    powers.push_back(product + as<float>(sum) - fitted_product);
  }
  return powers;
}

Spectrum uniform_spectrum(double value) { return {{kShortest, value}, {kLongest, value}}; }

Spectrum spectrum_from_pairs(std::span<const double> pairs, const Location& where) {
  if (pairs.size() < 4 || pairs.size() % 2 != 0) {
    throw Error(where, "a spectrum needs two or more wavelengths, each with one value");
  }
  Spectrum spectrum;
  for (size_t i = 0; i < pairs.size(); i += 2) {
    if (i > 0 && pairs[i] < pairs[i - 2]) {
      throw Error(where, "the wavelength {} follows {}; list them in ascending order", pairs[i],
                  pairs[i - 2]);
    }
    spectrum.push_back({pairs[i], pairs[i + 1]});
  }
  return spectrum;
}

Spectrum blackbody_spectrum(double kelvin) {
  constexpr double kPlanck = 6.62607015e-34;
  constexpr double kLightSpeed = 299792458;
  constexpr double kBoltzmann = 1.380649e-23;
  Spectrum spectrum;
  for (int wavelength = kShortest; wavelength <= kLongest; ++wavelength) {
    const double metres = wavelength * 1e-9;
    const double per_metre = 2 * kPlanck * square(kLightSpeed) / std::pow(metres, 5) /
                             std::expm1(kPlanck * kLightSpeed / (metres * kBoltzmann * kelvin));
    spectrum.push_back({static_cast<double>(wavelength), per_metre * 1e-9});
  }
  return spectrum;
}

Color spectrum_color(const Spectrum& spectrum, Illuminant illuminant) {
  Vec3d xyz{0, 0, 0};
  double white = 0;
  for (int wavelength = kShortest; wavelength < kLongest; ++wavelength) {
    const Vec4<double> cie = cie_at(wavelength);
    const double light = illuminant == Illuminant::kD65 ? cie.w : 1;
    xyz += cie.xyz() * (light * value_at(spectrum, wavelength));
    white += cie.y * light;
  }
  return max(as<float>(kXyzToRec709.vector(xyz / white)), Color{0, 0, 0});
}

}  // namespace lambent
