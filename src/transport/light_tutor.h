#pragma once

// Learns which lights reach each cell of space; kernel/lights/cache.h is how samples use and feed that.
//
// The second moment of a light sample is least if each bin's chance is boosted by the root mean square of
// what its samples would bring without learning (as in Vevoda et al. 2018, "Bayesian online regression for
// adaptive direct illumination sampling"). What they bring is weighed against the BSDF's samples, so light
// that those find anyway is left to them. Cells that get many samples are divided, and their parts inherit
// what they knew. A cache that would save little is dropped, and only its count of lessons stays.

#include <span>

#include "kernel/types/light_cache.h"
#include "transport/state.h"

namespace lambent::transport {

class LightTutor {
 public:
  explicit LightTutor(const kernel::FlatScene& scene);

  // Both are 0 if the scene has nothing to learn.
  size_t most_rows() const { return most_rows_; }
  size_t most_bins() const { return most_rows_ * layout_.bins(); }

  // What the cache's tables mean.
  std::vector<uint32_t> method() const;
  // Whether their sizes, and the rows that they name, agree.
  bool is_sound(const LightCache& cache) const;

  // For the state's next samples.
  kernel::LightCacheView view(RenderState& state) const;

  // Call it when the samples have reached `end`. Returns whether the cache has changed.
  bool give_lesson(RenderState& state, uint32_t end) const;

 private:
  size_t rows_of(const LightCache& cache) const { return cache.leanings.size() / (layout_.bins() / 2); }
  // Returns the noise of the row's samples without learning, and with it.
  Vec2f fit_row(std::span<const LightEvidence> bins, Vec4f* leanings) const;
  void divide_cells(LightCache& cache) const;

  kernel::LightRowLayout layout_;
  kernel::GuideView cells_;
  size_t most_rows_ = 0;
};

// Light samples that no scattered ray makes up for do not follow the cache.
inline bool follows(const kernel::LightCacheView& cache, const kernel::Sweep& sweep) {
  return cache.slots != nullptr && sweep.aims_only == 0;
}

}  // namespace lambent::transport
