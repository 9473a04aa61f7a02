#include "pgcollect/session.h"

#include "base/clock.h"
#include "base/text.h"
#include "capture/procfs/running_process.h"
#include "cli/status_line.h"
#include "pgcollect/recorder.h"
#include "pgcollect/summary.h"
#include "pgcollect/target/reader_priority.h"

namespace profgrind {
namespace {

constexpr uint64_t look_interval = 100 * millisecond;

}  // namespace

Session::Session(const CollectOptions& options, const std::vector<uint32_t>& pids, Signals& signals,
                 const Job& job, const Console& console)
    : options_(options),
      signals_(signals),
      job_(job),
      console_(console),
      schedule_(options),
      targets_(pids),
      start_time_(now()),
      events_(options, pids, schedule_.is_sampling(), console),
      reader_(events_, start_time_) {
  job.move_collector_out();
  profile_.recording = {.command = options.pids.empty() ? options.command : command_of(pids.front()),
                        .pid = pids.front(),
                        .events = {},
                        .frequency = events_.frequency(),
                        .unwind = options.unwind == CollectOptions::Unwind::fp ? "fp" : "dwarf",
                        .stack_window = events_.stack_window(),
                        .start_time = now(CLOCK_REALTIME) - (now() - start_time_),
                        .includes_kernel = events_.includes_kernel()};
  profile_.set_events(events_.events());
  is_sampling_ = options.pids.empty() && schedule_.is_sampling();
  reader_.add({{start_time_, 0, 0, PauseRecord{!is_sampling_}}});
  if (!options.pids.empty()) describe_running(pids);
}

void Session::record(OutputFile& output, Command* command) {
  Recorder recorder(profile_, output, start_time_);
  prefer_prompt_wakeups();
  StatusLine status(!console_.is_quiet(), command != nullptr);
  const uint64_t begin = now();
  if (command == nullptr) set_sampling(schedule_.is_sampling());
  if (command == nullptr) {
    console_.note(options_.paused
                      ? fmt::format("paused; 'kill -USR1 {}' starts recording, Ctrl-C stops", job_.pid())
                      : "recording; Ctrl-C stops");
  }

  for (uint64_t next_look = 0; !schedule_.is_over() && !recorder.has_failed();) {
    recorder.push(reader_.read());
    const bool is_signalled = reader_.wait(signals_.descriptor(), schedule_.until_next_change());
    schedule_.advance_to(now() - begin);
    if (is_signalled || schedule_.time() >= next_look) {
      next_look = schedule_.time() + (command == nullptr || status.is_active() ? look_interval : second);
      targets_.update();
      if (!take_signals(command) || (command != nullptr ? command->has_ended() : targets_.all_ended())) break;
      if (status.is_active()) job_.is_in_background() ? status.clear() : status.show(status_text());
    }
    if (schedule_.is_sampling() != is_sampling_) set_sampling(!is_sampling_);
    // A thread that was being created at that moment has copied the old state, and may pass it on.
    if (now() > switch_again_at_) {
      switch_again_at_ = UINT64_MAX;
      events_.set_sampling(is_sampling_);
    }
  }
  Delivery last = reader_.read_last();
  last.totals.paused =
      schedule_.sampled() == 0 ? last.totals.duration : schedule_.time() - schedule_.sampled();
  recorder.push(std::move(last));
  status.clear();
  const Tally tally = recorder.finish();
  print_summary(profile_, tally, targets_.cpu_use(), events_.exact_counts(), output, console_);
}

void Session::describe_running(const std::vector<uint32_t>& pids) {
  for (const uint32_t pid : pids) reader_.add(describe_process(pid, start_time_));
  const std::optional<size_t> wait = profile_.find_value("wait");
  if (!wait) return;
  const uint64_t time = now();
  events_.follow_switches();
  for (const uint32_t pid : pids) {
    reader_.add(describe_waits(pid, time, static_cast<uint8_t>(*wait), events_.stack_window()));
  }
}

void Session::set_sampling(bool is_on) {
  is_sampling_ = is_on;
  reader_.add({{now(), 0, 0, PauseRecord{!is_on}}});
  events_.set_sampling(is_on);
  switch_again_at_ = now() + 20 * millisecond;
}

// False if one of them ends the recording.
bool Session::take_signals(Command* command) {
  while (const std::optional<Signals::Received> signal = signals_.take()) {
    if (signal->toggles_sampling) {
      schedule_.toggle();
    } else if (command != nullptr) {
      command->pass_on(*signal);
    } else {
      return false;
    }
  }
  return true;
}

std::string Session::status_text() const {
  const uint64_t lost = reader_.lost_samples();
  return fmt::format("pgcollect: {:.1f} s, {}{}{}", static_cast<double>(schedule_.time()) / second,
                     format_count(reader_.sample_count(), "sample"),
                     lost == 0 ? "" : fmt::format(", {} lost", format_count(lost)),
                     is_sampling_ ? "" : ", paused");
}

}  // namespace profgrind
