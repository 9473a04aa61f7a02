// A control group with the groups below it, or the whole machine: processes that are recorded by CPU and not
// one by one.
#pragma once

#include <string>
#include <vector>

#include "base/file.h"
#include "capture/records.h"

namespace profgrind {

class ProcessGroup {
 public:
  // The whole machine.
  ProcessGroup() = default;
  // `path` is a directory of cgroup v2, or a group's name as /proc/PID/cgroup shows it. Throws Error.
  explicit ProcessGroup(const std::string& path);

  // The descriptor is empty for the whole machine.
  const FileDescriptor& descriptor() const { return descriptor_; }
  // The words that reports show in place of a command line.
  std::vector<std::string> description() const;
  std::vector<uint32_t> processes() const;
  // The CPU time used since the group was created. Returns nothing once the group has been removed.
  std::optional<CpuTimeRecord> cpu_time() const;

 private:
  std::string directory_;
  FileDescriptor descriptor_;
};

}  // namespace profgrind
