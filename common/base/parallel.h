// Shares work among threads.
#pragma once

#include <future>
#include <vector>

namespace profgrind {

// Calls `work` on `thread_count` threads, including the calling thread, and waits for all of them. If no
// thread can be started, the calls run one after the other.
template <class Work>
void run_on_threads(size_t thread_count, const Work& work) {
  std::vector<std::future<void>> others;
  for (size_t i = 1; i < thread_count; ++i) {
    others.push_back(std::async(std::launch::async | std::launch::deferred, work));
  }
  work();
  for (std::future<void>& other : others) other.get();
}

}  // namespace profgrind
