// Finds where x86 functions start from the bytes around them alone, for a stripped binary that is too large
// to be searched for calls. lld fills the space between functions with int3, and a function that keeps a
// frame pointer opens in a fixed way.
#pragma once

#include <map>
#include <vector>

#include "binary/elf_file.h"

namespace profgrind {

class PaddedStarts {
 public:
  // The file must outlive this object.
  explicit PaddedStarts(const ElfFile& file) : file_(file) {}

  // Returns the range from the nearest function start at or before the address to the nearest one after it.
  // Where no start is found, the range extends to that end of `gap`.
  ElfRange around(ElfRange gap, ElfAddress address);
  bool is_start(ElfAddress address);

 private:
  const std::vector<ElfAddress>& starts_in_block(uint64_t block);

  const ElfFile& file_;
  std::map<uint64_t, std::vector<ElfAddress>> by_block_;
};

}  // namespace profgrind
