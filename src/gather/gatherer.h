#pragma once

#include <memory>

#include "scene/scene.h"
#include "transport/launcher.h"

namespace lambent {

// The caches of the `gather` integrator. Once complete, they are a function of the scene and of the file
// `gi.cache` alone. They do not change while samples are taken. All runs on the calling thread's TBB arena.
class Gatherer {
 public:
  // Loads the caches, and points the sweeps of `flat` at them. `launcher` is the CPU's for `flat`; both must
  // outlive this. Throws Error.
  Gatherer(const Scene& scene, kernel::FlatScene& flat, transport::Launcher& launcher, Warnings& warnings);
  ~Gatherer();
  Gatherer(const Gatherer&) = delete;
  Gatherer& operator=(const Gatherer&) = delete;

  // Roughly how many samples of each pixel take as long as `complete`. 0 if the caches lack nothing.
  double samples_of_work() const;

  // Makes what the caches lack, and saves them. Returns false if `heartbeat` ended that early: nothing is
  // saved, paths trace what is missing, and the next call starts again. If it throws, no samples may be taken
  // before that call.
  bool complete(const transport::Heartbeat& heartbeat, Warnings& warnings);

  // Sets the layers of the passes that show the caches.
  void draw_dots(transport::RenderState& state) const;

  // What loading, making and saving have taken so far.
  double seconds() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lambent
