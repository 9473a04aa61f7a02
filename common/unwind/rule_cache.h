// What the unwinder needs to know of each address of one binary, derived once. The key is the file offset,
// so that the answer outlives fork and address randomization.
#pragma once

#include <deque>

#include "base/flat_map.h"
#include "binary/elf_file.h"
#include "unwind/call_frame_info.h"
#include "unwind/return_path.h"

namespace profgrind {

struct Site {
  enum class Arrival : uint8_t {
    impossible,  // no return can lead here
    after_call,
    exact,  // an interrupted instruction, or a trampoline whose address was put on the stack by hand
  };

  Rule rule;
  Arrival arrival = Arrival::impossible;
  bool may_be_entry = false;             // the stack ends here, unless the instructions lead to a caller
  bool is_switching_stacks = false;      // the rule leads to where the thread is going, not to its caller
  mutable uint32_t number = UINT32_MAX;  // for whoever uses the frames, to spare them a search of their own
};

class RuleCache {
 public:
  // The file must outlive the cache.
  RuleCache(const ElfFile& file, const Architecture& architecture);

  const Architecture& architecture() const { return architecture_; }

  // `offset` is that of a return address as found on the stack, or else of the next instruction to run.
  const Site& site_at(FileOffset offset, bool is_return_address) {
    return *find_or_make(sites_, offset.value << 1 | (is_return_address ? 1 : 0),
                         [&] { return &storage_.emplace_back(derive(offset, is_return_address)); });
  }

  // By the instructions alone, for where the unwind information leads nowhere.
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
