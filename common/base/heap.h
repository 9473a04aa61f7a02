// Tunes malloc for programs whose time would go into page faults.
#pragma once

namespace profgrind {

// Freed memory stays in one heap and is used again, where malloc would give it back and fault it in anew.
void keep_freed_memory();
// From here on, the heap's next 256 MiB come in huge pages, where the kernel offers them.
void use_huge_pages();

}  // namespace profgrind
