// Time in nanoseconds. The default clock is the one that stamps perf records and jitdump files.
#pragma once

#include <cstdint>
#include <ctime>

namespace profgrind {

inline constexpr uint64_t millisecond = 1'000'000;
inline constexpr uint64_t second = 1'000 * millisecond;

inline uint64_t nanoseconds(const timespec& time) {
  return static_cast<uint64_t>(time.tv_sec) * second + static_cast<uint64_t>(time.tv_nsec);
}

inline uint64_t now(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time{};
  clock_gettime(clock, &time);
  return nanoseconds(time);
}

}  // namespace profgrind
