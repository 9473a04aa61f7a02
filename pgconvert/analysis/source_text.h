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

    std::vector<std::string> lines;  // without their ends
    std::string note;                // why it is not read, or may not be the text that was compiled
  };

  explicit SourceText(const Report& report) : report_(report) {}

  const File& file(SourceFileId id, ModuleId module);
  // The lines worth showing of a function that has costs on `hits`: its own, without long stretches of no
  // cost.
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
