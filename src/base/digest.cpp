#include "base/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cerrno>
#include <fstream>
#include <system_error>
#include <vector>

#include "base/diagnostics.h"

namespace lambent {

struct Digester::State {
  XXH3_state_t hash;
};

Digester::Digester() : state_(std::make_unique<State>()) { XXH3_128bits_reset(&state_->hash); }
Digester::~Digester() = default;

void Digester::add(std::span<const std::byte> bytes) {
  XXH3_128bits_update(&state_->hash, bytes.data(), bytes.size());
}

Digest Digester::digest() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(&state_->hash);
  return {hash.low64, hash.high64};
}

Digest digest_of(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

std::string to_string(const Digest& digest) { return fmt::format("{:016x}{:016x}", digest[0], digest[1]); }

Digest digest_of_file(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::vector<char> piece(size_t{1} << 18);
  Digester digester;
  while (stream) {
    stream.read(piece.data(), std::ssize(piece));
    digester.add(std::as_bytes(std::span(piece).first(stream.gcount())));
  }
  if (!stream.eof())
    throw Error("cannot read '{}': {}", file.string(), std::generic_category().message(errno));
  return digester.digest();
}

}  // namespace lambent
