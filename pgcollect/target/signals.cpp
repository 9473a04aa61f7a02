#include "pgcollect/target/signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include <bit>
#include <utility>

#include "base/clock.h"
#include "base/error.h"

namespace profgrind {
namespace {

// Signals are relayed inside a real-time signal, which is queued and never merged with a pending one.
const int relay_signal = SIGRTMIN;

struct Relayed {
  uint32_t number : 7, from_terminal : 1, sender : 24;
};

}  // namespace

Signals::Signals(bool can_pause) : can_pause_(can_pause) {
  sigset_t handled;
  sigemptyset(&handled);
  for (const int number : {SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2, SIGCHLD, relay_signal}) {
    sigaddset(&handled, number);
  }
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&handled, SIGHUP);  // ignored under nohup

  // With these blocked, a write fails with an error that can be reported.
  sigset_t blocked = handled;
  for (const int number : {SIGPIPE, SIGXFSZ}) sigaddset(&blocked, number);
  pthread_sigmask(SIG_BLOCK, &blocked, &original_mask_);

  // If SIGCHLD stayed ignored, the command's status would be thrown away. Stops, of which a traced command
  // has hundreds a second, need not wake anyone.
  struct sigaction default_action {};
  default_action.sa_flags = SA_NOCLDSTOP;
  sigaction(SIGCHLD, &default_action, &original_child_action_);

  descriptor_ = FileDescriptor(signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!descriptor_) throw Error("cannot watch for signals: {}", system_message());
}

std::optional<Signals::Received> Signals::take() {
  for (signalfd_siginfo info{}; read(descriptor(), &info, sizeof info) == sizeof info;) {
    const auto number = static_cast<int>(info.ssi_signo);
    Received signal{number, info.ssi_code == SI_KERNEL && number != SIGHUP, false, info.ssi_pid, false};
    if (number == relay_signal && info.ssi_code == SI_QUEUE) {
      const auto relayed = std::bit_cast<Relayed>(info.ssi_int);
      signal = {static_cast<int>(relayed.number), relayed.from_terminal != 0, false, relayed.sender, true};
    }
    signal.toggles_sampling = can_pause_ && signal.number == SIGUSR1;
    if (number != SIGCHLD && !is_duplicate(signal)) return signal;
  }
  return std::nullopt;
}

// `pkill pgcollect` signals both processes, so the collector gets the signal directly and through the relay.
bool Signals::is_duplicate(Received signal) {
  const std::optional<Received> last = std::exchange(last_, signal);
  const uint64_t time = now();
  const bool is_recent = time - std::exchange(last_time_, time) < 5 * second;
  if (!last || !is_recent || last->number != signal.number || last->sender != signal.sender ||
      last->is_relayed == signal.is_relayed) {
    return false;
  }
  last_.reset();
  return true;
}

void Signals::relay(Received signal, pid_t process) {
  const Relayed relayed{static_cast<uint32_t>(signal.number) & 0x7f, signal.from_terminal,
                        signal.sender & 0xffffff};
  // sigqueue fails if the limit on pending signals (`ulimit -i`) is reached.
  if (sigqueue(process, relay_signal, {.sival_int = std::bit_cast<int>(relayed)}) != 0) {
    kill(process, signal.number);
  }
}

void Signals::restore() const {
  sigaction(SIGCHLD, &original_child_action_, nullptr);
  pthread_sigmask(SIG_SETMASK, &original_mask_, nullptr);
}

}  // namespace profgrind
