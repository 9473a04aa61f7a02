// The reasons why unwinding stops. The numeric values are stored in .pgdata files.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace profgrind {

enum class StackEnd : uint8_t {
  entry_point,
  unmapped,
  stack_window,
  unreadable_stack,
  no_unwind_info,
  bad_return_address,
  no_frame_pointer,
  not_recorded,
  unstated,
  unreadable_binary,
  other_stack,
};

struct TruncationReason {
  StackEnd end;
  std::string_view key;
  std::string_view description;
};

inline constexpr std::array<TruncationReason, 9> truncation_reasons{{
    {StackEnd::stack_window, "stack_window", "deeper than the stack window"},
    {StackEnd::unreadable_stack, "unreadable_stack", "stack memory that the kernel did not copy"},
    {StackEnd::no_unwind_info, "no_unwind_info", "code without unwind information"},
    {StackEnd::bad_return_address, "bad_return_address", "a return address that follows no call"},
    {StackEnd::no_frame_pointer, "no_frame_pointer", "end of the frame-pointer chain"},
    {StackEnd::not_recorded, "not_recorded", "no user-space stack was recorded"},
    {StackEnd::unstated, "unstated", "the profile does not say why"},
    {StackEnd::unreadable_binary, "unreadable_binary", "code whose file could not be read"},
    {StackEnd::other_stack, "other_stack", "callers on another stack, as with sigaltstack or cgo"},
}};

inline constexpr size_t stack_end_count = 2 + truncation_reasons.size();

}  // namespace profgrind
