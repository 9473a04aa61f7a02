// A strict reader of callgrind files, with KCachegrind's rules for costs. Neither viewer notices a wrong
// total, or says anything of a file that it cannot read.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "tests/support/stacks.h"

namespace profgrind::testing {

struct CallgrindFile {
  struct Row {
    std::string function;
    std::string object;
    std::string file;
    uint64_t instruction = 0;
    uint64_t line = 0;
    std::string callee;  // empty for a self cost
    int64_t cost = 0;    // of the first event
  };

  // Throws Error on anything malformed, on wrong totals, and on two functions with one name.
  explicit CallgrindFile(std::string_view text);

  // Calls into a function if it has any; otherwise its self cost and its calls.
  std::map<std::string, int64_t> inclusive_costs() const;
  bool has_cycle() const;
  // The lines on which a function has a self cost, or calls the callee.
  std::set<uint64_t> lines(const std::string& function, const std::string& callee = "") const;
  // Every way in which the file breaks the exact encoding of these stacks.
  std::vector<std::string> differences_from(const Stacks& stacks) const;

  std::map<std::string, std::string> header;
  std::vector<Row> rows;
  int64_t total = 0;
};

}  // namespace profgrind::testing
