#pragma once

#include <span>

#include "image/packed.h"
#include "kernel/types/material.h"

namespace lambent::compiler {

// An image as the kernel is to hold it. It has words or floats.
struct Texels {
  kernel::Texture format;  // With no more set than apply_format reads.
  std::span<const uint32_t> words;
  std::span<const Vec4f> floats;
};

Texels texels_of(const TextureImage& image);
Texels texels_of(const PackedImage& image);

void apply_format(const kernel::Texture& format, kernel::Texture& texture);

// NaN becomes 0, as does what is negative if it `emits`, and infinity (a sun that overflowed half floats) the
// greatest finite value. Returns how many texels changed.
size_t repair(std::span<Vec4f> texels, bool emits);

}  // namespace lambent::compiler
