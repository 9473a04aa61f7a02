// The modules of a recording in progress: their open files, and the symbols and locations hit in them.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>

#include "base/flat_map.h"
#include "binary/binary_match.h"
#include "binary/function_finder.h"
#include "capture/records.h"
#include "model/profile.h"
#include "unwind/rule_cache.h"

namespace profgrind {

class ModuleCatalog {
 public:
  // Where mappings come without their files, `open_binary` is asked for each one that is hit.
  explicit ModuleCatalog(Profile& profile, OpenBinary open_binary = nullptr);

  ModuleId module_of_file(const MappingRecord& mapping);
  ModuleId add_generated_code();

  // Null if the module has no file, or one for a processor whose code cannot be unwound.
  RuleCache* rules(ModuleId module) {
    OpenModule& open = open_[module];
    if (!open.functions && (open.file || open.is_unsought)) load(module);
    return open.rules.get();
  }

  LocationId location(ModuleId module, FileOffset offset, bool is_call) {
    return find_or_make(open_[module].locations, offset.value << 1 | (is_call ? 1 : 0),
                        [&] { return add_location(module, offset, is_call); });
  }
  LocationId truncated() const { return truncated_; }
  LocationId unknown() const { return unknown_; }
  LocationId kernel() const { return kernel_; }
  LocationId preempted() const { return preempted_; }

  // The addresses of generated code that were hit.
  const std::set<FileOffset>& hits(ModuleId module) const { return open_[module].hits; }

 private:
  struct OpenModule {
    std::shared_ptr<const ElfFile> file;
    std::unique_ptr<RuleCache> rules;
    std::unique_ptr<FunctionFinder> functions;
    FlatMap<uint64_t, LocationId> locations;
    std::set<FileOffset> hits;
    bool is_unsought = false;
  };

  void load(ModuleId module);
  ModuleId add_module(Module module);
  LocationId add_location(ModuleId module, FileOffset offset, bool is_call);
  Symbol find_symbol(ModuleId module, FileOffset offset);

  Profile& profile_;
  OpenBinary open_binary_;
  Table<ModuleId, OpenModule> open_;
  std::map<std::shared_ptr<const ElfFile>, ModuleId> by_file_;
  std::map<std::tuple<std::string, std::pair<std::string, uint32_t>, uint64_t>, ModuleId>
      by_build_;  // path, build, and 0 or, if it came without its file, 1 + its inode
  FlatMap<std::pair<ModuleId, uint64_t>, SymbolId> symbols_;
  LocationId truncated_{};
  LocationId unknown_{};
  LocationId kernel_{};
  LocationId preempted_{};
};

}  // namespace profgrind
