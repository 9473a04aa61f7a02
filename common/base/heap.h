// Tunes glibc's malloc to avoid page faults, which would otherwise dominate a conversion's time.
#pragma once

namespace profgrind {

// Makes malloc reuse freed memory instead of returning it to the kernel and faulting it in again.
void keep_freed_memory();
// Asks for transparent huge pages for the next 256 MiB of the heap. Call keep_freed_memory first.
void use_huge_pages();

// Gives each new thread a heap of its own. Threads that allocate much would otherwise wait for each other.
void use_heap_per_thread();

}  // namespace profgrind
