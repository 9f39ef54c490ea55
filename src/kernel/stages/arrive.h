#pragma once

// What every integrator does at a surface before it looks for light.

#include "kernel/lobes/color.h"
#include "kernel/stages/direct.h"

namespace lambent::kernel {

namespace arrive_detail {

// Sets the vertex's rules and account. Returns the lanes in which the camera sees a hole here.
template <class F>
LM_KERNEL Mask<F> apply_rules(const SceneView& scene, const Path<F>& path, Uint<F> object,
                              PathVertex<F>& vertex) {
  const Sweep& sweep = scene.sweep;
  const Rules<F> rules = vertex.rules = fetch<F>(scene.rules, object);
  const Mask<F> ordinary = rules.role == static_cast<uint32_t>(Role::kOrdinary);
  const Mask<F> catcher = rules.role == static_cast<uint32_t>(Role::kCatcher);
  const Mask<F> first = path.account.has(kSeenByCamera);
  const Mask<F> hole = first && (Mask<F>(sweep.is_bare) || (!ordinary && Mask<F>(!sweep.shows_holdouts)));
  const Uint<F> mark =
      select(hole, select(catcher, uint32_t{kOnCatcher}, uint32_t{kOnHoldout}),
             select((rules.flags & uint32_t{kIsOrdinaryObject}) != 0u, uint32_t{kMetOrdinary}, 0u));
  vertex.account.flags =
      (path.account.flags & (kOnCatcher | kMetOrdinary)) | mark | (rules.link_column << kLinkColumnShift);
  vertex.already_lit = (rules.flags & uint32_t{kCastsNoShadows}) != 0u && path.account.has(kSeenByDiffuse);
  return hole;
}

template <class F>
LM_KERNEL void add_hole(const SceneView& scene, const SampleSums& film, const Account<F>& account, F amount,
                        const Mask<F>& active) {
  add_transparency(scene, film, account.slot, amount, active);
  if (!scene.sweep.is_beauty) return;
  add_to_catcher<F>(scene, film, account.slot, uint32_t{kCatcherCoverage}, all_three(amount),
                    active && account.has(kOnCatcher));
}

// Ends a copy of the path with each lobe's albedo (A), and with the whole as RenderMan's user lobe U2.
template <class F>
LM_KERNEL void collect_albedo(const SceneView& scene, const SampleSums& film, const Path<F>& path,
                              const PathVertex<F>& vertex, const Mask<F>& active) {
  const auto add = [&](uint32_t event, uint32_t terminal_class, const Rgb<F>& albedo) {
    const Uint<F> scatter_class = gather(scene.event_classes + event, vertex.rules.first_class);
    const AutomatonStates<F> states =
        advance<F>(scene, path.account.states, {scatter_class, scatter_class, scatter_class});
    add_to_passes<F>(scene, film, path.account.slot, states, terminal_class, path.throughput * albedo,
                     active && !vertex.account.has(kOnCatcher));
  };
  add(0, scene.sweep.user_end_class, total_albedo(vertex.bsdf, false));
  for (uint32_t i = 0; i < vertex.bsdf.form->lobe_count; ++i)
    add(1 + i, scene.sweep.albedo_class, lobe_albedo(vertex.bsdf, i));
}

}  // namespace arrive_detail

// Starts the vertex, whose surface is set, and collects its emission. Returns the lanes in which the camera
// sees a hole.
template <class F>
LM_INLINE Mask<F> arrive(const SceneView& scene, const SampleSums& film, const Hit<F>& hit,
                         const Finish<F>& finish, const Mask<F>& active, const Path<F>& path,
                         PathVertex<F>& vertex) {
  using namespace arrive_detail;
  vertex.already_lit = false;
  vertex.account = {path.account.slot, 0u, path.account.states};
  const Mask<F> hole =
      scene.has_rules ? active && apply_rules(scene, path, hit.object, vertex) : Mask<F>(false);
  if (any(hole)) add_hole(scene, film, vertex.account, average(path.throughput), hole);

  const Mask<F> glows = active && !hole && finish.first_light != uint32_t{kNone};
  if (any(glows)) {
    const Uint<F> light = select(glows, finish.first_light + finish.light_stride * hit.triangle, 0u);
    collect_emission(scene, film, path, vertex.surface, light, glows);
  }
  return hole;
}

template <class F>
LM_INLINE Mask<F> may_scatter(const SceneView& scene, const Path<F>& path, const PathVertex<F>& vertex) {
  return path.depth < scene.max_depth && !vertex.account.has(kOnHoldout);
}

// Completes the vertex with its lobes. Every lane's material, active or not, must have the form `form`.
template <class F>
LM_INLINE void open_material(const SceneView& scene, const SampleSums& film, const MaterialForm& form,
                             Uint<F> index, const Path<F>& path, const Mask<F>& hole, const Mask<F>& active,
                             PathVertex<F>& vertex) {
  using namespace arrive_detail;
  const Material<F> material = fetch<F>(scene.materials, index, scene.is_whitted);
  Bsdf<F>& bsdf = vertex.bsdf;
  Surroundings<F> around{1.f, Mask<F>(form.has_subsurface) && path.media.is_under_surface()};
  vertex.gives_way = false;
  if (scene.has_nesting) {
    const Uint<F> own = material.media & 0xffffu, other = path.media.beside(own),
                  rank = own >> kPriorityShift;
    const Mask<F> nests = rank != 0u && !around.emerges;
    vertex.gives_way = nests && (other >> kPriorityShift) > rank;
    around.ior = fetch<F>(scene.media, select(nests, other & uint32_t{kMaxMedia}, 0u), true).ior;
  }
  make_bsdf(scene, form, index, material.first_lobe, vertex.surface, -path.ray.direction, active, bsdf,
            around);
  if (form.is_fibre) flatten_fibre(form, bsdf.frames[0], vertex.surface);
  const bool one_hemisphere = !form.transmits && !form.is_volume && form.frame_count == 1;
  vertex.receiver = {vertex.surface.position, only(Mask<F>(one_hemisphere), bsdf.frames[0].z)};
  vertex.media = material.media;
  const bool assigns = scene.sweep.automaton_count > 0 && form.lobe_count > 1;
  vertex.u_assign = assigns ? one_random(path, Dimension::kAssignment) : F(0.f);
  if (form.is_sheer && any(hole)) {
    add_hole(scene, film, vertex.account, -average(path.throughput * bsdf.transmittance()), hole);
  }
  if (scene.sweep.collects_albedo)
    collect_albedo(scene, film, path, vertex,
                   active && !bsdf.is_black() && !around.emerges && !vertex.gives_way &&
                       may_scatter(scene, path, vertex));
}

}  // namespace lambent::kernel
