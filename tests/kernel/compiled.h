#pragma once

#include <gtest/gtest.h>

#include "compile/compile.h"

namespace lambent::testing {

inline kernel::FlatScene compiled(Scene scene) {
  scene.cameras.emplace_back();
  Warnings warnings;
  return compile(scene, warnings);
}

// Adds an object that has a material of its own.
inline Object& add_object(Scene& scene, Shape shape, const Material& material) {
  Object& object = scene.objects.emplace_back();
  object.shape = shape;
  object.material = static_cast<uint32_t>(scene.materials.size());
  scene.materials.push_back(material);
  return object;
}

inline ::testing::AssertionResult is_close(const Color& a, const Color& b, float relative) {
  if (length(a - b) <= relative * length(b) + 1e-7f) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << a.x << ' ' << a.y << ' ' << a.z << " is not " << b.x << ' ' << b.y << ' ' << b.z;
}
inline ::testing::AssertionResult is_close(float a, float b, float relative) {
  return is_close(all_three(a), all_three(b), relative);
}

}  // namespace lambent::testing
