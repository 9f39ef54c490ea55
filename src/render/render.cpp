#include "render/render.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <chrono>

#include "backends/cpu/launcher.h"
#include "compile/compile.h"
#include "transport/iterations.h"

namespace lambent {
namespace {

// A render with no sample limit still needs an end that its counters can hold.
constexpr uint32_t kMostSamples = 1u << 24;

std::string isa_name(Isa isa) {
  switch (isa) {
    case Isa::kScalar:
      return "scalar";
    case Isa::kBaseline:
      return "baseline";
    case Isa::kAvx2:
      return "avx2";
    case Isa::kAvx512:
      return "avx512";
    default:
      return cpu::available_isas().front();
  }
}

Image develop(const transport::RenderState& state, const kernel::Window& window) {
  Image image(window.width, window.height);
  tbb::parallel_for(size_t{0}, state.pixels.size(), [&](size_t i) {
    const kernel::PixelSum& sum = state.pixels[i];
    const Color color = as<float>(sum.light / static_cast<double>(sum.samples));
    image.pixels[i] = {color.x, color.y, color.z,
                       std::max(1 - sum.transparency / to_float(sum.samples), 0.f)};
  });
  return image;
}

}  // namespace

struct Renderer::Parts {
  Settings::Render settings;
  tbb::task_arena arena;
  kernel::FlatScene scene;
  std::unique_ptr<transport::Launcher> launcher;
};

Renderer::Renderer(const Scene& scene, Warnings& warnings) : parts_(std::make_unique<Parts>()) {
  const Settings::Render& settings = parts_->settings = scene.settings.render;
  if (settings.device == Device::kCuda) throw Error("this build has no CUDA back end; use the device 'cpu'");
  parts_->arena.initialize(settings.threads > 0 ? static_cast<int>(settings.threads)
                                                : tbb::task_arena::automatic);
  parts_->arena.execute([&] {
    parts_->scene = compile(scene, warnings);
    parts_->launcher = cpu::make_launcher(parts_->scene, isa_name(settings.isa));
  });
}

Renderer::~Renderer() = default;

RenderResult Renderer::render(const RenderControl& control) {
  const auto start = std::chrono::steady_clock::now();
  const Settings::Render& settings = parts_->settings;
  const kernel::Window& window = parts_->scene.window;
  transport::RenderState state;
  state.pixels.resize(size_t{window.width} * window.height);

  RenderResult result;
  parts_->arena.execute([&] {
    const transport::Limits limits{settings.spp > 0 ? settings.spp : kMostSamples, settings.time,
                                   control.stop};
    result.interrupted = !transport::run_iterations(*parts_->launcher, state, limits, control.on_progress);
    result.image = develop(state, window);
  });
  result.samples_per_pixel = state.samples;
  result.rays = state.rays;
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

std::string Renderer::isa() const { return parts_->launcher->name(); }

}  // namespace lambent
