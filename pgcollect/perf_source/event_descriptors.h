// Holds the descriptors of open events. A process with many threads needs more than one descriptor table
// allows, so full batches are handed to threads that have a table of their own.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/file.h"

namespace profgrind {

class EventDescriptors {
 public:
  // Called with an event's descriptor and tag. It may run on another thread, while the caller waits.
  using Visit = std::function<void(int, size_t)>;

  // Raises this process's limit on open files to the hard limit.
  EventDescriptors();
  ~EventDescriptors();

  // The most descriptors that one table holds.
  size_t limit() const { return limit_; }
  void add(FileDescriptor event, size_t tag);
  void for_each(const Visit& visit);

 private:
  class TableOwner;
  using Batch = std::vector<std::pair<FileDescriptor, size_t>>;

  size_t limit_;
  Batch own_;
  std::vector<std::unique_ptr<TableOwner>> table_owners_;
};

}  // namespace profgrind
