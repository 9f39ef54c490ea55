#include "base/memory.h"

#include <sys/mman.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>

namespace lambent {
namespace {

constexpr size_t kSmallPage = 4096, kHugePage = size_t{2} << 20;

// Linux's numbers. Older C libraries lack the names of the last two, which came with 5.14 and 6.1.
enum Advice : uint8_t { kUseHugePages = 14, kUseSmallPages = 15, kPopulateWrite = 23, kCollapse = 25 };

void advise(const void* start, size_t bytes, size_t page, Advice advice) {
  void* first = const_cast<void*>(start);
  if (std::align(page, page, first, bytes) != nullptr) madvise(first, bytes / page * page, advice);
}

}  // namespace

void prefer_huge_pages(const void* start, size_t bytes) { advise(start, bytes, kHugePage, kCollapse); }

void expect_huge_pages(const void* start, size_t bytes) { advise(start, bytes, kHugePage, kUseHugePages); }

void provide_pages(const void* start, size_t bytes) {
  // A huge page takes 0.1 ms, and as many small ones 0.6 ms. But a virtual machine may have given its free
  // huge pages back to the host, and then waits 4 to 30 ms for each. After that, small ones are taken for a
  // while.
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::microseconds kSlow(1500);
  constexpr std::chrono::milliseconds kPause(200);
  static std::atomic<Clock::time_point> pause_end;
  if (bytes < kHugePage) return;
  std::atomic<bool> was_slow = Clock::now() < pause_end.load();
  advise(start, bytes, kHugePage, was_slow ? kUseSmallPages : kUseHugePages);
  const size_t skipped = reinterpret_cast<uintptr_t>(start) % kHugePage;
  tbb::parallel_for(size_t{0}, (skipped + bytes + kHugePage - 1) / kHugePage, [&](size_t page) {
    const size_t first = std::max(page * kHugePage, skipped) - skipped;
    const size_t end = std::min((page + 1) * kHugePage - skipped, bytes);
    const auto began = Clock::now();
    advise(static_cast<const char*>(start) + first, end - first, kSmallPage, kPopulateWrite);
    if (Clock::now() - began <= kSlow || was_slow.exchange(true)) return;
    advise(start, bytes, kHugePage, kUseSmallPages);
    pause_end = Clock::now() + kPause;
  });
  if (was_slow) expect_huge_pages(start, bytes);  // Or prefer_huge_pages would be refused.
}

}  // namespace lambent
