// Delivers the signals that control or end a recording through a descriptor that can be polled. Create the
// object before starting any thread.
#pragma once

#include <csignal>
#include <optional>

#include "base/file.h"

namespace profgrind {

class Signals {
 public:
  struct Received {
    int number;
    bool from_terminal;  // the terminal sends its signals to the whole process group
    bool toggles_sampling;
    uint32_t sender;
    bool is_relayed;
  };

  explicit Signals(bool can_pause);

  // Also readable when a child has ended.
  int descriptor() const { return descriptor_.get(); }
  std::optional<Received> take();
  // Forwards a signal to the collector's second process, with its sender and origin.
  static void relay(Received signal, pid_t process);
  // For a child between fork and exec: leaves signals as they were when pgcollect started.
  void restore() const;

 private:
  bool is_duplicate(Received signal);

  bool can_pause_;
  sigset_t original_mask_{};
  struct sigaction original_child_action_ {};
  FileDescriptor descriptor_;
  std::optional<Received> last_;
  uint64_t last_time_ = 0;
};

}  // namespace profgrind
