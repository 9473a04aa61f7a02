#include "pgcollect/perf_source/event_descriptors.h"

#include <sched.h>

#include <semaphore>
#include <thread>

namespace profgrind {

class EventDescriptors::TableOwner {
 public:
  // Takes its own copies of the descriptors, under the same numbers.
  explicit TableOwner(const Batch& batch) {
    events_.reserve(batch.size());
    for (const auto& [event, tag] : batch) events_.emplace_back(event.get(), tag);
    thread_ = std::thread([this] { serve(); });
    done_.acquire();
  }
  TableOwner(const TableOwner&) = delete;
  TableOwner& operator=(const TableOwner&) = delete;
  ~TableOwner() {
    visit_ = nullptr;
    asked_.release();
    thread_.join();
  }

  bool has_own_table() const { return has_own_table_; }
  void for_each(const Visit& visit) {
    visit_ = &visit;
    asked_.release();
    done_.acquire();
  }

 private:
  void serve() {
    has_own_table_ = unshare(CLONE_FILES) == 0;
    for (done_.release(); asked_.acquire(), visit_ != nullptr; done_.release()) {
      for (const auto& [event, tag] : events_) (*visit_)(event, tag);
    }
  }

  std::vector<std::pair<int, size_t>> events_;
  bool has_own_table_ = false;
  const Visit* visit_ = nullptr;
  std::binary_semaphore asked_{0};
  std::binary_semaphore done_{0};
  std::thread thread_;
};

EventDescriptors::EventDescriptors() : limit_(raise_descriptor_limit()) {}

EventDescriptors::~EventDescriptors() = default;

void EventDescriptors::add(FileDescriptor event, size_t tag) {
  own_.emplace_back(std::move(event), tag);
  if (own_.size() != limit_ / 2) return;  // the other half is for binaries and rings
  auto owner = std::make_unique<TableOwner>(own_);
  if (!owner->has_own_table()) return;
  table_owners_.push_back(std::move(owner));
  own_.clear();
}

void EventDescriptors::for_each(const Visit& visit) {
  for (const std::unique_ptr<TableOwner>& owner : table_owners_) owner->for_each(visit);
  for (const auto& [event, tag] : own_) visit(event.get(), tag);
}

}  // namespace profgrind
