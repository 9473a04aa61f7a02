// Gives the unwinder access to a process's code. One of these is made for each sample.
#pragma once

#include <optional>

#include "capture/module_catalog.h"
#include "capture/process_tracker.h"
#include "capture/procfs/live_process.h"
#include "unwind/unwinder.h"

namespace profgrind {

class SampledProcess final : public ProcessCode {
 public:
  // `live_tid` is a thread whose memory may be read, if the process is running on this machine now.
  SampledProcess(LiveProcess& process, ModuleCatalog& catalog, std::optional<uint32_t> live_tid)
      : process_(process), catalog_(catalog), live_tid_(live_tid) {}

  std::optional<Place> find(RuntimeAddress address) override {
    const Mapping* found = mapping_at(address);
    if (found == nullptr) return std::nullopt;
    return Place{catalog_.rules(found->module), found->offset_of(address)};
  }

  CodeSource live_code() override {
    return [tid = live_tid_](uint64_t start, size_t count) {
      return tid ? read_process_memory(*tid, {start}, count) : std::string();
    };
  }

  const ReturnPaths& live_return_paths(RuntimeAddress address, bool is_return_address,
                                       const Architecture& architecture) override {
    return find_or_make(process_.live_return_paths, {address.value, is_return_address}, [&] {
      return follow_to_return(address.value, is_return_address, live_code(), architecture);
    });
  }

  LocationId location_of(const UnwoundFrame& frame) {
    const Mapping* found = mapping_at(frame.address);
    if (found == nullptr) return catalog_.location_of(PseudoFrame::unknown);
    const FileOffset offset = found->offset_of(frame.address);
    return frame.site != nullptr ? catalog_.location(found->module, offset, *frame.site)
                                 : catalog_.location(found->module, offset, frame.is_call);
  }

  // Returns the site of a return address, or null if its module has no unwind rules.
  const Site* site_of(const UnwoundFrame& call) {
    if (call.site != nullptr) return call.site;
    const std::optional<Place> place = find(call.address);
    return place && place->rules != nullptr ? &place->rules->site_at(place->offset + 1, true) : nullptr;
  }

  bool is_in_unreadable_file(const UnwoundFrame& frame) {
    const Mapping* found = mapping_at(frame.address);
    return found != nullptr && catalog_.is_unreadable(found->module);
  }

 private:
  const Mapping* mapping_at(RuntimeAddress address) {
    if (last_ == nullptr || !last_->contains(address)) last_ = process_.address_space.find(address);
    return last_;
  }

  LiveProcess& process_;
  ModuleCatalog& catalog_;
  std::optional<uint32_t> live_tid_;
  const Mapping* last_ = nullptr;
};

}  // namespace profgrind
