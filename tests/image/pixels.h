#pragma once

#include <gmock/gmock.h>

#include "base/diagnostics.h"
#include "image/image.h"

namespace lambent::testing {

using ::testing::HasSubstr;

inline ::testing::Matcher<Vec4f> is_pixel(const Vec4f& wanted, float tolerance = 1e-4f) {
  using ::testing::FloatNear;
  return ::testing::FieldsAre(FloatNear(wanted.x, tolerance), FloatNear(wanted.y, tolerance),
                              FloatNear(wanted.z, tolerance), FloatNear(wanted.w, tolerance));
}

inline auto refuses(const std::string& words) { return ::testing::ThrowsMessage<Error>(HasSubstr(words)); }

}  // namespace lambent::testing
