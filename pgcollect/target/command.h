// The profiled command: forked first, and held before exec until its events are in place.
#pragma once

#include <unistd.h>

#include <string>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "pgcollect/target/child.h"

namespace profgrind {

class CannotRun : public Error {
 public:
  CannotRun(const std::string& program, int error_number)
      : Error("{}: {}", program, error_number == ENOENT ? "command not found" : system_message(error_number)),
        status(error_number == ENOENT ? 127 : 126) {}

  int status;
};

class Command {
 public:
  Command(std::vector<std::string> words, Signals& signals);
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  // A command that was started is left to finish, so that a failed recording does not destroy its work.
  ~Command();

  uint32_t pid() const { return static_cast<uint32_t>(child_.pid()); }
  // Throws CannotRun.
  void start();
  void pass_on(Signals::Received signal);
  bool has_ended() { return child_.has_ended(); }
  int status() const { return child_.status(); }
  CpuTimeRecord cpu_time() const { return child_.cpu_time(); }
  // Passes signals on until the command ends, and returns its status as a shell would.
  int wait();

 private:
  pid_t fork_child();
  [[noreturn]] void run_child(int channel);

  std::vector<std::string> words_;
  Signals& signals_;
  FileDescriptor channel_;  // to the child, until it has called exec
  pid_t group_ = getpgrp();
  Child child_;
};

}  // namespace profgrind
