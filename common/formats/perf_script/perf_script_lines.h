// Parses single lines of `perf script`. Its -F option chooses the fields, but their order is fixed:
//
//   comm pid/tid [cpu] time: period event: address symbol+offset (object)
//
// With call chains, each frame follows on a line of its own, leaf first.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace profgrind {

// Fields that `perf script` did not print are 0 or empty.
struct ScriptFrame {
  uint64_t address = 0;
  std::string_view symbol = {};
  std::string_view object = {};
  bool is_inlined = false;
};

struct ScriptHeader {
  std::string_view command = {};
  uint32_t pid = 0;
  uint32_t tid = 0;
  std::optional<uint64_t> time = std::nullopt;  // nanoseconds
  std::optional<int64_t> period = std::nullopt;
  std::string_view event = {};
  std::optional<ScriptFrame> frame = std::nullopt;  // the sampled frame, if there is no call chain

  // A header without a time or an event name can be confused with other kinds of line.
  bool is_unmistakable() const { return time || !event.empty(); }
};

// The line must not be trimmed, since the width of a number shows which field it is.
ScriptHeader parse_script_header(std::string_view line);
// Returns nothing unless the line starts with an address that is indented as in a call chain.
std::optional<ScriptFrame> parse_script_frame(std::string_view line);

// Whether a text file that starts like this is the output of `perf script`.
bool is_perf_script(std::string_view head);

}  // namespace profgrind
