#include "base/heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

namespace profgrind {
namespace {

constexpr int mebibyte = 1 << 20;
constexpr int usual_growth = 16 * mebibyte;

}  // namespace

void keep_freed_memory() {
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, 32 * mebibyte);
  mallopt(M_TRIM_THRESHOLD, 512 * mebibyte);
  mallopt(M_TOP_PAD, usual_growth);
}

void use_huge_pages() {
  constexpr uintptr_t huge_page = 2 * mebibyte;
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY) return;
  // One allocation makes the heap grow. Another fills it up to the first huge page, and is never touched.
  mallopt(M_TOP_PAD, 256 * mebibyte);
  void* volatile block = std::malloc(mallinfo2().keepcost + 1);
  const auto start = reinterpret_cast<uintptr_t>(block);
  const auto end = reinterpret_cast<uintptr_t>(sbrk(0));
  const uintptr_t gap = huge_page - start % huge_page;
  mallopt(M_TOP_PAD, usual_growth);
  if (start != 0 && start + gap < end) {
    madvise(static_cast<char*>(block) + gap, end - start - gap, MADV_HUGEPAGE);
  }
  static void* volatile filler = std::realloc(block, gap);
  static_cast<void>(filler);
}

}  // namespace profgrind
