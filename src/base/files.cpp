#include "base/files.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/memory.h"
#include "base/text.h"

namespace lambent {
namespace {

namespace fs = std::filesystem;

std::string last_system_error() { return std::generic_category().message(errno); }

// The same for names that Windows or macOS takes for one: in any letter case, and with an accent as a part of
// its letter or after it.
std::string folded(const fs::path& name) {
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  UErrorCode status = U_ZERO_ERROR;
  if (const icu::Normalizer2* folder = icu::Normalizer2::getNFKCCasefoldInstance(status))
    folder->normalizeUTF8(0, name.string(), sink, nullptr, status);
  return status > U_ZERO_ERROR ? name.string() : result;
}

// The one entry of `folder` that is called `name` in any letter case, else `folder / name`.
fs::path entry_in_any_case(const fs::path& folder, const fs::path& name) {
  std::error_code failure;
  if (fs::exists(folder / name, failure)) return folder / name;
  const std::string wanted = folded(name);
  std::vector<fs::path> matches;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, failure)) {
    if (folded(entry.path().filename()) == wanted) matches.push_back(entry.path().filename());
  }
  return folder / (matches.size() == 1 ? matches.front() : name);
}

fs::path temporary_beside(const fs::path& file) {
  return file.parent_path() /
         fmt::format(".lambent-{}-{:x}{}", getpid(), fs::hash_value(file), file.extension().string());
}

}  // namespace

std::string read_file(const fs::path& file, const Location& cited_at) {
  std::error_code failure;
  const auto size = fs::file_size(file, failure);
  if (failure) throw Error(cited_at, "cannot read '{}': {}", file.string(), failure.message());
  std::string bytes;
  grow_large(bytes, size);
  std::ifstream stream(file, std::ios::binary);
  if (!stream.read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw Error(cited_at, "cannot read '{}': {}", file.string(), last_system_error());
  }
  return bytes;
}

fs::path find_file(const fs::path& folder, const std::string& name) {
  std::error_code failure;
  if (fs::exists(folder / name, failure)) return folder / name;
  std::string slashed = name;
  std::ranges::replace(slashed, '\\', '/');
  fs::path found = folder;
  for (const fs::path& part : fs::path(slashed)) found = entry_in_any_case(found, part);
  return fs::exists(found, failure) ? found : folder / name;
}

std::string lower_extension(const fs::path& file) { return lower_case(file.extension().string()); }

void check_writable(const fs::path& file) {
  std::error_code failure;
  if (fs::exists(file, failure) && !fs::is_regular_file(file, failure)) {
    throw Error("cannot write '{}': it is a folder or a device; name a file", file.string());
  }
  if (failure) throw Error("cannot write '{}': {}", file.string(), failure.message());
  const fs::path probe = temporary_beside(file);
  if (!std::ofstream(probe)) throw Error("cannot write '{}': {}", file.string(), last_system_error());
  fs::remove(probe, failure);
}

void write_atomically(const fs::path& file, const std::function<void(const fs::path&)>& write) {
  check_writable(file);
  const fs::path temporary = temporary_beside(file);
  std::error_code failure;
  try {
    write(temporary);
    fs::rename(temporary, file, failure);
    if (failure) throw Error("cannot write '{}': {}", file.string(), failure.message());
  } catch (...) {
    fs::remove(temporary, failure);
    throw;
  }
}

void write_file(const fs::path& file, std::string_view bytes) {
  write_atomically(file, [&](const fs::path& temporary) {
    std::ofstream stream(temporary, std::ios::binary);
    stream << bytes;
    stream.close();
    if (!stream) throw Error("cannot write '{}': {}", file.string(), last_system_error());
  });
}

}  // namespace lambent
