#pragma once

#include <embree4/rtcore.h>

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "rays/broad_tree.h"
#include "rays/listing.h"
#include "rays/shapes.h"

namespace lambent::rays {

class Layer;

// See rays/layer.h.
struct LayerView {
  RTCScene scene;
  const uint32_t* objects;  // By slot; kNone for one that has since changed or gone, which rays must pass.
  bool needs_filter;        // For such objects.
};

// What a query needs of a hierarchy; see rays/query.h.
struct HierarchyView {
  std::array<LayerView, 2> layers;
  uint32_t layer_count;
  ShortList list;  // Just the quadrics, or every shape if there is neither a layer nor a broad tree.
  const ObjectGeometry* objects;
  bool culls;
  BroadView broad;
};

// A bounding volume hierarchy over a set of objects. Hits name an object by its index.
//
// A small scene with no instances has a broad tree alone, if one is wanted, which is refitted when meshes
// move. Any other has Embree's layers. All that was there from the start shares one, and what has changed
// since lies in a second, where each mesh has its own tree. No hit depends on what came before, but for which
// of two surfaces at one distance it names.
class Hierarchy {
 public:
  // Builds on the calling thread's TBB arena, unless there are at most `longest_list` shapes. It shares what
  // has not changed with `earlier`, whose rows must still be readable, and leaves that as it is. If it
  // `wants_broad_tree`, it serves only packets of kBreadth rays. Throws Error.
  Hierarchy(Shapes shapes, size_t longest_list, bool wants_broad_tree, const Hierarchy* earlier = nullptr);

  HierarchyView view() const;

  // What the broad tree costs or would cost, in triangles; 0 if there can be none.
  size_t broad_triangle_count() const { return broad_triangle_count_; }
  bool has_instances() const { return has_instances_; }
  bool has_layers() const { return !parts_.empty(); }
  // With a broad tree that has spatial splits, which the first call builds. Its hits round otherwise than a
  // layer's.
  HierarchyView broad_view();

  // The triangles, instances and quadrics that it had to build over for `view`.
  size_t work_done() const { return work_done_; }

 private:
  // A layer, and what this hierarchy makes of its slots.
  struct Part {
    std::shared_ptr<const Layer> layer;
    std::shared_ptr<const std::vector<uint64_t>> fingerprints;  // Of what it was built over.
    size_t weight = 0;                                          // Of the same.
    std::vector<uint32_t> objects;
    bool has_retired = false;
  };

  bool make_list(std::span<const SourceTriangle> triangles, size_t longest);
  std::optional<std::vector<bool>> moved_since(const Hierarchy& earlier) const;
  void build(const Hierarchy* earlier);
  size_t weight_of(std::span<const uint32_t> objects) const;
  Part inherit(const Part& old, std::vector<uint32_t>& unplaced) const;
  Part new_part(std::vector<uint32_t> objects, bool keeps_meshes_apart, const Hierarchy* earlier);

  Shapes shapes_;
  std::vector<uint64_t> fingerprints_;  // By object: of all that its place in a layer depends on.
  std::vector<uint32_t> quadric_visibilities_;
  bool culls_, has_instances_;
  std::shared_ptr<RTCDeviceTy> device_;
  std::vector<Part> parts_;
  Listing listing_;
  size_t broad_triangle_count_ = 0, work_done_ = 0;
  std::shared_ptr<const BroadTree> alone_, split_;
};

}  // namespace lambent::rays
