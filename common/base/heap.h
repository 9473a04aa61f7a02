// Tunes malloc for programs whose time would go into page faults.
#pragma once

#include <malloc.h>

namespace profgrind {

// Freed memory stays in one heap and is used again, where malloc would give it back and fault it in anew.
inline void keep_freed_memory() {
  constexpr int mebibyte = 1 << 20;
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, 32 * mebibyte);
  mallopt(M_TRIM_THRESHOLD, 64 * mebibyte);
  mallopt(M_TOP_PAD, 16 * mebibyte);
}

}  // namespace profgrind
