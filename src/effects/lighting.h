#pragma once

#include "base/memo.h"
#include "effects/obstacles.h"
#include "effects/sprite.h"

namespace lambent::effects {

// How far forwards puffs scatter, as sprites and as media: Henyey and Greenstein's g.
inline constexpr float kPuffAnisotropy = 0.2f;

// The light that glowing sprites give off, as one point light; nothing if they give none.
std::optional<Light> light_of(std::span<const Sprite> sprites);

// A scene's lights, reduced to a few lamps that each sprite can afford to cast shadow rays at.
class Lighting {
 public:
  // `still` must be valid. What stands in for a map or a sky is kept in `memo`. Throws Error.
  Lighting(const Scene& still, Memo& memo);

  // Turns each sprite's albedo into the radiance that it scatters to `eye`.
  void light(std::span<Sprite> sprites, const Vec3f& eye, const Obstacles& obstacles) const;

 private:
  struct Lamp {
    Vec3f place;  // The direction of a distant one.
    Color power;  // Its irradiance; or the intensity of a near one, along its axis.
    bool is_distant = false;
    bool is_sharp = true;  // So that a sprite may well be half in its shadow.
    bool casts_shadows = true;
    float radius = 0;
    // It dims linearly in the cosine from its axis, between these two.
    Vec3f axis{};
    float dark_cosine = -2, bright_cosine = -1;
    bool two_sided = false;
  };

  void add(const Light& light);
  void add_surround(const Light& light, const std::string& space, Memo& memo);
  void add_emissive_objects(const Scene& still);
  static float share_lit(const Lamp& lamp, const Sprite& sprite, const Vec3f& towards, float distance,
                         const Obstacles& obstacles);

  std::vector<Lamp> lamps_;
};

}  // namespace lambent::effects
