// Finds the processes that were moved into a recorded control group. The kernel has written no records for
// their earlier life, so their names and mappings must be read from /proc.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <unordered_set>
#include <vector>

#include "capture/records.h"

namespace profgrind {

class Newcomers {
 public:
  struct Sighting {
    uint32_t pid;
    uint64_t time;
  };

  explicit Newcomers(std::span<const uint32_t> members) : known_(members.begin(), members.end()) {}

  // Returns each unknown process once, as soon as all records up to its first one have arrived.
  std::vector<Sighting> find(std::span<const Record> records, uint64_t complete_before);

 private:
  void notice(uint32_t pid, uint64_t time);

  std::unordered_set<uint32_t> known_;
  std::map<uint32_t, uint64_t> first_seen_;
  std::deque<Sighting> ended_;
};

}  // namespace profgrind
