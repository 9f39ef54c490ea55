#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace lambent {

// XXH3's 128 bits, low half first. It tells accidents apart, and is no defence against a forger.
using Digest = std::array<uint64_t, 2>;

Digest digest_of(std::span<const std::byte> bytes);
inline Digest digest_of(std::string_view text) { return digest_of(std::as_bytes(std::span(text))); }

// 32 hexadecimal digits.
std::string to_string(const Digest& digest);

// Of the file's bytes. Throws Error.
Digest digest_of_file(const std::filesystem::path& file);

// For bytes that come in pieces. It gives the digest of them all, end to end.
class Digester {
 public:
  Digester();
  ~Digester();
  Digester(const Digester&) = delete;
  Digester& operator=(const Digester&) = delete;

  void add(std::span<const std::byte> bytes);
  Digest digest() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lambent
