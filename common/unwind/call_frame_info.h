// Derives unwind rules from .eh_frame and .debug_frame.
#pragma once

#include <deque>
#include <optional>

#include "binary/unwind_entries.h"
#include "unwind/cfi_row.h"
#include "unwind/rule.h"

namespace profgrind {

class CallFrameInfo {
 public:
  // The file must outlive this object, and this object must outlive the rules that it returns.
  CallFrameInfo(const ElfFile& file, const Architecture& architecture)
      : file_(file), architecture_(architecture) {}

  Rule rule_at(ElfAddress address);

 private:
  Rule rule_from(UnwindEntries& entries, ElfAddress address);
  Rule translate(const CfiRow& row, uint8_t return_column);

  const ElfFile& file_;
  Architecture architecture_;
  std::optional<UnwindEntries> debug_frame_;  // read only when .eh_frame lacks an entry
  std::deque<GeneralRule> general_rules_;
};

}  // namespace profgrind
