#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string_view>

namespace lambent::testing {

std::filesystem::path source_folder();

// The public test files, in ../shared/corpus beside the checkout. They may be absent.
std::filesystem::path corpus_folder();

#define SKIP_WITHOUT_CORPUS()                                        \
  if (!std::filesystem::exists(::lambent::testing::corpus_folder())) \
  GTEST_SKIP() << "needs the public test files in ../shared/corpus"

// An empty folder that is removed with the object.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

}  // namespace lambent::testing
