#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "image/bloom.h"
#include "image/tone_map.h"
#include "scene/indirect.h"
#include "scene/light.h"

namespace lambent {

enum class Filter { kBox, kTent, kGaussian, kBlackmanHarris };
// kWhitted follows every sharp reflection and refraction, and samples every light at each hit; no other
// light bounces. Its hits of depth max_depth - 1 are lit and spawn no rays: for N recursions, give N + 1.
// kLookup shades what the camera sees from the environment and the lights, and traces nothing further.
// kGather is kPath with diffuse indirect light from a cache.
enum class Integrator { kPath, kWhitted, kGather, kLookup };
// How the path tracer finds a map's light: by aiming evenly, or at its bright parts; by scattering; or both.
enum class MapSampling { kUniform, kLuminance, kBrdf, kMis };
enum class EffectsMode { kSprites, kTraced, kOff };
enum class Caustics { kAuto, kOn, kOff };
enum class Device { kCpu, kCuda };
// kScalar runs the stages on `float`, as the GPU does.
enum class Isa { kAuto, kScalar, kBaseline, kAvx2, kAvx512 };

// What `render.spp` becomes when a noise level is given with no other limit.
inline constexpr uint32_t kSamplesForNoise = 4096;

inline constexpr uint32_t kLastFrame = 1'000'000;
inline constexpr uint32_t kMostParts = 65536;  // Of one frame.

// The values of the settings. Their names, ranges and help are in the table of settings_table.cpp.
struct Settings {
  struct Render {
    Integrator integrator = Integrator::kPath;
    uint32_t spp = 256;  // 0: no limit, so that `time` alone stops the render.
    double time = 0;     // Seconds; 0: no limit.
    double noise = 0;    // A pixel stops once its relative standard error is below this; 0: never.
    double clamp = 0;    // The most that one scattered contribution may add to a sample; 0: no limit.
    bool denoise = false;
    std::optional<bool> smooth;
    uint32_t max_depth = 64;  // Scattering events: 0 shows emitters only, 1 is direct light.
    bool learning = true;
    bool reuse = true;
    bool correct_normals = true;
    bool refraction_uses_depth = true;  // If not, sharp refractions do not count towards max_depth.
    // The path tracer's ways of lowering noise, which can be turned off to see what each is worth.
    bool importance_sampling =
        true;                // If not, reflections that are not sharp are uniform over the hemisphere.
    bool next_event = true;  // If not, lights are only found by chance; so points and spots never.
    bool roulette = true;
    // Scene units. Rays start this much further off a surface than rounding needs, and a point light that
    // is this near a surface is behind it.
    double ray_offset = 0;
    bool offset_sharp_rays = true;  // If not, sharp reflections and refractions go without ray_offset.
    uint32_t seed = 0;
    std::string camera;    // A name, or a number from 1; empty: the first.
    uint32_t threads = 0;  // 0: every core.
    Device device = Device::kCpu;
    Isa isa = Isa::kAuto;
  } render;

  // Some of the keys of `gi`; see docs/caustics.md.
  struct Photons {
    Caustics caustics = Caustics::kAuto;
    uint32_t count = 0;      // In the maps of `gather`; 0: it uses none.
    uint32_t memory = 1024;  // MiB.
    double radius = 1;       // A factor on how far a photon's light is spread.
    double rate = 0;         // Paths from the lights for each from the camera; 0: the pilot chooses.
  } photons;

  struct Film {
    std::array<uint32_t, 2> resolution{1280, 720};
    std::optional<std::array<uint32_t, 4>> crop;  // X0, Y0, X1, Y1 from the top left; X1, Y1 excluded.
    Filter filter = Filter::kBlackmanHarris;
    // Pixels; 0: the filter's usual one (box 0.5, tent 1, Gaussian 2 = four sigma, Blackman-Harris 1.5).
    double filter_radius = 0;
    bool center_single_sample = false;  // With render.spp = 1, the sample goes through the pixel's centre.
    bool transparent = false;  // Where the camera sees no object, alpha is 0 and no environment shows.
    bool half = true;
    bool separate_passes = false;
    double occlusion_distance = 1;  // How far the ambient occlusion pass looks.
  } film;

  // Frame N is at N / fps seconds; see scene/still.h.
  struct Timing {
    double fps = 24;
    double frame = 0;
    double shutter = 0;  // Frames, centred on the frame's time.
    bool vary_seed = false;
  } animation;

  // These act on the lights; see scene/environment.h. What is not set leaves a light's own value.
  struct Environment {
    double rotation = 0;
    double exposure = 0;
    std::string backplate;
    MapSampling sampling = MapSampling::kMis;
    bool shadows = true;
    ibl::Mapping mapping = ibl::Mapping::kAuto;
    std::optional<uint32_t> lights;
    std::optional<ibl::Extraction> extraction;
    std::optional<double> softness;
    std::optional<MapProjection> projection;
    std::optional<double> height, ground_radius;
    std::optional<Corners> box;

    friend bool operator==(const Environment&, const Environment&) = default;
  } environment;

  Illumination illumination;
  GatherSettings gather;  // Their keys start with `gi`.

  // See scene/effect.h.
  struct Effects {
    EffectsMode mode = EffectsMode::kSprites;
    uint32_t seed = 0;
    double rate = 48;    // Steps a second.
    double lead_in = 0;  // Seconds that are simulated before time 0.
    double gravity = 9.81;
    std::array<double, 3> wind{0, 0, 0};
    uint32_t voxels = 96;  // Along the longest side of a traced cloud.
  } effects;

  Bloom bloom;

  struct ColorManagement {
    std::string space = "lin_rec709";  // The working space, by its OpenColorIO name.
    std::string view = "standard";     // For PNG and JPEG.
    std::string display;               // An OpenColorIO display; empty: sRGB.
    double exposure = 0;               // Stops, for PNG and JPEG.
    double white = 1;                  // The linear value that shows as white, unless there is a tone map.
    double gamma = 0;                  // 0: the view's own curve. Otherwise values are raised to 1 / gamma.
    bool truncate = false;             // Levels are rounded down, not to the nearest.
  } color;

  struct Saving {
    double interval = 300;  // Seconds.
  } checkpoint;

  struct Cluster {
    uint32_t parts = 0;    // Of a frame; 0: by the size of the job and of the cluster.
    uint32_t workers = 2;  // That a local cluster starts.
  } cluster;

  ToneMap tonemap;  // For 8-bit images alone: an EXR keeps the linear values that they were made from.
};

}  // namespace lambent
