// A program that is run one instruction at a time: under ptrace on x86-64, or for aarch64 under qemu-user.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "unwind/registers.h"

namespace profgrind::testing {

class Tracee {
 public:
  // Both run the command up to its first SIGTRAP.
  static std::unique_ptr<Tracee> start_native(std::vector<std::string> command);
  static std::unique_ptr<Tracee> start_emulated(std::vector<std::string> command,
                                                const std::string& socket_path);
  virtual ~Tracee();

  // The emulator's memory is the program's, at the same addresses.
  uint32_t pid() const { return static_cast<uint32_t>(pid_); }
  virtual const Architecture& architecture() const = 0;
  virtual Registers registers() = 0;
  // False when the program has ended.
  virtual bool step() = 0;
  // Whether the last step went from some instruction to the start of a signal handler.
  virtual bool entered_handler() const { return false; }

 protected:
  Tracee(std::vector<std::string> command, bool is_traced);

  pid_t pid_;
};

}  // namespace profgrind::testing
