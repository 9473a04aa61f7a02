// The events that pgcollect can sample, and the CPUs that count them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace profgrind {

struct SampledEvent {
  struct OnCpu {
    int cpu;
    uint64_t config;

    bool operator==(const OnCpu&) const = default;
  };

  std::string name;
  ValueType value;
  uint32_t type = 0;
  std::vector<OnCpu> cpus;
};

// `devices` is the kernel's /sys/devices.
SampledEvent cycles_event(const std::string& devices);
SampledEvent cpu_clock_event(const std::string& devices);

}  // namespace profgrind
