#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>

#include "image/image.h"
#include "image/layer.h"
#include "render/part.h"
#include "scene/scene.h"

namespace lambent {

inline constexpr const char* kCatcherShadow = "catcher_shadow";
inline constexpr const char* kCatcherLight = "catcher_light";
inline constexpr const char* kCatcherPlate = "catcher_plate";

namespace effects {
struct Overlay;
}

class Checkpoint;
struct RenderResult;

// A render between two iterations. It is good only during the call that it is given to.
struct RenderSoFar {
  uint32_t samples_per_pixel;
  // The image so far, not yet finished. The passes cost a copy of their sums.
  std::function<RenderResult(bool with_passes)> develop;
};

struct RenderControl {
  // Called now and then with the share of the work that is done, from one thread at a time.
  std::function<void(double fraction)> on_progress;
  // Set it from any thread or a signal handler to end the render early, with the image so far.
  const std::atomic<bool>* stop = nullptr;
  // Called at 1, 2, 4 ... 64 samples, then every 64, and at the limit. The render waits for it.
  std::function<void(const RenderSoFar&)> on_iteration{};
  Part part{};                       // The other parts' pixels stay empty.
  Checkpoint* checkpoint = nullptr;  // To go on from, and to save to; see render/checkpoint.h.
  Warnings* warnings = nullptr;      // Is told where the caches of `gather` fall short.
};

// What the numbers in an id or Cryptomatte pass stand for.
struct Manifest {
  std::string pass;
  bool is_cryptomatte;  // Its layers are then PASS00, PASS01 and PASS02, each with two ranks.
  std::vector<std::pair<std::string, float>> ids;
};

struct RenderResult {
  Image image;  // The crop window alone, if there is one.
  // The passes. With a shadow catcher, also kCatcherShadow and kCatcherLight: the composite is
  // image + (1 - alpha) x (plate x shadow + light). A scene that has its own plate adds kCatcherPlate.
  std::vector<Layer> layers;
  std::vector<Manifest> manifests;
  std::vector<std::vector<std::string>> sets;       // The names of layers that add up to `image`.
  std::shared_ptr<const effects::Overlay> sprites;  // For `finish` to draw; see render/finish.h.
  uint32_t samples_per_pixel = 0;  // The mean, with `render.learning`; the most, with `render.noise`.
  uint64_t rays = 0;
  double seconds = 0;
  bool interrupted = false;
};

// A scene that is ready to render: validated, compiled, its textures read, its hierarchy built.
class Renderer {
 public:
  // Throws Error. Keeps no reference to any argument.
  Renderer(const Scene& scene, Warnings& warnings);
  // The same, but it frees the objects and their meshes before it builds the hierarchy, to save memory.
  Renderer(Scene&& scene, Warnings& warnings);
  ~Renderer();
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;

  // Takes the scene as it now is, and rebuilds only what changed: later renders are those of a new Renderer.
  // Meshes and pixels are known by their pointers, and image files by their names. If it throws Error, the
  // Renderer stays as it was. It must not run beside `render`.
  void update(const Scene& scene, Warnings& warnings);

  // Takes samples until `render.spp` or `render.time` is reached.
  RenderResult render(const RenderControl& control = {});

  // What `gather` has taken to load its caches and, in `render`, to make and save them.
  double indirect_seconds() const;

  // Whether `render` traces photons, which each part of a frame then does in full.
  bool traces_photons();

  // What runs the kernel: "avx512", "avx2", "baseline", "scalar"...
  std::string isa() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// A line for each thing that can render here.
std::vector<std::string> describe_devices();

}  // namespace lambent
