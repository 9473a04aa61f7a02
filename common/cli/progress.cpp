#include "cli/progress.h"

#include <fmt/core.h>

#include <cstdio>

#include "base/clock.h"
#include "base/text.h"

namespace profgrind {

void Progress::begin(std::string step) {
  if (!line_.is_active()) return;
  const std::lock_guard lock(mutex_);
  step_ = std::move(step);
  amount_.clear();
  if (!ticker_.joinable() && !is_finished_) ticker_ = std::thread(&Progress::tick, this);
}

void Progress::advance(uint64_t done, uint64_t total) {
  if (!line_.is_active()) return;
  const std::lock_guard lock(mutex_);
  amount_ = total == 0 ? ", " + format_bytes(done) : fmt::format(", {}%", 100 * done / total);
}

void Progress::print(const std::string& text) {
  const std::lock_guard lock(mutex_);
  line_.clear();
  std::fputs(text.c_str(), stderr);
}

void Progress::finish() {
  if (!ticker_.joinable()) return;
  std::unique_lock lock(mutex_);
  is_finished_ = true;
  line_.clear();
  lock.unlock();
  finished_.notify_one();
  ticker_.join();
}

void Progress::tick() {
  using std::chrono::milliseconds;
  const uint64_t start = now();
  std::unique_lock lock(mutex_);
  for (milliseconds pause(1000); !finished_.wait_for(lock, pause, [&] { return is_finished_; });
       pause = milliseconds(200)) {
    line_.show(fmt::format("{}: {} s, {}{}", program_, (now() - start) / second, step_, amount_));
  }
}

}  // namespace profgrind
