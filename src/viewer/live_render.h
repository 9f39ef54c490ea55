#pragma once

#include "viewer/board.h"

// The threads that keep a board's frame up with its changes, and its scene with its files. Each returns when
// the board closes, and puts its errors there.
namespace lambent::viewer {

// For each take: previews of rising size, and then the full image after every iteration.
void keep_rendering(Board& board);

void keep_loading(Board& board, const SceneOptions& files);

}  // namespace lambent::viewer
