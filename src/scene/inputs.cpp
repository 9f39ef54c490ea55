#include "scene/inputs.h"

#include <algorithm>

#include "image/udim.h"
#include "scene/environment.h"

namespace lambent {

std::vector<std::filesystem::path> inputs_of(const Scene& scene) {
  std::vector<std::filesystem::path> inputs = scene.sources;
  for (const Texture& texture : scene.textures)
    std::ranges::copy(files_of_image(texture.file), std::back_inserter(inputs));
  std::ranges::copy(files_of_lights(scene), std::back_inserter(inputs));
  return inputs;
}

}  // namespace lambent
