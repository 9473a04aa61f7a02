// Derives and caches the unwind rule for each address of one binary. The key is the file offset, so all
// processes that map the binary share the results.
#pragma once

#include <deque>

#include "base/flat_map.h"
#include "binary/function_finder.h"
#include "unwind/call_frame_info.h"
#include "unwind/frame_size.h"
#include "unwind/return_path.h"
#include "unwind/site.h"

namespace profgrind {

class RuleCache {
 public:
  // The file and the finder of its functions must outlive the cache.
  RuleCache(const ElfFile& file, const Architecture& architecture, FunctionFinder& functions);

  const Architecture& architecture() const { return architecture_; }

  // `offset` is a return address as found on the stack, or else the next instruction to run.
  const Site& site_at(FileOffset offset, bool is_return_address) {
    return *find_or_make(sites_, key_of(offset, is_return_address), [&] {
      Site& site = storage_.emplace_back(derive(offset, is_return_address));
      site.index = static_cast<uint32_t>(storage_.size() - 1);
      return &site;
    });
  }

  // Returns null unless `site_at` has already been called with these arguments.
  const Site* known_site(FileOffset offset, bool is_return_address) const {
    const auto found = sites_.find(key_of(offset, is_return_address));
    return found == sites_.end() ? nullptr : found->second;
  }

  // The rule in the binary's unwind information, unchecked.
  Rule declared_rule(ElfAddress address) { return call_frame_info_.rule_at(address); }

  // Derives rules from the machine code, for addresses where the unwind information is missing or wrong.
  const ReturnPaths& return_paths(FileOffset offset, bool is_return_address);

  struct FunctionFrame {
    ElfAddress function;
    FrameSize size;
  };
  // For a function that has set the frame pointer. With `is_call`, the offset is a return address minus 1.
  FunctionFrame frame_at(FileOffset offset, bool is_call);
  bool is_in_plt(ElfAddress address) const;

 private:
  static uint64_t key_of(FileOffset offset, bool is_return_address) {
    return offset.value << 1 | (is_return_address ? 1 : 0);
  }
  Site derive(FileOffset offset, bool is_return_address);
  std::optional<Destination> call_before(FileOffset offset, ElfAddress return_address) const;
  void derive_from_code(Site& site, FileOffset offset, ElfAddress address);
  void correct_rule(Site& site, FileOffset offset, ElfAddress address);
  bool is_near_frame_change(ElfAddress address) const;

  const ElfFile& file_;
  const Architecture& architecture_;
  FunctionFinder& functions_;
  CodeSource code_;
  CallFrameInfo call_frame_info_;
  std::deque<Site> storage_;
  FlatMap<uint64_t, const Site*> sites_;
  FlatMap<std::pair<uint64_t, bool>, ReturnPaths> return_paths_;
  FlatMap<std::pair<uint64_t, bool>, FunctionFrame> frames_;
};

}  // namespace profgrind
