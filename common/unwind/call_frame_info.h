// Derives rules from .eh_frame and .debug_frame, through libdw.
#pragma once

#include <elfutils/libdw.h>

#include <deque>

#include "binary/elf_file.h"
#include "unwind/rule.h"

namespace profgrind {

class CallFrameInfo {
 public:
  // The file must outlive this, and this must outlive its rules.
  CallFrameInfo(const ElfFile& file, const Architecture& architecture);

  Rule rule_at(ElfAddress address);

 private:
  Dwarf_CFI* debug_frame();
  Rule translate(Dwarf_Frame* frame);

  const ElfFile& file_;
  Architecture architecture_;
  Owner<Dwarf_CFI, dwarf_cfi_end> eh_frame_;
  const ElfSection* unread_debug_frame_;
  std::vector<ElfRange> damaged_in_debug_frame_;
  Owner<Dwarf, dwarf_end> dwarf_;
  std::deque<GeneralRule> general_rules_;
};

}  // namespace profgrind
