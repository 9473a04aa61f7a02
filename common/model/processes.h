// The processes and threads that samples belong to. What is unknown is 0 or empty. Times are nanoseconds
// since the recording began.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/table.h"

namespace profgrind {

enum class ProcessId : uint32_t {};
enum class ThreadId : uint32_t {};

struct Lifetime {
  uint64_t start = 0;
  std::optional<uint64_t> end = std::nullopt;  // none if it outlived the recording

  auto operator<=>(const Lifetime&) const = default;
};

// One program run by one process. A process that is sampled both before and after `exec` has two rows with
// the same pid, and its main thread has two rows as well.
struct Process {
  uint32_t pid = 0;
  std::string name = {};                       // the last name of its main thread
  std::vector<std::string> former_names = {};  // oldest first
  std::vector<std::string> command = {};       // with credentials masked
  ProcessId parent = no_id<ProcessId>;
  Lifetime lifetime = {};
  std::optional<int> exit_status = std::nullopt;  // as a shell reports it

  auto operator<=>(const Process&) const = default;
};

// A thread keeps its row when it is renamed.
struct Thread {
  ProcessId process{};
  uint32_t tid = 0;
  std::string name = {};                       // the most recent name
  std::vector<std::string> former_names = {};  // oldest first, without the name that it inherited
  Lifetime lifetime = {};

  auto operator<=>(const Thread&) const = default;
};

// Some programs rename a thread for each task that it takes on.
inline constexpr size_t most_former_names = 16;

// Renaming the main thread renames its process too.
void rename_thread(Table<ProcessId, Process>& processes, Thread& thread, const std::string& name,
                   bool keeps_old_name);

// Adds threads and their processes to the tables, so that equal rows are stored once.
class ThreadInterner {
 public:
  ThreadInterner(Table<ProcessId, Process>& processes, Table<ThreadId, Thread>& threads)
      : processes_(processes), threads_(threads) {}

  // The thread's `process` is ignored.
  ThreadId add(const Process& process, Thread thread);

 private:
  Table<ProcessId, Process>& processes_;
  Table<ThreadId, Thread>& threads_;
  std::map<Process, ProcessId> process_ids_;
  std::map<Thread, ThreadId> thread_ids_;
};

}  // namespace profgrind
