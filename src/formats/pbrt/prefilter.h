#pragma once

#include "scene/scene.h"

namespace lambent::pbrt {

// pbrt-v4 multiplies spectra, and the product of their colours is not the colour of that: orange light on a
// red wall is 9% off in luminance. If all the lights have one colour, this gives each plain diffuse surface
// the colour that makes its first bounce right (Ward and Eydelberg-Vileshin 2002, "Picture perfect RGB
// rendering using spectral prefiltering and sharp color primaries").
void prefilter_colors(Scene& scene);

}  // namespace lambent::pbrt
