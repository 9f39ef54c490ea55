#pragma once

#include "formats/native/document.h"
#include "scene/scene.h"

// Changing a scene that is in memory. Each function throws Error, and may then have done a part of its work.
namespace lambent {

// Does what an overlay with this content would (docs/scene-format.md). A material or texture that was
// defined in place and is defined again is dropped, so that a scene does not grow with its edits.
void edit(Scene& scene, const native::Value& document, Warnings& warnings);

// The same for TOML text. `name` stands for it in messages.
void edit(Scene& scene, std::string_view toml, const std::string& name, Warnings& warnings);

// `section` is "cameras", "lights", "textures", "materials", "objects" or "effects".
std::vector<std::string> part_names(const Scene& scene, std::string_view section);

// The indices of the parts that a name, a number from 1 or a wildcard stands for; at least one.
std::vector<uint32_t> find_parts(const Scene& scene, std::string_view section, const std::string& pattern);

// An object goes with all that is below it or copies it, with the lights and cameras that it carries, and
// with the parts named OBJECT/... that nothing else uses. A material or texture that is in use is refused.
void remove_parts(Scene& scene, std::string_view section, const std::string& pattern);

}  // namespace lambent
