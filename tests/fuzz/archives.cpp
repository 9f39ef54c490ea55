#include "fuzz/archives.h"

#include <fmt/format.h>

#include <charconv>
#include <cstring>

#include "base/digest.h"
#include "support/bytes.h"

namespace lambent::testing {
namespace {

constexpr size_t kHeaderSize = 32;
constexpr std::string_view kMark = "\n@@";

struct Entry {
  uint32_t name_size, type;
  uint64_t offset, size, checksum;
};

struct Footer {
  uint64_t directory_size, archive_size, checksum;
  std::array<char, 8> magic{'\x89', 'L', 'A', 'M', 'B', 'E', 'N', 'T'};
};

template <class Record>
Record record_at(const std::string& bytes, size_t offset) {
  Record record{};
  bytes.copy(reinterpret_cast<char*>(&record), sizeof record, offset);
  return record;
}

}  // namespace

std::string unpacked(const std::string& archive) {
  const size_t end = archive.size() - sizeof(Footer);
  std::string text = archive.substr(0, kHeaderSize);
  for (size_t at = end - record_at<Footer>(archive, end).directory_size; at < end;) {
    const auto entry = record_at<Entry>(archive, at);
    at += sizeof entry;
    text += fmt::format("{}{} {}\n", kMark, entry.type, archive.substr(at, entry.name_size));
    text += archive.substr(entry.offset, entry.size);
    at += entry.name_size;
  }
  return text;
}

std::string packed(const std::string& sections) {
  std::string archive = sections.substr(0, kHeaderSize), directory;
  archive.resize(kHeaderSize);
  for (size_t at = sections.find(kMark); at != std::string::npos;) {
    const size_t title = at + kMark.size(), title_end = sections.find('\n', title);
    if (title_end == std::string::npos) break;
    at = sections.find(kMark, title_end + 1);
    uint32_t type = 0;
    const char* name = std::from_chars(&sections[title], &sections[title_end], type).ptr;
    if (*name == ' ') ++name;
    const std::string_view own_name(name, &sections[title_end]);
    const std::string data = sections.substr(title_end + 1, at - title_end - 1);
    directory += bytes_of(
        Entry{static_cast<uint32_t>(own_name.size()), type, archive.size(), data.size(), digest_of(data)[0]});
    directory += own_name;
    archive += data;
  }
  archive += directory;
  return resealed(archive + bytes_of(Footer{directory.size(), archive.size() + sizeof(Footer), 0}));
}

std::string resealed(std::string archive) {
  if (archive.size() < kHeaderSize + sizeof(Footer)) return archive;
  const size_t end = archive.size() - sizeof(Footer);
  auto footer = record_at<Footer>(archive, end);
  if (footer.directory_size > end) return archive;
  footer.checksum = digest_of(archive.substr(0, kHeaderSize) +
                              archive.substr(end - footer.directory_size, footer.directory_size))[0];
  return archive.replace(end, sizeof footer, bytes_of(footer));
}

}  // namespace lambent::testing
