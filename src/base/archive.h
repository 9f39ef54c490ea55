#pragma once

// A file of named sections, each a list of numbers of one type with its own checksum. The layout, which is
// little-endian and will not change, is in docs/long-renders.md. A kind of file grows by new sections, which
// older readers pass over, and takes a new version only when they must not.

#include <array>
#include <bit>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "base/diagnostics.h"

namespace lambent {

static_assert(std::endian::native == std::endian::little, "archives hold numbers as they lie in memory");

struct ArchiveKind {
  std::string_view name;  // As a message calls it, in at most 20 bytes: "checkpoint".
  uint32_t version;       // The one that is written, and the newest that is read.
};

class ArchiveError : public Error {
 public:
  enum class Cause { kNotOurs, kDamaged, kNewer };  // Another kind of archive is not ours either.

  ArchiveError(Cause why, const std::string& text) : Error("{}", text), cause(why) {}

  Cause cause;
};

namespace archive_detail {

class File;

// The size of a number, plus 0x100 if it is signed and 0x200 if it is floating.
template <class Number>
  requires std::is_arithmetic_v<Number>
inline constexpr uint32_t kType = sizeof(Number) | (std::is_floating_point_v<Number> ? 0x200
                                                    : std::is_signed_v<Number>       ? 0x100
                                                                                     : 0);

// `count` items of `size` bytes, `stride` apart.
template <class Byte>
struct Items {
  Byte* first;
  size_t count, size, stride;
};

template <class Number, class Rows, class Member>
auto items_of(Rows& rows, Member member) {
  using Item = std::remove_reference_t<decltype(std::invoke(member, *std::data(rows)))>;
  using Byte = std::conditional_t<std::is_const_v<Item>, const std::byte, std::byte>;
  static_assert(std::is_trivially_copyable_v<Item> && sizeof(Item) % sizeof(Number) == 0);
  Item* first = std::empty(rows) ? nullptr : &std::invoke(member, *std::data(rows));
  return Items<Byte>{reinterpret_cast<Byte*>(first), std::size(rows), sizeof(Item), sizeof(*std::data(rows))};
}

struct Section {
  uint32_t type;
  uint64_t offset, bytes, checksum;
};

}  // namespace archive_detail

// Sections go straight to the file. Each function throws Error.
class ArchiveWriter {
 public:
  // The rows, or one member of each, which must be made of `Number` alone: add<float>("tints", colors), or
  // add<double>("light", pixels, &PixelSum::light). A struct of mixed members takes a section for each.
  template <class Number, std::ranges::contiguous_range Rows, class Member = std::identity>
  void add(std::string_view name, const Rows& rows, Member member = {}) {
    add_items(name, archive_detail::kType<Number>, archive_detail::items_of<Number>(rows, member));
  }
  template <class Number>
  void add_number(std::string_view name, Number number) {
    add<Number>(name, std::span<const Number>(&number, 1));
  }
  void add_text(std::string_view name, std::string_view text) { add<uint8_t>(name, text); }
  // They must hold no zero byte.
  void add_texts(std::string_view name, std::span<const std::string> texts);

 private:
  friend void write_archive(const std::filesystem::path&, const ArchiveKind&,
                            const std::function<void(ArchiveWriter&)>&,
                            const std::function<void(const std::filesystem::path&)>&);

  ArchiveWriter(archive_detail::File& file, const ArchiveKind& kind);
  void add_items(std::string_view name, uint32_t type, const archive_detail::Items<const std::byte>& items);
  void finish();

  archive_detail::File& file_;
  std::string index_;  // The header, and then the directory.
  uint64_t size_;
};

// `file` is whole and on the disk when this returns, and as it was if this throws Error or the process dies.
// If given, `cover` first writes a file of another format, such as an EXR, which the archive then follows.
void write_archive(const std::filesystem::path& file, const ArchiveKind& kind,
                   const std::function<void(ArchiveWriter&)>& fill,
                   const std::function<void(const std::filesystem::path& temporary)>& cover = {});

// Returns once a file that is already written would outlast a power cut. Throws Error.
void flush_to_disk(const std::filesystem::path& file);

// The name of the kind that the file claims to be, damaged or not; nothing if it is no archive.
std::optional<std::string> archive_kind_of(const std::filesystem::path& file);

// Each function throws ArchiveError, or Error if the system fails it. A section that is missing, or not of
// the type or size asked for, counts as damage. Nothing is allocated that the file's size does not vouch for.
class ArchiveReader {
 public:
  ArchiveReader(const std::filesystem::path& file, const ArchiveKind& kind);

  const std::filesystem::path& file() const { return path_; }
  uint32_t version() const { return version_; }
  bool has(std::string_view name) const { return sections_.contains(name); }

  // Checks all sections now; otherwise each is checked as it is read.
  void verify() const;

  // How many `Item` a section holds.
  template <class Item>
  size_t count(std::string_view name) const {
    return section(name).bytes / sizeof(Item);
  }
  // The opposite of ArchiveWriter::add. The section must fill the rows exactly.
  template <class Number, std::ranges::contiguous_range Rows, class Member = std::identity>
  void read_into(std::string_view name, Rows& rows, Member member = {}) const {
    read_items(name, archive_detail::kType<Number>, archive_detail::items_of<Number>(rows, member));
  }
  template <class Number, class Row = Number>
  std::vector<Row> read(std::string_view name) const {
    std::vector<Row> rows(count<Row>(name));
    read_into<Number>(name, rows);
    return rows;
  }
  template <class Number>
  Number number(std::string_view name) const {
    std::array<Number, 1> one{};
    read_into<Number>(name, one);
    return one[0];
  }
  std::string text(std::string_view name) const;
  std::vector<std::string> texts(std::string_view name) const;

  // For what the caller finds wrong, such as an index out of range.
  [[noreturn]] void fail(std::string_view what) const;

 private:
  const archive_detail::Section& section(std::string_view name) const;
  void read_directory(std::string_view directory, uint64_t start, uint64_t end);
  void read_items(std::string_view name, uint32_t type, const archive_detail::Items<std::byte>& items) const;

  std::filesystem::path path_;
  std::shared_ptr<const archive_detail::File> file_;
  uint32_t version_ = 0;
  std::map<std::string, archive_detail::Section, std::less<>> sections_;
};

}  // namespace lambent
