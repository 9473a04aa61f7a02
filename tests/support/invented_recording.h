// A seeded recording of any size, with kernel time and waits, for the outputs that show times.
#pragma once

#include <cstdint>
#include <string>

namespace profgrind::testing {

struct RecordingShape {
  uint32_t seed = 1;
  uint32_t threads = 0;  // four to a process; thread N is called "tN", and its id is 100 + N
  uint32_t samples_per_thread = 0;
  uint32_t functions = 0;  // they are called "fN", and their binary is missing
  uint32_t stacks = 0;
};

// The bytes of a .pgdata file.
std::string invent_recording(const RecordingShape& shape);

}  // namespace profgrind::testing
