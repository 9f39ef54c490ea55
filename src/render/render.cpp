#include "render/render.h"

#include <fmt/ranges.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <chrono>

#include "backends/cpu/launcher.h"
#include "backends/cuda/launcher.h"
#include "compile/compile.h"
#include "effects/director.h"
#include "gather/gatherer.h"
#include "render/caching.h"
#include "render/develop.h"
#include "render/sampling.h"
#include "transport/caustics.h"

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

std::unique_ptr<transport::Launcher> with_caustics(std::unique_ptr<transport::Launcher> launcher,
                                                   const kernel::FlatScene& scene, const Settings& settings) {
  const Settings::Photons& photons = settings.photons;
  const bool insists = photons.caustics == Caustics::kOn;
  if (settings.render.integrator != Integrator::kPath || photons.caustics == Caustics::kOff ||
      (!insists && !settings.render.next_event))
    return launcher;
  return transport::with_caustics(
      std::move(launcher), scene,
      {insists, size_t{photons.memory} << 20, static_cast<float>(photons.radius),
       static_cast<float>(photons.rate)},
      [&scene, isa = settings.render.isa] { return cpu::make_launcher(scene, isa_name(isa)); });
}

}  // namespace

struct Renderer::Parts {
  // Leaves `previous`, if there is one, to be dropped or given back its tables.
  void prepare(const Scene& source, Warnings& warnings, Parts* previous,
               std::vector<Object>* spent = nullptr) {
    settings = source.settings.render;
    arena = previous != nullptr && previous->settings.threads == settings.threads
                ? previous->arena
                : std::make_shared<tbb::task_arena>(settings.threads > 0 ? static_cast<int>(settings.threads)
                                                                         : tbb::task_arena::automatic);
    director = previous != nullptr ? previous->director : std::make_shared<effects::Director>();
    arena->execute([&] {
      const std::optional<Scene> staged = director->stage(source, isa_name(settings.isa), warnings);
      const Scene& shown = staged ? *staged : source;
      if (previous != nullptr) {
        scene.memo.follow(&previous->scene.memo);
        recompile(shown, warnings, scene, previous->scene);
      } else {
        scene = compile(shown, warnings);
      }
      sprites = director->take_overlay(scene);
      const transport::Launcher* earlier = previous != nullptr ? previous->on_device : nullptr;
      const bool gathers = settings.integrator == Integrator::kGather;
      // The gatherer alone reads the objects from here on.
      if (spent != nullptr && !gathers) *spent = std::vector<Object>();
      if (gathers && settings.device == Device::kCuda)
        warnings.add({}, "the integrator 'gather' runs on the CPU");
      launcher = settings.device == Device::kCuda && !gathers
                     ? cuda::make_launcher(scene, &scene.memo)
                     : cpu::make_launcher(scene, isa_name(settings.isa), earlier);
      scene.memo.follow(nullptr);
      if (previous == nullptr && settings.spp > 0) launcher->expect(settings.spp);
      on_device = launcher.get();
      if (gathers) gatherer = std::make_unique<Gatherer>(shown, scene, *launcher, warnings);
      launcher = with_caustics(std::move(launcher), scene, source.settings);
    });
  }

  Settings::Render settings;
  std::shared_ptr<tbb::task_arena> arena;
  std::shared_ptr<effects::Director> director;
  std::shared_ptr<const effects::Overlay> sprites;
  CompiledScene scene{};
  std::unique_ptr<transport::Launcher> launcher;
  const transport::Launcher* on_device = nullptr;  // What `launcher` wraps.
  std::unique_ptr<Gatherer> gatherer;
};

Renderer::Renderer(const Scene& scene, Warnings& warnings) : parts_(std::make_unique<Parts>()) {
  parts_->prepare(scene, warnings, nullptr);
}

Renderer::Renderer(Scene&& scene, Warnings& warnings) : parts_(std::make_unique<Parts>()) {
  Scene own = std::move(scene);
  parts_->prepare(own, warnings, nullptr, &own.objects);
}

Renderer::~Renderer() = default;

void Renderer::update(const Scene& scene, Warnings& warnings) {
  auto next = std::make_unique<Parts>();
  try {
    next->prepare(scene, warnings, parts_.get());
  } catch (...) {
    undo_recompile(next->scene, parts_->scene);
    throw;
  }
  parts_ = std::move(next);
}

RenderResult Renderer::render(const RenderControl& control) {
  const auto start = std::chrono::steady_clock::now();
  const Settings::Render& settings = parts_->settings;

  RenderControl watched = control;
  if (control.on_iteration && parts_->sprites) {
    watched.on_iteration = [&](const RenderSoFar& so_far) {
      control.on_iteration({so_far.samples_per_pixel, [&](bool with_passes) {
                              RenderResult partial = so_far.develop(with_passes);
                              if (with_passes) partial.sprites = parts_->sprites;
                              return partial;
                            }});
    };
  }

  RenderResult result;
  parts_->arena->execute([&] {
    transport::RenderState state(
        parts_->scene, [](size_t count, const auto& make) { tbb::parallel_for(size_t{0}, count, make); });
    transport::Limits limits{settings.spp > 0 ? settings.spp : kMostSamples, settings.time, control.stop};
    if (parts_->gatherer) {
      result.interrupted = !complete_caches(*parts_->gatherer, limits, watched);
      parts_->gatherer->draw_dots(state);
    }
    result.interrupted |= !take_samples(parts_->scene, *parts_->launcher, state, limits, watched);
    develop(parts_->scene, std::move(state), result);
    result.sprites = parts_->sprites;
  });
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

double Renderer::indirect_seconds() const { return parts_->gatherer ? parts_->gatherer->seconds() : 0; }

bool Renderer::traces_photons() {
  return parts_->arena->execute([&] { return parts_->launcher->traces_photons(); });
}

std::string Renderer::isa() const { return parts_->launcher->name(); }

std::vector<std::string> describe_devices() {
  std::vector<std::string> lines{fmt::format("cpu: {} threads; {}", tbb::info::default_concurrency(),
                                             fmt::join(cpu::available_isas(), ", "))};
  for (const std::string& gpu : cuda::list_devices()) lines.push_back("cuda: " + gpu);
  return lines;
}

}  // namespace lambent
