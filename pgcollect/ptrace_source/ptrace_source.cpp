#include "pgcollect/ptrace_source/ptrace_source.h"

#include <poll.h>
#include <unistd.h>

#include "capture/batch_interval.h"
#include "pgcollect/target/reader_priority.h"

namespace profgrind {
namespace {

const int wake_signal = SIGRTMIN + 1;

// The kernel checks CPU timers only at its tick.
uint64_t tick_length() {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
  return nanoseconds(resolution);
}

SamplingRates choose_rates(uint64_t frequency) {
  constexpr uint64_t shortest_period = 100'000;  // a ptrace stop takes a good part of this time
  const uint64_t period = std::max(second / frequency, shortest_period);
  if (period > tick_length()) return {period, 0};
  // With a short interval, the timer fires at every tick, and its overrun count measures the CPU time.
  return {shortest_period, open_trigger(static_cast<uint32_t>(gettid()), period) ? period : 0};
}

// While the collector is suspended, each traced thread hangs at its next stop. So Ctrl-Z stays pending until
// the command has stopped, and has no effect on an attachment.
void hold_back_suspension(bool is_held) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTSTP);
  pthread_sigmask(is_held ? SIG_BLOCK : SIG_UNBLOCK, &signals, nullptr);
}

}  // namespace

PtraceSource::PtraceSource(const CollectOptions& options, const std::vector<uint32_t>& pids, Command* command)
    : options_(options),
      command_(command),
      start_time_(now()),
      rates_(choose_rates(options.frequency)),
      tracer_(traced_, rates_, [command](uint32_t tid) {
        return command != nullptr && tid == command->pid() && command->has_ended();
      }) {
  if (!may_create_timers()) throw Error("ptrace cannot be used, as timer_create is denied");
  if (options.off_cpu) poller_.emplace(traced_, 1);
  struct sigaction wake {};
  wake.sa_handler = [](int) {};
  sigaction(wake_signal, &wake, nullptr);

  hold_back_suspension(true);
  std::promise<void> attached;
  std::future<void> attaching = attached.get_future();
  std::packaged_task<void()> trace([this, &pids, command, attached = std::move(attached)]() mutable {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, wake_signal);
    pthread_sigmask(SIG_UNBLOCK, &wanted, nullptr);
    prefer_prompt_wakeups();
    try {
      for (const uint32_t pid : pids) command != nullptr ? tracer_.seize_command(pid) : tracer_.attach(pid);
      attached.set_value();
    } catch (const Error&) {
      attached.set_exception(std::current_exception());
      tracer_.request_end();
    }
    tracer_.run();
  });
  tracing_ = trace.get_future();
  thread_ = std::thread(std::move(trace));
  try {
    attaching.get();
  } catch (const Error&) {
    stop();
    throw;
  }
}

void PtraceSource::stop() {
  if (!thread_.joinable()) return;
  tracer_.request_end();
  // The signal may arrive just before the tracer starts to wait, so it is repeated.
  do {
    pthread_kill(thread_.native_handle(), wake_signal);
  } while (tracing_.wait_for(std::chrono::milliseconds(2)) != std::future_status::ready);
  thread_.join();
  if (command_ != nullptr) hold_back_suspension(false);
}

void PtraceSource::describe(RecordingInfo& info) const {
  info.sampler = Sampler::ptrace;
  info.events = {{"cpu-clock", value_type_of(ValueRole::cpu_time)}};
  if (poller_) info.add_wait_events();
  const uint64_t period =
      rates_.trigger_period != 0 ? rates_.trigger_period : std::max(rates_.timer_interval, tick_length());
  info.frequency = (second + period / 2) / period;
  info.includes_kernel = info.has_kernel_stacks = options_.kernel != KernelTime::left_out;
}

bool PtraceSource::wait(int descriptor, uint64_t timeout) {
  // The files of new mappings must be opened while their process lives.
  timeout = std::min(
      timeout,
      std::min<uint64_t>(static_cast<uint64_t>(batch_interval(start_time_, true).count()), 20) * millisecond);
  if (poller_) timeout = std::min(timeout, poller_->next_poll() - std::min(poller_->next_poll(), now()));
  pollfd polled{descriptor, POLLIN, 0};
  const timespec duration{0, static_cast<long>(timeout)};
  return ppoll(&polled, 1, &duration, nullptr) > 0;
}

bool PtraceSource::has_command_stopped() {
  const std::lock_guard lock(traced_.mutex);
  const auto main_thread =
      command_ != nullptr ? traced_.threads.find(command_->pid()) : traced_.threads.end();
  return main_thread != traced_.threads.end() && main_thread->second.is_in_group_stop;
}

void PtraceSource::read(RecordBatch& batch) {
  if (thread_.joinable() && has_command_stopped()) {
    hold_back_suspension(false);
    hold_back_suspension(true);
  }
  if (poller_) poller_->poll(false);
  const std::lock_guard lock(traced_.mutex);
  // An unfinished wait is known to have lasted only until the last poll.
  batch.complete_before = poller_ ? poller_->last_poll() : now();
  for (Record& record : std::exchange(traced_.records, {})) batch.records.push_back(std::move(record));
}

SampleSource::Outcome PtraceSource::finish(RecordBatch& batch) {
  tracer_.set_sampling(false);
  if (poller_) poller_->poll(true);
  batch.records.push_back({now(), 0, 0, PauseRecord{true}});
  stop();
  tracing_.get();
  poller_.reset();
  read(batch);
  Outcome outcome;
  for (const auto& [obstacle, pids] : traced_.obstructed) {
    outcome.limits.push_back(
        {Limit::Kind::not_traced, pids.size(), 0, std::string(profgrind::describe(obstacle))});
  }
  return outcome;
}

}  // namespace profgrind
