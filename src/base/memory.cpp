#include "base/memory.h"

#include <sys/mman.h>

#include <memory>

namespace lambent {

void prefer_huge_pages(const void* start, size_t bytes) {
  constexpr size_t kHugePage = size_t{2} << 20;
  constexpr int kCollapse = 25;  // MADV_COLLAPSE, of Linux 6.1; older C libraries lack the name.
  void* first = const_cast<void*>(start);
  if (std::align(kHugePage, kHugePage, first, bytes) != nullptr)
    madvise(first, bytes / kHugePage * kHugePage, kCollapse);
}

}  // namespace lambent
