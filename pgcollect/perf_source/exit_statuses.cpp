#include "pgcollect/perf_source/exit_statuses.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/procfs/live_process.h"

namespace profgrind {
namespace {

// PIDFD_GET_INFO with PIDFD_INFO_EXIT, which older headers lack.
std::optional<int> wait_status_from(const FileDescriptor& pidfd) {
  constexpr uint64_t exit_mask = 1U << 3;
  struct {
    uint64_t mask = exit_mask;
    std::array<uint32_t, 13> ids{};
    int32_t exit_code = 0;
  } info;
  if (ioctl(pidfd.get(), _IOWR(0xff, 11, decltype(info)), &info) != 0 || (info.mask & exit_mask) == 0) {
    return std::nullopt;
  }
  return info.exit_code;
}

}  // namespace

void ExitStatuses::watch(uint32_t pid) {
  if (processes_.size() >= most_watched_) return;
  if (FileDescriptor pidfd{static_cast<int>(syscall(SYS_pidfd_open, pid, 0))}) {
    processes_[pid] = {std::move(pidfd)};
  }
}

std::optional<int> ExitStatuses::status_after_exit(uint32_t pid, uint32_t tid) {
  const auto watched = processes_.find(pid);
  const bool is_watched = watched != processes_.end();
  if (tid != pid && !(is_watched && watched->second.has_main_thread_ended)) return std::nullopt;
  const std::optional<ProcessState> state = process_state(pid);
  std::optional<int> status = state ? state->wait_status : std::nullopt;
  if (!state && is_watched) status = wait_status_from(watched->second.pidfd);
  if (is_watched) watched->second.has_main_thread_ended = true;
  // When several threads end together, none of them may appear to be the last one at the time of this check.
  std::erase_if(processes_, [&](const auto& entry) {
    return entry.second.has_main_thread_ended &&
           (entry.first == pid ? !state || state->thread_count <= 1 : !process_state(entry.first));
  });
  if (!status) return std::nullopt;
  return WIFSIGNALED(*status) ? 128 + WTERMSIG(*status) : WEXITSTATUS(*status);
}

}  // namespace profgrind
