#pragma once

#include "formats/obj/mtl.h"
#include "scene/scene.h"

namespace lambent::obj {

// Turns MTL's Phong materials into physically based ones that look as their authors meant.
class MaterialConverter {
 public:
  // `model_size` is the model's longest side; MTL gives bump heights no unit.
  MaterialConverter(float model_size, Scene& scene, Warnings& warnings)
      : model_size_(model_size), scene_(scene), warnings_(warnings) {}

  // Adds the material, its parts and its textures to the scene, and returns its index.
  uint32_t add(const Mtl& mtl);

 private:
  class Conversion;

  // What an image is for, where MTL leaves that open.
  struct ImageTraits {
    bool has_alpha = false;
    bool is_normal_map = false;
  };
  const ImageTraits& traits_of(const std::filesystem::path& file);

  float model_size_;
  Scene& scene_;
  Warnings& warnings_;
  std::map<std::filesystem::path, ImageTraits> traits_;
};

}  // namespace lambent::obj
