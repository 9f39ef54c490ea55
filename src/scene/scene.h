#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scene/camera.h"
#include "scene/light.h"
#include "scene/material.h"
#include "scene/mesh.h"
#include "scene/pass.h"
#include "scene/settings.h"

namespace lambent {

// The built-in shapes span -1 to 1 before their transform.
enum class Shape {
  kGroup,      // Nothing but a transform for its children.
  kInstance,   // Another copy of `prototype` and all that is below it.
  kMesh,       // `mesh`.
  kSphere,     // Poles on Y. Seen from +Z, uv is (0.5, 0.5) in the middle, u grows with X and v with Y.
  kDisc,       // In the XY plane, facing +Z, with uv = (xy + 1) / 2.
  kRectangle,  // The same.
  kCube,       // Each face has the whole unit square of uv.
  kPlane,      // As the disc, but without end.
};

struct Object {
  std::string name;
  Location location;
  Shape shape = Shape::kGroup;
  std::shared_ptr<const Mesh> mesh;  // Objects that share a mesh share its memory when rendered.
  // Relative to the parent. A mirroring transform keeps the outside of a shape outside.
  Transform transform = kIdentity;
  std::optional<uint32_t> parent;  // Indices into Scene::objects.
  // An instance's transform acts on the prototype's own; the prototype's parents do not count.
  std::optional<uint32_t> prototype;
  // An index into Scene::materials. On a group or an instance it replaces the materials below.
  // A shape left with none is grey.
  std::optional<uint32_t> material;
  bool hidden = false;  // With all that is below it. Instances of a hidden prototype still show.
  bool flip_normals = false;
  bool flat = false;  // Ignores the mesh's normals.
  // These two are a shape's own: they do not reach what is below it.
  // All rays but those that look for shadows pass through the triangles that they meet from behind, as the
  // winding in object space tells it. Spheres, discs and planes are never culled. Leave it off for glass.
  bool cull_back_faces = false;
  Vec3d motion{0, 0, 0};             // How far it moves while the shutter is open, in world space.
  std::shared_ptr<const Blur> blur;  // Any other movement in that time. It carries what is below.
  Refinement refinement;
  std::shared_ptr<const Animation> animation;
  Traits traits;
};

inline bool is_shape(const Object& object) {
  return object.shape != Shape::kGroup && object.shape != Shape::kInstance;
}

struct EffectSetup;  // See scene/effect.h.

struct Effect {
  std::string name;
  Location location;
  bool hidden = false;  // It is simulated, but not drawn.
  std::shared_ptr<const EffectSetup> setup;
};

// The editable description that every reader yields: right-handed, +Y up, metres, linear RGB.
struct Scene {
  Settings settings;
  std::vector<Camera> cameras;
  std::vector<Light> lights;
  std::vector<Object> objects;
  std::vector<Material> materials;
  std::vector<Texture> textures;
  std::vector<Pass> passes;
  std::vector<Effect> effects;
  // In a still that has effects: the objects with their animation, since a simulation needs their past.
  std::shared_ptr<const std::vector<Object>> moving_objects;
  // Every scene and mesh file that was read to make it, so that no output replaces one.
  std::vector<std::filesystem::path> sources;
};

// The camera that `render.camera` names. Throws Error.
const Camera& active_camera(const Scene& scene);

// The scene's settings, with the camera's own laid over them. Throws Error.
Settings settings_for(const Scene& scene, const Camera& camera);

// Throws Error, naming the part and its place, for anything that cannot be rendered: an index out of
// range, a cycle, a value that is not finite or out of its range, missing image files (all at once).
void validate(const Scene& scene);

}  // namespace lambent
