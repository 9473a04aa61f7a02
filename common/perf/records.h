// The perf_event records that profiling needs, decoded, and owning their bytes.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/address.h"
#include "elf/elf_file.h"
#include "unwind/registers.h"

namespace profgrind {

struct SampleRecord {
  uint64_t event_id = 0;
  uint32_t cpu = 0;
  uint64_t period = 0;
  const Architecture* architecture = &x86_64;
  Registers registers{};
  std::vector<uint64_t> callchain;  // user mode, without markers
  std::string stack;                // only the valid bytes
  bool stack_fills_window = false;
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
  // The source of the records opens it. Null for anonymous memory, and for a file that is out of reach.
  std::shared_ptr<const ElfFile> file;
};

struct ForkRecord {
  uint32_t parent_pid = 0;
  uint32_t parent_tid = 0;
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

struct Record {
  uint64_t time = 0;
  uint32_t pid = 0;
  uint32_t tid = 0;
  std::variant<SampleRecord, MappingRecord, ForkRecord, ExitRecord, NameRecord, LostRecord, ThrottleRecord>
      body;
};

}  // namespace profgrind
