#include "pgcollect/recorder.h"

#include "base/clock.h"
#include "capture/profile_assembler.h"
#include "capture/record_order.h"
#include "formats/pgdata/pgdata_writer.h"

namespace profgrind {
namespace {

constexpr size_t queue_capacity = size_t{128} << 20;
constexpr uint64_t flush_interval = 790 * millisecond;

Tally record(RecordQueue& queue, Profile& profile, OutputFile& output, uint64_t start_time) {
  RecordOrder order;
  ProfileAssembler assembler(profile, start_time, Origin::running);
  PgdataWriter writer(profile);
  Tally tally;
  output.append(writer.take_chunk());

  for (uint64_t last_flush = start_time;;) {
    Delivery delivery = queue.pop(batch_interval(start_time, assembler.is_in_a_hurry()));
    order.add(std::move(delivery.records));
    order.release_until(delivery.complete_before, [&](const Record& record) { assembler.add(record); });
    assembler.read_jit_files();
    if (!delivery.is_last && now() - last_flush < flush_interval) continue;

    last_flush = now();
    for (const auto field : {&Totals::duration, &Totals::cpu_time, &Totals::lost_samples,
                             &Totals::lost_events, &Totals::paused}) {
      profile.totals.*field = delivery.totals.*field;
    }
    assembler.settle_waits(std::min(delivery.complete_before, start_time + delivery.totals.duration));
    tally.add(profile);
    if (delivery.is_last) break;
    assembler.store_jit_names();
    if (!profile.samples.empty()) output.append(writer.take_chunk());
  }
  assembler.finish();
  output.append(writer.take_last_chunk());
  tally.overview = writer.overview();
  return tally;
}

}  // namespace

Recorder::Recorder(Profile& profile, OutputFile& output, uint64_t start_time) : queue_(queue_capacity) {
  result_ = std::async(std::launch::async, record, std::ref(queue_), std::ref(profile), std::ref(output),
                       start_time);
}

Recorder::~Recorder() {
  if (result_.valid()) push({.records = {}, .complete_before = UINT64_MAX, .totals = {}, .is_last = true});
}

bool Recorder::has_failed() const {
  return result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace profgrind
