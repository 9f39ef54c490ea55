#include "cli/scene_options.h"

#include <tbb/global_control.h>

#include <optional>

#include "api/open.h"
#include "image/read.h"

namespace lambent::cli {
namespace {

void limit_threads(uint32_t threads) {
  if (threads == 0) return;
  static std::optional<tbb::global_control> limit;
  limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
  limit_image_threads(threads);
}

}  // namespace

void accept(const SceneOptions& options) {
  try {
    limit_threads(check_options(options).render.threads);
  } catch (const Error& failure) {
    throw UsageError(failure.what());
  }
}

Scene load(const SceneOptions& options, Warnings& warnings, Conversion* conversion) {
  accept(options);
  Scene scene = open_converted(
      options, warnings, [&](const SceneOptions& native) { return open_scene(native, warnings); },
      conversion);
  limit_threads(scene.settings.render.threads);
  return scene;
}

}  // namespace lambent::cli
