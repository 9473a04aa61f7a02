#include "pgcollect/target/process_group.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "capture/procfs/running_process.h"

namespace profgrind {
namespace {

void add_members(const std::filesystem::path& directory, std::vector<uint32_t>& pids) {
  const std::string list = try_read_file(directory / "cgroup.procs").value_or("");
  for (std::string_view rest = list; !rest.empty();) {
    // A process in another pid namespace is listed as 0.
    const uint64_t pid = parse_number(take_until(rest, '\n')).value_or(0);
    if (pid != 0) pids.push_back(static_cast<uint32_t>(pid));
  }
  std::error_code gone;
  for (std::filesystem::directory_iterator entry(directory, gone), end; entry != end; entry.increment(gone)) {
    if (entry->is_directory(gone)) add_members(entry->path(), pids);
  }
}

CpuTimeRecord busy_time_of_machine() {
  const std::string text = try_read_file("/proc/stat").value_or("");
  std::string_view rest = text;
  take_word(rest);  // "cpu"
  const uint64_t tick = second / static_cast<uint64_t>(sysconf(_SC_CLK_TCK));
  const auto next = [&] { return parse_number(take_word(rest)).value_or(0) * tick; };
  const uint64_t user = next();
  const uint64_t nice = next();
  const uint64_t system = next();
  return {user + nice + system, system};
}

}  // namespace

ProcessGroup::ProcessGroup(const std::string& path) {
  for (const char* root : {"", "/sys/fs/cgroup/", "/sys/fs/cgroup/unified/"}) {
    directory_ = std::filesystem::path(root + path).lexically_normal();
    descriptor_ = FileDescriptor(open(directory_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    struct statfs file_system {};
    if (!path.empty() && descriptor_ && fstatfs(descriptor_.get(), &file_system) == 0 &&
        file_system.f_type == CGROUP2_SUPER_MAGIC) {
      return;
    }
  }
  throw Error(
      "'{}' is no control group of cgroup v2; a process's group is the line '0::' of /proc/PID/cgroup", path);
}

std::vector<std::string> ProcessGroup::description() const {
  if (!descriptor_) return {"all", "processes"};
  return {"cgroup", directory_};
}

std::vector<uint32_t> ProcessGroup::processes() const {
  if (!descriptor_) return numbered_entries("/proc");
  std::vector<uint32_t> pids;
  add_members(directory_, pids);
  std::ranges::sort(pids);
  pids.erase(std::unique(pids.begin(), pids.end()), pids.end());
  return pids;
}

std::optional<CpuTimeRecord> ProcessGroup::cpu_time() const {
  if (!descriptor_) return busy_time_of_machine();
  const std::optional<std::string> text = try_read_file(directory_ + "/cpu.stat");
  if (!text) return std::nullopt;
  CpuTimeRecord used;
  for (std::string_view rest = *text; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    const std::string_view key = take_word(line);
    const uint64_t time = parse_number(take_word(line)).value_or(0) * 1000;
    if (key == "usage_usec") used.total = time;
    if (key == "system_usec") used.system = time;
  }
  return used;
}

}  // namespace profgrind
