#include "scene/diffusion.h"

#include <algorithm>

#include "math/lanes.h"

namespace lambent {
namespace {

// The mean of a function of the depth at which a beam first scatters, in its free paths.
template <class Function>
double mean_over_depth(const Function& function) {
  constexpr int kDepths = 64;
  double sum = 0;
  for (int i = 0; i < kDepths; ++i) sum += function(-std::log(1 - (i + 0.5) / kDepths));
  return sum / kDepths;
}

}  // namespace

float dielectric_reflectance(float cosine, float ior) {
  const float beyond = std::sqrt(std::max(1 - (1 - cosine * cosine) / (ior * ior), 0.f));
  return (square((cosine - ior * beyond) / (cosine + ior * beyond)) +
          square((ior * cosine - beyond) / (ior * cosine + beyond))) /
         2;
}

Slab::Slab(double albedo, double anisotropy, double ior)
    : albedo_(albedo), anisotropy_(std::clamp(anisotropy, -0.99, 0.99)), ior_(std::clamp(ior, 0.2, 5.0)) {
  constexpr int kSteps = 512;
  for (int step = 0; step < kSteps; ++step) {
    const float cosine = (static_cast<float>(step) + 0.5f) / kSteps;
    const double share = dielectric_reflectance(cosine, static_cast<float>(1 / ior_)) * cosine / kSteps;
    first_moment_ += share;
    second_moment_ += share * cosine;
  }
}

Slab Slab::reflecting(double reflectance, double anisotropy, double ior) {
  // Reflectance falls about evenly with the root of the share that an event absorbs.
  Slab slab(1, anisotropy, ior);
  double low = 0, high = 1;
  for (int step = 0; step < 12; ++step) {
    const double root = (low + high) / 2;
    slab.albedo_ = 1 - root * root;
    (slab.reflectance() > reflectance ? low : high) = root;
  }
  return slab;
}

// A dipole at each depth, with Grosjean's diffusion coefficient and Kienle and Patterson's exitance.
double Slab::diffused(double radius) const {
  const double absorption = 1 - albedo_, scattering = albedo_ * (1 - anisotropy_);
  const double extinction = absorption + scattering;
  const double diffusion = (absorption + extinction) / (3 * square(extinction));
  const double decay = std::sqrt(absorption / diffusion);
  const double boundary = 2 * diffusion * (1 + 3 * second_moment_) / (1 - 2 * first_moment_);
  const auto pole = [&](double depth) {
    const double distance = std::sqrt(square(radius) + square(depth));
    const double fluence = std::exp(-decay * distance) / (4 * kPi * distance);
    return fluence * ((1 - 2 * first_moment_) / (4 * diffusion) +
                      (1 - 3 * second_moment_) / 2 * depth * (1 + decay * distance) / square(distance));
  };
  return square(scattering / extinction) * mean_over_depth([&](double paths) {
           const double depth = paths / extinction;
           const double correction =
               1 - std::exp(-2 * extinction * (std::sqrt(square(radius) + square(depth)) + depth));
           return correction * (pole(depth) - pole(-depth - 2 * boundary));
         });
}

double Slab::scattered_once(double radius) const {
  // From above this depth, the light is all reflected back in.
  const double critical = radius * std::sqrt(std::max(square(ior_) - 1, 0.0)), g = anisotropy_;
  return albedo_ * mean_over_depth([&](double beyond) {
           const double depth = critical + beyond, distance = std::sqrt(square(radius) + square(depth));
           const double cosine = depth / distance, spread = 1 + g * g + 2 * g * cosine;
           const double phase = (1 - g * g) / (4 * kPi * spread * std::sqrt(spread));
           const double passed =
               1 - dielectric_reflectance(static_cast<float>(cosine), static_cast<float>(1 / ior_));
           return std::exp(-critical - distance) * phase * passed * cosine / square(distance);
         });
}

double Slab::ring(double radius) const {
  return 2 * kPi * square(radius) * std::max(diffused(radius) + scattered_once(radius), 0.0);
}

float Slab::reflectance() const {
  constexpr int kRings = 24;
  const double step = std::log(kFarthest / kNearest) / kRings;
  double sum = 0;
  for (int i = 0; i < kRings; ++i) sum += ring(kNearest * std::exp((i + 0.5) * step)) * step;
  return static_cast<float>(sum);
}

}  // namespace lambent
