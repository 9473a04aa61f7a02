// Merges the records of all CPUs by time: a child's fork may be in one ring, and its exec in another.
#pragma once

#include <algorithm>
#include <vector>

#include "perf/records.h"

namespace profgrind {

class RecordOrder {
 public:
  void add(std::vector<Record>&& records) {
    pending_.insert(pending_.end(), std::move_iterator(records.begin()), std::move_iterator(records.end()));
  }

  // Passes on, oldest first, the records from before a time up to which all rings have been read.
  template <class Consume>
  void release_before(uint64_t time, Consume consume) {
    std::vector<Record*> due;
    for (Record& record : pending_) {
      if (record.time < time) due.push_back(&record);
    }
    std::ranges::stable_sort(due, {}, &Record::time);
    for (const Record* record : due) consume(*record);
    std::erase_if(pending_, [&](const Record& record) { return record.time < time; });
  }

 private:
  std::vector<Record> pending_;
};

}  // namespace profgrind
