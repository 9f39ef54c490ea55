#pragma once

#include "compile/textures.h"
#include "scene/ies.h"

namespace lambent::compiler {

// Gives lamps the profiles of their IES files, each of which it reads once.
class LampProfiles {
 public:
  explicit LampProfiles(TextureTable& textures) : textures_(textures) {}

  // `lamp` is the point or spot that `source` is without its file. Throws Error.
  void apply(const Light& source, kernel::Light<float>& lamp);

 private:
  struct Profile {
    Photometry photometry;
    std::shared_ptr<const DecodedImage> map;
    double peak = 0;   // In candelas. The map reaches 1.
    double reach = 0;  // The angle from the nadir past which it is dark.
  };

  static Profile read(const Light& source);

  TextureTable& textures_;
  std::map<std::pair<const Profile*, bool>, uint32_t> known_;  // Textures, by whether they are mirrored.
};

}  // namespace lambent::compiler
