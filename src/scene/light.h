#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "ibl/extract.h"
#include "ibl/mapping.h"
#include "image/image.h"
#include "math/transform.h"
#include "scene/traits.h"

namespace lambent {

struct Animation;  // See scene/animation.h.

enum class LightKind {
  kPoint,
  kSpot,
  kDirectional,
  kArea,
  kEnvironment,
  kSky,
  kAmbient,     // Adds color x intensity x Classic::ambient at each hit, and is never shadowed.
  kBackground,  // What the camera's own rays see when they leave the scene, in place of the environment.
};
enum class AreaShape { kRectangle, kDisc, kSphere };
// What an environment is painted on.
enum class MapProjection { kInfinite, kGround, kBox };
inline constexpr std::array kMapProjectionNames{"infinite", "ground", "box"};
inline constexpr double kLeastShellSize = 1e-6, kMostShellSize = 1e9, kMostSoftness = 10;
using Corners = std::array<Vec3d, 2>;  // Of a box, opposite each other.

// The directional lights that stand in for a map. At most one of the three is set.
struct StandIns {
  uint32_t count = 0;                     // To be extracted from it.
  std::filesystem::path file;             // See ibl/light_file.h. It may hold lamps too, and name the map.
  std::vector<ibl::ExtractedLight> list;  // In the map's frame.
};

// A clear sky and its sun.
struct Sky {
  double sun_elevation = 45;  // Degrees above the horizon.
  double sun_azimuth = 0;     // Degrees from -Z towards +X.
  double turbidity = 2.5;     // 1 is pure air, 2 to 3 a clear day, 10 haze.
  Color ground_albedo{0.3f, 0.3f, 0.3f};
  bool sun = true;  // Whether the sun's disc is there as well as the sky.
};

// Spot, directional and flat area lights shine down -Z of their transform, as cameras look.
struct Light {
  std::string name;
  Location location;
  LightKind kind = LightKind::kPoint;
  Transform transform = kIdentity;
  std::optional<uint32_t> parent;  // An object that carries it. The transform is then relative to that.
  std::shared_ptr<const Animation> animation;
  bool hidden = false;
  Traits traits;  // Its role does not count.

  // color x intensity is the radiant intensity of a point or spot, the irradiance of a directional
  // light on a surface that faces it, the radiance of an area light, and a factor on a map or sky.
  Color color{1, 1, 1};
  float intensity = 1;

  // Spot: degrees from the axis. It fades, linearly in angle, from the inner to the outer one.
  double inner_angle = 20;
  double outer_angle = 30;
  double falloff_exponent = 0;  // If positive, the fade is linear in the cosine, and raised to this power.
  double angular_diameter = 0;  // Directional: degrees. The sun's is 0.53.

  // Point and spot: a photometric file (scene/ies.h), which multiplies the intensity by direction. Its nadir
  // is -Z, and its horizontal angles go from +X towards +Y.
  std::filesystem::path ies;
  bool ies_normalize = true;  // Its brightest direction counts as 1, and not as its candelas.

  // Area: the shapes of Object, so two units across before the transform. They reflect no light.
  AreaShape shape = AreaShape::kRectangle;
  bool two_sided = false;
  bool invisible = false;  // It lights surfaces, but no ray meets it: it is not seen, and blocks nothing.

  // Background: an index into Scene::textures. The image is stretched over the film, and read once for each
  // pixel, at its top left corner; so one of the film's size, nearest or with corner_texels, is copied.
  std::optional<uint32_t> texture;

  // Environment: a map, or a constant colour if there is neither file nor pixels. Background: a backplate,
  // which is scaled to cover the film.
  std::filesystem::path file;
  std::shared_ptr<const TextureImage> pixels;
  std::string color_space = "auto";
  bool has_map() const { return pixels || !file.empty(); }

  // Environment and sky; see scene/environment.h.
  double rotation = 0;  // Degrees about +Y, after the transform.
  double exposure = 0;  // Stops.

  // Environment.
  ibl::Mapping mapping = ibl::Mapping::kAuto;  // Of the file. Pixels are latitude-longitude.
  StandIns lights;
  ibl::Extraction extraction = ibl::Extraction::kFit;
  double softness = 0;  // A factor on the stand-ins' angular diameters, for their shadows.
  MapProjection projection = MapProjection::kInfinite;
  double height = 1.7;  // Of the probe. This and the next two are from the transform's origin, and unscaled.
  double ground_radius = 30;
  Corners box{{{-5, 0, -5}, {5, 3, 5}}};

  Sky sky;
};

}  // namespace lambent
