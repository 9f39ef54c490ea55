#pragma once

#include <tbb/enumerable_thread_specific.h>

#include <memory>

#include "backends/cpu/stage_table.h"

namespace lambent::cpu {

// What its arguments point at must outlive it.
class PhotonTracer final : public transport::PhotonTracer {
 public:
  PhotonTracer(const kernel::SceneView& scene, rays::Hierarchy& hierarchy, const StageTable& stages);

  void trace(const kernel::PhotonJob& job, uint32_t first, uint32_t count,
             transport::PhotonBatch& batch) override;
  void expect_many() override { hierarchy_ = owner_.broad_view(); }
  void find_media(std::span<kernel::PhotonSource<float>> sources) override;
  std::vector<Vec4f> glimpse(uint32_t count) override;

 private:
  kernel::SceneView scene_, filmless_;
  rays::Hierarchy& owner_;
  rays::HierarchyView hierarchy_;
  const StageTable& stages_;
  tbb::enumerable_thread_specific<std::shared_ptr<void>> wavefronts_;
};

}  // namespace lambent::cpu
