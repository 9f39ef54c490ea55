#pragma once

#include <memory>

#include "scene/scene.h"
#include "transport/launcher.h"

namespace lambent {

// The caches of the `gather` integrator. They are a function of the scene and of the file `gi.cache` alone,
// and do not change while samples are taken.
class Gatherer {
 public:
  // Loads, completes and saves the caches, on the calling thread's TBB arena, and points the sweeps of `flat`
  // at them. `launcher` is the CPU's for `flat`; both must outlive this. Throws Error.
  Gatherer(const Scene& scene, kernel::FlatScene& flat, transport::Launcher& launcher, Warnings& warnings);
  ~Gatherer();
  Gatherer(const Gatherer&) = delete;
  Gatherer& operator=(const Gatherer&) = delete;

  // Sets the layers of the passes that show the caches.
  void draw_dots(transport::RenderState& state) const;

  // What all that took.
  double seconds() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lambent
