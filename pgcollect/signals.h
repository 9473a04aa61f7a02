// The signals that steer or end a recording, as a descriptor to poll. Create it before any thread.
#pragma once

#include <csignal>
#include <optional>

#include "base/file.h"

namespace profgrind {

class Signals {
 public:
  struct Received {
    int number;
    bool from_terminal;  // which sends it to the whole process group
    bool toggles_sampling;
  };

  explicit Signals(bool can_pause);

  int descriptor() const { return descriptor_.get(); }
  std::optional<Received> take() const;
  // For a child between fork and exec: leaves signals as they were when pgcollect started.
  void restore() const;

 private:
  bool can_pause_;
  sigset_t original_mask_{};
  struct sigaction original_child_action_ {};
  FileDescriptor descriptor_;
};

}  // namespace profgrind
