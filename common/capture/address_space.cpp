#include "capture/address_space.h"

namespace profgrind {

void AddressSpace::map(const Mapping& mapping) {
  if (mapping.end <= mapping.start) return;
  for (auto old = by_end_.upper_bound(mapping.start);
       old != by_end_.end() && old->second.start < mapping.end;) {
    Mapping& overlapped = old->second;
    if (overlapped.start < mapping.start) {
      by_end_[mapping.start] = {overlapped.start, mapping.start, overlapped.offset, overlapped.module};
    }
    if (overlapped.end > mapping.end) {
      overlapped = {mapping.end, overlapped.end, overlapped.offset_of(mapping.end), overlapped.module};
      break;
    }
    old = by_end_.erase(old);
  }
  by_end_[mapping.end] = mapping;
}

void AddressSpace::replace_module(ModuleId old_module, ModuleId new_module) {
  for (auto& [end, mapping] : by_end_) {
    if (mapping.module == old_module) mapping.module = new_module;
  }
}

const Mapping* AddressSpace::find(RuntimeAddress address) const {
  const auto found = by_end_.upper_bound(address);
  return found != by_end_.end() && found->second.contains(address) ? &found->second : nullptr;
}

}  // namespace profgrind
