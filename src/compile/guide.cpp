#include "compile/guide.h"

#include <algorithm>

namespace lambent::compiler {

void lay_out_guide(kernel::FlatScene& flat) {
  // With few pixels to a cell a guide would mostly learn its own noise, and each pixel's part in it would
  // show.
  constexpr uint32_t kFewestPixels = 128 * 128;
  if (flat.window.width * flat.window.height < kFewestPixels) return;
  // Few cells with many samples each do better than finer ones. Sizes are rounded down to a power of two.
  constexpr float kCellsAcross = 4;
  const kernel::Camera& camera = flat.camera;
  const float view =
      std::sqrt(std::abs(camera.scale.x / flat.pixel_size.x * camera.scale.y / flat.pixel_size.y));
  kernel::GuideView& guide = flat.guide;
  guide.eye = camera.to_world.origin;
  if (camera.projection == kernel::Projection::kOrthographic) {
    guide.least_size = view * length(camera.to_world.x) / kCellsAcross;
  } else {
    // What a long lens leaves out still lights its view, and needs cells too.
    guide.size_per_distance = std::clamp(view, 0.25f, 1.f) / kCellsAcross;
    guide.least_size = 1e-20f;
  }
  guide.cell_count = 2048;
}

}  // namespace lambent::compiler
