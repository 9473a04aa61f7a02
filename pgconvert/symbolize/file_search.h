// Finds a module's binary and debug files. Whatever its name or place, a file is used only if it is from the
// build that was recorded. Thread-safe.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "binary/binary_match.h"
#include "binary/elf_file.h"
#include "model/profile.h"
#include "pgconvert/symbolize/debuginfod.h"
#include "pgconvert/symbolize/settings.h"

namespace profgrind {

// `code`, `symbols` and `dwarf` may be the same file.
struct ModuleFiles {
  std::shared_ptr<ElfFile> code;
  std::shared_ptr<ElfFile> symbols;  // has a .symtab
  std::shared_ptr<ElfFile> dwarf;
  bool was_replaced = false;  // another build is at the recorded path
  std::string rejected;       // the path of a debug file that is damaged or from another build
};

struct Wanted {
  bool code = false;
  bool symbols = false;
  bool dwarf = false;
};

class FileSearch {
 public:
  FileSearch(const SearchPaths& paths, const Console& console);

  ModuleFiles find(const Module& module, Wanted wanted);
  // For the readers and reports that need only the code.
  OpenBinary code_finder() {
    return [this](const Module& module) { return find(module, {.code = true}).code; };
  }
  // Null if the file needs no dwz supplement. Throws Error if it does, and none matches.
  std::unique_ptr<ElfFile> find_supplement(const ElfFile& file);

 private:
  std::vector<std::string> by_build_id(const std::string& build_id) const;
  std::vector<std::string> by_debug_link(const std::string& name, const std::string& binary) const;
  std::vector<std::string> in_debug_directories(const std::string& build_id, std::string_view name);

  const SearchPaths& paths_;
  std::vector<std::string> debug_roots_;
  Debuginfod debuginfod_;
  std::once_flag indexed_;
  std::multimap<std::string, std::string> index_;  // build ids and file names -> paths
};

}  // namespace profgrind
