#pragma once

// All that differs between a GPU and the host, where a warp has one lane.

#include <atomic>
#include <bit>

#include "math/lanes.h"

namespace lambent::cuda {

// One of the threads that run a kernel. Their number is a multiple of the warp's width.
struct Thread {
  uint32_t index, count;
};

#ifdef __CUDA_ARCH__

#define LM_UNROLL _Pragma("unroll")
inline constexpr uint32_t kWarpWidth = 32;

LM_INLINE uint32_t count_bits(uint32_t bits) { return __popc(bits); }
LM_INLINE uint32_t highest_bit(uint32_t bits) { return 31 - __clz(bits); }
LM_INLINE uint32_t lane_index() { return threadIdx.x % kWarpWidth; }
template <class T>
LM_INLINE T add_atomically(T& counter, Same<T> amount) {
  return atomicAdd(&counter, amount);
}
LM_INLINE void add_atomically(uint64_t& counter, uint64_t amount) {
  atomicAdd(reinterpret_cast<unsigned long long*>(&counter), amount);
}

// Every lane of the warp must call these together.
LM_INLINE uint32_t lanes_where(bool condition) { return __ballot_sync(~0u, condition); }
LM_INLINE uint32_t lanes_sharing(uint32_t value) { return __match_any_sync(~0u, value); }
LM_INLINE uint32_t from_lane(uint32_t value, uint32_t lane) { return __shfl_sync(~0u, value, lane); }

// These round in the same way wherever they are used, since the compiler may not fuse them.
LM_INLINE float product(float a, float b) { return __fmul_rn(a, b); }
LM_INLINE float product_plus(float a, float b, float c) { return __fmaf_rn(a, b, c); }

// 32768 plus one byte of a word. Moving it into a mantissa is four times as fast as a conversion.
LM_INLINE float biased_byte(uint32_t word, uint32_t byte) {
  return __uint_as_float(__byte_perm(word, 0x47000000u, 0x7404u | byte << 4));
}

// Whether max(near, 0) <= min(far, reach). Floats that are not negative are ordered as integers are,
// and Hopper compares three of those at once.
LM_INLINE bool overlap(const float (&near)[3], const float (&far)[3], float reach) {
  const auto bits = [](float value) { return __float_as_int(value); };
  return __vimax3_s32_relu(bits(near[0]), bits(near[1]), bits(near[2])) <=
         ::min(__vimin3_s32(bits(far[0]), bits(far[1]), bits(far[2])), bits(reach));
}

#else

#define LM_UNROLL
inline constexpr uint32_t kWarpWidth = 1;

LM_INLINE uint32_t count_bits(uint32_t bits) { return std::popcount(bits); }
LM_INLINE uint32_t highest_bit(uint32_t bits) { return 31 - std::countl_zero(bits); }
LM_INLINE uint32_t lane_index() { return 0; }
template <class T>
LM_INLINE T add_atomically(T& counter, Same<T> amount) {
  return std::atomic_ref(counter).fetch_add(amount, std::memory_order_relaxed);
}

LM_INLINE uint32_t lanes_where(bool condition) { return condition ? 1 : 0; }
LM_INLINE uint32_t lanes_sharing(uint32_t /*value*/) { return 1; }
LM_INLINE uint32_t from_lane(uint32_t value, uint32_t /*lane*/) { return value; }

// The host compiles these with -ffp-contract=off.
LM_INLINE float product(float a, float b) { return a * b; }
LM_INLINE float product_plus(float a, float b, float c) { return a * b + c; }

LM_INLINE float biased_byte(uint32_t word, uint32_t byte) {
  return to_float(32768 + (word >> 8 * byte & 255));
}

LM_INLINE bool overlap(const float (&near)[3], const float (&far)[3], float reach) {
  return max(max(near[0], near[1]), max(near[2], 0.f)) <= min(min(far[0], far[1]), min(far[2], reach));
}

#endif

// Gives each of the `lanes` its own next value of their counter, with one atomic operation. Every lane of
// the warp must call it. Lanes that are not among their own `lanes` get nothing of use.
LM_INLINE uint32_t take_tickets(uint32_t* counter, uint32_t lanes) {
  const uint32_t leader = highest_bit(lanes | 1);
  const bool leads = lanes != 0 && lane_index() == leader;
  const uint32_t first = from_lane(leads ? add_atomically(*counter, count_bits(lanes)) : 0, leader);
  return first + count_bits(lanes & ((1u << lane_index()) - 1));
}

// Gives each lane the first of `count` consecutive values, with one atomic operation. Every lane of the warp
// must call it.
LM_INLINE uint32_t take_many_tickets(uint32_t* counter, uint32_t count) {
  uint32_t before = 0, total = 0;
  for (uint32_t other = 0; other < kWarpWidth; ++other) {
    if (other == lane_index()) before = total;
    total += from_lane(count, other);
  }
  return from_lane(lane_index() == 0 && total > 0 ? add_atomically(*counter, total) : 0, 0) + before;
}

// Shares the items from 0 up to `count` among the threads. Whole warps call visit(item, exists) together.
template <class Visit>
LM_INLINE void for_each_item(const Thread& thread, uint32_t count, Visit&& visit) {
  for (uint32_t item = thread.index; item - lane_index() < count; item += thread.count) {
    visit(item, item < count);
  }
}

}  // namespace lambent::cuda
