#include "formats/pgdata/pgdata_writer.h"

#include <utility>

namespace profgrind {

using pgdata::Section;

std::string PgdataWriter::take(bool is_last) {
  std::string bytes;
  if (!std::exchange(started_, true)) {
    bytes = pgdata::file_header();
    add_section(Section::recording, recording());
  }
  add_modules();
  add_threads();
  counter_.add_samples(profile_);
  add_samples();
  add_jit_functions();
  add_section(Section::totals, totals());
  return bytes + chunks_.finish_chunk(is_last);
}

std::string PgdataWriter::take_last_chunk() {
  const std::string bytes = take(true);
  const Overview& counts = overview_ = counter_.result(profile_);
  ByteWriter out;
  out.counted_bytes(recording().written());
  out.counted_bytes(totals().written());
  for (const uint64_t number :
       {counts.processes, counts.threads, counts.sampled.objects, counts.sampled.entries,
        counts.with_callers.objects, counts.with_callers.entries}) {
    out.varint(number);
  }
  for (const int64_t total : counts.totals) out.varint(static_cast<uint64_t>(total));
  out.varint(stack_end_count);
  for (size_t end = 0; end < stack_end_count; ++end) {
    out.varint(counts.samples.with(static_cast<StackEnd>(end)));
  }
  add_section(Section::overview, out);
  add_section(Section::end, {});
  return bytes + chunks_.finish_chunk(true);
}

void PgdataWriter::add_section(Section kind, const ByteWriter& contents) {
  if (contents.written().empty() && kind != Section::end) return;
  ByteWriter section;
  section.varint(static_cast<uint64_t>(kind));
  section.counted_bytes(contents.written());
  chunks_.add(section.written());
}

ByteWriter PgdataWriter::recording() const {
  const Recording& recording = profile_.recording;
  ByteWriter out;
  out.varint(recording.command.size());
  for (const std::string& word : recording.command) out.counted_bytes(word);
  out.varint(recording.pid);
  out.varint(recording.events.size());
  for (const Event& event : recording.events) {
    for (const std::string& text : {event.name, event.value.name, event.value.unit}) out.counted_bytes(text);
  }
  out.varint(recording.frequency);
  out.counted_bytes(recording.unwind);
  out.varint(recording.stack_window);
  out.varint(recording.start_time);
  out.varint(recording.includes_kernel ? 1 : 0);
  return out;
}

void PgdataWriter::add_modules() {
  ByteWriter out;
  for (; module_count_ < profile_.modules.size(); ++module_count_) {
    const Module& module = profile_.modules[ModuleId{module_count_}];
    out.varint(static_cast<uint64_t>(module.kind));
    out.counted_bytes(module.path);
    out.counted_bytes(module.identity.build_id);
    out.varint(module.identity.code_checksum);
    out.counted_bytes(module.identity.debug_link.name);
    out.varint(module.identity.debug_link.checksum);
    out.varint(module.had_symtab ? 1 : 0);
    out.varint(module.segments.size());
    for (const Segment& segment : module.segments) {
      out.varint(segment.offset.value);
      out.varint(segment.address.value);
      out.varint(segment.size);
    }
  }
  add_section(Section::modules, out);
}

void PgdataWriter::add_threads() {
  ByteWriter out;
  for (; thread_count_ < profile_.threads.size(); ++thread_count_) {
    const Thread& thread = profile_.threads[ThreadId{thread_count_}];
    out.signed_varint(thread.pid - std::exchange(last_pid_, thread.pid));
    out.signed_varint(uint64_t{thread.tid} - thread.pid);
    out.counted_bytes(thread.name);
  }
  add_section(Section::threads, out);
}

void PgdataWriter::add_samples() {
  if (profile_.samples.empty()) return;
  pgdata::ColumnWriters columns;
  for (size_t i = 0; i < profile_.samples.size(); ++i) {
    const Sample& sample = profile_.samples[i];
    const uint64_t tick = sample.time / pgdata::time_unit;
    const auto period = static_cast<uint64_t>(profile_.values_of(i)[sample.event]);
    if (profile_.recording.events.size() > 1) columns[pgdata::sample_event].varint(sample.event);
    columns[pgdata::sample_thread].varint(index_of(sample.thread));
    columns[pgdata::sample_time].signed_varint(tick - std::exchange(last_tick_, tick));
    columns[pgdata::sample_period].signed_varint(period - std::exchange(last_periods_[sample.event], period));
    columns[pgdata::sample_end].varint(static_cast<uint64_t>(sample.end));
    stacks_.encode(sample.stack, columns);
  }
  profile_.samples.clear();
  profile_.values.clear();

  // The columns go to the compressor one by one, so the section's length is added up beforehand.
  ByteWriter sizes;
  size_t total = 0;
  sizes.varint(columns.size());
  for (const ByteWriter& column : columns) {
    sizes.varint(column.written().size());
    total += column.written().size();
  }
  ByteWriter head;
  head.varint(static_cast<uint64_t>(Section::samples));
  head.varint(sizes.written().size() + total);
  head.bytes(sizes.written());
  chunks_.add(head.written());
  for (const ByteWriter& column : columns) chunks_.add(column.written());
}

void PgdataWriter::add_jit_functions() {
  ByteWriter out;
  for (const JitFunction& function : std::exchange(profile_.jit_functions, {})) {
    out.varint(index_of(function.module));
    out.varint(function.start.value);
    out.varint(function.size);
    out.varint(function.sequence);
    out.varint(function.loaded_after / pgdata::time_unit);
    out.varint((function.loaded_before + pgdata::time_unit - 1) / pgdata::time_unit);
    out.counted_bytes(function.name);
  }
  add_section(Section::jit_functions, out);
}

ByteWriter PgdataWriter::totals() const {
  ByteWriter out;
  for (const auto field : totals_fields) out.varint(profile_.totals.*field);
  return out;
}

}  // namespace profgrind
