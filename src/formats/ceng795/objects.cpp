#include <algorithm>

#include "formats/ceng795/materials.h"
#include "formats/ceng795/meshes.h"

namespace lambent::ceng795 {
namespace {

class ObjectReader {
 public:
  explicit ObjectReader(Context& context)
      : context_(context),
        materials_(context),
        meshes_(context),
        culls_(context.root.flag("BackfaceCulling", true) && !context.options.two_sided) {}

  void read() {
    read_background(materials_.maps(), context_);
    for (const char* element : {"Mesh", "LightMesh", "Triangle", "Sphere", "LightSphere", "Plane"}) {
      for (const Node* node : context_.root.all("Objects", element)) read_shape(*node);
    }
    const std::vector<const Node*> instances = context_.root.all("Objects", "MeshInstance");
    for (const Node* node : instances) instances_.try_emplace(node->word("_id"), node);
    for (const Node* node : instances) add(*node, resolve(*node));
  }

 private:
  // What an instance takes from its base.
  struct Form {
    Shape shape = Shape::kMesh;
    std::shared_ptr<const Mesh> mesh;
    Transform transform = kIdentity;
    const Node* material = nullptr;
  };

  void read_shape(const Node& node) {
    Form form;
    form.material = node.find("Material");
    if (node.name.ends_with("Sphere")) {
      const double radius = node.require("Radius").number();
      form.shape = Shape::kSphere;
      // The quarter turn brings the middle of a texture to +X, where the course has it.
      form.transform = {
          {0, 0, -radius}, {0, radius, 0}, {radius, 0, 0}, meshes_.vertex(node.require("Center"))};
    } else if (node.name == "Plane") {
      form.shape = Shape::kPlane;
      form.transform = aimed(meshes_.vertex(node.require("Point")), -context_.direction(node, "Normal"));
    } else {
      const Node* shading = node.find("_shadingMode");
      const bool smooth = shading != nullptr && shading->choice({"flat", "smooth"}) == 1;
      form.mesh = meshes_.read(node.require(node.name == "Triangle" ? "Indices" : "Faces"), smooth);
    }
    form.transform = context_.transform(node) * form.transform;
    if (node.name.ends_with("Mesh")) bases_.try_emplace(node.word("_id"), form);
    add(node, form);
  }

  // Without recursion, since a chain of instances may be long. A base is sought among the meshes first.
  Form resolve(const Node& instance) {
    std::vector<const Node*> chain{&instance};
    auto base = bases_.end();
    for (;;) {
      const Node& id = chain.back()->require("_baseMeshId");
      if (base = bases_.find(id.trimmed()); base != bases_.end()) break;
      const auto next = instances_.find(id.trimmed());
      if (next == instances_.end())
        throw Error(id.location(),
                    "there is no Mesh or MeshInstance with the id '{:.40}'; correct baseMeshId", id.text);
      if (chain.size() > instances_.size())
        throw Error(id.location(), "this MeshInstance is its own base; correct baseMeshId");
      chain.push_back(next->second);
    }
    Form form = base->second;
    for (; !chain.empty(); chain.pop_back()) {
      const Node& node = *chain.back();
      form.transform = context_.transform(node) * (node.flag("_resetTransform") ? kIdentity : form.transform);
      if (const Node* material = node.find("Material")) form.material = material;
      if (instances_.at(node.word("_id")) == &node) bases_.try_emplace(node.word("_id"), form);
    }
    return form;
  }

  void add(const Node& node, const Form& form) {
    Object object;
    object.name = name_of(node);
    object.location = node.location();
    object.shape = form.shape;
    object.mesh = form.mesh;
    object.transform = form.transform;
    if (node.name.starts_with("Light")) {
      object.material = materials_.glowing(node, as<float>(context_.vector(node, "Radiance")));
    } else {
      const Node& reference = form.material != nullptr ? *form.material : node.require("Material");
      const uint32_t index =
          materials_.of(node, reference, form.mesh ? TextureSpace::kObject : TextureSpace::kWorld);
      object.material = index;
      object.cull_back_faces =
          culls_ && form.mesh && context_.scene.materials[index].classic.sharp != Sharp::kGlass;
      if (!node.word("MotionBlur").empty()) object.motion = context_.vector(node, "MotionBlur");
    }
    context_.scene.objects.push_back(std::move(object));
  }

  Context& context_;
  Materials materials_;
  Meshes meshes_;
  bool culls_;
  std::map<std::string, Form> bases_;
  std::map<std::string, const Node*> instances_;
};

}  // namespace

void read_objects(Context& context) { ObjectReader(context).read(); }

}  // namespace lambent::ceng795
