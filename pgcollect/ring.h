// One mmapped perf_event ring buffer, read by one thread.
#pragma once

#include <linux/perf_event.h>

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

  // Passes on every record that is there. Its bytes are valid only during the call.
  void drain(const std::function<void(std::string_view)>& consume);

 private:
  perf_event_mmap_page* control_;
  std::string_view data_;
  std::string unwrapped_;
};

}  // namespace profgrind
