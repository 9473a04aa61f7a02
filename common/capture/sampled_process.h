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

  const ReturnPaths& live_return_paths(RuntimeAddress address, bool is_return_address,
                                       const Architecture& architecture) override {
    return find_or_make(process_.live_return_paths, {address.value, is_return_address}, [&] {
      const auto code = [&](uint64_t start, size_t count) {
        return live_tid_ ? read_process_memory(*live_tid_, {start}, count) : std::string();
      };
      return follow_to_return(address.value, is_return_address, code, architecture);
    });
  }

  LocationId location_of(const UnwoundFrame& frame) {
    const Mapping* found = mapping_at(frame.address);
    if (found == nullptr) return catalog_.location_of(PseudoFrame::unknown);
    const FileOffset offset = found->offset_of(frame.address);
    return frame.site != nullptr ? catalog_.location(found->module, offset, *frame.site)
                                 : catalog_.location(found->module, offset, frame.is_call);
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
