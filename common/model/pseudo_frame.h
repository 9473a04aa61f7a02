// Frames that stand for something other than a function, such as `[kernel]`.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace profgrind {

enum class PseudoFrame : uint8_t {
  none,          // a real function
  truncated,     // the root of a stack whose outer frames are missing
  unknown,       // code that could not be identified
  kernel,        // time in the kernel: below the calling stack, or a root where that stack is unknown
  preempted,     // a wait for a free CPU
  unsampled,     // a root for CPU time that the kernel measured, but no sample covers
  lost,          // a root for the CPU time of samples that were dropped
  sleeping,      // a wait for a timer, an event, a child or a condition variable
  lock,          // a wait for a mutex or another lock
  input_output,  // a wait in a read, a write or another operation on a file or socket
  blocked,       // a wait of any other kind
  group,         // a root that a report adds for a process or thread; its name varies
};

// Indexed by PseudoFrame.
inline constexpr std::array<std::string_view, 11> pseudo_frame_names{
    "",       "[truncated]", "[unknown]", "[kernel]", "[preempted]", "[unsampled]",
    "[lost]", "[sleeping]",  "[lock]",    "[I/O]",    "[blocked]"};

constexpr std::string_view name_of(PseudoFrame frame) {
  return pseudo_frame_names.at(static_cast<size_t>(frame));
}

// Returns the kind of pseudo-frame that has this name. Imported files identify pseudo-frames only by name.
constexpr PseudoFrame pseudo_frame_named(std::string_view name) {
  const auto found = std::ranges::find(pseudo_frame_names, name);
  return found == pseudo_frame_names.end() ? PseudoFrame::none
                                           : static_cast<PseudoFrame>(found - pseudo_frame_names.begin());
}

}  // namespace profgrind
