#pragma once

#include "viewer/board.h"

// From a board's frame to what the page shows. None of it needs a new render.
namespace lambent::viewer {

// Builds those of the gains whose passes the result has into its beauty.
void apply_gains(RenderResult& result, const std::map<std::string, Color>& gains);

Finishing finishing_for(const Frame& frame, const Changes& changes, bool may_denoise);

// Whether the denoiser has work to do.
bool needs_denoising(const State& state);

// The frame behind the picture: while the newest is being denoised, the one before. Null before the first.
const Frame* shown_frame(const State& state);
bool shows_clean(const State& state);

// Pictures are sent as two 32-bit words, the width and the height, and then RGB bytes.
std::string packed(const Image& image, const ViewSettings& view);

// What the state shows. Throws Error.
std::string main_picture(const State& state, const std::filesystem::path& ocio_config);

// A small picture of one pass of the newest full frame. Throws Error.
std::string thumbnail(const State& state, const std::string& pass, const std::filesystem::path& ocio_config);

// The thread that keeps `State::clean`. It returns when the board closes.
void keep_denoising(Board& board);

}  // namespace lambent::viewer
