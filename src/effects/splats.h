#pragma once

#include <memory>

#include "effects/compositor.h"

namespace lambent::effects {

// An overlay's sprites on the film.
struct Splats {
  explicit Splats(const Overlay& overlay);

  std::unique_ptr<Splat[]> all;  // One for each sprite; those that no list names are not set.
  // For each row of tiles, the splats that reach it, from front to back.
  struct Entry {
    uint32_t splat;
    uint16_t first_tile, last_tile;
  };
  using Rows = std::vector<std::vector<Entry>>;
  Rows seen, bending;
};

}  // namespace lambent::effects
