#include "pgcollect/target/command.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>

namespace profgrind {

Command::Command(std::vector<std::string> words, Signals& signals)
    : words_(std::move(words)), signals_(signals), child_(fork_child()) {}

pid_t Command::fork_child() {
  std::array<int, 2> ends{};
  pid_t pid = 0;
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0 || (pid = fork()) < 0) {
    throw Error("cannot start {}: {}", words_.front(), system_message());
  }
  close(ends[pid == 0 ? 0 : 1]);
  if (pid == 0) run_child(ends[1]);
  channel_ = FileDescriptor(ends[0]);
  return pid;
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
  const bool got_it_too = signal.from_terminal && getpgid(child_.pid()) == group_;
  if (!signal.toggles_sampling && !got_it_too && !has_ended()) kill(child_.pid(), signal.number);
}

int Command::wait() {
  return child_.wait(signals_, [&](Signals::Received signal) { pass_on(signal); });
}

}  // namespace profgrind
