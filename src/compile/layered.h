#pragma once

#include <vector>

#include "compile/albedo_tables.h"
#include "kernel/types/material.h"
#include "scene/material.h"

namespace lambent::compiler {

// One Operation::kInput. A colour is three of them.
struct LayerInput {
  float factor;
  std::optional<uint32_t> texture;  // An index into Scene::textures.
  bool is_color;
};

// The lobes of an OpenPBR, a principled or a hair material, from the top down.
struct Layers {
  struct Lobe {
    kernel::LobeForm form;  // Its side is kBoth or kFront, or kBack inside glass.
    kernel::Lobe<float> numbers;
  };
  std::vector<Lobe> lobes;
  // If there are any, `operation` makes the lobes' numbers from them at each hit.
  std::vector<LayerInput> inputs;
  kernel::Operation operation;
};

// Unless the integrator `walks` under surfaces, subsurface scattering is diffuse reflection.
Layers openpbr_layers(const OpenPbr& given, bool walks, AlbedoTables& albedos);
Layers principled_layers(const Material& material);
Layers hair_layers(const Hair& hair);

// Whether light is bent into it, so that it has an inside.
bool is_layered_glass(const Material& material);

// Of what OpenPBR asks for that is not rendered as it says.
void warn_of_approximations(const Material& material, Warnings& warnings);

}  // namespace lambent::compiler
