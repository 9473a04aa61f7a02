// The settings, results and line-reading functions that the readers of all formats share.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/input.h"
#include "binary/binary_match.h"
#include "model/overview.h"

namespace profgrind {

struct ReadSettings {
  OpenBinary open_binary = open_recorded_binary;  // for the formats whose stacks have yet to be unwound
  std::optional<TimeRange> time = std::nullopt;   // the part of a recording to read
  bool overview_is_enough = false;
  std::string directory = {};  // set if the user named a directory, which holds the input file
  bool keeps_timeline = false;
};

struct ProfileContents {
  Profile profile;
  std::vector<std::string> warnings;
  std::optional<Overview> overview;  // set if it was read instead of the samples
};

// Thrown for a valid feature of a format that is not supported. Unlike damage, it makes the whole file fail.
class Unsupported : public Error {
 public:
  using Error::Error;
};

// Calls `read` for each line, without any byte-order mark. If `read` throws Error, the line number is added
// to the message.
void for_each_raw_line(Input& input, const std::function<void(std::string_view)>& read);
// Like `for_each_raw_line`, but trims the lines and skips blank ones.
void for_each_line(Input& input, const std::function<void(std::string_view)>& read);

std::string describe_damage(uint64_t position, const Error& cause);

// Returns the warning for a file that is readable only up to some damage. Throws Error if no sample precedes
// the damage.
std::string describe_kept(const std::string& damage, bool is_empty, uint64_t sample_count);
void keep_up_to_damage(ProfileContents& contents, const std::string& damage);

}  // namespace profgrind
