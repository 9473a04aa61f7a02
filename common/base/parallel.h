// Shares work among threads.
#pragma once

#include <future>
#include <vector>

namespace profgrind {

// Calls `work` on this many threads, of which the caller's is one, and waits for all. Where no thread can be
// started, the calls are made one after the other.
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
