#include "pgcollect/ptrace_source/obstacles.h"

#include <fmt/core.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>

#include "base/clock.h"
#include "binary/elf_file.h"

namespace profgrind {
namespace {

using namespace std::string_view_literals;

// The kernel ignores a program's setuid bits and file capabilities while an unprivileged user traces it.
bool gains_privileges(const FileDescriptor& program, const ProcessStatus& status) {
  const struct stat file = program.status();
  struct statvfs mount {};
  if (geteuid() == 0 || status["NoNewPrivs"] == "1" ||
      (fstatvfs(program.get(), &mount) == 0 && (mount.f_flag & ST_NOSUID) != 0)) {
    return false;
  }
  return ((file.st_mode & S_ISUID) != 0 && file.st_uid != geteuid()) ||
         ((file.st_mode & S_ISGID) != 0 && file.st_gid != getegid()) ||
         fgetxattr(program.get(), "security.capability", nullptr, 0) > 0;
}

// A thread can have only one tracer. LeakSanitizer traces its own process at exit, and a debugger its
// children.
Obstacle obstacle_in_symbols(const ElfFile& file) {
  const auto mentions = [&](std::string_view section, std::string_view name) {
    const ElfSection* strings = file.section(section);
    return strings != nullptr && strings->bytes().find(name) != std::string_view::npos;
  };
  // The full symbol table can be large. Sanitizers are started from .preinit_array, which few programs have.
  const std::string_view table =
      file.section(".preinit_array") != nullptr && file.section(".strtab") != nullptr ? ".strtab" : ".dynstr";
  if (mentions(table, "__asan_init") || mentions(table, "__lsan_init") || mentions(".dynstr", "liblsan.so")) {
    return Obstacle::leak_sanitizer;
  }
  return mentions(".dynstr", "\0ptrace\0"sv) ? Obstacle::debugger : Obstacle::none;
}

}  // namespace

std::string_view describe(Obstacle obstacle) {
  constexpr std::array texts{"",
                             "uses ptrace itself, as a debugger does",
                             "uses LeakSanitizer, which cannot work while it is traced",
                             "gains privileges, which it would lose while it is traced",
                             "has a seccomp filter, which may forbid the sampler's system calls",
                             "does not allow access to its memory",
                             "could not be given a timer (see 'ulimit -i')"};
  return texts.at(static_cast<size_t>(obstacle));
}

ObstacleFinder::ObstacleFinder() : own_status_(static_cast<uint32_t>(getpid())) {}

bool ObstacleFinder::has_own_seccomp_filter(const ProcessStatus& status) const {
  return status.number("Seccomp") > own_status_.number("Seccomp") ||
         status.number("Seccomp_filters") > own_status_.number("Seccomp_filters") || status["Seccomp"] == "1";
}

Obstacle ObstacleFinder::find(uint32_t pid, const ProcessStatus& status) {
  if (has_own_seccomp_filter(status)) return Obstacle::seccomp;
  FileDescriptor program = open_regular_file(fmt::format("/proc/{}/exe", pid));
  if (!program) return Obstacle::no_access;
  if (gains_privileges(program, status)) return Obstacle::privileges;
  const struct stat file = program.status();
  const auto [found, is_new] = by_program_.try_emplace({file.st_dev, file.st_ino, nanoseconds(file.st_mtim)});
  if (is_new) {
    const std::unique_ptr<ElfFile> elf = ElfFile::open(std::move(program), "", ElfFile::Access::copied);
    found->second = elf ? obstacle_in_symbols(*elf) : Obstacle::none;
  }
  return found->second;
}

// A seccomp filter may kill the caller, so the calls are tried in a child process.
bool may_create_timers() {
  const pid_t child = fork();
  if (child == 0) {
    int timer = 0;
    const itimerspec never{};
    _exit(syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, nullptr, &timer) == 0 &&
                  syscall(SYS_timer_settime, timer, 0, &never, nullptr) == 0 &&
                  syscall(SYS_timer_delete, timer) == 0
              ? 0
              : 1);
  }
  int status = 1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace profgrind
