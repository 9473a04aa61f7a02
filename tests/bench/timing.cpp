#include "tests/bench/timing.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "capture/procfs/live_process.h"

namespace profgrind::testing {
namespace {

double in_milliseconds(uint64_t time) {
  return static_cast<double>(time) / millisecond;
}

double in_milliseconds(const timeval& time) {
  return in_milliseconds(nanoseconds({time.tv_sec, time.tv_usec * 1000}));
}

}  // namespace

double median(std::vector<double> numbers) {
  std::ranges::sort(numbers);
  return numbers.at(numbers.size() / 2);
}

Usage measure(Words command, const std::string& directory, bool watches_heap) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());
  for (const int stream : {0, 1, 2}) {
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  }

  const uint64_t start = now();
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, words.front(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Error("{}: {}", command.front(), system_message(error));

  // Until it is reaped, the process's clock still tells its own time apart from its children's.
  siginfo_t ended{};
  Usage usage;
  while (waitid(P_PID, static_cast<id_t>(pid), &ended, WEXITED | WNOWAIT | (watches_heap ? WNOHANG : 0)) ==
             0 &&
         ended.si_pid == 0) {
    usage.heap_mebibytes =
        std::max(usage.heap_mebibytes,
                 std::atof(std::string(ProcessStatus(static_cast<uint32_t>(pid))["RssAnon"]).c_str()) / 1024);
    usleep(1000);
  }
  usage.milliseconds = in_milliseconds(now() - start);
  clockid_t clock = 0;
  clock_getcpuclockid(pid, &clock);
  usage.own_cpu_milliseconds = in_milliseconds(now(clock));

  int status = 0;
  rusage total{};
  wait4(pid, &status, 0, &total);
  if (status != 0) throw Error("failed: {}", shell_words(command));
  usage.children_cpu_milliseconds =
      in_milliseconds(total.ru_utime) + in_milliseconds(total.ru_stime) - usage.own_cpu_milliseconds;
  return usage;
}

std::vector<double> race(const std::vector<Words>& commands, const std::string& directory) {
  std::vector<std::vector<double>> times(commands.size());
  const uint64_t start = now();
  for (size_t round = 0; round < 3 || (round < 51 && now() - start < 2 * second); ++round) {
    for (size_t i = 0; i < commands.size(); ++i) {
      if (times[i].empty() || times[i].back() < 20) measure(commands[i], directory);  // warms the caches
      times[i].push_back(measure(commands[i], directory).milliseconds);
    }
  }
  std::vector<double> medians(times.size());
  std::ranges::transform(times, medians.begin(), median);
  return medians;
}

}  // namespace profgrind::testing
