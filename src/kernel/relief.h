#pragma once

// The normals of NormalRule::kTexel, and those of solid bumps; scene/material.h has the formulas.

#include "kernel/solid.h"

namespace lambent::kernel {

namespace relief_detail {

// How much higher the texels to the right and below are than the nearest one.
template <class F>
LM_INLINE Vec2<F> texel_rises(const SceneView& scene, const Texture& texture, const Vec2<F>& uv) {
  const Vec2<F> point = image_point(texture, uv);
  const TexelPair<F> x = texel_pair(point.x, texture.width, texture.wrap_x, false, true);
  const TexelPair<F> y = texel_pair(point.y, texture.height, texture.wrap_y, false, true);
  const auto height = [&](Uint<F> column, Uint<F> row) -> F {
    return average(adjusted(texture, read_texel<F>(scene, texture, row * texture.width + column)));
  };
  const F here = height(x.first, y.first);
  return {height(x.second, y.first) - here, height(x.first, y.second) - here};
}

template <class F>
LM_INLINE Vec3<F> solid_gradient(const SceneView& scene, const Texture& texture, const Vec3<F>& point,
                                 F height) {
  constexpr float kStep = 1e-3f;
  Vec3<F> gradient;
  for (int axis = 0; axis < 3; ++axis) {
    Vec3<F> beside = point;
    beside[axis] += kStep;
    gradient[axis] = (luminance(solid_color(scene, texture, beside)) - height) * (1 / kStep);
  }
  return gradient;
}

}  // namespace relief_detail

// `texel` is the step's texture at the surface.
template <class F>
LM_KERNEL Vec3<F> in_relief(const SceneView& scene, const Instruction& step, const Surface<F>& surface,
                            const Vec3<F>& normal, const Rgb<F>& texel) {
  using namespace relief_detail;
  const Texture& texture = scene.textures[step.texture];
  const TextureSpace<F> space(scene, texture, surface);
  const Vec3<F> n = space.local_normal(normal);
  if (step.operation == Operation::kSolidBump) {
    const Vec3<F> slope =
        solid_gradient(scene, texture, space.to_local.point(surface.position), luminance(texel)) *
        step.factor;
    return space.world_normal(n - slope + n * dot(slope, n), normal);
  }
  const Vec3f &a = texture.to_x, &b = texture.to_y;
  const float scale = 1 / (a.x * b.y - a.y * b.x);
  const Vec3<F> right = space.to_local.vector(surface.dpdu * b.y - surface.dpdv * b.x) * scale;
  const Vec3<F> down = space.to_local.vector(surface.dpdv * a.x - surface.dpdu * a.y) * scale;
  if (step.operation == Operation::kTexelNormalMap) {
    const Vec3<F> m = texel * 2.f - all_three(F(1.f));
    return space.world_normal((normalize(right) * m.x + normalize(down) * m.y) * step.factor + n * m.z,
                              normal);
  }
  const Vec2<F> rise = texel_rises(scene, texture, surface.uv) * step.factor;
  const Vec3<F> tilted = cross(right + n * rise.x, down + n * rise.y);
  return space.world_normal(tilted * sign_of(dot(tilted, n)), normal);
}

}  // namespace lambent::kernel
