#include "formats/mitsuba/mitsuba.h"

#include <algorithm>

#include "formats/mitsuba/emitters.h"
#include "formats/mitsuba/sensors.h"
#include "formats/mitsuba/shapes.h"

namespace lambent {
namespace mitsuba {
namespace {

constexpr int kDeepest = 1024;  // The most scattering events that render.max_depth allows.

// The integrator that makes the picture, inside any that only wrap it.
const Plugin* find_integrator(const Plugin& holder, Context& context) {
  const Plugin* integrator = holder.child("integrator");
  const Plugin* inner = integrator ? find_integrator(*integrator, context) : nullptr;
  if (!inner) return integrator;
  context.substitute(*integrator, "the integrator inside it is used");
  return inner;
}

// Returns whether it hides emitters from the camera.
bool read_integrator(const Plugin& integrator, Context& context) {
  // Mitsuba counts the segments of a path, and we the scattering events between them.
  const int segments = integrator.type == "direct" ? 2 : integrator.integer("max_depth", -1, -1);
  if (segments == 0) {
    context.warnings.add(integrator.where("max_depth"), "a max_depth of 0 shows nothing; it is read as 1");
  }
  context.scene.settings.render.max_depth =
      static_cast<uint32_t>(segments < 0 ? kDeepest : std::clamp(segments - 1, 0, kDeepest));
  context.media = !integrator.is({"path", "direct", "prb", "prb_basic"});
  const bool hides_emitters = integrator.flag("hide_emitters", false);

  // These converge to the same picture, so what tunes them has no bearing on it.
  if (integrator.is(
          {"path", "direct", "volpath", "volpathmis", "volpath_simple", "prb", "prb_basic", "prbvolpath"})) {
    integrator.ignore({"rr_depth", "strict_normals", "block_size", "samples_per_pass", "shading_samples",
                       "emitter_samples", "bsdf_samples"});
  } else if (integrator.is({"bdpt", "ptracer", "photonmapper", "ppm", "sppm", "mlt", "pssmlt", "erpt"})) {
    context.scene.settings.photons.caustics = Caustics::kOn;
    context.substitute(integrator, "the path tracer is used, with photons for caustics");
  } else {
    context.substitute(integrator, "the path tracer is used");
  }
  return hides_emitters;
}

bool has_environment(const Scene& scene) {
  return std::ranges::any_of(scene.lights, [](const Light& light) {
    return light.kind == LightKind::kEnvironment || light.kind == LightKind::kSky;
  });
}

void hide_emissive_shapes(Scene& scene) {
  for (Object& object : scene.objects) {
    if (object.material && max_component(scene.materials[*object.material].emission.value) > 0) {
      object.traits.visibility.camera = false;
    }
  }
}

void read_document(Context& context) {
  const Plugin& root = context.document.root();
  Scene& scene = context.scene;
  scene.settings.render.correct_normals = false;
  const Plugin* integrator = find_integrator(root, context);
  // With no integrator, Mitsuba 0.x renders direct light and Mitsuba 3 traces paths.
  if (!integrator) scene.settings.render.max_depth = root.legacy ? 1 : kDeepest;
  const bool hides_emitters = integrator && read_integrator(*integrator, context);

  const bool alpha = read_sensors(context);
  Textures textures(context);
  read_emitters(context, textures);
  Media media(context, textures);
  read_shapes(context, textures, media);
  const std::vector<const Plugin*> sensors = root.children("sensor");
  for (size_t i = 0; i < sensors.size(); ++i) scene.cameras[i].medium = media.around(*sensors[i]);
  // Light is followed from the camera, so a lamp's medium follows from the boundaries on the way.
  for (const Plugin* emitter : root.children("emitter")) emitter->children("medium");

  // To Mitsuba an environment that the camera sees is opaque.
  scene.settings.film.transparent = has_environment(scene) ? hides_emitters : alpha;
  if (hides_emitters) hide_emissive_shapes(scene);

  // Declarations count only where a shape refers to them.
  for (const char* tag : {"bsdf", "texture", "spectrum", "medium", "phase", "volume", "subsurface"}) {
    root.children(tag);
  }
  for (const Plugin& plugin : context.document.plugins()) plugin.warn_of_unused(context.warnings);
}

}  // namespace
}  // namespace mitsuba

Scene read_mitsuba(const std::filesystem::path& file, Warnings& warnings) {
  const mitsuba::Document document(file, warnings);
  Scene scene;
  scene.sources = document.sources();
  mitsuba::Context context{document, scene, warnings};
  mitsuba::read_document(context);
  std::unordered_set<std::string> seen;
  std::erase_if(scene.sources, [&](const auto& source) { return !seen.insert(source.string()).second; });
  return scene;
}

}  // namespace lambent
