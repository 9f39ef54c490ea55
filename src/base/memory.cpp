#include "base/memory.h"

#include <sys/mman.h>

#include <memory>

namespace lambent {

namespace {

void advise(const void* start, size_t bytes, size_t page, int advice) {
  void* first = const_cast<void*>(start);
  if (std::align(page, page, first, bytes) != nullptr) madvise(first, bytes / page * page, advice);
}

}  // namespace

void prefer_huge_pages(const void* start, size_t bytes) {
  constexpr int kCollapse = 25;  // MADV_COLLAPSE, of Linux 6.1; older C libraries lack the name.
  advise(start, bytes, size_t{2} << 20, kCollapse);
}

void expect_huge_pages(const void* start, size_t bytes) {
  constexpr int kHugePage = 14;  // MADV_HUGEPAGE.
  advise(start, bytes, size_t{2} << 20, kHugePage);
}

void provide_pages(const void* start, size_t bytes) {
  constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, of Linux 5.14.
  advise(start, bytes, 4096, kPopulateWrite);
}

}  // namespace lambent
