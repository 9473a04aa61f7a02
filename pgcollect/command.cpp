#include "pgcollect/command.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

namespace profgrind {

Command::Command(std::vector<std::string> words, const Signals& signals)
    : words_(std::move(words)), signals_(signals) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0 || (pid_ = fork()) < 0) {
    throw Error("cannot start {}: {}", words_.front(), system_message());
  }
  close(ends[pid_ == 0 ? 0 : 1]);
  if (pid_ == 0) run_child(ends[1]);
  channel_ = FileDescriptor(ends[0]);
}

Command::~Command() {
  channel_ = {};
  wait();
}

void Command::run_child(int channel) {
  std::vector<char*> arguments;
  arguments.reserve(words_.size() + 1);
  for (std::string& word : words_) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  char go = 0;
  if (read(channel, &go, 1) == 1) {
    signals_.restore();
    execvp(arguments.front(), arguments.data());
    const int error_number = errno;
    send(channel, &error_number, sizeof error_number, MSG_NOSIGNAL);
  }
  _exit(127);
}

void Command::start() {
  send(channel_.get(), "", 1, MSG_NOSIGNAL);
  int error_number = 0;
  if (read(channel_.get(), &error_number, sizeof error_number) == sizeof error_number) {
    throw CannotRun(words_.front(), error_number);
  }
}

void Command::pass_on(Signals::Received signal) {
  const bool has_it = signal.from_terminal && getpgid(pid_) == getpgrp();
  if (!status_ && signal.number != SIGCHLD && !signal.toggles_sampling && !has_it) kill(pid_, signal.number);
}

bool Command::has_ended() {
  if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
  return status_.has_value();
}

int Command::wait() {
  for (pollfd pending{signals_.descriptor(), POLLIN, 0}; !has_ended();) {
    poll(&pending, 1, -1);
    while (const std::optional<Signals::Received> signal = signals_.take()) pass_on(*signal);
  }
  return status_.value_or(0);
}

}  // namespace profgrind
