#pragma once

#include <algorithm>
#include <bit>
#include <utility>

#include "math/lanes.h"

namespace lambent {

// Moves Width records of Words 32-bit words between rows in memory and one vector per word, with
// whole-row loads and shuffles in place of a gather per word. Taking the even and then the odd words
// of a block rotates the bits of each word's index by one, so log2(Chunk) rounds transpose it.
template <size_t Width, size_t Words>
class Transpose {
  static_assert(Words % 4 == 0, "pad the record to a multiple of four words");

 public:
  template <size_t First = 0>
  LM_INLINE static void load(const void* table, const uint32_t* rows, void* vectors) {
    constexpr size_t kChunk = chunk_at(First);
    const char* start = static_cast<const char*>(table) + 4 * First;
    Block<kChunk> block;
#pragma GCC unroll 16
    for (size_t i = 0; i < kChunk; ++i)
      block.at[i] = load_rows<kChunk, Width>(start, rows + i * Width / kChunk);
    block = shuffle<kChunk, false>(block, std::make_index_sequence<Width>());
#pragma GCC unroll 16
    for (size_t i = 0; i < kChunk; ++i) static_cast<Vector<Width>*>(vectors)[First + i] = block.at[i];
    if constexpr (First + kChunk < Words) load<First + kChunk>(table, rows, vectors);
  }

  template <size_t First = 0>
  LM_INLINE static void store(const void* vectors, void* rows) {
    constexpr size_t kChunk = chunk_at(First);
    Block<kChunk> block;
#pragma GCC unroll 16
    for (size_t i = 0; i < kChunk; ++i) block.at[i] = static_cast<const Vector<Width>*>(vectors)[First + i];
    block = shuffle<kChunk, true>(block, std::make_index_sequence<Width>());
#pragma GCC unroll 16
    for (size_t row = 0; row < Width; ++row) {
      memcpy(static_cast<char*>(rows) + 4 * (row * Words + First),
             reinterpret_cast<const char*>(&block) + 4 * row * kChunk, 4 * kChunk);
    }
    if constexpr (First + kChunk < Words) store<First + kChunk>(vectors, rows);
  }

 private:
  template <size_t N>
  using Vector __attribute__((vector_size(4 * N), may_alias)) = float;

  template <size_t Chunk>
  struct Block {
    Vector<Width> at[Chunk];  // NOLINT(modernize-avoid-c-arrays): std::array drops the attribute.
  };

  static constexpr size_t chunk_at(size_t first) { return std::bit_floor(std::min(Width, Words - first)); }

  template <size_t Chunk, size_t N>
  LM_INLINE static Vector<N> load_rows(const char* start, const uint32_t* rows) {
    if constexpr (N == Chunk) {
      Vector<N> row;
      memcpy(&row, start + 4 * Words * size_t{*rows}, sizeof row);
      return row;
    } else {
      return join(load_rows<Chunk, N / 2>(start, rows), load_rows<Chunk, N / 2>(start, rows + N / 2 / Chunk),
                  std::make_index_sequence<N>());
    }
  }

  template <class Half, size_t... I>
  LM_INLINE static auto join(Half a, Half b, std::index_sequence<I...> /*lanes*/) {
    return __builtin_shufflevector(a, b, I...);
  }

  template <size_t Chunk, bool Inverse, size_t... I>
  LM_INLINE static Block<Chunk> shuffle(Block<Chunk> block, std::index_sequence<I...> /*lanes*/) {
    constexpr int kRounds = std::countr_zero(Chunk);
#pragma GCC unroll 4
    for (int round = 0; round < kRounds; ++round) {
      const Block<Chunk> old = block;
#pragma GCC unroll 8
      for (size_t i = 0; i < Chunk / 2; ++i) {
        if constexpr (Inverse) {
          const auto a = old.at[i], b = old.at[i + Chunk / 2];
          block.at[2 * i] = __builtin_shufflevector(a, b, (I / 2 + I % 2 * Width)...);
          block.at[2 * i + 1] = __builtin_shufflevector(a, b, (Width / 2 + I / 2 + I % 2 * Width)...);
        } else {
          const auto a = old.at[2 * i], b = old.at[2 * i + 1];
          block.at[i] = __builtin_shufflevector(a, b, (2 * I)...);
          block.at[i + Chunk / 2] = __builtin_shufflevector(a, b, (2 * I + 1)...);
        }
      }
    }
    return block;
  }
};

}  // namespace lambent
