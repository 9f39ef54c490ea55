#include "effects/director.h"

#include <utility>

#include "compile/pass_names.h"
#include "effects/clouds.h"
#include "effects/lighting.h"
#include "effects/simulation.h"
#include "effects/soil_look.h"
#include "scene/still.h"
#include "scene/validate.h"

namespace lambent::effects {
namespace {

constexpr float kLeastRadius = 1e-5f;
constexpr size_t kMostTracedGrains = 2'000'000;

// Moves what is not heat out of `sprites`, and into the scene or the cloud.
void trace(std::vector<Sprite>& sprites, const SoilLook& look, const Location& where, Cloud& cloud,
           Scene& still) {
  std::vector<Sprite> grains;
  for (Sprite& sprite : sprites) {
    if (sprite.is_seen()) (sprite.solid ? grains : cloud.puffs).push_back(sprite);
    sprite.opacity = 0;
    sprite.glow = {0, 0, 0};
  }
  std::erase_if(sprites, [](const Sprite& sprite) { return !sprite.bends(); });
  if (grains.size() > kMostTracedGrains) {
    throw Error(where,
                "this effect has {} solid particles, past the limit of {} that can be traced; lower its rate",
                grains.size(), kMostTracedGrains);
  }
  look.add_grains(grains, cloud.names[0], still);
}

}  // namespace

struct Director::Parts {
  void add_soil(const Effect& effect, const std::string& title, size_t index, Scene& still) {
    const auto [mesh, to_world] = simulation->soil(index);
    if (!mesh || mesh->triangles.empty()) return;
    Object& object = still.objects.emplace_back();
    object.name = title + "/soil";
    object.location = effect.location;
    object.traits.labels = {title};
    object.shape = Shape::kMesh;
    object.mesh = mesh;
    object.transform = to_world;
    object.material = look.add_material(*effect.setup, title, still);
  }

  // Adds the effects to `still`, and returns the sprites that are left to draw.
  std::vector<Sprite> show(const Scene& scene, Scene& still) {
    std::vector<Sprite> all, own;
    std::vector<Cloud> clouds;
    for (size_t i = 0; i < scene.effects.size(); ++i) {
      const Effect& effect = scene.effects[i];
      if (effect.hidden) continue;
      const std::string title = effect_title(scene, i);
      add_soil(effect, title, i, still);
      own.clear();
      simulation->add_sprites(i, own);
      std::erase_if(own, [](const Sprite& sprite) { return sprite.radius < kLeastRadius; });
      if (scene.settings.effects.mode == EffectsMode::kTraced)
        trace(own, look, effect.location, clouds.emplace_back(Cloud{{title}, {}}), still);
      if (std::optional<Light> light = light_of(own)) {
        light->name = title;
        light->location = effect.location;
        still.lights.push_back(std::move(*light));
      }
      all.insert(all.end(), own.begin(), own.end());
    }
    for (const Effect& effect : scene.effects) {
      if (effect.setup->kind == EffectKind::kRelief && !effect.hidden)
        look.add_relief(*effect.setup, *effect.setup->material, still);
    }
    add_clouds(std::move(clouds), scene.settings.effects.voxels, still);
    if (std::ranges::any_of(all, [](const Sprite& sprite) { return sprite.opacity > 0; })) {
      simulation->obstacles().prepare_shadows();
      Lighting(still, memo)
          .light(all, as<float>(active_camera(still).transform.origin), simulation->obstacles());
    }
    return all;
  }

  std::unique_ptr<Simulation> simulation;
  Memo memo, earlier;
  SoilLook look;
};

Director::Director() = default;
Director::~Director() = default;

std::optional<Scene> Director::stage(const Scene& scene, const std::string& isa, Warnings& warnings) {
  overlay_ = std::make_shared<Overlay>();
  for (const Pass& pass : scene.passes) {
    const std::optional<size_t> kind = effect_pass(pass);
    if (kind)
      overlay_->passes.emplace_back(
          pass.expression.empty() ? kEffectPasses.at(*kind) : compiler::layer_name(pass.name), *kind);
  }
  if (scene.effects.empty() || scene.settings.effects.mode == EffectsMode::kOff) return {};

  overlay_->routines = &routines_for(isa);
  if (!parts_) parts_ = std::make_unique<Parts>();
  parts_->earlier = std::exchange(parts_->memo, {});
  parts_->memo.follow(&parts_->earlier);
  validate(scene, parts_->memo);
  const double frame = scene.settings.animation.frame, time = frame / scene.settings.animation.fps;
  // A step that throws leaves no half-made state behind.
  std::unique_ptr<Simulation> simulation = std::move(parts_->simulation);
  if (!simulation || !simulation->leads_to(scene, time))
    simulation = std::make_unique<Simulation>(scene, *overlay_->routines);
  simulation->advance_to(time);
  parts_->simulation = std::move(simulation);

  Scene still = still_at(scene, frame, warnings, &parts_->memo);
  still.effects.clear();
  still.moving_objects.reset();
  overlay_->sprites = parts_->show(scene, still);
  // In every frame, so that all have the same layers.
  still.passes.push_back({kDepthForSprites, {}, "depth", ""});
  return still;
}

std::shared_ptr<const Overlay> Director::take_overlay(const kernel::FlatScene& flat) {
  if (overlay_->routines == nullptr && overlay_->passes.empty()) return nullptr;
  overlay_->camera = flat.camera;
  overlay_->window = flat.window;
  return std::move(overlay_);
}

}  // namespace lambent::effects
