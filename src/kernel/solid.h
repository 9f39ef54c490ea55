#pragma once

// Textures of the point in space, and the space that a texture is in.

#include "kernel/surface.h"
#include "kernel/texture.h"

namespace lambent::kernel {

// Perlin 2002, "Improving noise". Row m of `lattice` holds P(m) in w, and the gradient of that number.
template <class F>
LM_KERNEL F gradient_noise(const Vec4f* lattice, const Vec3<F>& p) {
  const Vec3<F> cell{floor(p.x), floor(p.y), floor(p.z)};
  const auto row = [&](F m) { return fetch<F>(lattice, to_uint(min(abs(m), 1e9f)) & 15u); };
  const auto weight = [](F t) -> F { return polynomial(abs(t), 1.f, 0.f, 0.f, -10.f, 15.f, -6.f); };
  F sum = 0.f;
  for (uint32_t k = 0; k < 2; ++k) {
    const F by_k = row(cell.z + to_float(k)).w;
    for (uint32_t j = 0; j < 2; ++j) {
      const F by_j = row(cell.y + to_float(j) + by_k).w;
      for (uint32_t i = 0; i < 2; ++i) {
        const Vec3<F> d = p - cell - Vec3<F>{to_float(i), to_float(j), to_float(k)};
        sum += dot(row(cell.x + to_float(i) + by_j).xyz(), d) * (weight(d.x) * weight(d.y) * weight(d.z));
      }
    }
  }
  return sum;
}

// `point` is in the texture's space.
template <class F>
LM_KERNEL Rgb<F> solid_color(const SceneView& scene, const Texture& texture, const Vec3<F>& point) {
  const Vec4f* texels = scene.float_texels + texture.first_texel;
  const Vec3<F> p = (point + all_three(F(texture.solid_offset))) * texture.solid_scale;
  if (texture.kind == TextureKind::kSolidChecker) {
    const auto cell = [](F x) -> Uint<F> { return to_uint(min(abs(x), 1e9f)); };
    return adjusted(texture, fetch<F>(texels, (cell(p.x) ^ cell(p.y) ^ cell(p.z)) & 1u).xyz());
  }
  F sum = 0.f;
  for (uint32_t octave = 0; octave < texture.octaves; ++octave) {
    const float frequency = to_float(1u << octave);
    sum += gradient_noise(texels, p * frequency) / frequency;
  }
  return adjusted(texture, all_three<F>(texture.kind == TextureKind::kVeins ? abs(sum) : sum * 0.5f + 0.5f));
}

// The maps between the world and a texture's space at a surface.
template <class F>
struct TextureSpace {
  Affine<F> to_world, to_local;

  LM_KERNEL TextureSpace(const SceneView& scene, const Texture& texture, const Surface<F>& surface) {
    if (!texture.in_object_space) {
      to_world = to_local = as<F>(scene.transforms[0]);
      return;
    }
    if (scene.has_motion) {
      to_world = moving_object_space<F>(scene, surface.object, surface.time);
      to_local = inverse(to_world);
      return;
    }
    to_world = fetch<F>(scene.object_spaces, surface.object * 2u);
    to_local = fetch<F>(scene.object_spaces, surface.object * 2u + 1u);
  }

  LM_INLINE Vec3<F> local_normal(const Vec3<F>& n) const { return normalize(to_world.transposed(n)); }
  LM_INLINE Vec3<F> world_normal(const Vec3<F>& n, const Vec3<F>& fallback) const {
    return normalize_or(to_local.transposed(normalize(n)), fallback);
  }
};

template <class F>
LM_CALL Rgb<F> color_by_attributes(const SceneView& scene, const Texture& texture,
                                   const Surface<F>& surface) {
  Vec2<F> uv = surface.uv;
  if (texture.uv_rows != kNone) {
    const Vec3<F> own = attribute_at(scene, texture.uv_rows, surface, 0.f);
    uv = {own.x, own.y};
  }
  Rgb<F> value = read_image<F>(scene, texture, image_point(texture, uv));
  if (texture.factor_rows != kNone)
    value *= attribute_at(scene, texture.factor_rows, surface, texture.in_object_space ? 0.f : 1.f);
  return adjusted(texture, value);
}

// Any texture.
template <class F>
LM_KERNEL Rgb<F> color_at(const SceneView& scene, uint32_t index, const Surface<F>& surface) {
  const Texture& texture = scene.textures[index];
  if (texture.reads_attributes) return color_by_attributes(scene, texture, surface);
  if (!texture.is_solid()) return texture_color(scene, index, surface.uv);
  return solid_color(scene, texture,
                     TextureSpace<F>(scene, texture, surface).to_local.point(surface.position));
}

}  // namespace lambent::kernel
