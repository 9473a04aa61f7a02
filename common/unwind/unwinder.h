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
  // Reads the process's memory, if it is still running.
  virtual CodeSource live_code() = 0;
  // Derives rules for code that has no file, from that memory.
  virtual const ReturnPaths& live_return_paths(RuntimeAddress address, bool is_return_address,
                                               const Architecture& architecture) = 0;

  // If set, the unwinder uses only the rules that have been derived already, so that it changes no cache.
  bool is_read_only = false;
  bool lacked_rules = false;  // a needed rule was not cached, so the unwinder's result must be discarded
};

struct ThreadState {
  const Architecture& architecture;
  std::span<const uint64_t> registers;
  std::string_view stack;
  bool stack_fills_window = false;
  // The kernel's frame-pointer walk, without PERF_CONTEXT_* markers: the sampled address, then return
  // addresses.
  std::span<const uint64_t> callchain;
  // Set if the user has said that code without unwind information keeps frame pointers.
  bool trusts_frame_pointers = false;
};

struct UnwoundFrame {
  RuntimeAddress address;
  bool is_call = false;        // `address` is a return address minus 1
  const Site* site = nullptr;  // null without rules; valid until the mappings change

  bool operator==(const UnwoundFrame& other) const {
    return address == other.address && is_call == other.is_call;
  }
};

// Placeholders for callers that a frame-pointer chain has skipped.
inline constexpr UnwoundFrame missing_frames{{}, false};
inline constexpr UnwoundFrame one_missing_frame{{}, true};

struct Unwound {
  StackEnd end;
  // Set if the kernel's callchain reached a function without a frame pointer: the return addresses that were
  // taken from the chain, and the frame pointer at which they start.
  std::span<const uint64_t> chain_taken = {};
  uint64_t chain_start = 0;
  // The last frame's stack pointer. Set only if that frame needs the frame pointer, whose value is unknown
  // (0).
  std::optional<uint64_t> sp_without_fp = std::nullopt;
};

// Replaces the contents of `frames`, leaf first. Every frame except the placeholders lies in an executable
// mapping.
Unwound unwind(const ThreadState& thread, ProcessCode& code, std::vector<UnwoundFrame>& frames);

// Unwinds from the kernel's callchain alone. That chain skips the caller of a function without a frame
// pointer, so `missing_frames` marks each such gap.
StackEnd unwind_callchain(std::span<const uint64_t> callchain, ProcessCode& code,
                          std::vector<UnwoundFrame>& frames);

}  // namespace profgrind
