// Finds where a call instruction starts, given a byte of it. x86 cannot be decoded backwards with
// certainty, so the function is decoded from its start.
#pragma once

#include "binary/elf_file.h"

namespace profgrind {

class CallStarts {
 public:
  explicit CallStarts(const ElfFile& file) : file_(file) {}

  // Fastest when the calls are asked for in the order of their addresses.
  ElfAddress find(ElfAddress function, ElfAddress last_byte);

 private:
  const ElfFile& file_;
  ElfAddress boundary_;  // the start of the call that was found last
};

}  // namespace profgrind
