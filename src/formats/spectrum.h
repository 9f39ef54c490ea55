#pragma once

#include <span>
#include <vector>

#include "base/diagnostics.h"
#include "math/vector.h"

namespace lambent {

struct SpectrumSample {
  double wavelength;  // Nanometres.
  double value;
};

// Linear between its samples, which ascend, and zero beyond them.
using Spectrum = std::vector<SpectrumSample>;

Spectrum uniform_spectrum(double value);

// From wavelengths and values in turn. Throws Error.
Spectrum spectrum_from_pairs(std::span<const double> pairs, const Location& where);

// Planck's radiance, in W / (m^2 sr nm).
Spectrum blackbody_spectrum(double kelvin);

// What multiplies a spectrum before the eye sees it. A uniform spectrum is grey under D65, the white of
// Rec. 709, and slightly pink by itself.
enum class Illuminant { kEqualEnergy, kD65 };

// Linear Rec. 709, clipped at zero. A uniform spectrum of 1 has a luminance of 1.
Color spectrum_color(const Spectrum& spectrum, Illuminant illuminant);

// What a surface of `reflectance` sends on of `light`, as a share of each channel, if both have the smooth
// spectra that a spectral renderer gives RGB colours (Jakob and Hanika 2019, "A low-dimensional function
// space for efficient spectral upsampling").
Color reflectance_under(const Color& light, const Color& reflectance);

// The same for white light after 1 to `count` bounces.
std::vector<Color> reflectance_powers(const Color& reflectance, size_t count);

}  // namespace lambent
