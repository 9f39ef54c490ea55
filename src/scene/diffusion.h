#pragma once

namespace lambent {

// Of unpolarised light that meets a relative index of `ior`.
float dielectric_reflectance(float cosine, float ior);

// A thick slab behind a smooth interface, by Habel et al. 2013, "Photon beam diffusion", and its single
// scattering. Lengths are in mean free paths, and light is counted once it is inside.
class Slab {
 public:
  // Nearly all the light comes out between these distances from where it went in.
  static constexpr double kNearest = 1e-3, kFarthest = 200;

  // `albedo` is that of one scattering event, and `anisotropy` its mean cosine.
  Slab(double albedo, double anisotropy, double ior);
  // The slab whose `reflectance` is nearest to this.
  static Slab reflecting(double reflectance, double anisotropy, double ior);

  // What comes out per unit of the logarithm of the distance.
  double ring(double radius) const;
  float reflectance() const;

 private:
  double diffused(double radius) const;
  double scattered_once(double radius) const;

  double albedo_, anisotropy_, ior_;
  // The interface's reflectance from inside, summed over the cosine times it and times its square.
  double first_moment_ = 0, second_moment_ = 0;
};

}  // namespace lambent
