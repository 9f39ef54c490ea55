#pragma once

#include <gtest/gtest.h>

#include <string>

#include "render/render.h"
#include "support/files.h"

namespace lambent::testing {

// A native scene, with a box filter and the given film unless the text says otherwise.
Scene parse(const std::string& toml, uint32_t side = 16, uint32_t spp = 64);

// Fails the test on a warning or on a pixel that is not finite.
Image render(const Scene& scene);

// Each pass is "NAME" or "NAME=EXPRESSION".
RenderResult render_passes(Scene scene, const std::vector<std::string>& passes, bool may_warn = false);

// A layer's channels, then zeros; but the fourth is 1 if it has three. Throws if there is none.
Image layer(const RenderResult& result, const std::string& name);

Color mean(const Image& image);
// Over the pixels from (x0, y0) up to (x1, y1).
Color mean(const Image& image, uint32_t x0, uint32_t y0, uint32_t x1, uint32_t y1);
float largest_difference(const Image& a, const Image& b);
float mean_difference(const Image& a, const Image& b);

// Each channel within `tolerance` times the greatest expected one.
::testing::AssertionResult near(const Color& actual, const Color& expected, float tolerance);
::testing::AssertionResult near(const Color& actual, double grey, float tolerance);

// A sphere of 20 x 4^levels triangles, with or without its true normals.
std::shared_ptr<const Mesh> icosphere(int levels, bool smooth = true);

// A lit room that uses every kind of shape, lobe, texture and light.
Scene scene_with_everything(uint32_t side, uint32_t spp);

// An orthographic camera that sees one millimetre of the plane y = 0 from just above it.
inline const std::string kFloorProbe = R"(
[camera]
type = "orthographic"
position = [0, 0.01, 0]
look_at = [0, 0, 0]
size = 0.001
[objects.floor]
shape = "rectangle"
size = 100
rotate = [-90, 0, 0]
material = { type = "diffuse", color = 0.5 }
)";

}  // namespace lambent::testing
