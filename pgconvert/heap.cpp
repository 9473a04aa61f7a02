#include "pgconvert/heap.h"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdlib>

namespace profgrind {

void prepare_heap() {
  constexpr int huge_page = 2 << 20;
  constexpr int reserve = 64 * huge_page;
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, reserve / 4);
  mallopt(M_TRIM_THRESHOLD, 2 * reserve);
  mallopt(M_TOP_PAD, reserve);
  void* start = std::aligned_alloc(huge_page, huge_page);
  madvise(start, reserve, MADV_HUGEPAGE);
  std::free(start);
}

}  // namespace profgrind
