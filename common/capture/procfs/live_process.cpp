#include "capture/procfs/live_process.h"

#include <fmt/core.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

namespace profgrind {

size_t read_process_memory(uint32_t tid, RuntimeAddress address, std::span<char> buffer) {
  const iovec here{buffer.data(), buffer.size()};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is another process's.
  const iovec there{reinterpret_cast<void*>(address.value), buffer.size()};
  return static_cast<size_t>(
      std::max<ssize_t>(process_vm_readv(static_cast<pid_t>(tid), &here, 1, &there, 1, 0), 0));
}

std::string read_process_memory(uint32_t tid, RuntimeAddress address, size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(read_process_memory(tid, address, bytes));
  return bytes;
}

std::string path_in_process(uint32_t tid, std::string_view path) {
  return fmt::format("/proc/{}/root{}", tid, path);
}

ProcessStatus::ProcessStatus(uint32_t tid)
    : text_(try_read_file(fmt::format("/proc/{}/status", tid)).value_or("")) {}

std::string_view ProcessStatus::operator[](std::string_view key) const {
  for (std::string_view rest = text_; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    if (take_until(line, ':') == key) return trim(line);
  }
  return {};
}

std::optional<uint64_t> ProcessStatus::last_number(std::string_view key) const {
  const std::string_view field = (*this)[key];
  return parse_number(field.substr(field.rfind('\t') + 1));
}

std::optional<ProcessState> process_state(uint32_t pid) {
  const std::optional<std::string> stat = try_read_file(fmt::format("/proc/{}/stat", pid));
  if (!stat) return std::nullopt;
  // The fields of /proc/PID/stat, numbered as in proc(5). The command name before them may hold any
  // character.
  enum Field {
    state = 3,
    parent = 4,
    group = 5,
    foreground_group = 8,
    flags = 9,
    system = 15,
    children_user,
    children_system,
    threads = 20,
    start = 22,
    stack_start = 28,
    exit_code = 52
  };
  std::string_view rest = std::string_view(*stat).substr(stat->rfind(')') + 1);
  const std::string_view letter = take_word(rest);
  std::array<uint64_t, exit_code + 1> fields{};
  for (size_t i = state + 1; i < fields.size(); ++i) fields[i] = parse_number(take_word(rest)).value_or(0);
  constexpr uint64_t exiting_flag = 4;  // PF_EXITING
  const uint64_t tick = second / static_cast<uint64_t>(sysconf(_SC_CLK_TCK));
  const bool is_exiting = (fields[flags] & exiting_flag) != 0;
  // The exit code of another user's process reads as 0.
  const bool has_status = is_exiting && (fields[exit_code] != 0 || geteuid() == 0 ||
                                         ProcessStatus(pid).last_number("Uid") == geteuid());
  return ProcessState{
      .has_ended = (letter == "Z" || letter == "X") && fields[threads] <= 1,
      .is_in_background = fields[foreground_group] != 0 && fields[foreground_group] != fields[group],
      .start_time = now(CLOCK_REALTIME) - now(CLOCK_BOOTTIME) + fields[start] * tick,
      .system_time = fields[system] * tick,
      .children_user_time = fields[children_user] * tick,
      .children_system_time = fields[children_system] * tick,
      .is_exiting = is_exiting,
      .thread_count = fields[threads],
      .parent = static_cast<uint32_t>(fields[parent]),
      .stack_start = fields[stack_start],
      .wait_status = has_status ? std::optional(static_cast<int>(fields[exit_code])) : std::nullopt};
}

void map_untouched_stack(uint32_t pid, size_t size) {
  const uint64_t start = process_state(pid).value_or(ProcessState()).stack_start;
  if (start > size) read_process_memory(pid, {start - size}, size);
}

bool is_exiting(uint32_t tid) {
  const std::optional<ProcessState> state = process_state(tid);
  return !state || state->is_exiting;
}

uint64_t time_namespace_offset() {
  // The file describes the namespace of this process's children, which is nearly always its own.
  std::error_code ignored;
  if (!std::filesystem::equivalent("/proc/self/ns/time", "/proc/self/ns/time_for_children", ignored)) {
    return 0;
  }
  const std::string text = try_read_file("/proc/self/timens_offsets").value_or("");
  std::string_view rest = text;
  take_word(rest);  // "monotonic"
  const int64_t seconds = parse_integer(take_word(rest)).value_or(0);
  return static_cast<uint64_t>(seconds) * second + parse_number(take_word(rest)).value_or(0);
}

}  // namespace profgrind
