#pragma once

#include "math/frame.h"
#include "math/transform.h"

namespace lambent::kernel {

// How each kind reads Light::shape:
//   point, spot     at `origin`; a spot shines along z, and x holds (outer angle, 1 / width of the fade, 0),
//                   or (its cosine, 1 / width of the fade in cosine, exponent). With a texture, which is a
//                   latitude-longitude map about z, y is the direction of its left edge
//   triangle        corner `origin`, edges x and y, unit normal z
//   rectangle       the same, with x and y at right angles
//   parallelogram   the same, at any angle
//   picture         the same, sampled by its texture
//   disc            centre `origin`, half axes x and y, unit normal z
//   sphere          the map from the unit sphere, which scales evenly
//   ellipsoid       the same, for any map
//   ambient, background   not at all; they are never sampled
enum class LightKind : uint32_t {
  kPoint,
  kSpot,
  kTriangle,
  kRectangle,
  kParallelogram,
  kPicture,
  kDisc,
  kSphere,
  kEllipsoid,
  kAmbient,
  kBackground,
};

// Light::flags holds the kind, these bits, and above them the emission's texture plus one.
inline constexpr uint32_t kLightKindBits = 15;
inline constexpr uint32_t kShinesBothWays = 16;
inline constexpr uint32_t kShinesInwards = 32;
inline constexpr uint32_t kHasNoBody = 64;       // No ray can find it.
inline constexpr uint32_t kLightsNothing = 128;  // It is never sampled, and only sharp rays see it.
inline constexpr uint32_t kIsCutOut = 256;
inline constexpr int kLightTextureShift = 9;

// A light at a finite distance.
template <class F>
struct alignas(kRecordAlignment<F>) Light {
  Affine<F> shape;
  Rgb<F> emission;  // Radiance, or the intensity of a point or spot.
  Uint<F> flags;
};

// The texture coordinates of a flat light: origin + x a + y b at the point origin + x a + y b of its shape.
template <class F>
struct alignas(kRecordAlignment<F>) LightUv {
  Vec2<F> origin, x, y;
  Uint<F> opacity_texture;  // With kIsCutOut, for a light of any shape.
  F opacity;
};

// Consecutive rows of the lights.
struct LightRange {
  uint32_t first, count;
};

inline constexpr uint32_t kLeafBit = 0x80000000u;

// A set of lights. Means and variances are by power.
template <class F>
struct alignas(kRecordAlignment<F>) LightNode {
  Vec3<F> centre;
  F power;            // Over pi, which for a flat light is its greatest intensity.
  Vec3<F> facing;     // The mean normal; one that shines to all sides has none.
  Uint<F> child;      // The first of two adjacent nodes, or kLeafBit and a light.
  Vec3<F> reach;      // Of a box around the centre that holds them.
  F softening;        // Of the squared distance, for a point among them.
  F depth_variance;   // Of their places along their normals.
  F facing_variance;  // Of the cosine towards any one point.
  // If all are spots, of the angle from `facing` within which they shine. Else the cosine is -1.
  F cos_beam, sin_beam;
};

// What a projected map is painted on: the part of a box that is within `radius` of the probe. The corners are
// in the map's frame, from the probe.
struct Shell {
  Vec3f probe, lower, upper;
  float radius;  // 0 for a map at infinity.
};

// One of the directional lights that stand in for a map.
template <class F>
struct alignas(kRecordAlignment<F>) ExtractedLight {
  Vec3<F> direction;
  F cap_height;  // Of the directions that its shadow rays take.
  Rgb<F> irradiance;
  F size;  // Its solid angle over pi.
};

// For `lookup`, level k of a map is blurred by GGX with an alpha of (k / kBlurLevels)^2. The last is diffuse.
inline constexpr uint32_t kBlurLevels = 8;

// A light at infinity: an environment, or a disc in the sky such as the sun.
struct DistantLight {
  Frame<float> frame;      // An environment's axes. A disc lies along z.
  Color emission;          // A factor on the map; a disc's radiance; irradiance if the disc has no size.
  float chance;            // Among the distant lights.
  float sole_chance;       // The same, where no scattered ray may find it instead.
  float cap_height;        // A disc's 1 - cos(radius).
  uint32_t texture;        // kNone for a disc.
  uint32_t first_blurred;  // The texture of level 1, which the others follow.
  LightRange extracted;    // If there are any, they light surfaces in place of the map.
  Shell shell;
  bool is_only_aimed_at;  // Only sharp rays find it.

  LM_INLINE bool is_projected() const { return shell.radius > 0; }
  template <class F>
  LM_INLINE Frame<F> axes() const {
    return {as<F>(frame.x), as<F>(frame.y), as<F>(frame.z)};
  }
};

}  // namespace lambent::kernel
