#pragma once

#include "effects/sprite.h"
#include "scene/effect.h"

namespace lambent::effects {

// The parts that make soil look like soil. They are made once, and shared by all frames.
class SoilLook {
 public:
  SoilLook();

  // Gives a material the bump map of all soil, unless it has a bump or a normal map of its own.
  void add_relief(const EffectSetup& setup, uint32_t material, Scene& scene) const;
  // Adds the material of an effect's soil, and returns its index.
  uint32_t add_material(const EffectSetup& setup, const std::string& name, Scene& scene) const;
  // Adds an instance of one clod for each sprite.
  void add_grains(std::span<const Sprite> grains, const std::string& name, Scene& scene) const;

 private:
  std::shared_ptr<const TextureImage> relief_;
  std::shared_ptr<const Mesh> clod_;
};

}  // namespace lambent::effects
