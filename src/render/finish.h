#pragma once

#include <optional>

#include "image/bloom.h"
#include "render/denoise.h"

namespace lambent {

// The layer that makes up each set of passes for what sprites and bloom did to the beauty.
inline constexpr const char* kFinishing = "finishing";

// What is done to a render once all its samples are in, and so after parts are merged.
struct Finishing {
  std::optional<Guides> denoise;  // Reset it to leave the noise.
  Bloom bloom;
  std::optional<Guides> smooth{};
  std::vector<std::string> borrowed{};  // The layers that only smoothing has asked for.
};

// What a scene's settings ask for. Throws Error.
Finishing finishing_of(const Scene& scene, Warnings& warnings);

// Denoises or smooths, draws `result.sprites` with their distortion, and adds bloom. Every front end calls
// it, once for each result. Throws Error or std::bad_alloc; if it is denoising that fails, `result` is
// unchanged.
void finish(RenderResult& result, const Finishing& finishing);

}  // namespace lambent
