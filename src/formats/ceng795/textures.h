#pragma once

#include "formats/ceng795/context.h"

namespace lambent::ceng795 {

enum class Decal {
  kReplaceKd,
  kBlendKd,
  kReplaceKs,
  kReplaceAll,
  kReplaceNormal,
  kBumpNormal,
  kReplaceBackground
};

// A texture of the course, which also says what it is for.
struct Map {
  Texture texture;  // With a gain of 1.
  Decal decal = Decal::kReplaceKd;
  float color_gain = 1;  // Makes its values the course's colours.
  // Makes them heights. Until 2019 one texture may give both colour and bumps.
  std::optional<float> bump_gain;
};

// The elements Texture (until 2019) and TextureMap.
std::vector<const Node*> texture_nodes(const Node& root);
Map read_map(const Node& node, Context& context);

uint32_t add_texture(Scene& scene, Texture texture);

// After the lights, since an environment takes its place.
void read_background(std::span<const Map> maps, Context& context);

}  // namespace lambent::ceng795
