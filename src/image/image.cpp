#include "image/image.h"

#include "base/memory.h"

namespace lambent {

Image::Image(uint32_t columns, uint32_t rows, const Vec4f& fill) : width(columns), height(rows) {
  grow_large(pixels, size_t{columns} * rows, fill);
}

}  // namespace lambent
