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

// The tree over the first of the later points.
PointTree later_tree(const PointSet& set, uint32_t count);

// Adds points to a store, level by level. Each level sees the earlier ones frozen, and its work is cut up by
// position and index alone, so the points do not depend on the number of threads.
class Builder {
 public:
  Builder(const kernel::FlatScene& scene, transport::Launcher& launcher, const Plan& plan,
          const Histories& histories, Store& store);

  // Adds what the camera's view lacks. If `heartbeat` ends that early, it returns false, and the points so
  // far stay until the next try.
  bool cover_view(const transport::Heartbeat& heartbeat);
  // Gathers every point again, for its shares alone. Returns false if `heartbeat` ended that early.
  bool renew_shares(const transport::Heartbeat& heartbeat);
  // Whether a view got fewer points than it needs, for lack of memory.
  bool is_full() const { return is_full_; }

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

  // The next step of the work is this `share` of it all.
  void begin_step(double share);
  bool goes_on(double done_of_step);

  void cover_later();
  void cover_visible();
  std::vector<Site> survey(kernel::GatherTask task, int32_t level, size_t room);
  std::vector<Site> survey_tile(kernel::Gathering gathering, const kernel::Window& cells, int32_t level);
  uint8_t& split_at(uint32_t x, uint32_t y);
  void add_points(PointSet& set, std::span<const Site> sites, uint32_t rate, const Vec2f& radii);
  // Returns the end of the points that were done.
  uint32_t gather(PointSet& set, uint32_t first, uint32_t end, uint32_t rate, const Radii& radii);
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
  std::vector<uint8_t> splits_;  // By group of four pixels, for a hasty plan: whether it needed a point.
  transport::Heartbeat heartbeat_;
  double step_start_ = 0, step_share_ = 0;
  bool is_full_ = false, is_stopped_ = false;
  tbb::enumerable_thread_specific<Workspace> workspaces_;
};

}  // namespace lambent::gathering
