// What the readers of all formats share.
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
  std::string directory = {};  // the one that the input lies in, if that was given in its place
  bool keeps_timeline = false;
};

struct ProfileContents {
  Profile profile;
  std::vector<std::string> warnings;
  std::optional<Overview> overview;  // in place of the samples
};

// Something that a format allows, but that is not read. Unlike damage, it fails the whole file.
class Unsupported : public Error {
 public:
  using Error::Error;
};

// Passes on each line, without a byte-order mark. An Error from `read` gets the line's number.
void for_each_raw_line(Input& input, const std::function<void(std::string_view)>& read);
// The same for the lines that are not blank, trimmed.
void for_each_line(Input& input, const std::function<void(std::string_view)>& read);

std::string describe_damage(uint64_t position, const Error& cause);

// For a file that is good up to some point. Throws Error if no sample lies before it.
std::string describe_kept(const std::string& damage, bool is_empty, uint64_t sample_count);
void keep_up_to_damage(ProfileContents& contents, const std::string& damage);

}  // namespace profgrind
