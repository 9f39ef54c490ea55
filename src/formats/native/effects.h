#pragma once

// TOML cannot have both [effects] and [[effects]], so an item of the list may hold the settings.

#include "formats/native/part_reader.h"

namespace lambent::native {

// The tables of settings in a section: itself, or those items of [[effects]] that start with a setting.
std::vector<const Value*> settings_in(const Value& section);

// These come after the file's other parts, and throw Error.
void read_effects(const Value* section, Scene& scene, PartReader& reader);
void change_effects(const Value* changes, Scene& scene, PartReader& reader);

// `objects` and `materials` are the keys of those parts' tables.
std::string spell_effects(const Scene& scene, const std::vector<std::string>& objects,
                          const std::vector<std::string>& materials);

}  // namespace lambent::native
