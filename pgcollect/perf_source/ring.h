// One mmapped perf_event ring buffer, read by one thread.
#pragma once

#include <linux/perf_event.h>

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace profgrind {

class Ring {
 public:
  // `size` is a power of two. Null if the kernel will not lock that much memory.
  static std::unique_ptr<Ring> map(int event, size_t size);
  Ring(void* memory, size_t size);
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring();

  // Calls `consume` for every record in the ring. A record's bytes are valid only during that call.
  void drain(const std::function<void(std::string_view)>& consume);
  bool is_more_than_half_full() const;
  // The kernel reports a loss only with the next record, so a loss at the very end goes unreported. That is
  // possible only if the last two drains together took about a full ring.
  bool may_hide_loss() const { return last_drains_[0] + last_drains_[1] + UINT16_MAX > data_.size(); }

 private:
  perf_event_mmap_page* control_;
  std::string_view data_;
  std::string unwrapped_;
  std::array<uint64_t, 2> last_drains_{};  // in bytes
};

}  // namespace profgrind
