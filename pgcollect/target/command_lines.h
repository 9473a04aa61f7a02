// Reads the command line of each process that calls exec. The kernel reports an exec before the new arguments
// are in place, so reading them may take several attempts.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "capture/records.h"

namespace profgrind {

class CommandLines {
 public:
  void add_exec(uint32_t pid, uint64_t time, const std::string& name);
  // Appends a record for each command line that can be read by now.
  void read(std::vector<Record>& records);

 private:
  struct Exec {
    uint64_t time = 0;
    std::string name;
  };

  std::map<uint32_t, Exec> unread_;
};

}  // namespace profgrind
