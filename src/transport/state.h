#pragma once

#include <vector>

#include "kernel/film.h"

namespace lambent::transport {

// All that a render has done so far. It is plain data: a render that is given a copy goes on to the
// same pixels as one that was never stopped.
struct RenderState {
  std::vector<kernel::PixelSum> pixels;  // The window's, row by row.
  uint32_t samples = 0;                  // That every pixel has; an interrupted render leaves some ahead.
  uint64_t rays = 0;
};

}  // namespace lambent::transport
