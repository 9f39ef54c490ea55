#pragma once

// Photometric files: IES LM-63 of 1986, 1991, 1995, 2002 and 2019.

#include <filesystem>
#include <vector>

#include "base/diagnostics.h"
#include "math/vector.h"

namespace lambent {

// Angles are in degrees, and ascend.
struct Photometry {
  enum class Type { kC = 1, kB, kA };

  Type type = Type::kC;
  std::vector<double> vertical, horizontal;
  std::vector<double>
      candelas;  // The vertical angles of each horizontal one in turn, with the file's factors.
  std::vector<double> tilts, tilt_factors;
  std::filesystem::path tilt_file;  // If those two have a file of their own.

  // Towards a unit direction, with the symmetry that the angles imply. The nadir, or the beam of types A and
  // B, is -Z. Horizontal angles go from +X towards +Y in type C; in the others they go towards +X, and +Y is
  // up.
  double towards(const Vec3d& direction) const;
  // What the lamp's output is multiplied by when the luminaire is tilted.
  double factor_at(double tilt) const;
};

// Throws Error.
Photometry read_ies(const std::filesystem::path& file, const Location& cited_at = {});

}  // namespace lambent
