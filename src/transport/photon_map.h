#pragma once

#include <vector>

#include "kernel/types/photons.h"

namespace lambent::transport {

// Photons, ready to be searched. It is plain data, which depends on neither the passes nor the film.
struct PhotonMap {
  kernel::PhotonGrid grid{};
  std::vector<kernel::Photon<float>> photons;
  std::vector<kernel::PhotonEvent<float>> events;
  std::vector<uint32_t> buckets, columns;

  // A view of the tables at the addresses that place(table) gives them.
  template <class Place>
  kernel::PhotonMapView view(Place&& place) const {
    return {grid, place(photons), place(events), place(buckets), place(columns)};
  }
  kernel::PhotonMapView view() const {
    return view([](const auto& table) { return table.data(); });
  }
};

// For `gather`. Either may be empty, and can still be searched.
struct PhotonMaps {
  PhotonMap global;   // Photons of every kind.
  PhotonMap caustic;  // Those of the kind kCausticPhoton again, but denser.
};

}  // namespace lambent::transport
