#pragma once

#include "scene/effect.h"
#include "scene/keys/keys.h"

namespace lambent::native {

template <>
inline constexpr std::array kWords<EffectKind> = kEffectKindNames;
template <>
inline constexpr Section<Effect> kSection<Effect>{"effect", &Scene::effects};

template <class Key>
void for_each_key(Emitter& emitter, Key&& key) {
  key("rate", emitter.rate, true);
  key("burst", emitter.burst, true);
  key("life", emitter.life, true);
  key("radius", emitter.radius, true);
  key("height", emitter.height, true);
  key("speed", emitter.speed, true);
  key("cone", emitter.cone, true);
  key("variety", emitter.variety, true);
  key("weight", emitter.weight, true);
  key("lift", emitter.lift, true);
  key("drag", emitter.drag, true);
  key("turbulence", emitter.turbulence, true);
  key("eddy", emitter.eddy, true);
  key("collides", emitter.collides, true);
  key("bounce", emitter.bounce, true);
  key("size", emitter.size, true);
  key("opacity", emitter.opacity, true);
  key("color", emitter.color, true);
  key("glow", emitter.glow, true);
  key("glow_color", emitter.glow_color, true);
  key("distortion", emitter.distortion, true);
  key("blur", emitter.blur, true);
  key("reach", emitter.reach, true);
  key("billow", emitter.billow, true);
  key("churn", emitter.churn, true);
  key("stretch", emitter.stretch, true);
  key("solid", emitter.solid, true);
}

template <class Key>
void for_each_key(EffectSetup& setup, Key&& key) {
  const bool relief = setup.kind == EffectKind::kRelief, soil = setup.is_soil(), field = setup.is_field();
  const bool container = setup.kind == EffectKind::kContainer, conveyor = setup.kind == EffectKind::kConveyor;
  const bool flows = conveyor || setup.kind == EffectKind::kFallingSoil;
  const bool emits = setup.has(EmitterRole::kOwn);
  key("parent", Reference<Object>{setup.parent}, !relief);
  key("position", setup.position, !relief && !conveyor);
  key("direction", setup.direction, !relief && !field);
  key("scale", setup.scale, !relief);
  key("start", setup.start, emits || flows);
  key("stop", setup.stop, emits || flows);
  key("throttle", setup.throttle, emits || flows);
  key("material", Reference<Material>{setup.material}, soil || relief);
  key("relief", setup.relief, soil || relief);
  key("relief_size", setup.relief_size, soil || relief);
  key("density", setup.density, field || container || conveyor);
  key("repose", setup.repose, field || container);
  key("from", setup.from, flows);
  key("flow", setup.flow, flows);
  key("fill", setup.fill, container || conveyor);
  key("size", setup.size, field || container);
  key("cell", setup.cell, field);
  key("depth", setup.depth, field);
  key("mounds", setup.mounds, field);
  key("empty", Reference<Object>{setup.empty}, container);
  key("full", Reference<Object>{setup.full}, container);
  key("pours", setup.pours, container);
  key("edge", setup.edge, container);
  key("path", setup.path, conveyor);
  key("width", setup.width, conveyor);
  key("height", setup.height, conveyor);
  key("speed", setup.speed, conveyor);
  if (emits) for_each_key(setup.emitter(EmitterRole::kOwn), key);
  for (size_t i = 1; i < setup.emitters.size(); ++i)
    key(kEmitterNames.at(i), setup.emitters.at(i), setup.has(static_cast<EmitterRole>(i)));
}

}  // namespace lambent::native
