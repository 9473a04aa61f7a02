#include "capture/process_tracker.h"

#include <algorithm>

#include "base/clock.h"

namespace profgrind {
namespace {

// Anonymous memory appears under many names. [vdso] and [vsyscall] are kernel code, not generated code.
bool holds_generated_code(const MappingRecord& mapping) {
  if (mapping.file != nullptr || mapping.path.starts_with("[v")) return false;
  constexpr std::array<std::string_view, 6> prefixes{"[",     "//anon", "/dev/zero", "/anon_hugepage",
                                                     "/SYSV", "/memfd:"};
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return mapping.path.starts_with(prefix); });
}

ModuleId own_generated_code(const LiveProcess& process) {
  return process.forked_at ? no_id<ModuleId> : process.generated_code;
}

}  // namespace

LiveProcess& ProcessTracker::process(Task task) {
  const auto [found, is_new] = processes_.try_emplace(task.pid);
  if (is_new) {
    found->second.row = recording_.processes.add({.pid = task.pid, .lifetime = {task.time}});
    found->second.layout = ++layouts_;
  }
  return found->second;
}

const LiveProcess* ProcessTracker::find(uint32_t pid) const {
  const auto found = processes_.find(pid);
  return found == processes_.end() ? nullptr : &found->second;
}

LiveThread& ProcessTracker::thread(LiveProcess& process, Task task) {
  const auto [found, is_new] = process.threads.try_emplace(task.tid);
  if (is_new) {
    ended_threads_.erase(task.tid);
    found->second.row =
        recording_.threads.add({.process = process.row, .tid = task.tid, .lifetime = {task.time}});
  }
  return found->second;
}

std::pair<LiveProcess&, LiveThread&> ProcessTracker::sampled(Task task) {
  LiveProcess& live = process(task);
  live.has_samples = true;
  if (live.forked_at) generated_code(live, task);
  return {live, thread(live, task)};
}

void ProcessTracker::fork(Task child, const ForkRecord& parent) {
  const Task parent_task{parent.parent_pid, parent.parent_tid, child.time};
  if (child.pid != parent_task.pid) end_process(child.pid, child.time);  // its id has been reused
  LiveProcess& original = process(parent_task);
  const std::string name = recording_.threads[thread(original, parent_task).row].name;
  LiveProcess& live = process(child);
  if (child.pid != parent_task.pid) {
    recording_.processes[live.row].parent = original.row;
    recording_.processes[live.row].command = recording_.processes[original.row].command;
    if (parent.copies_mappings) {
      live.address_space = original.address_space;
      live.generated_code = original.generated_code;
    }
    if (live.generated_code != no_id<ModuleId>) live.forked_at = original.forked_at.value_or(child.time);
  }
  rename(child, {name});
  thread(live, child).has_inherited_name = true;
}

void ProcessTracker::rename(Task task, const NameRecord& name) {
  if (name.is_exec) exec(task);
  LiveProcess& live = process(task);
  LiveThread& renamed = thread(live, task);
  const bool forgets_old_name = std::exchange(renamed.has_inherited_name, false) || name.is_exec;
  rename_thread(recording_.processes, recording_.threads[renamed.row], name.name, !forgets_old_name);
}

// Samples from before the exec belong to the old program, which therefore keeps its process and thread rows.
// If there are no such samples, the new program reuses the rows.
void ProcessTracker::exec(Task task) {
  LiveProcess& old = process(task);
  LiveProcess fresh;
  fresh.is_loading = true;
  fresh.layout = ++layouts_;
  if (!old.has_samples && old.threads.size() <= 1) {
    if (jit_ != nullptr) jit_->process_ended(own_generated_code(old));
    fresh.row = old.row;
    recording_.processes[fresh.row].command.clear();
    fresh.threads[task.tid].row = thread(old, task).row;
  } else {
    const ProcessId parent = recording_.processes[old.row].parent;
    end_process(task.pid, task.time);
    fresh.row = recording_.processes.add({.pid = task.pid, .parent = parent, .lifetime = {task.time}});
  }
  processes_[task.pid] = std::move(fresh);
}

void ProcessTracker::set_command(Task task, const CommandRecord& command) {
  const auto found = processes_.find(task.pid);
  if (found != processes_.end()) recording_.processes[found->second.row].command = command.words;
}

void ProcessTracker::exit(Task task, const ExitRecord& exit) {
  const auto found = processes_.find(task.pid);
  if (found == processes_.end()) return;
  if (exit.status) found->second.exit_status = exit.status;
  if (const auto ended = found->second.threads.extract(task.tid)) {
    recording_.threads[ended.mapped().row].lifetime.end = last_exit_ = task.time;
    ended_threads_[task.tid] = ended.mapped().row;
  }
  if (!found->second.threads.empty()) return;
  recording_.processes[found->second.row].exit_status = found->second.exit_status;
  end_process(task.pid, task.time);
}

std::optional<ThreadId> ProcessTracker::row_if_ended(uint32_t tid) const {
  const auto found = ended_threads_.find(tid);
  return found == ended_threads_.end() ? std::nullopt : std::optional(found->second);
}

void ProcessTracker::end_process(uint32_t pid, uint64_t time) {
  const auto ended = processes_.extract(pid);
  if (!ended) return;
  for (const auto& [tid, live] : ended.mapped().threads) recording_.threads[live.row].lifetime.end = time;
  recording_.processes[ended.mapped().row].lifetime.end = time;
  if (jit_ != nullptr) jit_->process_ended(own_generated_code(ended.mapped()));
}

void ProcessTracker::map(Task task, const MappingRecord& mapping) {
  ++recording_.stats.mmap_events;
  LiveProcess& live = process(task);
  if (jit_ != nullptr && JitWatcher::is_jitdump(mapping.path)) {
    return jit_->add_jitdump(generated_code(live, task), task.tid, mapping.path);
  }
  Mapping placed{mapping.start, mapping.start + mapping.size, mapping.offset};
  if (holds_generated_code(mapping)) {
    placed.offset = {mapping.start.value};
    placed.module = generated_code(live, task);
  } else {
    placed.module = modules_.module_of_file(mapping);
  }
  live.address_space.map(placed);
  live.layout = ++layouts_;
}

// Each process has its own module of generated code, which is made on first use.
ModuleId ProcessTracker::generated_code(LiveProcess& process, Task task) {
  if (own_generated_code(process) != no_id<ModuleId>) return process.generated_code;
  const ModuleId module = modules_.add_generated_code();
  if (jit_ != nullptr) jit_->watch(module, task.pid, task.tid);
  if (const std::optional<uint64_t> forked_at = std::exchange(process.forked_at, std::nullopt)) {
    if (jit_ != nullptr) jit_->inherit(module, process.generated_code, *forked_at);
    process.address_space.replace_module(process.generated_code, module);
  }
  return process.generated_code = module;
}

ThreadId ProcessTracker::unknown_thread() {
  auto& threads = recording_.threads;
  const auto all_share = [&](auto property) {
    return threads.size() != 0 && std::ranges::all_of(threads, [&](const Thread& thread) {
             return property(thread) == property(*threads.begin());
           });
  };
  // Where waits are recorded, they already cover a thread's time in context switches.
  if (all_share([](const Thread& thread) { return thread.tid; }) &&
      !recording_.info.find_event(ValueRole::wait_time)) {
    return ThreadId{threads.size() - 1};
  }
  const bool is_one_process =
      all_share([&](const Thread& thread) { return recording_.processes[thread.process].pid; });
  return threads.add(
      {is_one_process ? threads[ThreadId{threads.size() - 1}].process : recording_.processes.add({})});
}

void ProcessTracker::forget_last_stacks() {
  for (auto& [pid, live] : processes_) {
    for (auto& [tid, live_thread] : live.threads) live_thread.last_frames.clear();
  }
}

void ProcessTracker::release_unused() {
  std::erase_if(ended_threads_, [&](const auto& entry) {
    return recording_.threads[entry.second].lifetime.end.value_or(0) + 5 * second < last_exit_;
  });
  Table<ModuleId, uint8_t> is_mapped(recording_.code.modules.size());
  for (const auto& [pid, live] : processes_) {
    for (const auto& [end, mapping] : live.address_space.mappings()) is_mapped[mapping.module] = 1;
  }
  modules_.close_unused(is_mapped);
}

}  // namespace profgrind
