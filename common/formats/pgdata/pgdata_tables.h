// Encodes and decodes the sections of .pgdata that describe a recording: everything but its samples and
// stacks.
#pragma once

#include <map>
#include <span>

#include "base/byte_reader.h"
#include "base/byte_writer.h"
#include "formats/pgdata/pgdata_layout.h"

namespace profgrind::pgdata {

ByteWriter encode(const RecordingInfo& info);
ByteWriter encode(const RecordingStats& stats);
ByteWriter encode(std::span<const JitFunction> functions);

// Each method encodes the rows that have not been written to the file yet.
class TableEncoder {
 public:
  ByteWriter new_modules(const Table<ModuleId, Module>& modules);
  ByteWriter changed_processes(const Table<ProcessId, Process>& processes);
  ByteWriter changed_threads(const Table<ThreadId, Thread>& threads);

  // A process or thread can change until it ends, so each live one is remembered as it was last written.
  template <class Id, class Row>
  struct Written {
    uint32_t count = 0;
    std::map<Id, Row> live;
  };

 private:
  uint32_t module_count_ = 0;
  Written<ProcessId, Process> processes_;
  Written<ThreadId, Thread> threads_;
};

// Adds the contents of sections to a recording. Throws Error on damage.
class TableDecoder {
 public:
  TableDecoder(Recording& recording, uint32_t version) : recording_(recording), version_(version) {}

  void read(Section kind, ByteReader in);
  // The thread that a sample names.
  ThreadId read_thread_id(ByteReader& in) const;

 private:
  void read_info(ByteReader& in);
  void read_stats(ByteReader& in);
  void read_module(ByteReader& in);
  void read_process(ByteReader& in);
  void read_thread(ByteReader& in);
  void read_version_1_thread(ByteReader& in);
  void read_jit_function(ByteReader& in);

  Recording& recording_;
  uint32_t version_;
  // The index and id of the previous row. The next row's are stored as differences from these.
  uint64_t last_index_ = 0;
  uint64_t last_id_ = 0;
  // Version 1 has an entry for each name of each thread, and no processes.
  struct OldProcess {
    ProcessId row;
    std::map<uint32_t, std::pair<ThreadId, uint32_t>> threads;  // by tid: its row, and how many names it had
  };
  std::map<uint32_t, OldProcess> old_processes_;
  std::vector<ThreadId> old_entries_;
};

}  // namespace profgrind::pgdata
