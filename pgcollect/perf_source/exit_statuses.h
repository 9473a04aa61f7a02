// Finds the exit statuses of processes, which perf's records do not include. /proc has the status until the
// parent reaps the process. Since Linux 6.15, a pidfd that was opened in time has it afterwards too.
#pragma once

#include <map>

#include "base/file.h"
#include "capture/records.h"

namespace profgrind {

class ExitStatuses {
 public:
  void watch(uint32_t pid);
  // Call this when a thread has ended. Returns the exit status of its process, if the process has ended too
  // and its status is known.
  std::optional<int> status_after_exit(uint32_t pid, uint32_t tid);

 private:
  struct Watched {
    FileDescriptor pidfd;
    bool has_main_thread_ended = false;
  };

  std::map<uint32_t, Watched> processes_;
  size_t most_watched_ = raise_descriptor_limit() / 8;
};

}  // namespace profgrind
