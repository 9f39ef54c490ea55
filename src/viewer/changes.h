#pragma once

#include <map>

#include "api/scene_options.h"
#include "scene/scene.h"

namespace lambent::viewer {

// What the user has done to a scene. It is rendered by way of its overlay, so the saved one cannot differ.
struct Changes {
  std::optional<Transform> camera;  // In world space.
  std::optional<double> camera_size;
  std::map<std::string, std::string> settings;  // As the settings table prints them.
  std::filesystem::path environment;
  std::vector<Pass> passes;
  std::map<std::string, Color> gains;  // By the name of a light pass.
};

// Whether a setting acts on a finished image, and so needs no new render.
bool is_of_the_look(std::string_view key);

// `own` with those of the changes' settings.
Settings with_look(Settings own, const Changes& changes);

// Refuses the settings that name a file. Throws Error.
void change_setting(Changes& changes, const std::string& key, const std::string& value);

// What the options do to `scene`, which was read without them. Throws Error.
Changes changes_of(const Scene& scene, const SceneOptions& options);

// The changes that need a new render, as TOML to lay over `scene`.
std::string render_overlay(const Scene& scene, Changes changes);

// All of them, with the gains built into the lights and the emissive materials. Throws Error.
std::string whole_overlay(const Scene& scene, const Changes& changes, Warnings& warnings);

}  // namespace lambent::viewer
