#include "image/ids.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>

#include "base/diagnostics.h"

namespace lambent {
namespace {

// Appleby's MurmurHash3_x86_32 with a seed of 0.
uint32_t murmur3(std::string_view bytes) {
  uint32_t hash = 0;
  for (size_t at = 0; at < bytes.size(); at += 4) {
    const std::string_view block = bytes.substr(at, 4);
    uint32_t word = 0;
    for (size_t i = 0; i < block.size(); ++i) word |= uint32_t{static_cast<uint8_t>(block[i])} << (8 * i);
    hash ^= std::rotl(word * 0xcc9e2d51u, 15) * 0x1b873593u;
    if (block.size() == 4) hash = std::rotl(hash, 13) * 5 + 0xe6546b64u;
  }
  hash ^= static_cast<uint32_t>(bytes.size());
  hash = (hash ^ hash >> 16) * 0x85ebca6bu;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35u;
  return hash ^ hash >> 16;
}

}  // namespace

float cryptomatte_id(std::string_view name) {
  uint32_t bits = murmur3(name);
  // Compositors would not keep the bits of a denormal, an infinity or a NaN.
  const uint32_t exponent = bits >> 23 & 0xff;
  if (exponent == 0 || exponent == 0xff) bits ^= 1u << 23;
  return std::bit_cast<float>(bits);
}

std::vector<float> integer_ids(std::span<const std::string> names) {
  constexpr uint32_t kLastId = (1u << 24) - 1;
  constexpr size_t kMostNames = 15'000'000;  // Nearer to kLastId, the search for a free id grows long.
  if (names.size() > kMostNames) {
    throw Error("{} names are past the limit of {} for integer ids; use Cryptomatte", names.size(),
                kMostNames);
  }
  std::vector<float> ids(names.size());
  std::vector<bool> taken(kLastId + 1);
  const auto claim = [&](size_t index, uint32_t id) {
    if (taken[id]) return false;
    taken[id] = true;
    ids[index] = static_cast<float>(id);
    return true;
  };
  const auto own_id = [&](size_t index) { return murmur3(names[index]) % kLastId + 1; };

  // The alphabet settles who keeps a shared id, and those who move take no one's own.
  std::vector<size_t> waiting(names.size());
  std::iota(waiting.begin(), waiting.end(), size_t{0});
  std::ranges::sort(waiting, {}, [&](size_t index) -> const std::string& { return names[index]; });
  std::vector<size_t> displaced;
  for (const size_t index : waiting) {
    if (!claim(index, own_id(index))) displaced.push_back(index);
  }
  for (const size_t index : displaced) {
    uint32_t id = own_id(index);
    while (!claim(index, id)) id = id % kLastId + 1;
  }
  return ids;
}

}  // namespace lambent
