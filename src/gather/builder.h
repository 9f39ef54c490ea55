#pragma once

#include <tbb/enumerable_thread_specific.h>

#include <optional>

#include "gather/histories.h"
#include "gather/plan.h"
#include "gather/store.h"
#include "transport/launcher.h"

namespace lambent::gathering {

// What the stages need, but for the caches and the readers of histories.
kernel::Gathering gathering_for(const Plan& plan, const kernel::Camera& camera, const Histories& histories,
                                const transport::PhotonMaps& photons);

// Adds points to a store, level by level. Each level sees the earlier ones frozen, and its work is cut up by
// position and index alone, so the points do not depend on the number of threads.
class Builder {
 public:
  Builder(const kernel::FlatScene& scene, transport::Launcher& launcher, const Plan& plan,
          const Histories& histories, Store& store);

  // Adds what the camera's view lacks. Returns false if memory ran out first.
  bool cover_view();
  // Gathers every point again, for its shares alone.
  void renew_shares();

 private:
  struct Workspace {
    std::vector<kernel::PixelJob<float>> jobs;
    std::vector<Site> sites;
    std::vector<Vec2f> patterns;
    std::vector<Path> paths;
    std::vector<Vec4f> sums;
    std::vector<float> pass_sums, distances;
  };
  // Of new points, in units of their sites' spacing. Without them, points keep all but their shares.
  using Radii = std::optional<Vec2f>;

  void cover_later();
  void cover_visible();
  std::vector<Site> survey(kernel::GatherTask task, int32_t level, size_t room);
  std::vector<Site> survey_tile(kernel::Gathering gathering, const kernel::Window& cells, int32_t level);
  void add_points(PointSet& set, std::span<const Site> sites, uint32_t rate, const Vec2f& radii);
  void gather(PointSet& set, uint32_t first, uint32_t end, uint32_t rate, const Radii& radii);
  void gather_tile(const kernel::Gathering& gathering, PointSet& set, uint32_t first, uint32_t count,
                   uint32_t rate, const Radii& radii);
  void size_shares(PointSet& set) const;
  size_t room() const;

  kernel::SceneView scene_;
  transport::Launcher& launcher_;
  const Plan& plan_;
  const Histories& histories_;
  Store& store_;
  kernel::Gathering gathering_;
  PointTree later_, visible_;
  bool is_full_ = false;
  tbb::enumerable_thread_specific<Workspace> workspaces_;
};

}  // namespace lambent::gathering
