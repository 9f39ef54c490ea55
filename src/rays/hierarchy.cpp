#include "rays/hierarchy.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "base/memory.h"
#include "rays/broad_scene.h"
#include "rays/layer.h"
#include "rays/refit.h"

namespace lambent::rays {
namespace {

// A scene of this weight is built anew in about the time that a second layer would cost a small image.
constexpr size_t kMostRebuiltWhole = 2048;
// A broad tree is built anew when an object comes or goes, which with so many takes 0.12 s of one core.
constexpr size_t kMostTrianglesAlone = size_t{1} << 19;

// A list's precision falls with the distance from its centre, which must therefore be near every mesh.
std::optional<Vec3f> find_centre(std::span<const MeshBuffers> meshes) {
  if (meshes.empty()) return Vec3f{};
  std::vector<Bounds> boxes(meshes.size());
  for (size_t m = 0; m < meshes.size(); ++m) {
    for (size_t i = 0; i < meshes[m].position_count; ++i) boxes[m].grow(meshes[m].position(i));
  }
  const auto size = [](const Bounds& box) { return length(box.size()); };
  const Vec3f centre = std::ranges::min(boxes, {}, size).centre();
  const auto is_near = [&](const Bounds& box) { return length(box.centre() - centre) <= 16 * size(box); };
  return std::ranges::all_of(boxes, is_near) ? std::optional(centre) : std::nullopt;
}

// Without any that have no area.
std::vector<SourceTriangle> triangles_of(const Shapes& shapes) {
  std::vector<SourceTriangle> all;
  for (uint32_t id = 0; id < shapes.objects.size(); ++id) {
    const ObjectGeometry& object = shapes.objects[id];
    for (uint32_t i = 0; object.mesh != kNone && i < shapes.meshes[object.mesh].triangle_count; ++i) {
      if (const std::array corners = shapes.corners(id, i); has_area(corners))
        all.push_back({corners, id, i, object.visibility});
    }
  }
  return all;
}

template <class T>
uint64_t hashed(uint64_t seed, const T* rows, size_t count) {
  const std::string_view bytes(reinterpret_cast<const char*>(rows), count * sizeof(T));
  return (seed ^ seed >> 29) * 0x9e3779b97f4a7c15u + std::hash<std::string_view>()(bytes);
}

// A quadric's own numbers and visibility, and the culling of faces, are looked up at each hit.
uint64_t fingerprint_of(const Shapes& shapes, const ObjectGeometry& object) {
  if (object.mesh == kNone) return hashed(0, &shapes.quadrics[object.quadric].bounds, 1);
  const std::array<uint64_t, 2> own{shapes.meshes[object.mesh].serial, object.visibility};
  return hashed(hashed(1, own.data(), own.size()), object.poses,
                object.poses != nullptr ? object.pose_spans + 1 : 0);
}

}  // namespace

Hierarchy::Hierarchy(Shapes shapes, size_t longest_list, bool wants_broad_tree, const Hierarchy* earlier)
    : shapes_(std::move(shapes)),
      culls_(
          std::ranges::any_of(shapes_.objects, [](const auto& object) { return object.culled_side != 0; })),
      has_instances_(
          std::ranges::any_of(shapes_.objects, [](const auto& object) { return object.poses != nullptr; })),
      device_(earlier != nullptr ? earlier->device_ : nullptr) {
  for (const Quadric& quadric : shapes_.quadrics)
    quadric_visibilities_.push_back(shapes_.objects[quadric.object].visibility);
  size_t triangles = 0;
  for (const MeshBuffers& mesh : shapes_.meshes) triangles += mesh.triangle_count;
  if (!has_instances_ && triangles <= kTrianglesOfBox * longest_list &&
      make_list(triangles_of(shapes_), longest_list))
    return;
  fingerprints_.resize(shapes_.objects.size());
  tbb::parallel_for(size_t{0}, fingerprints_.size(),
                    [&](size_t i) { fingerprints_[i] = fingerprint_of(shapes_, shapes_.objects[i]); });
  if (wants_broad_tree) broad_triangle_count_ = broad_weight(shapes_);
  const auto moved = broad_triangle_count_ > 0 && earlier != nullptr ? moved_since(*earlier) : std::nullopt;
  if (moved && std::ranges::count(*moved, true) == 0) {
    if (!has_instances_) alone_ = earlier->alone_;
    split_ = earlier->split_;
  }
  if (has_instances_ || broad_triangle_count_ == 0 || broad_triangle_count_ > kMostTrianglesAlone) {
    build(earlier);
  } else if (!alone_) {
    std::optional<BroadTree> tree =
        moved && earlier->alone_ ? refitted(*earlier->alone_, shapes_, *moved) : std::nullopt;
    if (!tree) work_done_ = broad_triangle_count_;
    alone_ = std::make_shared<const BroadTree>(tree ? std::move(*tree) : build_broad_tree(shapes_, false));
  }
}

// By object: whether it is a mesh that lies elsewhere. Nothing if more has changed, other than the quadrics,
// which a broad tree does not hold.
std::optional<std::vector<bool>> Hierarchy::moved_since(const Hierarchy& earlier) const {
  if (fingerprints_.size() != earlier.fingerprints_.size()) return {};
  const auto traits_of = [](const Shapes& shapes, size_t index) {
    const ObjectGeometry& object = shapes.objects[index];
    return object.mesh == kNone
               ? std::tuple<size_t, uint32_t, float>()
               : std::tuple(shapes.meshes[object.mesh].triangle_count, object.visibility, object.culled_side);
  };
  std::vector<bool> moved(fingerprints_.size());
  for (size_t i = 0; i < moved.size(); ++i) {
    if (traits_of(shapes_, i) != traits_of(earlier.shapes_, i)) return {};
    moved[i] = shapes_.objects[i].mesh != kNone && fingerprints_[i] != earlier.fingerprints_[i];
  }
  return moved;
}

HierarchyView Hierarchy::view() const {
  HierarchyView view{};
  for (const Part& part : parts_)
    view.layers[view.layer_count++] = {part.layer->scene(), part.objects.data(), part.has_retired};
  view.list = {listing_.centre,
               listing_.triangles.data(),
               listing_.boxes.data(),
               listing_.faces.data(),
               listing_.face_triangles.data(),
               shapes_.quadrics.data(),
               quadric_visibilities_.data(),
               static_cast<uint32_t>(listing_.triangles.size()),
               static_cast<uint32_t>(listing_.boxes.size()),
               static_cast<uint32_t>(shapes_.quadrics.size())};
  view.objects = shapes_.objects.data();
  view.culls = culls_;
  if (alone_) view.broad = alone_->view();
  return view;
}

HierarchyView Hierarchy::broad_view() {
  HierarchyView whole = view();
  // Strands are never cut. With under 2% of other triangles, a tree has nearly three times its cost in them.
  if (broad_triangle_count_ == 0 || (alone_ && 100 * alone_->triangles.size() > 288 * broad_triangle_count_))
    return whole;
  if (!split_) {
    split_ = std::make_shared<const BroadTree>(build_broad_tree(shapes_, true));
    prefer_huge_pages(split_->nodes);
    prefer_huge_pages(split_->leaves);
    prefer_huge_pages(split_->sheaves);
  }
  whole.broad = split_->view();
  if (!has_instances_) whole.layer_count = 0;  // Packets too are faster in the broad tree.
  return whole;
}

bool Hierarchy::make_list(std::span<const SourceTriangle> triangles, size_t longest) {
  const std::optional<Vec3f> centre = find_centre(shapes_.meshes);
  if (!centre) return false;
  std::vector<float> culled_sides;
  for (size_t i = 0; culls_ && i < shapes_.objects.size(); ++i)
    culled_sides.push_back(shapes_.objects[i].culled_side);
  Listing listing = list_shapes(triangles, culled_sides, *centre);
  if (listing.cost() + shapes_.quadrics.size() > longest) return false;
  listing_ = std::move(listing);
  return true;
}

void Hierarchy::build(const Hierarchy* earlier) {
  if (!device_) device_ = new_device();
  std::vector<uint32_t> all(shapes_.objects.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<uint32_t> changed = all;
  Part base;
  if (earlier != nullptr && !earlier->parts_.empty()) base = inherit(earlier->parts_[0], changed);
  const size_t kept = weight_of(base.objects);
  const bool has_changed = base.has_retired || !changed.empty();
  if (kept == 0 || (has_changed && weight_of(all) <= kMostRebuiltWhole)) {
    if (!all.empty()) parts_.push_back(new_part(std::move(all), false, earlier));
    return;
  }
  // Rays still walk among what is retired, so that must not come to far outweigh the rest.
  if (4 * kept < base.weight) {
    std::erase(base.objects, kNone);
    base = new_part(std::move(base.objects), false, earlier);
  }
  parts_.push_back(std::move(base));
  if (changed.empty()) return;
  std::vector<uint32_t> newly_changed = changed;
  Part rest;
  if (earlier->parts_.size() > 1) rest = inherit(earlier->parts_[1], newly_changed);
  const bool is_same = !rest.has_retired && newly_changed.empty();
  parts_.push_back(is_same ? std::move(rest) : new_part(std::move(changed), true, earlier));
}

// Roughly what building a layer over them costs, in triangles.
size_t Hierarchy::weight_of(std::span<const uint32_t> objects) const {
  size_t weight = 0;
  for (const uint32_t index : objects) {
    if (index == kNone) continue;
    const ObjectGeometry& object = shapes_.objects[index];
    weight +=
        object.mesh == kNone || object.poses != nullptr ? 1 : shapes_.meshes[object.mesh].triangle_count;
  }
  return weight;
}

// Gives the slots of an earlier layer to the objects that are as those were, and takes these out of
// `unplaced`.
Hierarchy::Part Hierarchy::inherit(const Part& old, std::vector<uint32_t>& unplaced) const {
  Part part = old;
  const std::vector<uint64_t>& wanted = *old.fingerprints;
  std::vector<bool> is_free(fingerprints_.size());
  for (const uint32_t index : unplaced) is_free[index] = true;
  // Mostly they keep their indices.
  std::unordered_multimap<uint64_t, size_t> open_slots;
  for (size_t slot = 0; slot < wanted.size(); ++slot) {
    uint32_t& index = part.objects[slot];
    if (index < is_free.size() && is_free[index] && fingerprints_[index] == wanted[slot]) {
      is_free[index] = false;
    } else {
      index = kNone;
      open_slots.emplace(wanted[slot], slot);
    }
  }
  std::erase_if(unplaced, [&](uint32_t index) {
    if (!is_free[index]) return true;
    const auto slot = open_slots.find(fingerprints_[index]);
    if (slot == open_slots.end()) return false;
    part.objects[slot->second] = index;
    open_slots.erase(slot);
    return true;
  });
  part.has_retired = !open_slots.empty();
  return part;
}

Hierarchy::Part Hierarchy::new_part(std::vector<uint32_t> objects, bool keeps_meshes_apart,
                                    const Hierarchy* earlier) {
  std::vector<const Layer*> layers;
  for (size_t i = 0; earlier != nullptr && i < earlier->parts_.size(); ++i)
    layers.push_back(earlier->parts_[i].layer.get());
  auto layer = std::make_shared<const Layer>(device_, shapes_, objects, keeps_meshes_apart, layers);
  work_done_ += layer->work_done();
  std::vector<uint64_t> fingerprints(objects.size());
  std::ranges::transform(objects, fingerprints.begin(), [&](uint32_t index) { return fingerprints_[index]; });
  const size_t weight = weight_of(objects);
  return {std::move(layer), std::make_shared<const std::vector<uint64_t>>(std::move(fingerprints)), weight,
          std::move(objects)};
}

}  // namespace lambent::rays
