#include "pgcollect/signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include "base/error.h"

namespace profgrind {

Signals::Signals(bool can_pause) : can_pause_(can_pause) {
  sigset_t handled;
  sigemptyset(&handled);
  for (const int number : {SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2, SIGCHLD}) sigaddset(&handled, number);
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&handled, SIGHUP);  // ignored under nohup

  // With these blocked, a write fails with an error that can be reported.
  sigset_t blocked = handled;
  for (const int number : {SIGPIPE, SIGXFSZ}) sigaddset(&blocked, number);
  pthread_sigmask(SIG_BLOCK, &blocked, &original_mask_);

  // If SIGCHLD stayed ignored, the command's status would be thrown away.
  const struct sigaction default_action {};
  sigaction(SIGCHLD, &default_action, &original_child_action_);

  descriptor_ = FileDescriptor(signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!descriptor_) throw Error("cannot watch for signals: {}", system_message());
}

std::optional<Signals::Received> Signals::take() const {
  signalfd_siginfo info{};
  if (read(descriptor(), &info, sizeof info) != sizeof info) return std::nullopt;
  const auto number = static_cast<int>(info.ssi_signo);
  return Received{number, info.ssi_code == SI_KERNEL && number != SIGHUP, can_pause_ && number == SIGUSR1};
}

void Signals::restore() const {
  sigaction(SIGCHLD, &original_child_action_, nullptr);
  pthread_sigmask(SIG_SETMASK, &original_mask_, nullptr);
}

}  // namespace profgrind
