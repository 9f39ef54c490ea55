#include "formats/gltf/nodes.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <functional>

#include "base/memory.h"
#include "formats/gltf/animations.h"
#include "formats/gltf/materials.h"
#include "formats/gltf/views.h"

namespace lambent::gltf {
namespace {

// Nodes, primitives and instances multiply, so a small file can ask for any number.
constexpr size_t kMostObjects = 10'000'000;

std::string name_of(const Json& first, const Json& second, const char* noun, size_t index) {
  const std::string_view name =
      first["name"].text("").empty() ? second["name"].text("") : first["name"].text();
  return name.empty() ? fmt::format("{} {}", noun, index) : std::string(name);
}

std::vector<Transform> read_instances(const Document& document, const Json& attributes) {
  std::optional<size_t> count;
  const auto read = [&](const char* name, size_t width) {
    if (!attributes[name]) return Column{};
    Column column = read_column(document, attributes[name], width, width);
    if (count && column.rows() != *count)
      attributes[name].fail("has {} rows for {} instances; export the file again", column.rows(), *count);
    count = column.rows();
    return column;
  };
  const Column positions = read("TRANSLATION", 3), turns = read("ROTATION", 4), scales = read("SCALE", 3);
  std::vector<Transform> instances(count.value_or(1));
  for (size_t i = 0; i < instances.size(); ++i) {
    std::array<double, 4> turn{0, 0, 0, 1};
    if (turns.rows() > 0) std::copy_n(turns.row(i), 4, turn.begin());
    instances[i] = compose(positions.rows() > 0 ? as<double>(positions.vector(i)) : Vec3d{0, 0, 0}, turn,
                           scales.rows() > 0 ? as<double>(scales.vector(i)) : Vec3d{1, 1, 1});
  }
  return instances;
}

bool is_of_weights(const Track& track) { return track.property == Property::kWeights; }

class SceneBuilder {
 public:
  SceneBuilder(const Document& document, const Pose& pose, const ReadOptions& options, Warnings& warnings)
      : document_(document),
        pose_(pose),
        options_(options),
        warnings_(warnings),
        nodes_(document["nodes"]),
        tree_(read_node_tree(document)),
        world_(world_transforms(tree_, pose)),
        animations_(read_animations(document, options.animation, warnings)),
        moves_(nodes_.size()),
        materials_(document, scene_, warnings),
        objects_(nodes_.size()) {
    const Json variants = document.extension("KHR_materials_variants")["variants"];
    if (!options.variant.empty() && variants.size() > 0)
      variant_ = choose(variants, "variant", options.variant);
  }

  Scene build() {
    const std::vector<bool> roots = chosen_roots();
    for (const size_t node : tree_.parents_first) {
      moves_[node] = std::ranges::any_of(animations_[node].tracks, std::not_fn(is_of_weights)) ||
                     (tree_.parents[node] && moves_[*tree_.parents[node]]);
    }
    for (const size_t node : tree_.parents_first) {
      if (roots[node] || (tree_.parents[node] && objects_[*tree_.parents[node]])) add_node(node);
    }
    // In the file's order, by which they are numbered.
    for (size_t node = 0; node < nodes_.size(); ++node) {
      if (objects_[node]) add_camera_and_light(node);
    }
    read_meshes();
    bind_rigs();
    return std::move(scene_);
  }

 private:
  // A mesh that objects share, and that is read once they are all known.
  struct Job {
    Json primitive;
    const VertexNeeds* needs;
    std::span<const double> morph_weights;
    std::span<const Transform> joints;
    std::shared_ptr<Mesh> mesh;
    std::shared_ptr<Rig> rig;  // If it deforms as an animation plays.
  };

  // The objects that show one node's mesh.
  struct Deforming {
    size_t node, first_object, end_object;
  };

  bool deforms(size_t index) const {
    const Json skin = nodes_.at(index)["skin"];
    const auto moves = [&](const Json& joint) { return bool{moves_[joint.index_in(nodes_)]}; };
    return animations_[index].find(Property::kWeights) != nullptr ||
           (skin && std::ranges::any_of(skin.item_of(document_["skins"])["joints"].items(), moves));
  }

  std::vector<bool> chosen_roots() const {
    const Json scenes = document_["scenes"];
    std::vector<bool> roots(nodes_.size());
    if (scenes.size() == 0) {
      for (size_t node = 0; node < roots.size(); ++node) roots[node] = !tree_.parents[node];
      return roots;
    }
    const Json given = document_["scene"];
    const size_t chosen = !options_.scene.empty() ? choose(scenes, "scene", options_.scene)
                          : given                 ? given.index_in(scenes)
                                                  : 0;
    for (const Json& root : scenes.at(chosen)["nodes"].items()) roots[root.index_in(nodes_)] = true;
    return roots;
  }

  Json material_of(const Json& primitive) const {
    for (const Json& mapping : primitive.extension("KHR_materials_variants")["mappings"].items()) {
      for (const Json& variant : mapping["variants"].items()) {
        if (variant.whole() == variant_) return mapping["material"];
      }
    }
    return primitive["material"];
  }

  // The node's primitives, as objects that are not yet placed.
  const std::vector<Object>& shapes_of(size_t index) {
    const Json node = nodes_.at(index), skin = node["skin"];
    const size_t mesh = node["mesh"].index_in(document_["meshes"]);
    const auto [entry, is_new] =
        shapes_.try_emplace({mesh, skin.whole(kNone), pose_.morph_weights[index], deforms(index)});
    if (!is_new) return entry->second;
    std::span<const Transform> joints;
    if (skin)
      joints = skins_.emplace_back(joint_transforms(document_, skin.item_of(document_["skins"]), world_));
    for (const Json& primitive : document_["meshes"].at(mesh)["primitives"].items()) {
      if (!has_surface(primitive)) {
        warnings_.add(node.location(), "points and lines are left out");
        continue;
      }
      const Look& look = materials_.look_of(material_of(primitive), primitive["attributes"]);
      jobs_.push_back(
          {primitive, &look.needs, pose_.morph_weights[index], joints, std::make_shared<Mesh>(), nullptr});
      if (deforms(index)) rigs_[jobs_.back().mesh.get()] = jobs_.back().rig = std::make_shared<Rig>();
      Object& shape = entry->second.emplace_back();
      shape.location = node.location();
      shape.shape = Shape::kMesh;
      shape.mesh = jobs_.back().mesh;
      shape.material = look.material;
      shape.cull_back_faces = look.culls && !options_.two_sided;
    }
    return entry->second;
  }

  void add_node(size_t index) {
    const Json node = nodes_.at(index), instancing = node.extension("EXT_mesh_gpu_instancing");
    const Json mesh = node["mesh"] ? node["mesh"].item_of(document_["meshes"]) : node["mesh"];
    const std::span<const Object> shapes = mesh ? std::span(shapes_of(index)) : std::span<const Object>();
    const bool skinned =
        mesh && node["skin"] && std::ranges::any_of(mesh["primitives"].items(), [](const Json& primitive) {
          return bool{primitive["attributes"]["JOINTS_0"]};
        });
    const bool is_one_shape = shapes.size() == 1 && !instancing && !skinned && node["children"].size() == 0;

    Object object = is_one_shape ? shapes.front() : Object{};
    object.name = name_of(node, mesh, "node", index);
    object.location = node.location();
    object.parent = tree_.parents[index] ? objects_[*tree_.parents[index]] : std::nullopt;
    object.transform = object.parent ? pose_.transforms[index] : world_[index];
    object.hidden = !node.extension("KHR_node_visibility")["visible"].flag(true) ||
                    (object.parent && scene_.objects[*object.parent].hidden);
    objects_[index] = static_cast<uint32_t>(scene_.objects.size());
    Animation own = animations_[index];
    std::erase_if(own.tracks, is_of_weights);
    if (!own.tracks.empty()) object.animation = std::make_shared<const Animation>(std::move(own));
    scene_.objects.push_back(object);
    if (is_one_shape && deforms(index))
      deforming_.push_back({index, *objects_[index], scene_.objects.size()});
    if (is_one_shape || shapes.empty()) return;

    const std::vector<Transform> instances = read_instances(document_, instancing["attributes"]);
    if (scene_.objects.size() + instances.size() * shapes.size() > kMostObjects)
      node.fail("takes the scene past the limit of {} objects", kMostObjects);
    if (const size_t added = instances.size() * shapes.size(); added > scene_.objects.size())
      reserve_large(scene_.objects, 2 * added);  // What is not written costs no memory.
    size_t number = 0;
    for (const Transform& instance : instances) {
      for (const Object& shape : shapes) {
        Object& part = scene_.objects.emplace_back(shape);
        part.name = fmt::format("{}/{}", object.name, ++number);
        part.transform = instance;
        // Its joints alone place a skinned mesh.
        part.parent = skinned ? std::nullopt : objects_[index];
        part.hidden = skinned && object.hidden;
      }
    }
    if (deforms(index)) deforming_.push_back({index, size_t{*objects_[index]} + 1, scene_.objects.size()});
  }

  // Once the joints have their objects.
  void bind_rigs() {
    for (const auto& [node, first, end] : deforming_) {
      Animation common;
      common.weights = pose_.morph_weights[node];
      std::ranges::copy_if(animations_[node].tracks, std::back_inserter(common.tracks), is_of_weights);
      if (const Json number = nodes_.at(node)["skin"]) {
        const Json skin = number.item_of(document_["skins"]);
        common.inverse_binds = inverse_binds(document_, skin);
        for (const Json& joint : skin["joints"].items()) {
          const std::optional<uint32_t> object = objects_[joint.index_in(nodes_)];
          if (!object)
            joint.fail("is a node outside the scene; export the file again, or use --assume animation=none");
          common.joints.push_back(*object);
        }
      }
      std::map<const Mesh*, std::shared_ptr<const Animation>> made;
      for (Object& object : std::span(scene_.objects).subspan(first, end - first)) {
        std::shared_ptr<const Animation>& shared = made[object.mesh.get()];
        if (!shared) {
          Animation animation = common;
          animation.rig = rigs_.at(object.mesh.get());
          if (object.animation)
            std::ranges::copy(object.animation->tracks, std::back_inserter(animation.tracks));
          shared = std::make_shared<const Animation>(std::move(animation));
        }
        object.animation = shared;
      }
    }
  }

  void add_camera_and_light(size_t index) {
    const Json node = nodes_.at(index);
    const Transform& place = moves_[index] ? kIdentity : world_[index];
    const std::optional<uint32_t> parent = moves_[index] ? objects_[index] : std::nullopt;
    if (node["camera"]) {
      const Json source = node["camera"].item_of(document_["cameras"]);
      Camera& camera = scene_.cameras.emplace_back(read_camera(source, place));
      camera.name = name_of(node, source, "node", index);
      camera.parent = parent;
    }
    if (const Json number = node.extension("KHR_lights_punctual")["light"]) {
      const Json source = number.item_of(document_.extension("KHR_lights_punctual")["lights"]);
      Light& light = scene_.lights.emplace_back(read_light(source, place));
      light.parent = parent;
      light.name = name_of(node, source, "node", index);
      light.hidden = scene_.objects[*objects_[index]].hidden;
      if (source["range"])
        warnings_.add(source.location(),
                      "the range of a light is left out; it falls off with the square of the distance");
    }
  }

  void read_meshes() {
    std::vector<std::exception_ptr> failures(jobs_.size());
    tbb::parallel_for(size_t{0}, jobs_.size(), [&](size_t i) {
      const Job& job = jobs_[i];
      try {
        const bool morphs =
            job.rig || std::ranges::any_of(job.morph_weights, [](double w) { return w != 0; });
        Rig rig = read_primitive(document_, job.primitive, *job.needs, morphs, job.joints.size());
        const bool is_rigid = !job.rig && rig.targets.empty() && rig.influences.empty();
        *job.mesh = is_rigid ? std::move(rig.rest) : deform(rig, job.morph_weights, job.joints);
        if (job.rig) *job.rig = std::move(rig);
      } catch (const Error&) {
        failures[i] = std::current_exception();
      }
    });
    for (size_t i = 0; i < jobs_.size(); ++i) {
      if (failures[i]) std::rethrow_exception(failures[i]);
      repair_attributes(*jobs_[i].mesh, nodes_.location(), warnings_);
      if (jobs_[i].rig) repair_attributes(jobs_[i].rig->rest, nodes_.location(), warnings_);
    }
  }

  const Document& document_;
  const Pose& pose_;
  const ReadOptions& options_;
  Warnings& warnings_;
  Json nodes_;
  NodeTree tree_;
  std::vector<Transform> world_;
  std::vector<Animation> animations_;  // By node.
  std::vector<bool> moves_;            // By node: whether it or one above it has a track of its transform.
  Scene scene_;
  Materials materials_;
  std::optional<size_t> variant_;
  std::vector<std::optional<uint32_t>> objects_;  // By node, if it is in the scene.
  std::map<std::tuple<size_t, size_t, Numbers, bool>, std::vector<Object>> shapes_;
  std::deque<std::vector<Transform>> skins_;
  std::vector<Job> jobs_;
  std::map<const Mesh*, std::shared_ptr<const Rig>> rigs_;
  std::vector<Deforming> deforming_;
};

}  // namespace

Scene build_scene(const Document& document, const Pose& pose, const ReadOptions& options,
                  Warnings& warnings) {
  return SceneBuilder(document, pose, options, warnings).build();
}

}  // namespace lambent::gltf
