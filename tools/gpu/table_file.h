#pragma once

// Files of plain tables, as they lie in memory. They are for programs from one build to exchange.

#include <filesystem>
#include <fstream>

#include "backends/cuda/bvh/bvh.h"
#include "base/diagnostics.h"
#include "kernel/types/scene.h"

namespace lambent::tools {

struct TableHeader {
  uint64_t row_bytes, rows;
};

class TableWriter {
 public:
  explicit TableWriter(const std::filesystem::path& file) : file_(file), stream_(file, std::ios::binary) {}

  template <class Row>
  void operator()(const std::vector<Row>& rows) {
    static_assert(std::is_trivially_copyable_v<Row>);
    const TableHeader header{sizeof(Row), rows.size()};
    stream_.write(reinterpret_cast<const char*>(&header), sizeof header);
    stream_.write(reinterpret_cast<const char*>(rows.data()), std::ssize(rows) * sizeof(Row));
    if (!stream_.flush()) throw Error("cannot write {}", file_.string());
  }

 private:
  std::filesystem::path file_;
  std::ofstream stream_;
};

class TableReader {
 public:
  explicit TableReader(const std::filesystem::path& file)
      : file_(file), bytes_(std::filesystem::file_size(file)), stream_(file, std::ios::binary) {}

  template <class Row>
  void operator()(std::vector<Row>& rows) {
    TableHeader header{};
    stream_.read(reinterpret_cast<char*>(&header), sizeof header);
    if (header.row_bytes != sizeof(Row) || header.rows > bytes_ / sizeof(Row)) refuse();
    rows.resize(header.rows);
    if (!stream_.read(reinterpret_cast<char*>(rows.data()), std::ssize(rows) * sizeof(Row))) refuse();
  }

  [[noreturn]] void refuse() const {
    throw Error("{} is cut short or comes from another build; make it again", file_.string());
  }

 private:
  std::filesystem::path file_;
  uint64_t bytes_;
  std::ifstream stream_;
};

// A compiled scene with its hierarchy.
struct Pack {
  kernel::FlatScene scene;
  cuda::Bvh bvh;

  void save(const std::filesystem::path& file) {
    TableWriter write(file);
    write(std::vector<kernel::Constants>{scene});
    for_each_table(write);
  }

  void load(const std::filesystem::path& file) {
    TableReader read(file);
    std::vector<kernel::Constants> constants;
    read(constants);
    if (constants.size() != 1) read.refuse();
    static_cast<kernel::Constants&>(scene) = constants[0];
    for_each_table(read);
  }

 private:
  template <class Visit>
  void for_each_table(Visit& visit) {
#define LM_VISIT(Type, name) visit(scene.name);
    LM_SCENE_TABLES(LM_VISIT)
#undef LM_VISIT
    visit(bvh.nodes);
    visit(bvh.primitives);
  }
};

}  // namespace lambent::tools
