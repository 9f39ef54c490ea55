#pragma once

#include <map>

#include "scene/material.h"

namespace lambent::obj {

// A texture statement.
struct Map {
  Texture texture;
  bool has_channel = false;  // Whether -imfchan chose it.
  float gain = 1;            // -mm and -bm.
};

// A material as its file states it. Keys are statements in lower case, with one spelling for each.
struct Mtl {
  std::string name;
  Location location;
  bool from_blender = false;                         // Blender gives several statements a meaning of its own.
  std::map<std::string, Color, std::less<>> values;  // A single number fills all three channels.
  std::map<std::string, Map, std::less<>> maps;
  std::vector<std::pair<std::string, Location>> unsupported;  // To be named if the material is used.
};

// Throws Error.
std::vector<Mtl> read_mtl(const std::filesystem::path& file);

// As find_file, but a path on the author's own disk also finds a file of that name in `folder`.
std::filesystem::path find_asset(const std::filesystem::path& folder, const std::string& name);

}  // namespace lambent::obj
