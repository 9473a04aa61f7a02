// Reads the source of functions. A profile can name any path, so a file is read only if it looks like source
// code, and if either a binary's debug information names it or it lies in a directory that the user has
// named.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "pgconvert/analysis/report.h"

namespace profgrind {

class SourceText {
 public:
  struct File {
    bool is_read() const { return !lines.empty(); }

    std::vector<std::string> lines;  // without line terminators
    std::string note;                // why the file was not read, or may differ from what was compiled
  };

  explicit SourceText(const Report& report) : report_(report) {}

  const File& file(SourceFileId id, ModuleId module);
  // Returns the line numbers to show for a function that has costs on the lines `hits`: the function's own
  // lines, without long stretches that have no cost.
  std::vector<uint32_t> excerpt(const Function& function, SourceFileId id, const std::set<uint32_t>& hits);

 private:
  File read(const SourceFile& source, const Module& module) const;

  const Report& report_;
  std::map<SourceFileId, File> files_;
};

// For each function, its files and the lines in them that are in some sample's stack.
using HitLines = std::map<FunctionId, std::map<SourceFileId, std::set<uint32_t>>>;
HitLines find_hit_lines(const Report& report);

}  // namespace profgrind
