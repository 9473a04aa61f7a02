// What a sample source reports, in terms that do not depend on the source: perf's rings, ptrace or a file.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "binary/elf_file.h"
#include "capture/sample_store.h"
#include "model/address.h"
#include "unwind/registers.h"

namespace profgrind {

// A thread's state at the moment of a sample, before it is unwound.
struct SampleRecord {
  uint64_t event_id = 0;  // the kernel's number for the open perf event
  uint64_t period = 0;    // for the stack of a wait, the number of waits that this sample represents
  // The CPU time that this perf event has counted for the thread so far, or 0. Any excess over the periods of
  // the thread's samples was spent in the kernel, where an unprivileged user gets no samples.
  uint64_t counted_time = 0;
  // For the stack of a thread that was found blocked: its system call, if known, and the time at which it
  // left the CPU. If `wait_start` is 0, the stack belongs to the wait that is about to begin.
  uint64_t system_call = UINT64_MAX;
  uint64_t wait_start = 0;
  uint32_t cpu = 0;
  uint8_t event = 0;  // index into RecordingInfo::events
  bool in_kernel = false;
  bool has_callers = true;  // if not, `callchain` has at most the sampled address
  bool stack_fills_window = false;
  const Architecture* architecture = nullptr;  // null without the registers and the stack

  SampleStore::Block storage;           // owns the memory of the fields below
  std::span<const uint64_t> registers;  // by DWARF number
  std::span<const uint64_t> callchain;  // user-mode addresses, without PERF_CONTEXT_* markers
  std::span<const uint64_t> kernel_callchain;
  std::string_view stack;              // only the valid bytes
  std::span<const uint64_t> counters;  // pairs of id and value, if the sample reads counters

  size_t stored_size() const { return registers.size_bytes() + callchain.size_bytes() + stack.size(); }
};

// An executable mapping.
struct MappingRecord {
  RuntimeAddress start;
  uint64_t size = 0;
  FileOffset offset;
  std::string path;
  // The kernel reports either the build id or the inode.
  std::string build_id;
  uint64_t inode = 0;
  uint64_t made_before = 0;  // for records from a file: the modification time of that file
  // Opened by MappedFiles. Null for anonymous memory, for a file that is out of reach, and in imports.
  std::shared_ptr<const ElfFile> file;
};

// A new thread or process.
struct ForkRecord {
  uint32_t parent_pid = 0;
  uint32_t parent_tid = 0;
  bool copies_mappings = true;
};

// A thread has ended.
struct ExitRecord {
  std::optional<int> status = std::nullopt;  // the process's exit status as a shell reports it, if known
};

// The command line of a process, with credentials masked.
struct CommandRecord {
  std::vector<std::string> words;
};

// A thread was renamed, or has called exec.
struct NameRecord {
  std::string name;
  bool is_exec = false;
};

// Records were dropped, because the collector fell behind.
struct LostRecord {
  uint64_t count = 0;
  uint64_t cpu_time = 0;    // an upper bound on the CPU time that the lost records covered
  bool are_samples = true;  // otherwise they were mappings, forks, execs or context switches
};

struct ThrottleRecord {};

// A context switch: a thread starts or stops running on a CPU.
struct SwitchRecord {
  bool is_out = false;
  bool is_preempted = false;
  uint32_t count = 1;       // how many waits this record represents, if the source cannot see each one
  uint64_t earlier_by = 0;  // how long before the record's time the switch happened
};

// A blocked thread has been woken, and now waits for a CPU.
struct WokenRecord {
  uint64_t wait_start = 0;  // the time of its switch
};

// Sampling stops or resumes.
struct PauseRecord {
  bool is_paused = false;
};

// The CPU time that the recorded processes have used while sampling was on, as the kernel accounts it.
struct CpuTimeRecord {
  uint64_t total = 0;
  uint64_t system = 0;
};

struct Record {
  uint64_t time = 0;
  uint32_t pid = 0;
  uint32_t tid = 0;
  std::variant<SampleRecord, MappingRecord, ForkRecord, ExitRecord, NameRecord, LostRecord, ThrottleRecord,
               SwitchRecord, WokenRecord, PauseRecord, CpuTimeRecord, CommandRecord>
      body;
};

}  // namespace profgrind
