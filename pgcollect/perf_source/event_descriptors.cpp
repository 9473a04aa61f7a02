#include "pgcollect/perf_source/event_descriptors.h"

#include <sched.h>

#include <semaphore>
#include <thread>

namespace profgrind {

class EventShelf::Keeper {
 public:
  // Takes its own copies of the descriptors, under the same numbers.
  explicit Keeper(const Batch& batch) {
    events_.reserve(batch.size());
    for (const auto& [event, tag] : batch) events_.emplace_back(event.get(), tag);
    thread_ = std::thread([this] { serve(); });
    done_.acquire();
  }
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  ~Keeper() {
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

// The other half is for binaries and rings.
EventShelf::EventShelf() : batch_size_(raise_descriptor_limit() / 2) {}

EventShelf::~EventShelf() = default;

void EventShelf::add(FileDescriptor event, size_t tag) {
  own_.emplace_back(std::move(event), tag);
  if (own_.size() != batch_size_) return;
  auto keeper = std::make_unique<Keeper>(own_);
  if (!keeper->has_own_table()) return;
  keepers_.push_back(std::move(keeper));
  own_.clear();
}

void EventShelf::for_each(const Visit& visit) {
  for (const std::unique_ptr<Keeper>& keeper : keepers_) keeper->for_each(visit);
  for (const auto& [event, tag] : own_) visit(event.get(), tag);
}

}  // namespace profgrind
