// Finds where functions start in code that has neither symbols nor unwind entries.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "binary/elf_file.h"
#include "binary/padded_starts.h"

namespace profgrind {

// An address counts as a function start if the code before it does not fall through into it, and some
// instruction calls it, takes its address, or jumps to it from another function.
class FunctionStarts {
 public:
  // The file must outlive this object.
  explicit FunctionStarts(const ElfFile& file);

  // Narrows `gap`, a range of code without symbols or unwind entries, to the function that contains the
  // address.
  ElfRange narrow(ElfRange gap, ElfAddress address);
  // Whether `narrow` has found a real function start at the address. A range that `narrow` returns may
  // instead begin at the start of the gap.
  bool is_start(ElfAddress address);

 private:
  struct Reference {
    ElfAddress target;
    std::optional<ElfAddress> jump;  // set if the instruction is a jump, which may be a local one
  };

  void scan_x86(std::string_view code, ElfAddress start, std::vector<Reference>& found) const;
  void scan_aarch64(std::string_view code, ElfAddress start, std::vector<Reference>& found) const;
  const std::vector<Reference>& references();
  std::vector<ElfAddress> find_starts(ElfRange gap);

  const ElfFile& file_;
  std::optional<PaddedStarts> padded_;                // used instead, if the file is too large to be searched
  std::optional<std::vector<Reference>> references_;  // sorted by target
  std::set<ElfAddress> proven_;
  std::map<ElfAddress, std::vector<ElfAddress>> starts_by_gap_;
};

}  // namespace profgrind
