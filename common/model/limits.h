// Upper limits on the size of a profile. They are well above real use; docs/limits.md lists them.
#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "base/text.h"

namespace profgrind {

inline constexpr size_t longest_name = 1 << 20;
inline constexpr size_t deepest_stack = 1'000'000;
inline constexpr size_t most_value_types = 256;
inline constexpr size_t most_labels = 65'536;  // per sample
inline constexpr size_t most_mappings = 1'000'000;
inline constexpr size_t most_words = 2'000'000;         // per command line; more than Linux allows
inline constexpr size_t most_rows = size_t{1} << 24;    // per table of an imported profile
inline constexpr size_t most_frames = size_t{1} << 28;  // in the tree of all stacks, inlined ones included

inline void check_limit(size_t count, size_t limit, std::string_view what) {
  if (count > limit) throw Error("more than the limit of {} {}", format_count(limit), what);
}

inline void check_depth(size_t depth) {
  check_limit(depth, deepest_stack, "frames in a stack");
}

inline size_t checked_word_count(size_t count) {
  check_limit(count, most_words, "words in a command");
  return count;
}

inline std::string checked_name(std::string_view name) {
  check_limit(name.size(), longest_name, "bytes in a name");
  return std::string(name);
}

}  // namespace profgrind
