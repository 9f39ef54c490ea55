#include "base/archive.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "base/digest.h"
#include "base/files.h"

namespace lambent {

namespace fs = std::filesystem;

namespace archive_detail {

// An open file. Its errors name `known_as`, since the user has never heard of a temporary.
class File {
 public:
  File(const fs::path& path, int flags, fs::path known_as)
      : known_as_(std::move(known_as)),
        verb_((flags & O_ACCMODE) == O_RDONLY ? "read" : "write"),
        descriptor_(open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, 0666)) {
    if (descriptor_ < 0) fail();
  }
  ~File() { close(descriptor_); }
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  uint64_t size() const { return std::max<off_t>(lseek(descriptor_, 0, SEEK_END), 0); }

  // False only if another process holds it. The lock ends with its process, however that ends.
  bool lock() const { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

  void append(std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
      const ssize_t done = write(descriptor_, bytes.data(), bytes.size());
      if (done < 0 && errno != EINTR) fail();
      bytes = bytes.subspan(std::max<ssize_t>(done, 0));
    }
  }

  void read(uint64_t offset, std::span<std::byte> bytes) const {
    for (size_t at = 0; at < bytes.size();) {
      const ssize_t done = pread(descriptor_, &bytes[at], bytes.size() - at, static_cast<off_t>(offset + at));
      if (done == 0) throw Error("cannot read '{}': it has become shorter", known_as_.string());
      if (done < 0 && errno != EINTR) fail();
      at += std::max<ssize_t>(done, 0);
    }
  }

  std::string read(uint64_t offset, size_t count) const {
    std::string bytes(count, '\0');
    read(offset, std::as_writable_bytes(std::span(bytes)));
    return bytes;
  }

  // Some file systems have nothing to flush, and say EINVAL.
  void flush() const {
    if (fsync(descriptor_) != 0 && errno != EINVAL) fail();
  }

 private:
  [[noreturn]] void fail() const {
    throw Error("cannot {} '{}': {}", verb_, known_as_.string(), std::generic_category().message(errno));
  }

  fs::path known_as_;
  const char* verb_;
  int descriptor_;
};

}  // namespace archive_detail

namespace {

using archive_detail::File;
using archive_detail::Section;
using Cause = ArchiveError::Cause;

constexpr std::string_view kMagic = "\x89LAMBENT";
constexpr size_t kLongestKind = 20;
constexpr size_t kHeaderSize = kMagic.size() + kLongestKind + sizeof(uint32_t);
constexpr size_t kFooterSize = 3 * sizeof(uint64_t) + kMagic.size();
constexpr size_t kEntrySize = 2 * sizeof(uint32_t) + 3 * sizeof(uint64_t);  // Less its name.
// A piece is still in the cache when it is summed.
constexpr size_t kPieceSize = size_t{1} << 18;

std::span<const std::byte> bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

template <class Number>
void put(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

template <class Number>
Number take(std::string_view& bytes) {
  Number number{};
  bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
  bytes.remove_prefix(sizeof number);
  return number;
}

std::string kind_in(std::string_view header) {
  std::string kind(header.substr(std::min(kMagic.size(), header.size()), kLongestKind));
  kind.erase(std::ranges::find_if(kind, [](char c) { return c < ' ' || c > '~'; }), kind.end());
  return kind;
}

struct Footer {
  uint64_t directory_size, archive_size, checksum;
};

// Nothing unless it is there, and its sizes fit the file.
std::optional<Footer> read_footer(const File& file) {
  const uint64_t size = file.size();
  if (size < kHeaderSize + kFooterSize) return {};
  const std::string bytes = file.read(size - kFooterSize, kFooterSize);
  std::string_view rest = bytes;
  const Footer footer{take<uint64_t>(rest), take<uint64_t>(rest), take<uint64_t>(rest)};
  const bool fits = footer.archive_size <= size && footer.archive_size >= kHeaderSize + kFooterSize &&
                    footer.directory_size <= footer.archive_size - kHeaderSize - kFooterSize;
  return rest == kMagic && fits ? std::optional(footer) : std::nullopt;
}

// As much of it as there is. Empty if neither end of the file is an archive's.
std::string read_header(const File& file, const std::optional<Footer>& footer) {
  if (footer) return file.read(file.size() - footer->archive_size, kHeaderSize);
  const std::string start = file.read(0, std::min<uint64_t>(file.size(), kHeaderSize));
  return start.starts_with(kMagic) ? start : "";
}

fs::path folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

// The temporaries of writers that were killed differ from `temporary` in the process's number alone. Each may
// be as large as the file, and there is no other time at which to find them.
void remove_leftovers(const fs::path& temporary) {
  const std::string own = temporary.filename().string();
  const size_t number = own.find('-') + 1;
  const std::string start = own.substr(0, number), end = own.substr(own.find('-', number));
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_of(temporary), ignored)) {
    const std::string name = entry.path().filename().string();
    if (name == own || !name.starts_with(start) || !name.ends_with(end)) continue;
    try {
      if (File(entry, O_WRONLY, entry).lock()) fs::remove(entry, ignored);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it has gone, or is another user's.
    }
  }
}

}  // namespace

ArchiveWriter::ArchiveWriter(File& file, const ArchiveKind& kind) : file_(file), size_(kHeaderSize) {
  index_ = fmt::format("{}{}", kMagic, kind.name);
  index_.resize(kMagic.size() + kLongestKind);
  put(index_, kind.version);
  file_.append(bytes_of(index_));
}

void ArchiveWriter::add_items(std::string_view name, uint32_t type,
                              const archive_detail::Items<const std::byte>& items) {
  const size_t step = std::max<size_t>(kPieceSize / items.size, 1);
  std::vector<std::byte> packed(items.size == items.stride ? 0 : step * items.size);
  Digester digester;
  for (size_t first = 0; first < items.count; first += step) {
    const size_t count = std::min(step, items.count - first);
    const std::byte* source = items.first + first * items.stride;
    for (size_t i = 0; !packed.empty() && i < count; ++i)
      std::memcpy(&packed[i * items.size], source + i * items.stride, items.size);
    const std::span piece(packed.empty() ? source : packed.data(), count * items.size);
    digester.add(piece);
    file_.append(piece);
  }
  put(index_, static_cast<uint32_t>(name.size()));
  put(index_, type);
  put(index_, size_);
  put<uint64_t>(index_, items.count * items.size);
  put(index_, digester.digest()[0]);
  index_ += name;
  size_ += items.count * items.size;
}

void ArchiveWriter::add_texts(std::string_view name, std::span<const std::string> texts) {
  std::string joined;
  for (const std::string& text : texts) (joined += text) += '\0';
  add_text(name, joined);
}

void ArchiveWriter::finish() {
  const uint64_t directory_size = index_.size() - kHeaderSize, checksum = digest_of(index_)[0];
  put(index_, directory_size);
  put<uint64_t>(index_, size_ + directory_size + kFooterSize);
  put(index_, checksum);
  index_ += kMagic;
  file_.append(bytes_of(index_).subspan(kHeaderSize));
  file_.flush();
}

void write_archive(const fs::path& file, const ArchiveKind& kind,
                   const std::function<void(ArchiveWriter&)>& fill,
                   const std::function<void(const fs::path&)>& cover) {
  std::optional<File> output;  // Locked until it has its name.
  write_atomically(file, [&](const fs::path& temporary) {
    remove_leftovers(temporary);
    if (cover) cover(temporary);
    output.emplace(temporary, O_WRONLY | O_CREAT | (cover ? O_APPEND : O_TRUNC), file).lock();
    ArchiveWriter writer(*output, kind);
    fill(writer);
    writer.finish();
  });
  flush_to_disk(file);
}

void flush_to_disk(const fs::path& file) {
  // A name is on the disk only once its folder is.
  for (const fs::path& each : {file, folder_of(file)}) {
    if (access(each.c_str(), R_OK) == 0) File(each, O_RDONLY, each).flush();
  }
}

std::optional<std::string> archive_kind_of(const fs::path& file) {
  std::error_code failure;
  if (!fs::is_regular_file(file, failure) || access(file.c_str(), R_OK) != 0) return {};
  const File input(file, O_RDONLY, file);
  const std::string header = read_header(input, read_footer(input));
  return header.empty() ? std::nullopt : std::optional(kind_in(header));
}

ArchiveReader::ArchiveReader(const fs::path& file, const ArchiveKind& kind)
    : path_(file), file_(std::make_shared<const File>(file, O_RDONLY, file)) {
  const bool is_regular = fs::is_regular_file(file);
  const std::optional<Footer> footer = is_regular ? read_footer(*file_) : std::nullopt;
  const std::string header = is_regular ? read_header(*file_, footer) : "";
  if (header.empty())
    throw ArchiveError(Cause::kNotOurs,
                       fmt::format("'{}' is not a {} of Lambent's", file.string(), kind.name));
  if (!footer) fail("it is cut short, or its end is changed");

  const uint64_t end = file_->size() - kFooterSize - footer->directory_size;
  const std::string directory = file_->read(end, footer->directory_size);
  if (digest_of(header + directory)[0] != footer->checksum) fail("its directory fails its checksum");
  if (kind_in(header) != kind.name) {
    throw ArchiveError(Cause::kNotOurs,
                       fmt::format("'{}' is a {}, not a {}", file.string(), kind_in(header), kind.name));
  }
  std::memcpy(&version_, &header[kHeaderSize - sizeof version_], sizeof version_);
  if (version_ > kind.version) {
    throw ArchiveError(
        Cause::kNewer,
        fmt::format("'{}' is a {} of version {}, from a newer Lambent; this one reads up to {}",
                    file.string(), kind.name, version_, kind.version));
  }
  read_directory(directory, file_->size() - footer->archive_size, end);
}

void ArchiveReader::read_directory(std::string_view directory, uint64_t start, uint64_t end) {
  // Sections lie end to end, so that no byte is unchecked and none is read twice.
  uint64_t next = start + kHeaderSize;
  while (directory.size() >= kEntrySize) {
    const auto name_size = take<uint32_t>(directory);
    const Section entry{take<uint32_t>(directory), start + take<uint64_t>(directory),
                        take<uint64_t>(directory), take<uint64_t>(directory)};
    if (name_size > directory.size() || entry.offset != next || entry.bytes > end - next ||
        !sections_.emplace(directory.substr(0, name_size), entry).second)
      fail("its directory does not fit it");
    directory.remove_prefix(name_size);
    next += entry.bytes;
  }
  if (!directory.empty() || next != end) fail("its directory does not fit it");
}

void ArchiveReader::fail(std::string_view what) const {
  throw ArchiveError(Cause::kDamaged, fmt::format("'{}' is damaged: {}", path_.string(), what));
}

const Section& ArchiveReader::section(std::string_view name) const {
  const auto found = sections_.find(name);
  if (found == sections_.end()) fail(fmt::format("it lacks the section '{}'", name));
  return found->second;
}

void ArchiveReader::read_items(std::string_view name, uint32_t type,
                               const archive_detail::Items<std::byte>& items) const {
  const Section& stored = section(name);
  if (stored.type != type || stored.bytes != items.count * items.size)
    fail(fmt::format("the section '{}' has the wrong type or size", name));
  const size_t step = std::max<size_t>(kPieceSize / items.size, 1);
  std::vector<std::byte> packed(items.size == items.stride ? 0 : step * items.size);
  Digester digester;
  for (size_t first = 0; first < items.count; first += step) {
    const size_t count = std::min(step, items.count - first);
    std::byte* target = items.first + first * items.stride;
    const std::span piece(packed.empty() ? target : packed.data(), count * items.size);
    file_->read(stored.offset + first * items.size, piece);
    digester.add(piece);
    for (size_t i = 0; !packed.empty() && items.stride > 0 && i < count; ++i)
      std::memcpy(target + i * items.stride, &packed[i * items.size], items.size);
  }
  if (digester.digest()[0] != stored.checksum) fail(fmt::format("the section '{}' fails its checksum", name));
}

void ArchiveReader::verify() const {
  // With no stride, the bytes are summed and go nowhere.
  for (const auto& [name, stored] : sections_) read_items(name, stored.type, {nullptr, stored.bytes, 1, 0});
}

std::string ArchiveReader::text(std::string_view name) const {
  std::string text(count<char>(name), '\0');
  read_into<uint8_t>(name, text);
  return text;
}

std::vector<std::string> ArchiveReader::texts(std::string_view name) const {
  const std::string joined = text(name);
  std::vector<std::string> texts;
  for (size_t start = 0; start < joined.size(); start += texts.back().size() + 1)
    texts.emplace_back(joined.c_str() + start);
  return texts;
}

}  // namespace lambent
