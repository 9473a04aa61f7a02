// Folded stacks, read back: the direct count that other outputs are held to.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace profgrind::testing {

struct Stacks {
  Stacks() = default;
  explicit Stacks(std::string_view folded);

  int64_t total() const;
  // Of the stacks that hold these consecutive frames, such as "main;work".
  int64_t through(const std::string& frames) const;
  // The stacks that hold the frames, from there on.
  std::set<std::string> from(const std::string& frames) const;
  std::set<std::string> roots() const;
  std::map<std::string, int64_t> self_costs() const;
  std::map<std::string, int64_t> inclusive_costs() const;

  std::map<std::string, int64_t> values;
};

}  // namespace profgrind::testing
