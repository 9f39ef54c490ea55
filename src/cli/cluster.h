#pragma once

#include <sys/types.h>

#include <atomic>
#include <functional>
#include <optional>

#include "base/temporary_folder.h"
#include "cli/verbs.h"
#include "scene/scene.h"

namespace lambent::cli {

// Frames on a Dask cluster. Dask is Python's, so they go by way of a process that runs lambent.cluster.
class ClusterRun {
 public:
  // Sends the scene off. `frames` is a list such as "0:11, 14", or empty for the scene's own. With
  // `keeps_results` each frame can be had from `result_file` too. Throws Error.
  ClusterRun(Scene scene, const std::string& address, const std::string& frames, Paths outputs,
             bool keeps_results, Warnings& warnings);
  ~ClusterRun();
  ClusterRun(const ClusterRun&) = delete;
  ClusterRun& operator=(const ClusterRun&) = delete;

  // Waits for another frame to be written, and tells `on_progress` meanwhile. Nothing once the run is over:
  // it is done, it has failed and said why, or `stop` has ended it.
  std::optional<uint32_t> next(const std::atomic<bool>& stop, const std::function<void(double)>& on_progress);

  // A part 1/1 that is already finished.
  std::filesystem::path result_file(uint32_t frame) const;

 private:
  TemporaryFolder folder_;
  pid_t driver_ = 0;
  int channel_ = -1;  // The driver writes lines to it, and stops when it is closed.
  std::string heard_;
};

}  // namespace lambent::cli
