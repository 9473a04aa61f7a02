#include "pgcollect/perf_source/ring.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/byte_reader.h"

namespace profgrind {
namespace {

size_t page_size() {
  return static_cast<size_t>(sysconf(_SC_PAGESIZE));
}

}  // namespace

std::unique_ptr<Ring> Ring::map(int event, size_t size) {
  void* memory = mmap(nullptr, page_size() + size, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
  if (memory != MAP_FAILED) return std::make_unique<Ring>(memory, size);
  if (errno == EPERM || errno == ENOMEM) return nullptr;
  throw Error("cannot map a perf ring buffer: {}", system_message());
}

Ring::Ring(void* memory, size_t size)
    : control_(static_cast<perf_event_mmap_page*>(memory)),
      data_(static_cast<char*>(memory) + page_size(), size) {}

Ring::~Ring() {
  munmap(control_, page_size() + data_.size());
}

bool Ring::is_more_than_half_full() const {
  return __atomic_load_n(&control_->data_head, __ATOMIC_RELAXED) - control_->data_tail > data_.size() / 2;
}

void Ring::drain(const std::function<void(std::string_view)>& consume) {
  const uint64_t head = __atomic_load_n(&control_->data_head, __ATOMIC_ACQUIRE);
  if (head != control_->data_tail) last_drains_ = {last_drains_[1], head - control_->data_tail};
  for (uint64_t tail = control_->data_tail; tail != head;) {
    const std::string_view rest = data_.substr(tail % data_.size());
    const size_t size = ByteReader(rest).native<perf_event_header>().size;
    if (size == 0 || size > head - tail) throw Error("a perf ring buffer is corrupt");
    if (size <= rest.size()) {
      consume(rest.substr(0, size));
    } else {
      consume(unwrapped_.assign(rest).append(data_.substr(0, size - rest.size())));
    }
    tail += size;
    __atomic_store_n(&control_->data_tail, tail, __ATOMIC_RELEASE);
  }
}

}  // namespace profgrind
