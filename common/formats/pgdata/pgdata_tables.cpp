#include "formats/pgdata/pgdata_tables.h"

#include "model/limits.h"

namespace profgrind::pgdata {
namespace {

enum InfoFlag : unsigned { includes_kernel = 1, lacks_kernel_stacks = 2, sampled_by_ptrace = 4 };

uint32_t read_32(ByteReader& in) {
  return static_cast<uint32_t>(in.varint());
}

void write_words(ByteWriter& out, const std::vector<std::string>& words) {
  out.varint(words.size());
  for (const std::string& word : words) out.counted_bytes(word);
}

std::vector<std::string> read_words(ByteReader& in) {
  std::vector<std::string> words;
  for (size_t count = checked_word_count(in.varint()); count > 0; --count) {
    words.emplace_back(in.counted_bytes());
  }
  return words;
}

// Writes the fields that processes and threads have in common.
template <class Row>
void write_names_and_lifetime(ByteWriter& out, const Row& row) {
  out.counted_bytes(row.name);
  write_words(out, row.former_names);
  const uint64_t start = row.lifetime.start / time_unit;
  out.varint(start);
  out.varint(row.lifetime.end ? 1 + std::max(*row.lifetime.end / time_unit, start) - start : 0);
}

template <class Row>
void read_names_and_lifetime(ByteReader& in, Row& row) {
  row.name = checked_name(in.counted_bytes());
  row.former_names = read_words(in);
  row.lifetime = {in.varint() * time_unit};
  if (const uint64_t length = in.varint(); length != 0) {
    row.lifetime.end = row.lifetime.start + (length - 1) * time_unit;
  }
}

// `write_row` gets each row that is new or has changed.
template <class Id, class Row, class WriteRow>
ByteWriter encode_changes(const Table<Id, Row>& table, TableEncoder::Written<Id, Row>& written,
                          uint32_t Row::*kernel_id, WriteRow write_row) {
  ByteWriter out;
  uint64_t last_index = 0;
  uint64_t last_id = 0;
  const auto write = [&](Id id) {
    out.signed_varint(index_of(id) - std::exchange(last_index, index_of(id)));
    out.signed_varint(table[id].*kernel_id - std::exchange(last_id, table[id].*kernel_id));
    write_names_and_lifetime(out, table[id]);
    write_row(out, id, table[id]);
  };
  for (auto& [id, row] : written.live) {
    if (row == table[id]) continue;
    row = table[id];
    write(id);
  }
  for (; written.count < table.size(); ++written.count) {
    write(Id{written.count});
    written.live.emplace(Id{written.count}, table[Id{written.count}]);
  }
  std::erase_if(written.live, [](const auto& entry) { return entry.second.lifetime.end.has_value(); });
  return out;
}

// The row that an entry defines or replaces.
template <class Id, class Row>
Row& row_at(Table<Id, Row>& table, uint64_t index, const Row& fresh = {}) {
  if (index > table.size()) throw Error("a table index is out of range");
  return table[index == table.size() ? table.add(fresh) : Id{static_cast<uint32_t>(index)}];
}

}  // namespace

ByteWriter encode(const RecordingInfo& info) {
  ByteWriter out;
  write_words(out, info.command);
  out.varint(info.pid);
  out.varint(info.events.size());
  for (const Event& event : info.events) {
    for (const std::string& text : {event.name, event.value.name, event.value.unit}) out.counted_bytes(text);
  }
  out.varint(info.frequency);
  out.counted_bytes(name_of(info.unwind));
  out.varint(info.stack_window);
  out.varint(info.start_time);
  out.varint((info.includes_kernel ? includes_kernel : 0U) |
             (info.includes_kernel && !info.has_kernel_stacks ? lacks_kernel_stacks : 0U) |
             (info.sampler == Sampler::ptrace ? sampled_by_ptrace : 0U));
  return out;
}

void TableDecoder::read_info(ByteReader& in) {
  RecordingInfo info;
  info.command = read_words(in);
  info.pid = read_32(in);
  for (auto count = read_code<size_t>(in, most_events + 1); count > 0; --count) {
    const std::array<std::string, 3> texts{checked_name(in.counted_bytes()), checked_name(in.counted_bytes()),
                                           checked_name(in.counted_bytes())};
    info.events.push_back({texts[0], value_type_named(texts[1], texts[2])});
  }
  if (info.events.empty()) throw Error("there is no event");
  info.frequency = in.varint();
  const std::string_view unwind = in.counted_bytes();
  for (const UnwindMethod method : {UnwindMethod::none, UnwindMethod::dwarf, UnwindMethod::frame_pointers}) {
    if (unwind == name_of(method)) info.unwind = method;
  }
  info.stack_window = in.varint();
  info.start_time = in.varint();
  const uint64_t flags = in.varint();
  info.includes_kernel = (flags & includes_kernel) != 0;
  info.has_kernel_stacks = info.includes_kernel && (flags & lacks_kernel_stacks) == 0;
  info.sampler = (flags & sampled_by_ptrace) != 0 ? Sampler::ptrace : Sampler::perf_events;
  recording_.info = std::move(info);
}

ByteWriter encode(const RecordingStats& stats) {
  ByteWriter out;
  for (const auto field : stats_fields) out.varint(stats.*field);
  out.varint(stats.limits.size());
  for (const Limit& limit : stats.limits) {
    for (const uint64_t number : {static_cast<uint64_t>(limit.kind), limit.amount, limit.total}) {
      out.varint(number);
    }
    out.counted_bytes(limit.event);
  }
  return out;
}

void TableDecoder::read_stats(ByteReader& in) {
  RecordingStats& stats = recording_.stats = {};
  for (const auto field : stats_fields) stats.*field = in.varint();
  if (version_ == 1) return;
  for (auto count = read_code<size_t>(in, Limit::kind_count * most_events); count > 0; --count) {
    stats.limits.push_back({read_code<Limit::Kind>(in, Limit::kind_count), in.varint(), in.varint(),
                            checked_name(in.counted_bytes())});
  }
}

ByteWriter encode(std::span<const JitFunction> functions) {
  ByteWriter out;
  for (const JitFunction& function : functions) {
    for (const uint64_t number :
         {uint64_t{index_of(function.module)}, function.start.value, function.size, function.sequence,
          function.loaded_after / time_unit, (function.loaded_before + time_unit - 1) / time_unit}) {
      out.varint(number);
    }
    out.counted_bytes(function.name);
  }
  return out;
}

void TableDecoder::read_jit_function(ByteReader& in) {
  recording_.jit_functions.push_back({.module = read_id(in, recording_.code.modules),
                                      .start = {in.varint()},
                                      .size = in.varint(),
                                      .sequence = in.varint(),
                                      .loaded_after = in.varint() * time_unit,
                                      .loaded_before = in.varint() * time_unit,
                                      .name = checked_name(in.counted_bytes())});
}

ByteWriter TableEncoder::new_modules(const Table<ModuleId, Module>& modules) {
  ByteWriter out;
  for (; module_count_ < modules.size(); ++module_count_) {
    const Module& module = modules[ModuleId{module_count_}];
    out.varint(static_cast<uint64_t>(module.kind));
    out.counted_bytes(module.path);
    out.counted_bytes(module.identity.build_id);
    out.varint(module.identity.code_checksum);
    out.counted_bytes(module.identity.debug_link.name);
    out.varint(module.identity.debug_link.checksum);
    out.varint(uint64_t{module.identity.go_checksum} << 1 | (module.had_symtab ? 1 : 0));
    out.varint(module.segments.size());
    for (const Segment& segment : module.segments) {
      for (const uint64_t number : {segment.offset.value, segment.address.value, segment.size}) {
        out.varint(number);
      }
    }
  }
  return out;
}

void TableDecoder::read_module(ByteReader& in) {
  Module module;
  module.kind = read_code<ModuleKind>(in, static_cast<size_t>(ModuleKind::kernel) + 1);
  module.path = checked_name(in.counted_bytes());
  module.identity.build_id = in.counted_bytes();
  module.identity.code_checksum = read_32(in);
  module.identity.debug_link.name = in.counted_bytes();
  module.identity.debug_link.checksum = read_32(in);
  const uint64_t traits = in.varint();
  module.had_symtab = (traits & 1) != 0;
  module.identity.go_checksum = static_cast<uint32_t>(traits >> 1);
  for (uint64_t count = in.varint(); count > 0; --count) {
    module.segments.push_back({FileOffset{in.varint()}, ElfAddress{in.varint()}, in.varint()});
  }
  recording_.code.modules.add(std::move(module));
}

ByteWriter TableEncoder::changed_processes(const Table<ProcessId, Process>& processes) {
  return encode_changes(
      processes, processes_, &Process::pid, [](ByteWriter& out, ProcessId id, const Process& row) {
        out.varint(row.parent == no_id<ProcessId> ? 0 : index_of(id) - index_of(row.parent));
        write_words(out, row.command);
        out.varint(row.exit_status ? static_cast<uint64_t>(*row.exit_status) + 1 : 0);
      });
}

void TableDecoder::read_process(ByteReader& in) {
  Process& process = row_at(recording_.processes, last_index_ += in.signed_varint());
  process.pid = static_cast<uint32_t>(last_id_ += in.signed_varint());
  read_names_and_lifetime(in, process);
  const auto distance = read_code<uint32_t>(in, last_index_ + 1);
  process.parent =
      distance == 0 ? no_id<ProcessId> : ProcessId{static_cast<uint32_t>(last_index_ - distance)};
  process.command = read_words(in);
  if (const int status = read_code<int>(in, 1024); status != 0) process.exit_status = status - 1;
}

ByteWriter TableEncoder::changed_threads(const Table<ThreadId, Thread>& threads) {
  return encode_changes(threads, threads_, &Thread::tid, [](ByteWriter& out, ThreadId, const Thread& row) {
    out.varint(index_of(row.process));
  });
}

void TableDecoder::read_thread(ByteReader& in) {
  last_index_ += in.signed_varint();
  Thread thread{.tid = static_cast<uint32_t>(last_id_ += in.signed_varint())};
  read_names_and_lifetime(in, thread);
  thread.process = read_id(in, recording_.processes);
  row_at(recording_.threads, last_index_) = std::move(thread);
}

// Version 1 does not distinguish exec from renaming. A new name for a process's only thread is treated as an
// exec.
void TableDecoder::read_version_1_thread(ByteReader& in) {
  const auto pid = static_cast<uint32_t>(last_id_ += in.signed_varint());
  const auto tid = static_cast<uint32_t>(pid + in.signed_varint());
  const auto [found, is_new] = old_processes_.try_emplace(pid);
  OldProcess& process = found->second;
  if (is_new || (tid == pid && process.threads.size() == 1 && process.threads.contains(tid))) {
    process = {recording_.processes.add({pid}), {}};
  }
  auto& [row, name_count] = process.threads[tid];
  if (name_count++ == 0) row = recording_.threads.add({process.row, tid});
  const bool had_inherited_name = tid != pid && name_count == 2;
  rename_thread(recording_.processes, recording_.threads[row], checked_name(in.counted_bytes()),
                !had_inherited_name);
  old_entries_.push_back(row);
}

ThreadId TableDecoder::read_thread_id(ByteReader& in) const {
  return version_ == 1 ? old_entries_[read_code<size_t>(in, old_entries_.size())]
                       : read_id(in, recording_.threads);
}

void TableDecoder::read(Section kind, ByteReader in) {
  if (kind == Section::recording) return read_info(in);
  if (kind == Section::totals) return read_stats(in);
  if (version_ != 1) last_index_ = last_id_ = 0;
  while (!in.empty()) {
    if (kind == Section::modules) {
      read_module(in);
    } else if (kind == Section::processes && version_ != 1) {
      read_process(in);
    } else if (kind == Section::threads) {
      version_ == 1 ? read_version_1_thread(in) : read_thread(in);
    } else if (kind == Section::jit_functions) {
      read_jit_function(in);
    } else {
      return;
    }
  }
}

}  // namespace profgrind::pgdata
