#include "perf/live_process.h"

#include <fmt/core.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

namespace profgrind {

std::string read_process_memory(uint32_t tid, RuntimeAddress address, size_t count) {
  std::string bytes(count, '\0');
  const iovec here{bytes.data(), count};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is another process's.
  const iovec there{reinterpret_cast<void*>(address.value), count};
  const ssize_t got = process_vm_readv(static_cast<pid_t>(tid), &here, 1, &there, 1, 0);
  bytes.resize(got < 0 ? 0 : static_cast<size_t>(got));
  return bytes;
}

std::string path_in_process(uint32_t tid, std::string_view path) {
  return fmt::format("/proc/{}/root{}", tid, path);
}

std::optional<std::string> process_status(uint32_t tid, std::string_view key) {
  const std::string status = try_read_file(fmt::format("/proc/{}/status", tid)).value_or("");
  for (std::string_view rest = status; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    if (take_until(line, ':') == key) return std::string(trim(line));
  }
  return std::nullopt;
}

std::optional<uint64_t> process_start_time(uint32_t pid) {
  constexpr int fields_before_start_time = 19;  // counted from the end of the name, which may hold anything
  const std::string stat = try_read_file(fmt::format("/proc/{}/stat", pid)).value_or("");
  std::string_view fields = std::string_view(stat).substr(stat.rfind(')') + 1);
  for (int i = 0; i < fields_before_start_time; ++i) take_word(fields);
  const std::optional<uint64_t> ticks = parse_number(take_word(fields));
  if (!ticks) return std::nullopt;
  return now(CLOCK_REALTIME) - now(CLOCK_BOOTTIME) +
         *ticks * (second / static_cast<uint64_t>(sysconf(_SC_CLK_TCK)));
}

}  // namespace profgrind
