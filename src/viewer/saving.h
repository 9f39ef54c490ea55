#pragma once

#include "viewer/board.h"
#include "viewer/viewer.h"

// The bytes of the files that the page downloads. Both throw Error.
namespace lambent::viewer {

// The newest full frame, mixed and finished as `render` would. `extension` is ".exr" or ".png".
std::string saved_image(const State& state, const std::string& extension, const ViewerOptions& options);

std::string saved_overlay(const State& state, const ViewerOptions& options);

}  // namespace lambent::viewer
