#include "scene/settings_table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "scene/names.h"
#include "scene/setting_types.h"

namespace lambent {
namespace {

using namespace setting_types;

template <class Section, class Value, class Type>
Setting declare(const char* key, Section Settings::* section, Value Section::* member, const Type& type,
                const std::string& help) {
  const auto parse = [=](Settings& settings, std::string_view text) {
    const std::optional<Value> value = type.parse(text);
    if (value) settings.*section.*member = *value;
    return value.has_value();
  };
  const auto print = [=](const Settings& settings) { return type.print(settings.*section.*member); };
  return {key, help, type.accepts(), kIsText<Type>, std::is_same_v<Type, Path>, parse, print};
}

std::vector<Setting> declare_all() {
  using Render = Settings::Render;
  using Film = Settings::Film;
  using Timing = Settings::Timing;
  using Around = Settings::Environment;
  using Effects = Settings::Effects;
  using Colors = Settings::ColorManagement;
  const auto render = &Settings::render;
  const auto film = &Settings::film;
  const auto animation = &Settings::animation;
  const auto environment = &Settings::environment;
  const auto effects = &Settings::effects;
  const auto bloom = &Settings::bloom;
  const auto color = &Settings::color;
  const auto tonemap = &Settings::tonemap;
  const auto illumination = &Settings::illumination;
  const auto gather = &Settings::gather;
  const OneOf<Gives> gives{{"both", "direct", "indirect", "none"}};
  const OrAuto<Number<int32_t>> level{{-8, 2}};
  const OrAuto<Whole> rate{{1, 1 << 14}};
  const OneOf<bool> flag{{"false", "true"}};
  const OrAuto<Real> shell_size{{kLeastShellSize, kMostShellSize}};
  return {
      declare("render.integrator", render, &Render::integrator,
              OneOf<Integrator>{{"path", "whitted", "gather", "lookup"}},
              "How light is followed. `whitted` takes every sharp reflection and refraction and every light, "
              "and no other bounce. `gather` takes diffuse indirect light from [a "
              "cache](global-illumination.md). "
              "`lookup` shades from the environment, with no shadows and no noise."),
      declare("render.spp", render, &Render::spp, Whole{0, 1 << 24},
              "Samples per pixel. 0 is no limit, which a file that sets `time` but not `spp` also means."),
      declare("render.time", render, &Render::time, Real{0, 1e8},
              "Seconds after which sampling stops. 0 is no limit."),
      declare(
          "render.noise", render, &Render::noise, Real{0, 1},
          fmt::format("A pixel stops once its relative standard error is below this; try 0.01. 0 is never. "
                      "A file that sets it without `spp` or `time` allows {} samples.",
                      kSamplesForNoise)),
      declare("render.clamp", render, &Render::clamp, Real{0, 1e9},
              "The most that one scattered contribution may bring, in all passes alike. It trades "
              "fireflies for lost light. 0 is no limit."),
      declare("render.denoise", render, &Render::denoise, flag,
              "Denoises the beauty and the light passes, and keeps the noisy layers too."),
      declare("render.smooth", render, &Render::smooth, OrAuto{flag},
              "[Smooths](passes.md#smoothing) the noise away at once, unless `render.denoise` is on. `auto` "
              "does so for the `preview` of `gather`."),
      declare("render.max_depth", render, &Render::max_depth, Whole{0, 1024},
              "Scattering events on a path: 0 shows emitters only, 1 is direct light."),
      declare("render.learning", render, &Render::learning, flag,
              "The path tracer aims diffuse bounces where it has found light, and gives noisy pixels more of "
              "the samples, so that `spp` is their mean. Not below 128x128 pixels."),
      declare("render.reuse", render, &Render::reuse, flag,
              "While it learns, the path tracer lets neighbouring pixels share the light that their samples "
              "find. That lowers the noise and adds no bias, but what is left is coarser. On the CPU alone."),
      declare("render.correct_normals", render, &Render::correct_normals, flag,
              "Keeps smooth and bumped normals from making jagged shadows, black rims and light leaks. "
              "Off, they act as in Mitsuba."),
      declare("render.refraction_uses_depth", render, &Render::refraction_uses_depth, flag,
              "Off, sharp refractions do not count towards `max_depth`."),
      declare("render.importance_sampling", render, &Render::importance_sampling, flag,
              "Off, the path tracer bounces uniformly over the hemisphere, to show what sampling is worth."),
      declare("render.next_event", render, &Render::next_event, flag,
              "Off, the path tracer finds lights only by chance, and so never points and spots."),
      declare("render.roulette", render, &Render::roulette, flag, "Off, paths end only at `max_depth`."),
      declare("render.ray_offset", render, &Render::ray_offset, Real{0, 1e6},
              "Rays start this much further off a surface than rounding needs, in scene units."),
      declare("render.offset_sharp_rays", render, &Render::offset_sharp_rays, flag,
              "Off, sharp reflections and refractions go without `ray_offset`."),
      declare("render.seed", render, &Render::seed, Whole{0, std::numeric_limits<uint32_t>::max()},
              "Chooses the noise. Equal seeds give equal pixels."),
      declare("render.camera", render, &Render::camera, Text{},
              "A camera's name, or its number from 1. Empty is the first."),
      declare("render.threads", render, &Render::threads, Whole{0, 4096}, "0 uses every core."),
      declare("render.device", render, &Render::device, OneOf<Device>{{"cpu", "cuda"}},
              "What runs the kernel."),
      declare("render.isa", render, &Render::isa,
              OneOf<Isa>{{"auto", "scalar", "baseline", "avx2", "avx512"}},
              "The CPU's instruction set. `auto` is the widest that it has."),
      declare("gi.caustics", &Settings::photons, &Settings::Photons::caustics,
              OneOf<Caustics>{{"auto", "on", "off"}},
              "Whether `path` adds [photons](caustics.md). `auto` does if a short trial finds caustics that "
              "paths from the camera find badly or never."),
      declare("gi.caustic_rate", &Settings::photons, &Settings::Photons::rate, Real{0, 64},
              "Paths from the lights for each from the camera, under `path`. 0 leaves it to the trial."),
      declare("gi.photons", &Settings::photons, &Settings::Photons::count, Whole{0, 1 << 28},
              "Photons in the global map of `gather`, and the most in its caustic map. 0 is no maps."),
      declare("gi.photon_radius", &Settings::photons, &Settings::Photons::radius, Real{0.1, 16},
              "A factor on how far each photon's light is spread. More is smoother and less sharp."),
      declare("gi.photon_memory", &Settings::photons, &Settings::Photons::memory, Whole{4, 1 << 16},
              "The most MiB that photons may take. Fewer are traced if they would not fit."),
      declare("film.resolution", film, &Film::resolution, Resolution{}, "The size of the image in pixels."),
      declare("film.crop", film, &Film::crop, Window{},
              "The pixels to render, from the top left corner; x1 and y1 are left out."),
      declare("film.filter", film, &Film::filter,
              OneOf<Filter>{{"box", "tent", "gaussian", "blackman-harris"}}, "The pixel filter."),
      declare("film.filter_radius", film, &Film::filter_radius, Real{0, 64},
              "In pixels. 0 is the filter's usual one: box 0.5, tent 1, Gaussian 2, Blackman-Harris 1.5."),
      declare("film.center_single_sample", film, &Film::center_single_sample, flag,
              "With one sample, it goes through the centre of the pixel."),
      declare("film.transparent", film, &Film::transparent, flag,
              "Where the camera sees no object, alpha is 0 and no environment shows."),
      declare("film.half", film, &Film::half, flag, "EXR files hold 16-bit floats, not 32-bit ones."),
      declare("film.separate_passes", film, &Film::separate_passes, flag,
              "Each pass goes to a file of its own, not to a layer of one EXR."),
      declare("film.occlusion_distance", film, &Film::occlusion_distance, Real{1e-6, 1e9},
              "How far the `ao` pass looks, in scene units."),
      declare("animation.fps", animation, &Timing::fps, Real{0.01, 1000}, "Frames a second."),
      declare("animation.frame", animation, &Timing::frame, Real{0, kLastFrame},
              "The frame to render, unless `--frames` is given. Frame 0 is at time 0."),
      declare(
          "animation.shutter", animation, &Timing::shutter, Real{0, 16},
          "How long the shutter is open, in frames, for [motion blur](animation.md#motion-blur). Try 0.5."),
      declare("animation.vary_seed", animation, &Timing::vary_seed, flag,
              "Adds the frame's number to the seed, so that each frame has its own noise."),
      declare("environment.rotation", environment, &Around::rotation, Real{-1e6, 1e6},
              "Degrees by which each environment and sky is turned about +Y, anticlockwise from above."),
      declare("environment.exposure", environment, &Around::exposure, Real{-64, 64},
              "Stops by which each environment and sky is brightened."),
      declare("environment.backplate", environment, &Around::backplate, Path{},
              "A picture that the camera sees in place of the environment."),
      declare("environment.sampling", environment, &Around::sampling,
              OneOf<MapSampling>{{"uniform", "luminance", "brdf", "mis"}},
              "How a map's light is [found](image-based-lighting.md#sampling). Only the noise differs."),
      declare("environment.shadows", environment, &Around::shadows, flag,
              "Off, nothing blocks the light of an environment or sky, as with `visibility.shadow`."),
      declare(
          "environment.mapping", environment, &Around::mapping, one_of<ibl::Mapping>(ibl::kMappingNames),
          "The layout of the map's file; `--from` is short for it. From here to `environment.box`, `auto` "
          "leaves [each light's own key](lights.md#environments)."),
      declare(
          "environment.lights", environment, &Around::lights, OrAuto{Whole{0, ibl::kMostExtractedLights}},
          "Lights surfaces with this many directional lights, extracted from the map. 0 is the map itself."),
      declare("environment.extraction", environment, &Around::extraction,
              OrAuto{one_of<ibl::Extraction>(ibl::kExtractionNames)}, "How they are extracted."),
      declare("environment.softness", environment, &Around::softness, OrAuto{Real{0, kMostSoftness}},
              "A factor on their angular diameters, which softens their shadows. 0 has no noise."),
      declare("environment.projection", environment, &Around::projection,
              OrAuto{one_of<MapProjection>(kMapProjectionNames)}, "What the map is painted on."),
      declare("environment.height", environment, &Around::height, shell_size,
              "Of the probe, for a projection."),
      declare("environment.ground_radius", environment, &Around::ground_radius, shell_size,
              "Where the projection `ground` meets its dome."),
      declare("environment.box", environment, &Around::box, OrAuto<Box>{},
              "The room of the projection `box`."),
      declare("illumination.direct", illumination, &Illumination::direct, flag,
              "Off, light that scatters once or never is [left out](global-illumination.md#controls)."),
      declare("illumination.indirect", illumination, &Illumination::indirect, flag,
              "Off, light that scatters more than once is left out."),
      declare("illumination.point", illumination, &Illumination::point, gives, "What point lights give."),
      declare("illumination.spot", illumination, &Illumination::spot, gives, "What spots give."),
      declare("illumination.directional", illumination, &Illumination::directional, gives,
              "What directional lights give."),
      declare("illumination.area", illumination, &Illumination::area, gives, "What area lights give."),
      declare("illumination.emissive", illumination, &Illumination::emissive, gives,
              "What emissive objects and media give."),
      declare("illumination.environment", illumination, &Illumination::environment, gives,
              "What environments, skies and their suns give."),
      declare("illumination.ambient", illumination, &Illumination::ambient, gives,
              "What ambient lights give."),
      declare("illumination.diffuse_multiplier", illumination, &Illumination::diffuse_multiplier,
              Real{0, 1000},
              "A factor on the indirect light that the camera sees on diffuse lobes and in media."),
      declare("illumination.diffuse_color", illumination, &Illumination::diffuse_color, Tint{},
              "A colour that multiplies it too."),
      declare("illumination.specular_multiplier", illumination, &Illumination::specular_multiplier,
              Real{0, 1000},
              "A factor on the indirect light that the camera sees in glossy and sharp lobes."),
      declare("illumination.specular_color", illumination, &Illumination::specular_color, Tint{},
              "A colour that multiplies it too."),
      declare("gi.preset", gather, &GatherSettings::preset, OneOf<GatherPreset>{{"preview", "final"}},
              "What `auto` means for the levels, contrast and rates of "
              "[gathering](global-illumination.md#gathering)."),
      declare(
          "gi.min", gather, &GatherSettings::min, level,
          "The coarsest level of cache points: -4 is one in 16x16 pixels, 0 one a pixel, 1 four a pixel."),
      declare("gi.max", gather, &GatherSettings::max, level, "The finest level."),
      declare("gi.contrast", gather, &GatherSettings::contrast, OrAuto{Real{0, 255}},
              "A group of pixels is split where the points around it differ by more than this."),
      declare("gi.view_rate", gather, &GatherSettings::view_rate, rate,
              "Rays from each visible cache point."),
      declare("gi.sec_rate", gather, &GatherSettings::sec_rate, rate,
              "Rays from each later cache point. `auto` is half the view rate."),
      declare("gi.bounces", gather, &GatherSettings::bounces, Whole{0, 1024},
              "How often light may scatter on its way to a diffuse surface. With photons, 1 shows the map "
              "itself, and more gathers from it."),
      declare("gi.sequence", gather, &GatherSettings::sequence,
              OneOf<GatherSequence>{{"sobol", "halton", "hammersley", "random"}},
              "The directions of a point's rays."),
      declare("gi.scrambling", gather, &GatherSettings::scrambling,
              OneOf<GatherScrambling>{{"owen", "shift", "none"}},
              "How they differ from point to point. `none` trades noise for bands."),
      declare("gi.seed", gather, &GatherSettings::seed, Whole{0, std::numeric_limits<uint32_t>::max()},
              "Chooses the cache's noise, which `render.seed` leaves alone."),
      declare("gi.interpolate", gather, &GatherSettings::interpolate, flag,
              "Off, each group of pixels shares the value of one cache point."),
      declare(
          "gi.cache", gather, &GatherSettings::cache, Path{},
          "Keeps photons and irradiance [from one render to the next](global-illumination.md#saved-caches)."),
      declare("gi.cache_memory", gather, &GatherSettings::cache_memory, Real{0.01, 1e6},
              "Megabytes for the irradiance cache. What it then cannot cover is path traced."),
      declare("effects.mode", effects, &Effects::mode, OneOf<EffectsMode>{{"sprites", "traced", "off"}},
              "How [effects](effects.md) are drawn: over the finished image, or as media and meshes in the "
              "scene."),
      declare("effects.seed", effects, &Effects::seed, Whole{0, std::numeric_limits<uint32_t>::max()},
              "Chooses the particles."),
      declare("effects.rate", effects, &Effects::rate, Real{1, 1000}, "Steps of the simulation a second."),
      declare("effects.lead_in", effects, &Effects::lead_in, Real{0, 600},
              "Seconds that are simulated before time 0, so that smoke has risen by the first frame."),
      declare("effects.gravity", effects, &Effects::gravity, Real{0, 1000}, "Along -Y, in m/s^2."),
      declare("effects.wind", effects, &Effects::wind, Velocity{}, "The air's velocity in m/s."),
      declare("effects.voxels", effects, &Effects::voxels, Whole{8, 512},
              "Voxels along the longest side of each traced cloud."),
      declare("bloom.strength", bloom, &Bloom::strength, Real{0, 1},
              "The share of the light above `bloom.threshold` that is spread into a glow. Try 0.2."),
      declare("bloom.radius", bloom, &Bloom::radius, Real{1e-4, 1},
              "How far the glow reaches, as a share of the image's longer side."),
      declare("bloom.threshold", bloom, &Bloom::threshold, Real{0, 1e9},
              "The luminance above which pixels glow."),
      declare("color.space", color, &Colors::space, Text{},
              "The linear working space, by its OpenColorIO name."),
      declare("color.view", color, &Colors::view, Text{}, "The view transform for PNG and JPEG."),
      declare("color.display", color, &Colors::display, Text{},
              "The OpenColorIO display for PNG and JPEG. Empty is sRGB."),
      declare("color.exposure", color, &Colors::exposure, Real{-64, 64},
              "Stops by which PNG and JPEG are brightened."),
      declare("color.white", color, &Colors::white, Real{1e-9, 1e9},
              "The linear value that shows as white, unless `tonemap.operator` finds its own."),
      declare("color.gamma", color, &Colors::gamma, Real{0, 10},
              "Unless 0, a power of 1 / gamma stands in for the view and the display. 1 is no curve."),
      declare("color.truncate", color, &Colors::truncate, flag,
              "8-bit values are rounded down, not to the nearest."),
      declare("checkpoint.interval", &Settings::checkpoint, &Settings::Saving::interval, Real{0, 1e8},
              "Seconds between saves of the [checkpoint](long-renders.md). 0 saves after every iteration."),
      declare("cluster.parts", &Settings::cluster, &Settings::Cluster::parts, Whole{0, kMostParts},
              "The tasks that `--cluster` makes of each frame. 0 goes by the job and the workers."),
      declare("cluster.workers", &Settings::cluster, &Settings::Cluster::workers, Whole{1, 1024},
              "The processes that `--cluster local` starts. They share the cores."),
      declare("tonemap.operator", tonemap, &ToneMap::curve,
              OneOf<ToneOperator>{{"none", "photographic", "photographic-local", "filmic", "aces"}},
              "Scales 8-bit images by their log-average luminance and compresses them, before the view."),
      declare("tonemap.key", tonemap, &ToneMap::key, Real{1e-6, 1e3},
              "What the log-average luminance becomes."),
      declare("tonemap.burn", tonemap, &ToneMap::burn, Real{0, 100},
              "The percentage of pixels that reach white. The local operator has none."),
      declare("tonemap.saturation", tonemap, &ToneMap::saturation, Real{0, 10},
              "The exponent of each channel's ratio to the luminance."),
  };
}

const Setting& find_setting(std::string_view key, const Location& where) {
  const std::span<const Setting> table = settings_table();
  if (const auto found = std::ranges::find(table, key, &Setting::key); found != table.end()) return *found;
  const auto last_word = [](std::string_view dotted) { return dotted.substr(dotted.rfind('.') + 1); };
  std::vector<std::string> keys;
  std::string misplaced;
  for (const Setting& setting : table) {
    if (last_word(setting.key) == last_word(key)) misplaced = setting.key;
    keys.push_back(setting.key);
  }
  throw Error(where, "there is no setting '{}'{}", key,
              hint_for_name(misplaced.empty() ? key : misplaced, keys));
}

}  // namespace

std::span<const Setting> settings_table() {
  static const std::vector<Setting> table = declare_all();
  return table;
}

void set_setting(Settings& settings, std::string_view key, std::string_view text, const Location& where) {
  const Setting& setting = find_setting(key, where);
  text = unwrap(text, '"', '"');
  if (!setting.parse(settings, text)) {
    throw Error(where, "{} cannot be '{}'; it must be {}", key, text, setting.accepts);
  }
}

void validate(const Settings& settings) {
  Settings scratch;
  for (const Setting& setting : settings_table()) set_setting(scratch, setting.key, setting.print(settings));
  if (settings.render.spp == 0 && settings.render.time == 0) {
    throw Error("render.spp and render.time are both 0, so the render would never end; set one of them");
  }
  const auto [width, height] = settings.film.resolution;
  if (const auto& crop = settings.film.crop; crop && ((*crop)[2] > width || (*crop)[3] > height)) {
    throw Error("film.crop {} reaches outside the image of {}x{}; change it or film.resolution", *crop, width,
                height);
  }
}

std::string settings_reference() {
  std::string page =
      "# Settings\n\n"
      "In a [scene file](scene-format.md), `render.spp` is `spp = 64` under `[render]`. On the command line\n"
      "it is `--set render.spp=64`, where a list may also be written `1280x720` or `0,0,64,64`.\n\n"
      "This page is made from the table in `src/scene/settings_table.cpp`.\n\n"
      "| Setting | Default | Values | Meaning |\n|---|---|---|---|\n";
  for (const Setting& setting : settings_table()) {
    page += fmt::format("| `{0}` | `{1}{2}{1}` | {3} | {4} |\n", setting.key, setting.is_text ? "\"" : "",
                        setting.print(Settings{}), setting.accepts, setting.help);
  }
  return page;
}

}  // namespace lambent
