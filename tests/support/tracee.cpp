#include "tests/support/tracee.h"

#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <numeric>

#include "base/error.h"
#include "base/file.h"
#include "base/output.h"
#include "base/text.h"

namespace profgrind::testing {
namespace {

class NativeTracee : public Tracee {
 public:
  explicit NativeTracee(std::vector<std::string> command) : Tracee(std::move(command), true) {
    if (!has_stopped() || !resume(PTRACE_CONT)) throw Error("cannot trace the program");
  }

  const Architecture& architecture() const override { return x86_64; }
  bool step() override { return resume(PTRACE_SINGLESTEP); }
  Registers registers() override {
#ifdef __x86_64__
    user_regs_struct r{};
    ptrace(PTRACE_GETREGS, pid_, nullptr, &r);
    return {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8,
            r.r9,  r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip};
#else
    throw Error("stepping natively takes an x86-64 machine");
#endif
  }

 private:
  bool resume(__ptrace_request how) {
    return ptrace(how, pid_, nullptr, nullptr) == 0 && has_stopped();
  }
  // An ended process is left for the destructor to reap.
  bool has_stopped() const {
    siginfo_t info{};
    return waitid(P_PID, pid(), &info, WEXITED | WSTOPPED | WNOWAIT) == 0 && info.si_code == CLD_TRAPPED;
  }
};

// Speaks gdb's remote protocol to the emulator.
class EmulatedTracee : public Tracee {
 public:
  EmulatedTracee(std::vector<std::string> command, const std::string& socket_path)
      : Tracee(std::move(command), false) {
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    socket_path.copy(address.sun_path, sizeof address.sun_path - 1);
    while (connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
      if (waitpid(pid_, nullptr, WNOHANG) != 0) throw Error("cannot run qemu-aarch64");
      usleep(1000);
    }
    ask("c");
  }

  const Architecture& architecture() const override { return aarch64; }
  bool entered_handler() const override { return entered_handler_; }
  bool step() override {
    entered_handler_ = !pending_signal_.empty();
    const std::string reply = ask(entered_handler_ ? "vCont;S" + pending_signal_ : "s");
    pending_signal_ = reply.substr(1, 2) == "05" ? "" : reply.substr(1, 2);
    return reply.starts_with('T');
  }
  Registers registers() override {
    const std::string hex = ask("g");
    Registers values{};
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = __builtin_bswap64(parse_number(hex.substr(16 * i, 16), 16).value());
    }
    return values;
  }

 private:
  std::string ask(const std::string& request) {
    write_all(socket_.get(),
              fmt::format("${}#{:02x}", request, std::accumulate(request.begin(), request.end(), 0) % 256),
              "qemu");
    std::string reply;
    while (reply.size() < 3 || reply[reply.size() - 3] != '#') {
      std::array<char, 1024> block;
      const ssize_t count = read(socket_.get(), block.data(), block.size());
      if (count <= 0) throw Error("qemu has gone");
      reply.append(block.data(), static_cast<size_t>(count));
    }
    send(socket_.get(), "+", 1, MSG_NOSIGNAL);
    reply.resize(reply.size() - 3);
    return reply.substr(reply.find('$') + 1);
  }

  FileDescriptor socket_{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::string pending_signal_;
  bool entered_handler_ = false;
};

}  // namespace

std::unique_ptr<Tracee> Tracee::start_native(std::vector<std::string> command) {
  return std::make_unique<NativeTracee>(std::move(command));
}

std::unique_ptr<Tracee> Tracee::start_emulated(std::vector<std::string> command,
                                               const std::string& socket_path) {
  command.insert(command.begin(), {"qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-g", socket_path});
  return std::make_unique<EmulatedTracee>(std::move(command), socket_path);
}

Tracee::Tracee(std::vector<std::string> command, bool is_traced) {
  std::vector<char*> words(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) words[i] = command[i].data();
  pid_ = fork();
  if (pid_ != 0) return;
  if (is_traced) ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
  execvp(words.front(), words.data());
  _exit(127);
}

Tracee::~Tracee() {
  if (siginfo_t info{}; waitid(P_PID, pid(), &info, WEXITED | WNOHANG | WNOWAIT) != 0) return;
  kill(pid_, SIGKILL);
  for (int status = 0; waitpid(pid_, &status, 0) == pid_ && WIFSTOPPED(status);) {
  }
}

}  // namespace profgrind::testing
