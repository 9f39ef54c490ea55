#include "backends/cpu/photon_tracer.h"

#include <tbb/parallel_for.h>

#include "backends/cpu/denormals.h"
#include "math/sobol.h"

namespace lambent::cpu {

PhotonTracer::PhotonTracer(const kernel::SceneView& scene, rays::Hierarchy& hierarchy,
                           const StageTable& stages)
    : scene_(scene), filmless_(scene), owner_(hierarchy), hierarchy_(hierarchy.view()), stages_(stages) {
  filmless_.has_glow = filmless_.sweep.collects_albedo = filmless_.is_whitted = false;
  filmless_.sweep.automaton_count = 0;
}

void PhotonTracer::trace(const kernel::PhotonJob& job, uint32_t first, uint32_t count,
                         transport::PhotonBatch& batch) {
  std::shared_ptr<void>& wavefront = wavefronts_.local();
  if (!wavefront) wavefront.reset(stages_.photons.new_wavefront(), stages_.photons.delete_wavefront);
  [[maybe_unused]] const FlushDenormals flush;
  stages_.photons.trace(wavefront.get(), filmless_, hierarchy_, job, first, count, batch);
}

void PhotonTracer::find_media(std::span<kernel::PhotonSource<float>> sources) {
  constexpr uint32_t kRun = 1024;
  const auto count = static_cast<uint32_t>(sources.size());
  tbb::parallel_for(0u, count, kRun, [&](uint32_t first) {
    stages_.photons.find_media(filmless_, hierarchy_, first, std::min(kRun, count - first), sources.data());
  });
}

std::vector<Vec4f> PhotonTracer::glimpse(uint32_t count) {
  const kernel::Window& window = scene_.window;
  std::vector<kernel::PixelJob<float>> jobs(count);
  for (uint32_t i = 0; i < count; ++i) {
    const Vec4f u = sobol<float>(reverse_bits(i / 2), scene_.seed);
    jobs[i] = {window.x + to_uint(u.x * to_float(window.width)),
               window.y + to_uint(u.y * to_float(window.height)), 0, i % 2};
  }
  std::vector<Vec4f> sums(count);
  const uint32_t columns = (scene_.pass_count + stages_.lanes - 1) / stages_.lanes * stages_.lanes;
  std::vector<float> unwanted_passes(size_t{columns} * 3);
  BounceLog log{};
  const std::shared_ptr<void> wavefront(stages_.new_wavefront(), stages_.delete_wavefront);
  [[maybe_unused]] const FlushDenormals flush;
  stages_.trace_tile(wavefront.get(), scene_, hierarchy_, {jobs.data(), count, 1, &log},
                     {sums.data(), unwanted_passes.data(), columns, count});
  return sums;
}

}  // namespace lambent::cpu
