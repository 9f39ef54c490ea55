#pragma once

#include <span>

#include "effects/sprite.h"
#include "scene/scene.h"

namespace lambent::effects {

// The soft sprites of one or more effects.
struct Cloud {
  std::vector<std::string> names;
  std::vector<Sprite> puffs;
};

// Adds each as a medium in a box, with `voxels` along its longest side. Clouds whose boxes overlap become
// one, since a path is in one medium at a time.
void add_clouds(std::vector<Cloud> clouds, uint32_t voxels, Scene& scene);

}  // namespace lambent::effects
