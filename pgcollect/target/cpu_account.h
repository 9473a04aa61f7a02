// Measures the CPU time of the recorded processes and their descendants, as `time` would, but only while
// sampling is on. A profile's total is made to match this measurement.
//
// The time of a process moves to its parent's "children" fields when it is reaped. The sum over all live
// processes, with those fields, therefore includes processes that were too short ever to be looked at.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "capture/records.h"
#include "pgcollect/target/process_group.h"

namespace profgrind {

class CpuAccount {
 public:
  // If `group` is not null, its own CPU accounting is used instead of that of the processes.
  explicit CpuAccount(const ProcessGroup* group) : group_(group) {}

  // `counts_children` must be false if the process has children that are not recorded.
  void add_process(uint32_t pid, bool counts_children = true) {
    if (group_ == nullptr) processes_.try_emplace(pid, Member{counts_children});
  }
  // Call this for the command once it is reaped, since its time then moves to the collector.
  void add_reaped(CpuTimeRecord used) { reaped_ = used; }

  void set_sampling(bool is_on);
  // Reads /proc, which takes some microseconds for each process.
  CpuTimeRecord measure();

 private:
  struct Member {
    bool counts_children;
    uint32_t parent = 0;
    CpuTimeRecord used = {};  // the last reading
    bool is_gone = false;
  };

  CpuTimeRecord read_total();
  bool is_counted_elsewhere(const Member& gone) const;

  const ProcessGroup* group_;
  CpuTimeRecord group_total_;  // the last reading, since the group may be removed
  std::map<uint32_t, Member> processes_;
  CpuTimeRecord departed_;  // of the processes that were reaped by a parent that is not measured
  CpuTimeRecord reaped_;
  bool is_sampling_ = false;
  CpuTimeRecord at_start_;  // the total when sampling was last switched on
  CpuTimeRecord earlier_;   // what was used in earlier stretches of sampling
};

}  // namespace profgrind
