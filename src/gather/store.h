#pragma once

#include <string>

#include "gather/point_set.h"
#include "transport/photon_map.h"

namespace lambent::gathering {

// All that gathering has computed, as plain data. It only grows, one view at a time.
struct Store {
  // How many points there were when a view was complete.
  struct Ends {
    uint32_t later, visible;
  };

  transport::PhotonMaps photons;
  PointSet later, visible;
  std::vector<std::string> views;  // A digest of each.
  std::vector<Ends> ends;
  std::string passes;  // A digest of the classes of history that the points' shares are for.
};

// The most that a point takes, without its shares.
inline constexpr size_t kBytesPerPoint =
    sizeof(Site) + sizeof(Vec4f) + sizeof(CachePoint) + PointTree::kBytesPerPoint;

}  // namespace lambent::gathering
