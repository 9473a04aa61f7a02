#include "capture/procfs/running_process.h"

#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "capture/procfs/live_process.h"
#include "capture/procfs/maps_text.h"
#include "model/credentials.h"

namespace profgrind {
namespace {

constexpr size_t longest_command = 64 << 10;

std::string read_proc(uint32_t id, std::string_view name) {
  return try_read_file(fmt::format("/proc/{}/{}", id, name)).value_or("");
}

uint64_t hex(std::string_view text) {
  return parse_number(text, 16).value_or(0);
}

}  // namespace

uint32_t process_of(uint32_t id) {
  const std::optional<uint64_t> pid = ProcessStatus(id).last_number("Tgid");
  if (!pid) throw Error("there is no process {}", id);
  return static_cast<uint32_t>(*pid);
}

std::vector<uint32_t> numbered_entries(const std::string& directory) {
  std::vector<uint32_t> ids;
  std::error_code gone;
  for (std::filesystem::directory_iterator entry(directory, gone), end; entry != end; entry.increment(gone)) {
    if (const auto id = parse_number(entry->path().filename().native())) {
      ids.push_back(static_cast<uint32_t>(*id));
    }
  }
  return ids;
}

std::vector<uint32_t> threads_of(uint32_t pid) {
  return numbered_entries(fmt::format("/proc/{}/task", pid));
}

std::vector<uint32_t> children_of(uint32_t pid) {
  std::vector<uint32_t> children;
  for (const uint32_t tid : threads_of(pid)) {
    const std::string list = read_proc(pid, fmt::format("task/{}/children", tid));
    std::string_view rest = list;
    while (const std::optional<uint64_t> child = parse_number(take_word(rest))) {
      children.push_back(static_cast<uint32_t>(*child));
    }
  }
  return children;
}

std::vector<std::string> command_of(uint32_t pid) {
  std::vector<std::string> words;
  std::string line;
  for (const uint32_t tid : threads_of(pid)) {
    if (line.empty()) line = read_proc(tid, "cmdline");  // a main thread that has ended has none
  }
  // A server that has rewritten its title pads the title with zero bytes.
  line.resize(std::min(line.find_last_not_of('\0') + 1, longest_command));
  for (std::string_view rest = line; !rest.empty();) words.emplace_back(take_until(rest, '\0'));
  return mask_credentials(std::move(words));
}

bool may_inspect(uint32_t pid) {
  return !read_proc(pid, "auxv").empty();
}

std::string name_of_thread(uint32_t tid) {
  return std::string(trim(read_proc(tid, "comm")));
}

const Architecture& BlockedCall::architecture() const {
  return own_instruction_set == InstructionSet::x86_64 && sp <= UINT32_MAX && ip <= UINT32_MAX
             ? x86_32
             : own_architecture;
}

std::vector<uint64_t> BlockedCall::registers() const {
  std::vector<uint64_t> values(architecture().ip + 1U);
  values[architecture().sp] = sp;
  values[architecture().ip] = ip;
  return values;
}

uint64_t BlockedCall::own_number() const {
  return &architecture() == &own_architecture ? number : UINT64_MAX;
}

std::optional<BlockedCall> blocked_call_of(uint32_t tid) {
  // The line has the call's number, its arguments, and last the two registers.
  const std::string line = read_proc(tid, "syscall");
  std::string_view rest = trim(line);
  BlockedCall call{parse_number(take_word(rest)).value_or(UINT64_MAX), 0, 0};
  while (!rest.empty()) call.sp = std::exchange(call.ip, hex(take_word(rest)));
  return call.sp != 0 ? std::optional(call) : std::nullopt;
}

bool may_see_blocked_calls(uint32_t pid) {
  return !read_proc(pid, "syscall").empty();
}

SampleRecord copy_blocked_stack(uint32_t tid, const BlockedCall& call, size_t stack_window,
                                SampleStore& store) {
  SampleRecord sample;
  sample.architecture = &call.architecture();
  sample.system_call = call.own_number();
  sample.storage = store.reserve(sizeof(Registers) + stack_window);
  const std::span<uint64_t> registers = store.take_words(sample.architecture->ip + 1U);
  std::ranges::copy(call.registers(), registers.begin());
  sample.registers = registers;
  sample.stack = store.copy(read_process_memory(tid, {call.sp}, stack_window));
  sample.stack_fills_window = sample.stack.size() == stack_window;
  return sample;
}

std::vector<Record> describe_process(uint32_t pid, uint64_t time) {
  std::vector<Record> records;
  bool has_mappings = false;
  for (const uint32_t tid : threads_of(pid)) {
    records.push_back({time, pid, tid, NameRecord{name_of_thread(tid)}});
    if (has_mappings) continue;
    // A main thread that has ended before the other threads has an empty maps file.
    for (ListedMapping& listed : parse_maps(read_proc(tid, "maps"))) {
      has_mappings = true;
      if (listed.is_executable) records.push_back({time, pid, tid, std::move(listed.mapping)});
    }
  }
  records.push_back({time, pid, pid, CommandRecord{command_of(pid)}});
  return records;
}

std::vector<Record> describe_waits(uint32_t pid, uint64_t time, uint8_t event, size_t stack_window) {
  SampleStore store;
  std::vector<Record> records;
  for (const uint32_t tid : threads_of(pid)) {
    const std::optional<BlockedCall> call = blocked_call_of(tid);
    if (!call) {
      // Yama's ptrace_scope may deny access to the registers, but the wait is still counted.
      const std::string state{ProcessStatus(tid)["State"]};
      if (state.starts_with('S') || state.starts_with('D')) {
        records.push_back({time, pid, tid, SwitchRecord{.is_out = true}});
      }
      continue;
    }
    SampleRecord sample = copy_blocked_stack(tid, *call, stack_window, store);
    sample.event = event;
    if (blocked_call_of(tid) == call) records.push_back({time, pid, tid, std::move(sample)});
    records.push_back({time, pid, tid, SwitchRecord{.is_out = true}});
  }
  return records;
}

}  // namespace profgrind
