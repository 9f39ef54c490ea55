#include "cli/resumption.h"

#include <algorithm>

#include "image/movie.h"
#include "render/outputs.h"

namespace lambent::cli {

namespace fs = std::filesystem;

Resumption::Resumption(const Shot& shot, const RenderOptions& options, FileDigests& digests)
    : shot_(shot), digests_(digests), pattern_(options.checkpoint), outputs_(shot.outputs) {
  if (pattern_.empty() || shot.frames.first == shot.frames.last) return;
  pattern_ = with_place_for_number(options.checkpoint);
  if (std::ranges::any_of(shot.outputs, is_movie)) return;
  keeps_checkpoints_ = takes_number(options.checkpoint);
  if (!options.contact_sheet.empty()) outputs_.push_back(options.contact_sheet);
  const fs::path file = with_word_for_number(options.checkpoint, "done");
  check_output(shot.scene, file);
  list_.emplace(file);
}

bool Resumption::is_finished(uint32_t frame, const Scene& scene) {
  if (!list_) return false;
  FinishedFrames::Order order(frame, scene, shot_.part.value_or(Part{}), images_at(outputs_, frame),
                              &digests_);
  if (list_->has(order)) return true;
  orders_.emplace(frame, std::move(order));
  return false;
}

std::optional<Checkpoint> Resumption::open(uint32_t frame, const Scene& scene) const {
  if (pattern_.empty()) return {};
  return Checkpoint(numbered(pattern_, frame), scene, shot_.part.value_or(Part{}), say_line, &digests_);
}

void Resumption::finish(uint32_t frame) {
  if (!list_) return;
  list_->add(orders_.extract(frame).mapped());
  if (!keeps_checkpoints_) fs::remove(numbered(pattern_, frame));
}

}  // namespace lambent::cli
