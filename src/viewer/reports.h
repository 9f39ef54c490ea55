#pragma once

#include <nlohmann/json.hpp>

#include "viewer/board.h"

// What the page is told.
namespace lambent::viewer {

using Json = nlohmann::json;

// All that its controls show.
Json describe(const State& state);

// The pixel at these fractions of the image's width and height. Throws Error.
Json describe_pixel(const State& state, double across, double down);

// Where `count` extracted lights lie on a map, and their colours and shares of its light. Throws Error.
Json describe_lights(const Image& map, ibl::Extraction method, uint32_t count);

}  // namespace lambent::viewer
