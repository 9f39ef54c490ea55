#pragma once

// What light samples report to the light cache. Both are whole numbers, so that the order of the additions
// does not matter.

#include <cstdint>

namespace lambent::kernel {

// The samples of one bin in this iteration.
struct LightTally {
  static constexpr int kTriesShift = 40;
  static constexpr float kMassUnit = 0x1p16f, kSquaresUnit = 0x1p20f;

  // Their number; and below it their *mass*, which is how many there would have been without learning.
  uint64_t tries_and_mass;
  uint64_t squares;  // Of what they brought, over the dark level.
};

// For a slot, by cells that have no row of their own.
struct SlotClaim {
  uint32_t count;
  uint32_t entry;  // The greatest of theirs, with the row that it uses meanwhile.
};

}  // namespace lambent::kernel
