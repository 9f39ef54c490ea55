#pragma once

#include <span>
#include <vector>

#include "effects/routines.h"
#include "effects/sprite.h"
#include "image/image.h"
#include "kernel/types/scene.h"

namespace lambent::effects {

// Lit sprites, and the view that they are to be drawn in.
struct Overlay {
  std::vector<Sprite> sprites;
  kernel::Camera camera;
  kernel::Window window;
  const Routines* routines;
  std::vector<std::pair<std::string, size_t>> passes{};  // Their names, and their places in kEffectPasses.
};

// The name under which a render carries the depth that its sprites need.
inline constexpr const char* kDepthForSprites = "depth_for_sprites";

// What was drawn, in the order of kEffectPasses, pixel by pixel: R, G, B and A; the depth, weighted by alpha;
// and the distortion's X and Y and the blur's radius, in pixels.
using SpriteLayers = std::array<std::vector<float>, 3>;

// Lays the sprites over `image`, and bends it by their heat. `depth` is as the pass of that name has it.
// The result does not depend on the number of threads. Throws Error if the sizes are not the window's.
void composite(const Overlay& overlay, std::span<const float> depth, Image& image,
               SpriteLayers* layers = nullptr);

}  // namespace lambent::effects
