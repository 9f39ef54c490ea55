#pragma once

#include "render/render.h"

namespace lambent {

// The layer that keeps the beauty as it was rendered. A pass is kept as NAME_noisy.
inline constexpr const char* kNoisy = "noisy";

// The names of the layers that guide denoising and smoothing.
struct Guides {
  std::string albedo = "albedo";
  std::string normal = "normal";
  std::string variance = "variance";
};

// Runs Open Image Denoise over the beauty, the light passes and the shadow catcher, on the threads that TBB
// allows, and rescales the members of each set to add up to the new beauty. Alpha stays as it is.
// Throws Error or std::bad_alloc, and then leaves `result` unchanged.
void denoise(RenderResult& result, const Guides& guides = {});

}  // namespace lambent
