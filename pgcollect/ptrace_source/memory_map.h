// The memory map of a traced process. ptrace reports no mappings, so /proc/PID/maps is polled.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "capture/procfs/maps_text.h"

namespace profgrind {

class MemoryMap {
 public:
  // Reads the map, and appends a record for each executable mapping that is new.
  void refresh(uint32_t pid, uint32_t tid, uint64_t time, std::vector<Record>& records);
  // Whether it is time to read the map again. Reading it is limited to about 1% of the time.
  bool is_due(uint64_t time) const { return time >= next_refresh_; }

  bool has_code_at(uint64_t address) const;
  uint64_t vdso_end() const { return vdso_end_; }

  struct StackExtent {
    size_t size;
    bool is_cut;  // the stack may extend beyond `size`
  };
  // How much memory above the stack pointer holds the stack. Returns nothing if the address is not in the
  // map.
  std::optional<StackExtent> stack_above(uint64_t sp) const;

 private:
  struct Region {
    uint64_t start;
    bool is_code;
    bool is_stack;
  };

  const std::pair<const uint64_t, Region>* find(uint64_t address) const;

  std::string text_;
  std::map<uint64_t, Region> by_end_;
  std::vector<ListedMapping> code_;  // in the order of their addresses
  uint64_t vdso_end_ = 0;
  uint64_t first_refresh_ = 0;
  uint64_t next_refresh_ = 0;
};

}  // namespace profgrind
