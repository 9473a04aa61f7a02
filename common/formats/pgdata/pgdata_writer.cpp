#include "formats/pgdata/pgdata_writer.h"

#include <utility>

namespace profgrind {

using pgdata::Section;

PgdataWriter::PgdataWriter(Recording& recording)
    : recording_(recording),
      values_(recording.info.events),
      stacks_(recording.code),
      counter_(recording.code) {
  overview_.totals.resize(values_.types().size());
}

void PgdataWriter::add(const Sample& sample) {
  using namespace pgdata;
  const uint64_t tick = sample.time / time_unit;
  const auto weight = static_cast<uint64_t>(sample.weight);
  const SampleKind kind = !sample.is_span() ? point : sample.length == weight ? exact_span : spread_span;
  if (recording_.info.events.size() > 1) columns_[sample_event].varint(sample.event);
  columns_[sample_thread].varint(index_of(sample.thread));
  columns_[sample_time].signed_varint(tick - std::exchange(last_tick_, tick));
  columns_[sample_weight].signed_varint(weight - std::exchange(last_weights_[sample.event][kind], weight));
  columns_[sample_end].varint(static_cast<uint64_t>(sample.end) + kind * sample_kind_step);
  if (kind == spread_span) columns_[sample_length].varint(sample.length);
  stacks_.encode(sample.stack, columns_);

  counter_.add(sample.stack);
  values_.add(sample, overview_.totals);
  if (kind == point) overview_.samples.add(sample.end, 1);
}

std::string PgdataWriter::take(bool is_last) {
  std::string bytes;
  if (!std::exchange(started_, true)) {
    bytes = pgdata::file_header();
    add_section(Section::recording, pgdata::encode(recording_.info));
  }
  add_section(Section::modules, tables_.new_modules(recording_.code.modules));
  add_section(Section::processes, tables_.changed_processes(recording_.processes));
  add_section(Section::threads, tables_.changed_threads(recording_.threads));
  if (has_new_samples()) add_samples();
  add_section(Section::jit_functions, pgdata::encode(std::exchange(recording_.jit_functions, {})));
  add_section(Section::totals, pgdata::encode(recording_.stats));
  return bytes + chunks_.finish_chunk(is_last);
}

std::string PgdataWriter::take_last_chunk() {
  const std::string bytes = take(true);
  counter_.fill_in(overview_, recording_.processes, recording_.threads);
  ByteWriter out;
  out.counted_bytes(pgdata::encode(recording_.info).written());
  out.counted_bytes(pgdata::encode(recording_.stats).written());
  for (const uint64_t number :
       {overview_.processes, overview_.threads, overview_.sampled.objects, overview_.sampled.entries,
        overview_.with_callers.objects, overview_.with_callers.entries}) {
    out.varint(number);
  }
  for (const int64_t total : overview_.totals) out.varint(static_cast<uint64_t>(total));
  out.varint(stack_end_count);
  for (size_t end = 0; end < stack_end_count; ++end) {
    out.varint(overview_.samples.with(static_cast<StackEnd>(end)));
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

// The columns go to the compressor one by one, so the section's length is added up beforehand.
void PgdataWriter::add_samples() {
  ByteWriter sizes;
  size_t total = 0;
  sizes.varint(columns_.size());
  for (const ByteWriter& column : columns_) {
    sizes.varint(column.written().size());
    total += column.written().size();
  }
  ByteWriter head;
  head.varint(static_cast<uint64_t>(Section::samples));
  head.varint(sizes.written().size() + total);
  head.bytes(sizes.written());
  chunks_.add(head.written());
  for (ByteWriter& column : columns_) {
    chunks_.add(column.written());
    column.clear();
  }
}

}  // namespace profgrind
