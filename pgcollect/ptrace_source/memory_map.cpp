#include "pgcollect/ptrace_source/memory_map.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/clock.h"
#include "base/file.h"
#include "binary/vdso.h"

namespace profgrind {
namespace {

constexpr size_t largest_guard = 1 << 20;
constexpr size_t largest_stack = size_t{64} << 20;
// Coroutines and signal handlers may have their stacks anywhere in the heap, where nothing shows their end.
constexpr size_t heap_stack_window = 64 << 10;

// Memory that is no longer writable counts as new, since only now may it hold a whole copy of a file's code.
auto identity_of(const ListedMapping& listed) {
  const MappingRecord& mapping = listed.mapping;
  return std::tuple(mapping.start, mapping.size, mapping.offset, mapping.inode, listed.is_writable);
}

}  // namespace

void MemoryMap::refresh(uint32_t pid, uint32_t tid, uint64_t time, std::vector<Record>& records) {
  const uint64_t start = now(CLOCK_THREAD_CPUTIME_ID);
  std::string text = try_read_file(fmt::format("/proc/{}/maps", tid)).value_or("");
  if (!text.empty() && text != text_) {
    text_ = std::move(text);
    by_end_.clear();
    const std::vector<ListedMapping> old_code = std::exchange(code_, {});
    uint64_t guard_end = 0;
    for (ListedMapping& listed : parse_maps(text_)) {
      const MappingRecord& mapping = listed.mapping;
      const uint64_t end = mapping.start.value + mapping.size;
      // A thread's stack lies directly above a small guard area.
      by_end_[end] = {mapping.start.value, listed.is_executable,
                      mapping.path == "[stack]" || mapping.start.value == guard_end};
      if (!listed.is_readable && mapping.size <= largest_guard) guard_end = end;
      if (!listed.is_executable) continue;
      if (mapping.path == vdso_name) vdso_end_ = end;
      const auto old = std::ranges::lower_bound(old_code, identity_of(listed), {}, identity_of);
      if (old == old_code.end() || identity_of(*old) != identity_of(listed)) {
        records.push_back({time, pid, tid, mapping});
      }
      code_.push_back(std::move(listed));
    }
  }
  // A program maps its libraries when it starts, so the intervals are short at first.
  if (first_refresh_ == 0) first_refresh_ = time;
  next_refresh_ = time + std::min(100 * (now(CLOCK_THREAD_CPUTIME_ID) - start), (time - first_refresh_) / 2);
}

const std::pair<const uint64_t, MemoryMap::Region>* MemoryMap::find(uint64_t address) const {
  const auto found = by_end_.upper_bound(address);
  return found != by_end_.end() && found->second.start <= address ? &*found : nullptr;
}

bool MemoryMap::has_code_at(uint64_t address) const {
  const auto* found = find(address);
  return found != nullptr && found->second.is_code;
}

std::optional<MemoryMap::StackExtent> MemoryMap::stack_above(uint64_t sp) const {
  const auto* found = find(sp);
  if (found == nullptr) return std::nullopt;
  const size_t limit = found->second.is_stack ? largest_stack : heap_stack_window;
  return StackExtent{std::min(found->first - sp, limit), found->first - sp > limit};
}

}  // namespace profgrind
