#pragma once

#include <filesystem>

#include "base/diagnostics.h"
#include "formats/obj/geometry.h"

namespace lambent::obj {

// A name and where it was written.
struct Mention {
  std::string name;
  Location location;
};

// The faces that share an object, a group and a material. Any of the names may be empty.
struct Part {
  std::string object, group;
  Mention material;
  Location location;
  std::vector<Triangle> triangles;
};

struct Contents {
  Geometry geometry;
  std::vector<Part> parts;  // At least one, and none empty.
  std::vector<Mention> libraries;
};

enum class Split { kNever, kByName };

// Throws Error.
Contents parse(const std::filesystem::path& file, Split split, Warnings& warnings);

}  // namespace lambent::obj
