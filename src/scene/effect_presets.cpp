// Each effect is no more than these numbers, which were set by eye.

#include "scene/effect.h"

namespace lambent {
namespace {

Emitter heat() {
  return {.rate = 36,
          .life = 1.5f,
          .radius = 0.25f,
          .speed = 1.2f,
          .lift = 1.5f,
          .drag = 1,
          .turbulence = 0.4f,
          .size = {0.3f, 0.5f, 0.65f, 0.75f},
          .opacity = {0},
          .distortion = {0, 0.007f, 0.006f, 0.004f, 0},
          .blur = {0, 0.002f, 0.002f, 0.001f, 0},
          .churn = 2.5f};
}

Emitter fire() {
  return {.rate = 240,
          .life = 0.7f,
          .radius = 0.12f,
          .speed = 3,
          .cone = 9,
          .variety = 0.35f,
          .lift = 10,
          .drag = 2.2f,
          .turbulence = 2.6f,
          .eddy = 1.6f,
          .size = {0.1f, 0.24f, 0.34f, 0.36f, 0.28f, 0.1f},
          .opacity = {0.05f, 0.3f, 0.45f, 0.5f, 0.45f, 0},
          .color = {{0.03f, 0.03f, 0.03f}},
          .glow = {0.2f, 1.1f, 1.1f, 0.75f, 0.3f, 0},
          .glow_color = {{0.7f, 0.5f, 0.4f},
                         {1, 0.5f, 0.04f},
                         {1, 0.36f, 0.012f},
                         {1, 0.24f, 0.004f},
                         {1, 0.15f, 0},
                         {1, 0.08f, 0}},
          .billow = 0.9f,
          .churn = 1.6f,
          .stretch = 0.05f};
}

// It rides with the flame, and swells and shrinks with it, so no ring of haze is left behind.
Emitter heat_of_fire() {
  Emitter haze = fire();
  haze.rate = 40;
  haze.life = 0.95f;
  haze.size = {0.2f, 0.55f, 0.8f, 0.8f, 0.55f, 0.15f};
  haze.opacity = haze.glow = {0};
  haze.distortion = {0, 0.02f, 0.035f, 0.04f, 0.03f, 0};
  haze.reach = 120;
  haze.churn = 3;
  return haze;
}

Emitter smoke() {
  return {.rate = 70,
          .life = 2.6f,
          .radius = 0.03f,
          .speed = 3,
          .cone = 9,
          .lift = 1,
          .drag = 2.4f,
          .turbulence = 0.55f,
          .eddy = 1.5f,
          .size = {0.05f, 0.22f, 0.34f, 0.45f, 0.56f, 0.66f, 0.76f, 0.85f},
          .opacity = {0.6f, 0.22f, 0.11f, 0.06f, 0.035f, 0.02f, 0.008f, 0},
          .color = {{0.12f, 0.12f, 0.13f}},
          .billow = 0.8f,
          .stretch = 0.025f};
}

Emitter smoke_of_fire() {
  Emitter soot = smoke();
  soot.rate = 45;
  soot.life = 5;
  soot.radius = 0.15f;
  soot.height = 1.3f;
  soot.lift = 2.2f;
  soot.drag = 1.3f;
  soot.turbulence = 0.9f;
  soot.eddy = 3.5f;
  soot.size = {0.25f, 0.5f, 0.7f, 0.9f, 1.05f, 1.2f, 1.35f, 1.5f, 1.6f};
  soot.opacity = {0, 0.3f, 0.2f, 0.13f, 0.08f, 0.05f, 0.03f, 0.012f, 0};
  soot.color = {{0.07f, 0.07f, 0.075f}};
  return soot;
}

Emitter dust() {
  return {.rate = 30,
          .life = 3.5f,
          .radius = 0.3f,
          .speed = 1.5f,
          .cone = 80,
          .variety = 0.4f,
          .lift = 0.5f,
          .drag = 1.6f,
          .turbulence = 0.6f,
          .eddy = 2.5f,
          .size = {0.2f, 0.45f, 0.6f, 0.72f, 0.83f, 0.93f, 1.02f, 1.1f},
          .opacity = {0, 0.34f, 0.24f, 0.16f, 0.1f, 0.055f, 0.02f, 0},
          .color = {{0.88f, 0.7f, 0.49f}},
          .billow = 0.75f,
          .churn = 0.2f};
}

Emitter grains() {
  return {.rate = 6000,
          .life = 2,
          .radius = 0.03f,
          .speed = 0.5f,
          .cone = 35,
          .variety = 0.7f,
          .weight = 1,
          .drag = 0.1f,
          .bounce = 0.2f,
          .size = {0.026f},
          .color = {{0.2f, 0.125f, 0.07f}},
          .billow = 0.6f,
          .churn = 0,
          .stretch = 0.004f,
          .solid = true};
}

}  // namespace

EffectSetup preset(EffectKind kind) {
  EffectSetup setup;
  setup.kind = kind;
  setup.emitters = {Emitter{}, heat_of_fire(), smoke_of_fire(), grains(), dust()};
  setup.emitter(EmitterRole::kDust).rate = 100;
  Emitter& own = setup.emitter(EmitterRole::kOwn);
  if (kind == EffectKind::kHeat) own = heat();
  if (kind == EffectKind::kFire || kind == EffectKind::kFlare) own = fire();
  if (kind == EffectKind::kSmoke) own = smoke();
  if (kind == EffectKind::kDust) own = dust();
  if (kind == EffectKind::kFallingSoil) {
    setup.direction = {0, -1, 0};
    setup.flow = 200;
    setup.emitter(EmitterRole::kGrains).radius = 0.15f;
  }
  if (setup.is_field()) setup.size = {6, 6};
  if (kind == EffectKind::kGround) setup.depth = 0.5;
  return setup;
}

}  // namespace lambent
