#include "scene/scene.h"

#include "scene/names.h"
#include "scene/settings_table.h"

namespace lambent {

const Camera& active_camera(const Scene& scene) {
  if (scene.cameras.empty()) throw Error("the scene has no camera; add a [camera]");
  const std::string& wanted = scene.settings.render.camera;
  if (wanted.empty()) return scene.cameras.front();
  const std::vector<uint32_t> found = parts_called(scene.cameras, wanted);
  if (!found.empty()) return scene.cameras[found.front()];
  std::vector<std::string> known = names_of(scene.cameras);
  for (size_t i = 0; i < known.size(); ++i) {
    if (known[i].empty()) known[i] = std::to_string(i + 1);
  }
  throw Error("the scene has no camera '{}'{}", wanted, hint_for_name(wanted, known));
}

Settings settings_for(const Scene& scene, const Camera& camera) {
  Settings settings = scene.settings;
  for (const auto& [key, value] : camera.settings) set_setting(settings, key, value, camera.location);
  return settings;
}

}  // namespace lambent
