// Turns one sample's registers and stack copy into frames. It never skips a frame, which would invent a
// call: where the next caller is uncertain, it stops and says why.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/address.h"
#include "model/stack_end.h"
#include "unwind/rule_cache.h"

namespace profgrind {

// The executable mappings of the sampled process.
class ProcessCode {
 public:
  struct Place {
    RuleCache* rules;  // null for generated code, and for a file that could not be read
    FileOffset offset;
  };

  virtual ~ProcessCode() = default;
  virtual std::optional<Place> find(RuntimeAddress address) = 0;
  // For a place without rules: from the code of the running process, if that is still there.
  virtual const ReturnPaths& live_return_paths(RuntimeAddress address, bool is_return_address,
                                               const Architecture& architecture) = 0;
};

struct ThreadState {
  const Architecture& architecture;
  std::span<const uint64_t> registers;
  std::string_view stack;
  bool stack_fills_window = false;
  // The kernel's frame-pointer walk, without markers: the sampled address, then return addresses.
  std::span<const uint64_t> callchain;
  // The user says that code without unwind information keeps frame pointers.
  bool trusts_frame_pointers = false;
};

struct UnwoundFrame {
  RuntimeAddress address;
  bool is_call = false;        // `address` is a return address minus 1
  const Site* site = nullptr;  // if the code has rules; lasts until the next mapping

  bool operator==(const UnwoundFrame& other) const {
    return address == other.address && is_call == other.is_call;
  }
};

struct Unwound {
  StackEnd end;
  // If the kernel's chain led to a function that keeps no frame pointer: the return addresses that were taken
  // from it, and the frame pointer that they start at.
  std::span<const uint64_t> chain_taken = {};
  uint64_t chain_start = 0;
};

// Replaces `frames`, leaf first. Every frame lies in an executable mapping.
Unwound unwind(const ThreadState& thread, ProcessCode& code, std::vector<UnwoundFrame>& frames);

// The same from the kernel's chain alone. It skips the caller of a function that keeps no frame pointer, and
// a frame with the address 0 stands for what is missing there.
StackEnd unwind_callchain(std::span<const uint64_t> callchain, ProcessCode& code,
                          std::vector<UnwoundFrame>& frames);

}  // namespace profgrind
