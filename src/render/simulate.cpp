#include "render/simulate.h"

#include "backends/cpu/launcher.h"
#include "effects/simulation.h"

namespace lambent {

std::vector<SimulatedFrame> simulate(const Scene& scene, uint32_t first, uint32_t last) {
  validate(scene);
  const double fps = scene.settings.animation.fps;
  // Every instruction set gives the same particles.
  effects::Simulation simulation(scene, effects::routines_for(cpu::available_isas().front()));
  simulation.check_reach(last / fps);
  std::vector<SimulatedFrame> frames;
  for (uint64_t frame = first; frame <= last; ++frame) {
    const double time = static_cast<double>(frame) / fps;
    simulation.advance_to(time);
    frames.push_back({static_cast<uint32_t>(frame), time, simulation.particle_count(), simulation.masses()});
  }
  return frames;
}

}  // namespace lambent
