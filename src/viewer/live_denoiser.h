#pragma once

#include "viewer/board.h"

namespace lambent::viewer {

// Unlike `denoise`, which is for final images, it filters one image in one step, keeps its networks from call
// to call, and can be given up half way.
class LiveDenoiser {
 public:
  LiveDenoiser();
  ~LiveDenoiser();
  LiveDenoiser(const LiveDenoiser&) = delete;
  LiveDenoiser& operator=(const LiveDenoiser&) = delete;

  // With the guides of `frame`, if it has them. Returns false, with `image` spoilt, once it is no longer
  // wanted. Throws Error.
  bool filter(Image& image, const Frame& frame, const std::function<bool()>& is_wanted);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lambent::viewer
