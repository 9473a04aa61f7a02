#include "perf/profile_assembler.h"

#include <algorithm>

#include "base/clock.h"
#include "perf/live_process.h"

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

class SampledProcess : public ProcessCode {
 public:
  SampledProcess(uint32_t tid, const Architecture& architecture, Process& process, ModuleCatalog& catalog)
      : tid_(tid), architecture_(architecture), process_(process), catalog_(catalog) {}

  std::optional<Place> find(RuntimeAddress address) override {
    const Mapping* found = mapping_at(address);
    if (found == nullptr) return std::nullopt;
    return Place{catalog_.rules(found->module), found->offset_of(address)};
  }

  const ReturnPaths& live_return_paths(RuntimeAddress address, bool is_return_address) override {
    return find_or_make(process_.live_return_paths, {address.value, is_return_address}, [&] {
      const auto code = [&](uint64_t start, size_t count) {
        return read_process_memory(tid_, {start}, count);
      };
      return follow_to_return(address.value, is_return_address, code, architecture_);
    });
  }

  LocationId location_of(const UnwoundFrame& frame) {
    const Mapping* found = mapping_at(frame.address);
    if (found == nullptr) return catalog_.unknown();
    return catalog_.location(found->module, found->offset_of(frame.address), frame.is_call);
  }

 private:
  const Mapping* mapping_at(RuntimeAddress address) {
    if (last_ == nullptr || !last_->contains(address)) last_ = process_.address_space.find(address);
    return last_;
  }

  uint32_t tid_;
  const Architecture& architecture_;
  Process& process_;
  ModuleCatalog& catalog_;
  const Mapping* last_ = nullptr;
};

}  // namespace

ProfileAssembler::ProfileAssembler(Profile& profile, uint64_t start_time)
    : profile_(profile),
      start_time_(start_time),
      trusts_frame_pointers_(profile.recording.unwind == "fp"),
      processes_(profile.threads),
      catalog_(profile),
      stacks_(profile.stacks),
      jit_(start_time) {}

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
    processes_.exit(record.pid, record.tid);
    if (!processes_.is_alive(record.pid)) jit_.process_ended(generated);
  } else if (std::holds_alternative<ThrottleRecord>(record.body)) {
    ++profile_.totals.throttles;
  }
}

void ProfileAssembler::finish() {
  jit_.finish();
  store_jit_names();
}

void ProfileAssembler::add_sample(const Record& record, const SampleRecord& sample) {
  // A thread that starts while its process is being attached can both inherit events and get its own.
  Process::LiveThread& thread = processes_.thread(record.pid, record.tid);
  if (thread.event_on_cpu.try_emplace(sample.cpu, sample.event_id).first->second != sample.event_id) return;

  Process& state = processes_[record.pid];
  if (state.forked_at) generated_code(record);
  if (record.time - state.live_return_paths_since > second / 2) {
    state.live_return_paths.clear();
    state.live_return_paths_since = record.time;
  }
  SampledProcess process(record.tid, *sample.architecture, state, catalog_);
  const StackEnd end = unwind({sample.architecture, sample.registers, sample.stack, sample.stack_fills_window,
                               sample.callchain, trusts_frame_pointers_},
                              process, frames_);
  if (end == StackEnd::unreadable_stack) close_stack_gap(record.tid, sample);

  StackId stack = no_id<StackId>;
  if (end != StackEnd::entry_point) stack = stacks_.push(stack, catalog_.truncated());
  if (end == StackEnd::unmapped) stack = stacks_.push(stack, catalog_.unknown());
  for (size_t i = frames_.size(); i-- > 0;) stack = stacks_.push(stack, process.location_of(frames_[i]));
  profile_.add_recorded_sample({record.time - std::min(record.time, start_time_), stack, thread.row, end},
                               static_cast<int64_t>(sample.period));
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
  if (JitWatcher::is_jitdump(mapping.path)) {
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

  const ModuleId module = catalog_.add_generated_code();
  jit_.watch(module, record.pid, record.tid);
  if (const std::optional<uint64_t> forked_at = std::exchange(process.forked_at, std::nullopt)) {
    jit_.inherit(module, process.generated_code, *forked_at);
    process.address_space.replace_module(process.generated_code, module);
  }
  return process.generated_code = module;
}

}  // namespace profgrind
