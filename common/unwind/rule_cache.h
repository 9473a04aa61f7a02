// Derives and caches the unwind rule for each address of one binary. The key is the file offset, so all
// processes that map the binary share the results.
#pragma once

#include <deque>

#include "base/flat_map.h"
#include "binary/elf_file.h"
#include "unwind/call_frame_info.h"
#include "unwind/return_path.h"

namespace profgrind {

struct Site {
  enum class Arrival : uint8_t {
    impossible,  // this cannot be a return address
    after_call,
    exact,  // an interrupted instruction, or a trampoline that is entered without a call
  };

  Rule rule;
  Arrival arrival = Arrival::impossible;
  bool may_be_entry = false;         // at the program's entry point, unless the code turns out to return
  bool is_switching_stacks = false;  // the rule gives a jump's destination, not the caller
  uint32_t index = 0;  // counts up from 0 within a RuleCache, so callers can keep their own data in a vector
};

class RuleCache {
 public:
  // The file must outlive the cache.
  RuleCache(const ElfFile& file, const Architecture& architecture);

  const Architecture& architecture() const { return architecture_; }

  // `offset` is a return address as found on the stack, or else the next instruction to run.
  const Site& site_at(FileOffset offset, bool is_return_address) {
    return *find_or_make(sites_, offset.value << 1 | (is_return_address ? 1 : 0), [&] {
      Site& site = storage_.emplace_back(derive(offset, is_return_address));
      site.index = static_cast<uint32_t>(storage_.size() - 1);
      return &site;
    });
  }

  // Derives rules from the machine code, for addresses where the unwind information is missing or wrong.
  const ReturnPaths& return_paths(FileOffset offset, bool is_return_address);

 private:
  Site derive(FileOffset offset, bool is_return_address);
  bool is_near_frame_change(ElfAddress address) const;
  bool is_entry_code(ElfAddress address);
  bool starts_context(ElfAddress address);

  const ElfFile& file_;
  const Architecture& architecture_;
  CodeSource code_;
  CallFrameInfo call_frame_info_;
  std::deque<Site> storage_;
  FlatMap<uint64_t, const Site*> sites_;
  FlatMap<std::pair<uint64_t, bool>, ReturnPaths> return_paths_;
};

}  // namespace profgrind
