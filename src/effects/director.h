#pragma once

#include "effects/compositor.h"
#include "scene/scene.h"

namespace lambent::effects {

// Turns a scene's effects into what can be rendered, frame after frame. It keeps its simulation for as long
// as that leads to the frame that is asked for, and starts it again otherwise.
class Director {
 public:
  Director();
  ~Director();
  Director(const Director&) = delete;
  Director& operator=(const Director&) = delete;

  // The still at `animation.frame`, with soil, clouds and the light of flames in place of its effects; or
  // nothing, if the scene can be compiled as it is. `isa` is as for routines_for. Throws Error.
  std::optional<Scene> stage(const Scene& scene, const std::string& isa, Warnings& warnings);

  // The sprites of the last `stage`, as its compiled scene views them; null if there is nothing for `finish`
  // to do. Call it once.
  std::shared_ptr<const Overlay> take_overlay(const kernel::FlatScene& flat);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
  std::shared_ptr<Overlay> overlay_;
};

}  // namespace lambent::effects
