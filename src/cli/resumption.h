#pragma once

#include "cli/shot.h"
#include "render/checkpoint.h"
#include "render/finished_frames.h"

namespace lambent::cli {

// What `--checkpoint` does for a shot; without that option, nothing. One frame's checkpoint is the file that
// is named. For several, that file lists the finished ones, and each frame has a numbered checkpoint until it
// is finished. That stays if the name has #### or a movie may need the frame again. Each function throws
// Error.
class Resumption {
 public:
  Resumption(const Shot& shot, const RenderOptions& options, FileDigests& digests);

  // Whether the frame, whose still is `scene`, can be skipped. Ask before the two below.
  bool is_finished(uint32_t frame, const Scene& scene);
  std::optional<Checkpoint> open(uint32_t frame, const Scene& scene) const;
  void finish(uint32_t frame);

  // Whether frames can be skipped at all.
  bool keeps_list() const { return list_.has_value(); }

 private:
  const Shot& shot_;
  FileDigests& digests_;
  std::filesystem::path pattern_;  // Of the frames' checkpoints.
  Paths outputs_;
  bool keeps_checkpoints_ = true;
  std::optional<FinishedFrames> list_;
  std::map<uint32_t, FinishedFrames::Order> orders_;
};

}  // namespace lambent::cli
