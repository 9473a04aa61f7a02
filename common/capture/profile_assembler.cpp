#include "capture/profile_assembler.h"

#include <algorithm>

#include "base/clock.h"
#include "capture/procfs/live_process.h"

namespace profgrind {
namespace {

// Anonymous memory goes by many names. [vdso] and [vsyscall] are the kernel's.
bool holds_generated_code(const MappingRecord& mapping) {
  if (mapping.file != nullptr || mapping.path.starts_with("[v")) return false;
  constexpr std::array<std::string_view, 6> prefixes{"[",     "//anon", "/dev/zero", "/anon_hugepage",
                                                     "/SYSV", "/memfd:"};
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return mapping.path.starts_with(prefix); });
}

ModuleId own_generated_code(const Process& process) {
  return process.forked_at ? no_id<ModuleId> : process.generated_code;
}

}  // namespace

ProfileAssembler::ProfileAssembler(Profile& profile, uint64_t start_time, Origin origin,
                                   OpenBinary open_binary, bool needs_times)
    : profile_(profile),
      start_time_(start_time),
      is_live_(origin == Origin::running),
      has_jit_files_(origin != Origin::elsewhere),
      wait_event_(profile.find_value("wait")),
      trusts_frame_pointers_(profile.recording.unwind == "fp"),
      processes_(profile.threads),
      catalog_(profile, std::move(open_binary)),
      stacks_(profile.stacks),
      samples_(profile, needs_times),
      jit_(start_time, is_live_, profile.recording.has_monotonic_times),
      waits_(profile, stacks_, catalog_) {}

void ProfileAssembler::add(const Record& record) {
  if (const auto* sample = std::get_if<SampleRecord>(&record.body)) {
    add_sample(record, *sample);
  } else if (const auto* mapping = std::get_if<MappingRecord>(&record.body)) {
    add_mapping(record, *mapping);
  } else if (const auto* fork = std::get_if<ForkRecord>(&record.body)) {
    processes_.fork(record.pid, record.tid, *fork, record.time);
  } else if (const auto* name = std::get_if<NameRecord>(&record.body)) {
    if (name->is_exec) jit_.process_ended(own_generated_code(processes_[record.pid]));
    processes_.rename(record.pid, record.tid, *name);
  } else if (std::holds_alternative<ExitRecord>(record.body)) {
    const ModuleId generated = own_generated_code(processes_[record.pid]);
    waits_.forget(record.tid);
    processes_.exit(record.pid, record.tid);
    if (!processes_.is_alive(record.pid)) jit_.process_ended(generated);
  } else if (std::holds_alternative<ThrottleRecord>(record.body)) {
    ++profile_.totals.throttles;
  } else if (const auto* change = std::get_if<SwitchRecord>(&record.body)) {
    if (!change->is_out) return waits_.switch_in(record.tid, since_start(record.time));
    waits_.switch_out(record.tid, processes_.thread(record.pid, record.tid).row, since_start(record.time),
                      change->is_preempted);
  } else if (const auto* pause = std::get_if<PauseRecord>(&record.body)) {
    waits_.set_paused(pause->is_paused, since_start(record.time));
  }
}

void ProfileAssembler::finish() {
  samples_.finish();
  jit_.finish();
  store_jit_names();
}

void ProfileAssembler::add_sample(const Record& record, const SampleRecord& sample) {
  // A thread that starts while its process is being attached can both inherit events and get its own.
  Process::LiveThread& thread = processes_.thread(record.pid, record.tid);
  if (is_live_ && sample.event_id != 0 &&
      thread.event_ids.try_emplace({sample.cpu, sample.event}, sample.event_id).first->second !=
          sample.event_id) {
    return;
  }

  SampledProcess code(processes_[record.pid], catalog_, is_live_ ? std::optional(record.tid) : std::nullopt);
  const StackEnd end = find_frames(record, sample, thread, code);
  const bool is_wait = sample.event == wait_event_;
  // A hardware counter's interrupt can skid into the kernel, even where that is not being sampled.
  const bool in_kernel =
      sample.in_kernel && profile_.recording.includes_kernel && !(is_wait && !frames_.empty());

  StackId stack = no_id<StackId>;
  if (end != StackEnd::entry_point) stack = stacks_.push(stack, catalog_.truncated());
  if (end == StackEnd::unmapped || (frames_.empty() && !in_kernel)) {
    stack = stacks_.push(stack, catalog_.unknown());
  }
  // Most stacks start like the one before, whose nodes are at hand.
  for (size_t depth = 0; depth < frames_.size(); ++depth) {
    const LocationId location = code.location_of(frames_[frames_.size() - 1 - depth]);
    if (depth == last_stack_.size()) last_stack_.push_back({{no_id<StackId>, no_id<LocationId>}, {}});
    auto& [node, id] = last_stack_[depth];
    if (node.parent != stack || node.location != location) {
      node = {stack, location};
      id = stacks_.push(stack, location);
    }
    stack = id;
  }
  if (in_kernel) stack = stacks_.push(stack, catalog_.kernel());

  const Sample result{since_start(record.time), stack, thread.row, end, sample.event};
  if (is_wait) return waits_.expect_switch(record.tid, result);
  samples_.add(result, static_cast<int64_t>(sample.period));
}

StackEnd ProfileAssembler::find_frames(const Record& record, const SampleRecord& sample,
                                       Process::LiveThread& thread, SampledProcess& code) {
  Process& process = processes_[record.pid];
  if (process.forked_at) generated_code(record);
  if (record.time - process.live_return_paths_since > second / 2) {
    process.live_return_paths.clear();
    process.live_return_paths_since = record.time;
  }
  frames_.clear();
  if (sample.architecture == nullptr) {
    const bool is_kernel_thread = process.address_space.empty() && !process.is_loading && !is_live_;
    if (sample.callchain.empty()) return is_kernel_thread ? StackEnd::entry_point : StackEnd::not_recorded;
    const StackEnd end = unwind_callchain(sample.callchain, code, frames_);
    return end == StackEnd::no_frame_pointer && !sample.has_callers ? StackEnd::not_recorded : end;
  }
  // Within exec, the registers are still those of the old program.
  process.is_loading &= sample.in_kernel && sample.stack.empty();
  if (process.is_loading) return StackEnd::not_recorded;

  const ThreadState state{*sample.architecture,      sample.registers, sample.stack,
                          sample.stack_fills_window, sample.callchain, trusts_frame_pointers_};
  const Unwound unwound = unwind(state, code, frames_);
  if (unwound.end == StackEnd::unmapped && sample.in_kernel) return StackEnd::not_recorded;
  if (!is_live_) return unwound.end;
  if (thread.start_up.complete(record.tid, state, unwound, code, frames_)) return StackEnd::entry_point;
  reads_processes_ |= !unwound.chain_taken.empty() || unwound.end == StackEnd::unreadable_stack;
  if (unwound.end == StackEnd::unreadable_stack) close_stack_gap(record.tid, sample);
  return unwound.end;
}

// The kernel's copy of a stack stops at the first page that was never touched, such as one inside a large,
// unused buffer. Reading the page maps the shared zero page there, and later copies get through.
void ProfileAssembler::close_stack_gap(uint32_t tid, const SampleRecord& sample) {
  const uint64_t gap = sample.registers[sample.architecture->sp] + sample.stack.size();
  if (std::exchange(last_stack_gap_, {tid, gap}) != std::pair(tid, gap)) {
    read_process_memory(tid, {gap}, profile_.recording.stack_window);
  }
}

void ProfileAssembler::add_mapping(const Record& record, const MappingRecord& mapping) {
  ++profile_.totals.mmap_events;
  if (has_jit_files_ && JitWatcher::is_jitdump(mapping.path)) {
    return jit_.add_jitdump(generated_code(record), record.tid, mapping.path);
  }

  Mapping placed{mapping.start, mapping.start + mapping.size, mapping.offset};
  if (holds_generated_code(mapping)) {
    placed.offset = {mapping.start.value};
    placed.module = generated_code(record);
  } else {
    placed.module = catalog_.module_of_file(mapping);
  }
  processes_[record.pid].address_space.map(placed);
}

ModuleId ProfileAssembler::generated_code(const Record& record) {
  Process& process = processes_[record.pid];
  if (own_generated_code(process) != no_id<ModuleId>) return process.generated_code;

  samples_.keep_times();
  const ModuleId module = catalog_.add_generated_code();
  if (has_jit_files_) jit_.watch(module, record.pid, record.tid);
  if (const std::optional<uint64_t> forked_at = std::exchange(process.forked_at, std::nullopt)) {
    if (has_jit_files_) jit_.inherit(module, process.generated_code, *forked_at);
    process.address_space.replace_module(process.generated_code, module);
  }
  return process.generated_code = module;
}

}  // namespace profgrind
