#pragma once

// The vocabulary of math/lanes.h for the widest vector unit that the compiler's flags allow. This is
// the one header that names xsimd, and nvcc never sees it.

#include <bit>
#include <concepts>
#include <xsimd/xsimd.hpp>

#include "math/lanes.h"
#include "math/transpose.h"

namespace lambent {

// xsimd has one mask type per element type and converts nothing by itself. These wrappers give lanes
// the rules of bool, uint32_t and float, so that one text compiles for both.
// NOLINTBEGIN(google-explicit-constructor)
struct WideMask {
  xsimd::batch_bool<float> batch;

  WideMask() = default;
  LM_INLINE WideMask(std::same_as<bool> auto value) : batch(value) {}
  LM_INLINE WideMask(const xsimd::batch_bool<float>& value) : batch(value) {}
  LM_INLINE WideMask(const xsimd::batch_bool<uint32_t>& value)
      : batch(xsimd::batch_bool_cast<float>(value)) {}
};

struct WideUint {
  xsimd::batch<uint32_t> batch;

  WideUint() = default;
  LM_INLINE WideUint(std::same_as<uint32_t> auto value) : batch(value) {}
  LM_INLINE WideUint(const xsimd::batch<uint32_t>& value) : batch(value) {}
};

struct WideFloat {
  xsimd::batch<float> batch;

  WideFloat() = default;
  LM_INLINE WideFloat(std::same_as<float> auto value) : batch(value) {}
  LM_INLINE WideFloat(const xsimd::batch<float>& value) : batch(value) {}
};
// NOLINTEND(google-explicit-constructor)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define LM_OPERATOR(Result, Type, op) \
  LM_INLINE Result operator op(Type a, Type b) { return a.batch op b.batch; }
#define LM_ARITHMETIC(Type, op) \
  LM_OPERATOR(Type, Type, op)   \
  LM_INLINE Type& operator op## = (Type & a, Type b) { return a = a op b; }
#define LM_NUMBER(Type)           \
  LM_ARITHMETIC(Type, +)          \
  LM_ARITHMETIC(Type, -)          \
  LM_ARITHMETIC(Type, *)          \
  LM_OPERATOR(WideMask, Type, ==) \
  LM_OPERATOR(WideMask, Type, !=) \
  LM_OPERATOR(WideMask, Type, <)  \
  LM_OPERATOR(WideMask, Type, <=) \
  LM_OPERATOR(WideMask, Type, >)  \
  LM_OPERATOR(WideMask, Type, >=)
#define LM_FUNCTION(name) \
  LM_INLINE WideFloat name(WideFloat x) { return xsimd::name(x.batch); }

LM_NUMBER(WideFloat)
LM_NUMBER(WideUint)
LM_ARITHMETIC(WideFloat, /)
LM_ARITHMETIC(WideUint, &)
LM_ARITHMETIC(WideUint, |)
LM_ARITHMETIC(WideUint, ^)
LM_OPERATOR(WideMask, WideMask, &&)
LM_OPERATOR(WideMask, WideMask, ||)
LM_OPERATOR(WideMask, WideMask, !=)
LM_FUNCTION(abs)
LM_FUNCTION(floor)
LM_FUNCTION(sqrt)

#undef LM_FUNCTION
#undef LM_NUMBER
#undef LM_ARITHMETIC
#undef LM_OPERATOR
// NOLINTEND(bugprone-macro-parentheses)

LM_INLINE WideMask operator!(WideMask a) { return !a.batch; }
LM_INLINE WideFloat operator-(WideFloat a) { return -a.batch; }
LM_INLINE WideUint operator<<(WideUint a, int bits) { return a.batch << bits; }
LM_INLINE WideUint operator>>(WideUint a, int bits) { return a.batch >> bits; }
LM_INLINE WideUint operator>>(WideUint a, WideUint bits) { return a.batch >> bits.batch; }

LM_KERNEL WideFloat acos(WideFloat x) { return xsimd::acos(x.batch); }
LM_KERNEL WideFloat atan2(WideFloat y, WideFloat x) { return xsimd::atan2(y.batch, x.batch); }
LM_KERNEL WideFloat exp(WideFloat x) { return xsimd::exp(x.batch); }
LM_KERNEL WideFloat log(WideFloat x) { return xsimd::log(x.batch); }
LM_INLINE WideFloat copysign(WideFloat a, WideFloat b) { return xsimd::copysign(a.batch, b.batch); }

LM_INLINE WideFloat select(WideMask mask, WideFloat a, WideFloat b) {
  return xsimd::select(mask.batch, a.batch, b.batch);
}
LM_INLINE WideUint select(WideMask mask, WideUint a, WideUint b) {
  return xsimd::select(xsimd::batch_bool_cast<uint32_t>(mask.batch), a.batch, b.batch);
}
// Written out because xsimd leaves NaN unspecified; each compiles to one instruction on x86.
LM_INLINE WideFloat min(WideFloat a, WideFloat b) {
  return xsimd::batch<float>(a.batch.data < b.batch.data ? a.batch.data : b.batch.data);
}
LM_INLINE WideFloat max(WideFloat a, WideFloat b) {
  return xsimd::batch<float>(a.batch.data > b.batch.data ? a.batch.data : b.batch.data);
}
LM_INLINE WideUint min(WideUint a, WideUint b) { return xsimd::min(a.batch, b.batch); }
LM_INLINE WideUint max(WideUint a, WideUint b) { return xsimd::max(a.batch, b.batch); }

#ifdef __AVX512F__
// The least lane's value in every lane.
LM_INLINE WideUint least(WideUint x) {
  const auto fold = [&]<int... I>(std::integer_sequence<int, I...> /*lanes*/, auto distance) {
    const auto words = std::bit_cast<__v16su>(x);
    x = min(x, std::bit_cast<WideUint>(__builtin_shufflevector(words, words, (I ^ distance)...)));
  };
  constexpr auto kLanes = std::make_integer_sequence<int, 16>();
  fold(kLanes, std::integral_constant<int, 8>());
  fold(kLanes, std::integral_constant<int, 4>());
  fold(kLanes, std::integral_constant<int, 2>());
  fold(kLanes, std::integral_constant<int, 1>());
  return x;
}
// Lane i gets the least lane of row(i).
template <class Row>
LM_INLINE WideUint least_of_each(Row&& row) {
  const auto two = [&](int i) __attribute__((always_inline)) {
    const __m512i a = row(i).batch, b = row(i + 1).batch;
    return _mm512_min_epu32(_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b));
  };
  const auto four = [&](int i) __attribute__((always_inline)) {
    const __m512i a = two(i), b = two(i + 2);
    return _mm512_min_epu32(_mm512_unpacklo_epi64(a, b), _mm512_unpackhi_epi64(a, b));
  };
  const auto join = [](__m512i a, __m512i b) {
    return _mm512_min_epu32(_mm512_shuffle_i32x4(a, b, 0x88), _mm512_shuffle_i32x4(a, b, 0xdd));
  };
  return xsimd::batch<uint32_t>(join(join(four(0), four(4)), join(four(8), four(12))));
}
// Writes the lanes of `mask` side by side, and anything to the rest of a vector's length. On Zen 5, xsimd's
// form, which zeroes the rest, waits for the last value of its register.
LM_INLINE void store_packed(uint32_t* to, WideUint x, WideMask mask) {
  _mm512_storeu_si512(to, _mm512_mask_compress_epi32(x.batch, mask.batch.data, x.batch));
}
#endif

LM_INLINE bool any(WideMask mask) { return xsimd::any(mask.batch); }
LM_INLINE bool all(WideMask mask) { return xsimd::all(mask.batch); }
LM_INLINE uint32_t lane_bits(WideMask mask) { return static_cast<uint32_t>(mask.batch.mask()); }

LM_INLINE WideFloat to_float(WideUint value) {
  return xsimd::to_float(xsimd::bitwise_cast<int32_t>(value.batch));
}
LM_INLINE WideUint to_uint(WideFloat value) {
  return xsimd::bitwise_cast<uint32_t>(xsimd::to_int(value.batch));
}
LM_INLINE WideUint bits_of(WideFloat value) { return xsimd::bitwise_cast<uint32_t>(value.batch); }
LM_INLINE WideFloat float_from_bits(WideUint bits) { return xsimd::bitwise_cast<float>(bits.batch); }

LM_INLINE float lane(const WideFloat& value, uint32_t index) { return value.batch.data[index]; }
LM_INLINE uint32_t lane(const WideUint& value, uint32_t index) {
  uint32_t word = 0;
  memcpy(&word, reinterpret_cast<const char*>(&value) + sizeof word * index, sizeof word);
  return word;
}
LM_INLINE WideFloat gather(const float* table, WideUint index) {
  return xsimd::batch<float>::gather(table, index.batch);
}
LM_INLINE WideUint gather(const uint32_t* table, WideUint index) {
  return xsimd::batch<uint32_t>::gather(table, index.batch);
}

template <class Visit>
LM_INLINE void for_each_distinct(WideUint ids, WideMask active, Visit&& visit) {
  while (const uint32_t left = lane_bits(active)) {
    const uint32_t id = lane(ids, lowest_bit(left));
    const WideMask same = active && ids == id;
    visit(id, same);
    active = active && !same;
  }
}

template <class Visit>
LM_INLINE void for_each_lane(WideMask active, Visit&& visit) {
  for (uint32_t left = lane_bits(active); left != 0; left &= left - 1) {
    visit(lowest_bit(left));
  }
}

template <>
struct Lanes<WideFloat> {
  using Uint = WideUint;
  using Mask = WideMask;
  static constexpr uint32_t kWidth = xsimd::batch<float>::size;

  LM_INLINE static WideFloat load_floats(const float* from) {
    return xsimd::batch<float>::load_unaligned(from);
  }

  template <template <class> class Record>
  LM_INLINE static Record<WideFloat> fetch(const Record<float>* table, WideUint index) {
    static_assert(sizeof(Record<WideFloat>) == kWidth * sizeof(Record<float>));
    std::array<uint32_t, kWidth> rows;
    index.batch.store_unaligned(rows.data());
    asm("" : "+m"(rows));  // Else each is extracted from the vector, which takes the shuffle units.
    Record<WideFloat> record;
    Transpose<kWidth, sizeof(Record<float>) / 4>::load(table, rows.data(), &record);
    return record;
  }
  template <template <class> class Record>
  LM_INLINE static Record<WideFloat> broadcast(const Record<float>& row) {
    constexpr size_t kWords = sizeof row / 4;
    const auto words = std::bit_cast<std::array<float, kWords>>(row);
    std::array<WideFloat, kWords> wide;
#pragma GCC unroll 32
    for (size_t i = 0; i < kWords; ++i) wide[i] = words[i];
    return std::bit_cast<Record<WideFloat>>(wide);
  }
  template <template <class> class Record>
  LM_INLINE static void put(Record<float>* rows, const Record<WideFloat>& record) {
    Transpose<kWidth, sizeof(Record<float>) / 4>::store(&record, rows);
  }
  LM_INLINE static WideUint load(const uint32_t* words) {
    return xsimd::batch<uint32_t>::load_unaligned(words);
  }
  LM_INLINE static WideMask mask_from_bits(uint32_t bits) {
    return xsimd::batch_bool<float>::from_mask(bits & ((1u << kWidth) - 1));
  }
  LM_INLINE static void add_where(float* sums, uint32_t bits, float value) {
    const WideFloat before = load_floats(sums);
    select(mask_from_bits(bits), before + value, before).batch.store_unaligned(sums);
  }
  LM_INLINE static WideUint lane_numbers() {
    constexpr std::array<uint32_t, 16> kNumbers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load(kNumbers.data());
  }
};

}  // namespace lambent
