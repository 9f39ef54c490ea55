#pragma once

#include "formats/ceng795/context.h"

namespace lambent::ceng795 {

// The scene's one list of vertices, and the meshes that are cut from it or read from files.
class Meshes {
 public:
  explicit Meshes(Context& context);

  // The vertex that the node's text numbers.
  Vec3d vertex(const Node& number) const;
  // From an element Faces or Indices.
  std::shared_ptr<const Mesh> read(const Node& faces, bool smooth);

 private:
  template <class T>
  std::vector<T> numbers(const Node* node, size_t group);
  size_t position_of(int64_t number, const Node& user) const;
  Mesh cut(const Node& faces);
  std::shared_ptr<const Mesh> finish(Mesh mesh, bool smooth) const;

  Context& context_;
  int64_t first_number_;
  std::vector<float> positions_, uvs_;
  std::vector<uint32_t> local_;  // For each vertex, its index in the mesh being cut, or kNone.
  std::map<std::pair<std::filesystem::path, bool>, std::shared_ptr<const Mesh>> files_;
};

}  // namespace lambent::ceng795
