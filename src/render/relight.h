#pragma once

#include <span>

#include "render/render.h"

namespace lambent {

struct Gain {
  std::string passes;  // A name, or a wildcard, which leaves out the noisy layers.
  Color factor;
};

// Adds (factor - 1) x pass to the beauty. Of several gains for one pass the last counts. The layers stay as
// they are. Throws Error.
void relight(RenderResult& result, std::span<const Gain> gains, Warnings& warnings);

// Whether `relight` may need the values of this layer.
bool has_gain(std::span<const Gain> gains, const std::string& layer);

}  // namespace lambent
