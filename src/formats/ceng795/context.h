#pragma once

#include <map>

#include "formats/ceng795/document.h"
#include "formats/read_options.h"
#include "scene/scene.h"

namespace lambent::ceng795 {

// Light is on the course's scale, where this shows as white.
inline constexpr float kWhite = 255;

// The definitions of one kind, by id.
class Definitions {
 public:
  Definitions(const char* noun, std::vector<const Node*> nodes, Warnings& warnings);

  const std::vector<const Node*>& nodes() const { return nodes_; }
  // The position of the first with that id. Where ids repeat, a missing one is taken as a position from 1.
  std::optional<size_t> find(const std::string& id) const;
  // Throws Error at `user`.
  size_t require(const std::string& id, const Node& user) const;

 private:
  const char* noun_;
  std::vector<const Node*> nodes_;
  std::map<std::string, size_t> positions_;
};

// What the parts of the reader share.
class Context {
 public:
  Context(const Node& document, const ReadOptions& read_options, Warnings& all_warnings);

  const Node& root;
  const ReadOptions& options;
  Warnings& warnings;
  Scene scene;

  // Whether it is JSON, or has an element that came in 2020.
  bool is_recent() const { return recent_; }
  bool is_json() const;

  Vec3d vector(const Node& parent, std::string_view child) { return parent.require(child).vector(warnings); }
  // A unit vector. Throws Error if it is zero.
  Vec3d direction(const Node& parent, std::string_view child);
  Color color(const Node& parent, std::string_view child, const Color& absent = {0, 0, 0});
  // Of the node's child Transformations.
  Transform transform(const Node& user);
  // The file that the node's text names: beside the scene or, failing that, one folder up.
  std::filesystem::path path(const Node& node) const;
  // The node that holds the path of the image that the node's child ImageId names.
  const Node& image(const Node& user) const;

 private:
  bool recent_;
  Definitions images_;
  std::map<char, std::pair<Definitions, std::vector<Transform>>> transforms_;
};

// "sphere2" for <Sphere id="2">.
std::string name_of(const Node& node);

// At `position`, with -Z along the unit vector `direction`.
Transform aimed(const Vec3d& position, const Vec3d& direction);

// What makes the file's texels the course's: 255 unless they are floating-point.
float texel_scale(const std::filesystem::path& file);

void read_cameras(Context& context);
void read_lights(Context& context);
void read_objects(Context& context);

}  // namespace lambent::ceng795
