// Decodes the kernel's perf_event records. Their layout depends on the attributes of the event that wrote
// them.
#pragma once

#include <linux/perf_event.h>

#include <optional>
#include <span>
#include <string_view>

#include "base/flat_map.h"
#include "capture/records.h"

namespace profgrind {

class RecordDecoder {
 public:
  // `kernel` is the instruction set of the kernel that wrote the records.
  explicit RecordDecoder(InstructionSet kernel = InstructionSet::other) : kernel_(kernel) {}
  void set_kernel(InstructionSet kernel) { kernel_ = kernel; }

  // Returns the layout's index, for `add_id`. Samples with this layout get `event` as their event index. Set
  // `is_off_cpu` for the event of `perf record --off-cpu`, whose samples have a different layout.
  size_t add_layout(const perf_event_attr& attributes, uint8_t event, bool is_off_cpu = false);
  void add_id(uint64_t id, size_t layout) { layouts_by_id_[id] = layout; }
  std::optional<uint8_t> event_of(uint64_t id) const {
    const auto found = layouts_by_id_.find(id);
    return found == layouts_by_id_.end() ? std::nullopt : std::optional(layouts_[found->second].event);
  }

  // `bytes` is one record, including its header, and `record` must be newly constructed. Returns false for a
  // record type that the profiler does not use. Throws Error if the record is too short.
  bool decode(std::string_view bytes, Record& record);

 private:
  struct Layout {
    perf_event_attr attributes;
    uint8_t event;
    bool is_off_cpu;
  };

  const Layout& layout_by_id(uint64_t id) const;
  const Layout& layout_of(std::string_view body, bool is_sample) const;

  InstructionSet kernel_;
  SampleStore store_;
  std::vector<Layout> layouts_;
  FlatMap<uint64_t, size_t> layouts_by_id_;
};

// Returns nothing unless the record maps the kernel or one of its modules.
std::optional<MappingRecord> decode_kernel_mapping(std::string_view bytes);

// False for a counter that was recorded with `perf record -F N --no-period`. Its samples then weigh 1 each.
bool has_known_periods(const perf_event_attr& attributes);

// PERF_FORMAT_LOST, which older headers lack.
inline constexpr uint64_t read_format_lost = 1U << 4;

}  // namespace profgrind
