#pragma once

// The settings that control indirect light, and those of the `gather` integrator.

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace lambent {

// What a type of light gives.
enum class Gives { kBoth, kDirect, kIndirect, kNothing };

// Light is direct if it scatters at most once, as in the passes `visible` and `direct`.
struct Illumination {
  bool direct = true, indirect = true;
  Gives point = Gives::kBoth, spot = Gives::kBoth, directional = Gives::kBoth, area = Gives::kBoth;
  Gives emissive = Gives::kBoth, environment = Gives::kBoth, ambient = Gives::kBoth;
  // The filter on indirect light, by the event next to the camera.
  double diffuse_multiplier = 1, specular_multiplier = 1;
  std::array<double, 3> diffuse_color{1, 1, 1}, specular_color{1, 1, 1};

  friend bool operator==(const Illumination&, const Illumination&) = default;
};

enum class GatherPreset { kPreview, kFinal };
enum class GatherSequence { kSobol, kHalton, kHammersley, kRandom };
enum class GatherScrambling { kOwen, kShift, kOff };

// What is not set is the preset's.
struct GatherSettings {
  GatherPreset preset = GatherPreset::kFinal;
  std::optional<int32_t> min, max;  // Level L has a point for each 2^-L by 2^-L pixels.
  std::optional<double> contrast;
  std::optional<uint32_t> view_rate, sec_rate;
  uint32_t bounces = 64;
  GatherSequence sequence = GatherSequence::kSobol;
  GatherScrambling scrambling = GatherScrambling::kOwen;
  uint32_t seed = 0;
  bool interpolate = true;
  std::string cache;
  double cache_memory = 1024;  // MB.

  friend bool operator==(const GatherSettings&, const GatherSettings&) = default;
};

}  // namespace lambent
