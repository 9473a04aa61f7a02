#include "capture/procfs/running_process.h"

#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "capture/procfs/live_process.h"
#include "capture/procfs/maps_text.h"

namespace profgrind {
namespace {

std::string read_proc(uint32_t id, std::string_view name) {
  return try_read_file(fmt::format("/proc/{}/{}", id, name)).value_or("");
}

uint64_t hex(std::string_view text) {
  return parse_number(text, 16).value_or(0);
}

}  // namespace

uint32_t process_of(uint32_t id) {
  const std::optional<uint64_t> pid = parse_number(process_status(id, "Tgid").value_or(""));
  if (!pid) throw Error("there is no process {}", id);
  return static_cast<uint32_t>(*pid);
}

std::vector<uint32_t> threads_of(uint32_t pid) {
  std::vector<uint32_t> tids;
  std::error_code gone;
  for (std::filesystem::directory_iterator entry(fmt::format("/proc/{}/task", pid), gone), end; entry != end;
       entry.increment(gone)) {
    if (const auto tid = parse_number(entry->path().filename().native())) {
      tids.push_back(static_cast<uint32_t>(*tid));
    }
  }
  return tids;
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
  for (std::string_view rest = line; !rest.empty();) words.emplace_back(take_until(rest, '\0'));
  return words;
}

std::vector<Record> describe_process(uint32_t pid, uint64_t time) {
  std::vector<Record> records;
  bool has_mappings = false;
  for (const uint32_t tid : threads_of(pid)) {
    records.push_back({time, pid, tid, NameRecord{std::string(trim(read_proc(tid, "comm")))}});
    if (has_mappings) continue;
    // A main thread that has ended before the others lists nothing.
    for (ListedMapping& listed : parse_maps(read_proc(tid, "maps"))) {
      has_mappings = true;
      if (listed.is_executable) records.push_back({time, pid, tid, std::move(listed.mapping)});
    }
  }
  return records;
}

std::vector<Record> describe_waits(uint32_t pid, uint64_t time, uint8_t event, size_t stack_window) {
  SampleStore store;
  std::vector<Record> records;
  for (const uint32_t tid : threads_of(pid)) {
    // The line ends with the only registers that can be had without stopping the thread: sp and ip.
    const std::string call = read_proc(tid, "syscall");
    std::array<uint64_t, 2> last{};
    for (std::string_view rest = trim(call); !rest.empty();) last = {last[1], hex(take_word(rest))};
    if (last[0] == 0) {
      // Yama may deny the registers, but the wait still counts.
      const std::string state = process_status(tid, "State").value_or("");
      if (call.empty() && (state.starts_with('S') || state.starts_with('D'))) {
        records.push_back({time, pid, tid, SwitchRecord{.is_out = true}});
      }
      continue;
    }

    SampleRecord sample;
    sample.event = event;
    sample.architecture = own_instruction_set == InstructionSet::x86_64 && last[0] <= UINT32_MAX
                              ? &x86_32
                              : architecture_of(own_instruction_set);
    sample.storage = store.reserve(sizeof(Registers) + stack_window);
    const std::span<uint64_t> registers = store.take_words(sample.architecture->ip + 1U);
    std::ranges::fill(registers, 0);
    registers[sample.architecture->sp] = last[0];
    registers[sample.architecture->ip] = last[1];
    sample.registers = registers;
    sample.stack = store.copy(read_process_memory(tid, {last[0]}, stack_window));
    sample.stack_fills_window = sample.stack.size() == stack_window;
    if (read_proc(tid, "syscall") == call) records.push_back({time, pid, tid, std::move(sample)});
    records.push_back({time, pid, tid, SwitchRecord{.is_out = true}});
  }
  return records;
}

}  // namespace profgrind
