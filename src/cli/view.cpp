#include <thread>

#include "cli/image_files.h"
#include "cli/interrupt.h"
#include "cli/messages.h"
#include "cli/scene_options.h"
#include "cli/verbs.h"
#include "viewer/viewer.h"

namespace lambent::cli {

int view(const SceneOptions& scene, const Paths& maps, uint16_t port) {
  accept(scene);
  ShownWarnings warnings;
  const viewer::Viewer viewer({scene, maps, port, ocio_config()}, warnings);
  warnings.show();
  const std::atomic<bool>& stop = catch_interrupts();
  say("Open this address in a browser, and keep it to yourself. Ctrl-C ends the viewer.");
  fmt::print("{}\n", viewer.address());
  std::fflush(stdout);
  while (!stop) std::this_thread::sleep_for(std::chrono::milliseconds(100));
  return kDone;
}

}  // namespace lambent::cli
