// The perf_event records that profiling needs, decoded, and owning their bytes.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "binary/elf_file.h"
#include "capture/sample_store.h"
#include "model/address.h"
#include "unwind/registers.h"

namespace profgrind {

struct SampleRecord {
  uint64_t event_id = 0;  // the kernel's number for the open event
  uint64_t period = 0;
  uint32_t cpu = 0;
  uint8_t event = 0;  // among the recording's events
  bool in_kernel = false;
  bool has_callers = true;  // if not, `callchain` has at most the sampled address
  bool stack_fills_window = false;
  const Architecture* architecture = nullptr;  // null without the registers and the stack

  SampleStore::Block storage;           // of what follows
  std::span<const uint64_t> registers;  // by DWARF number
  std::span<const uint64_t> callchain;  // user mode, without markers
  std::string_view stack;               // only the valid bytes
  std::span<const uint64_t> counters;   // ids and values in turn, where one event samples for a whole group

  size_t stored_size() const { return registers.size_bytes() + callchain.size_bytes() + stack.size(); }
};

// An executable mapping.
struct MappingRecord {
  RuntimeAddress start;
  uint64_t size = 0;
  FileOffset offset;
  std::string path;
  // The kernel gives one of these two.
  std::string build_id;
  uint64_t inode = 0;
  uint64_t made_before = 0;  // for records from a file: the time of that file
  // The source of the records opens it. Null for anonymous memory, and for a file that is out of reach.
  std::shared_ptr<const ElfFile> file;
};

struct ForkRecord {
  uint32_t parent_pid = 0;
  uint32_t parent_tid = 0;
  bool copies_mappings = true;
};

struct ExitRecord {};

struct NameRecord {
  std::string name;
  bool is_exec = false;
};

struct LostRecord {
  uint64_t count = 0;
};

struct ThrottleRecord {};

// A thread gets or leaves a CPU.
struct SwitchRecord {
  bool is_out = false;
  bool is_preempted = false;
};

// Made by the collector when sampling stops or resumes.
struct PauseRecord {
  bool is_paused = false;
};

struct Record {
  uint64_t time = 0;
  uint32_t pid = 0;
  uint32_t tid = 0;
  std::variant<SampleRecord, MappingRecord, ForkRecord, ExitRecord, NameRecord, LostRecord, ThrottleRecord,
               SwitchRecord, PauseRecord>
      body;
};

}  // namespace profgrind
