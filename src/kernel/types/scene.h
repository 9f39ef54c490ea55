#pragma once

#include <vector>

#include "kernel/types/camera.h"
#include "kernel/types/geometry.h"
#include "kernel/types/guide.h"
#include "kernel/types/light.h"
#include "kernel/types/material.h"
#include "kernel/types/medium.h"
#include "kernel/types/passes.h"

namespace lambent::kernel {

// Steps in the table of a pixel filter's inverse distribution function.
inline constexpr uint32_t kFilterSteps = 256;
// The queue of rays that left the scene.
inline constexpr uint32_t kEscapeQueue = 0;

// The part of the image that is rendered, in pixels from the top left.
struct Window {
  uint32_t x, y, width, height;
};

struct Gathering;  // See kernel/types/gather.h.

struct CausticsView;
struct LightCacheView;

struct Constants {
  Camera camera;
  Window window;
  Sweep sweep;
  GuideView guide;             // A launcher points it at its tables.
  const Gathering* gathering;  // Null, until the `gather` integrator has made its caches.
  uint32_t pass_count;         // Sums beside the beauty: the light passes, then those of shadow catchers.
  uint32_t probe_count;
  // A launcher sets these while paths merge with photons; see kernel/photons/caustics.h.
  const CausticsView* caustics;
  Vec4f* merge_odds;                  // By slot.
  const LightCacheView* light_cache;  // Null, unless a launcher sets it; see kernel/lights/cache.h.
  float occlusion_distance;
  float noise;       // At which a pixel stops; 0 is never.
  float dark_level;  // Below which its error is not relative any more.
  uint32_t max_depth;
  uint32_t seed;
  uint32_t queue_count;
  uint32_t distant_light_count;
  float distant_irradiance;       // Roughly, of the distant lights that are sampled.
  float sole_distant_irradiance;  // What that becomes in a sweep that only aims at lights.
  uint32_t light_sphere_count;    // Together they hold all that emits; 0 if that is not known.
  uint32_t lamp_count;
  LightRange ambient_lights, backgrounds;
  Vec2f pixel_size;  // Over that of the whole image.
  float ray_offset;
  bool offsets_sharp_rays;
  bool is_whitted;
  bool looks_up;  // With is_whitted: the walk shades from the environment, and only goes straight on.
  bool refraction_is_free;  // It does not count towards the depth.
  bool skips_next_event;
  bool skips_roulette;
  bool has_motion;
  bool centres_samples;    // In their pixels.
  bool allocates_samples;  // To the pixels that need them most.
  bool reuses_paths;       // Among neighbouring pixels.
  bool resamples_lights;
  bool corrects_normals;
  bool has_light_tree;
  bool has_sheer_objects;
  bool has_media;
  bool has_glow;       // Some medium gives light.
  bool has_nesting;    // Some medium has a priority.
  bool has_backdrop;   // Something is there to be seen by a ray that leaves the scene.
  bool has_backplate;  // It hides the distant lights from the camera.
  bool has_extracted_lights;
  bool transparent;
  bool composites;  // The catchers' shadows are laid on what the camera would see behind the scene.
  bool has_rules;   // Passes, holes, links or visibilities: the tables of rules are there.
  bool has_holes;   // Holdouts or shadow catchers.
  bool has_catcher;
  bool has_links;
  bool separates_lobes;  // Something is seen by the rays of some lobes and not by those of others.
};

// Every table of a compiled scene, declared once: X(element type, name). Tables refer to each other
// by index and never by address, so that they can be copied to a device or a file as they are.
#define LM_SCENE_TABLES(X)                                                                       \
  /* Geometry. `bodies` and `body_meshes` (kNone for a quadric) have a row per object. */        \
  X(Vertex<float>, vertices)                                                                     \
  X(Triangle<float>, triangles)                                                                  \
  X(Mesh, meshes)                                                                                \
  X(Quadric, quadrics)                                                                           \
  X(Affine<float>, transforms)                                                                   \
  X(Body<float>, bodies)                                                                         \
  /* By object, if any needs them: its motion, and its maps to world space and back. */          \
  X(Movement<float>, movements)                                                                  \
  X(Affine<float>, object_spaces)                                                                \
  X(uint32_t, body_meshes)                                                                       \
  /* Materials. `finishes` and `visibilities` have a row per object. */                          \
  X(Finish<float>, finishes)                                                                     \
  X(uint32_t, visibilities)                                                                      \
  X(uint32_t, queue_forms)                                                                       \
  X(MaterialForm, forms)                                                                         \
  X(Material<float>, materials)                                                                  \
  X(Lobe<float>, lobes)                                                                          \
  X(Instruction, instructions)                                                                   \
  X(Vec4f, albedos)                                                                              \
  X(Texture, textures)                                                                           \
  X(uint32_t, byte_texels)                                                                       \
  X(Vec4f, float_texels)                                                                         \
  /* Media. */                                                                                   \
  X(Medium<float>, media)                                                                        \
  X(Volume, volumes)                                                                             \
  X(float, majorants)                                                                            \
  X(uint32_t, voxel_bricks)                                                                      \
  X(float, voxels)                                                                               \
  /* Lights. A trail is the turns from the root to a light, first turn in the low bit. */        \
  X(Light<float>, lights)                                                                        \
  X(LightUv<float>, light_uvs)                                                                   \
  X(uint32_t, light_trails)                                                                      \
  X(Vec4f, light_spheres)                                                                        \
  X(LightNode<float>, light_nodes)                                                               \
  /* The lights of each lamp or object, and by light the share of its lamp up to its own end. */ \
  X(LightRange, lamps)                                                                           \
  X(float, lamp_shares)                                                                          \
  X(DistantLight, distant_lights)                                                                \
  X(ExtractedLight<float>, extracted_lights)                                                     \
  X(float, extracted_shares)                                                                     \
  X(Vec4f, grid_splits)                                                                          \
  X(float, grid_densities)                                                                       \
  /* Rules. `light_emitters` has a row per light, the distant ones first. */                     \
  X(Rules<float>, rules)                                                                         \
  X(uint32_t, event_classes)                                                                     \
  X(Emitter<float>, emitters)                                                                    \
  X(uint32_t, light_emitters)                                                                    \
  X(uint32_t, links)                                                                             \
  X(Automaton, automata)                                                                         \
  X(uint32_t, automaton_rows)                                                                    \
  /* The constants of each sweep. Those of the first are the scene's own. */                     \
  X(Constants, sweeps)                                                                           \
  X(Probe, probes)                                                                               \
  X(Vec4f, attributes)                                                                           \
  X(float, ids)                                                                                  \
  X(uint32_t, layer_channels)                                                                    \
  /* Film. */                                                                                    \
  X(float, filter_offsets)

// NOLINTBEGIN(bugprone-macro-parentheses)

// What the stages see: read-only, and the same type on the host and on a device.
struct SceneView : Constants {
#define LM_POINTER(Type, name) const Type* name;
  LM_SCENE_TABLES(LM_POINTER)
#undef LM_POINTER

  LM_INLINE SceneView in_sweep(const Constants& constants) const {
    SceneView view = *this;
    static_cast<Constants&>(view) = constants;
    return view;
  }
};

// A compiled scene that owns its tables.
struct FlatScene : Constants {
#define LM_VECTOR(Type, name) std::vector<Type> name;
  LM_SCENE_TABLES(LM_VECTOR)
#undef LM_VECTOR

  // A view of the tables at the addresses that place(table) gives them.
  template <class Place>
  SceneView view(Place&& place) const {
    SceneView result{};
    static_cast<Constants&>(result) = *this;
#define LM_PLACE(Type, name) result.name = place(name);
    LM_SCENE_TABLES(LM_PLACE)
#undef LM_PLACE
    return result;
  }

  SceneView view() const {
    return view([](const auto& table) { return table.data(); });
  }
};

// NOLINTEND(bugprone-macro-parentheses)

}  // namespace lambent::kernel
