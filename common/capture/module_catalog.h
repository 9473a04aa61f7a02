// The modules of a recording in progress: their open files, and the symbols and locations hit in them.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "base/flat_map.h"
#include "binary/binary_match.h"
#include "binary/function_finder.h"
#include "capture/records.h"
#include "model/code_tables.h"
#include "unwind/jump_finder.h"
#include "unwind/rule_cache.h"

namespace profgrind {

class ModuleCatalog {
 public:
  // For mappings that come without an open file, `open_binary` is called when a sample first hits them.
  explicit ModuleCatalog(CodeTables& code, OpenBinary open_binary = nullptr);

  ModuleId module_of_file(const MappingRecord& mapping);
  ModuleId add_generated_code();
  ModuleId add_module(Module module);

  // Null if the module has no file, or if its instruction set cannot be unwound.
  RuleCache* rules(ModuleId module) {
    OpenModule& open = open_[module];
    if (!open.functions && (open.file || open.needs_search)) load(module);
    return open.rules.get();
  }

  // Also null if `rules` has not been called yet.
  RuleCache* loaded_rules(ModuleId module) const { return open_[module].rules.get(); }

  // Null in the same cases as `rules`.
  JumpFinder* jumps(ModuleId module) {
    return rules(module) != nullptr ? open_[module].jumps.get() : nullptr;
  }
  // Null if the module has no file, or it cannot be read.
  const ElfFile* file(ModuleId module);

  // Avoids the hash lookup for a site that has been seen before. The site must be from rules(module).
  LocationId location(ModuleId module, FileOffset offset, const Site& site) {
    std::vector<LocationId>& known = open_[module].location_by_site;
    if (site.index >= known.size()) known.resize(site.index + 1, no_id<LocationId>);
    if (known[site.index] == no_id<LocationId>) {
      known[site.index] = location(module, offset, site.arrival == Site::Arrival::after_call);
    }
    return known[site.index];
  }
  LocationId location(ModuleId module, FileOffset offset, bool is_call) {
    return find_or_make(open_[module].locations, offset.value << 1 | (is_call ? 1 : 0),
                        [&] { return add_location(module, offset, is_call); });
  }
  LocationId location_of(PseudoFrame frame) const { return pseudo_frames_.at(static_cast<size_t>(frame)); }
  bool is_unreadable(ModuleId module) const {
    return code_.modules[module].kind == ModuleKind::file && !open_[module].file;
  }

  // Closes the files of the modules that are not mapped, except for a few that are likely to be run again.
  void close_unused(const Table<ModuleId, uint8_t>& is_mapped);

 private:
  struct OpenModule {
    std::shared_ptr<const ElfFile> file;
    std::unique_ptr<FunctionFinder> functions;
    std::unique_ptr<RuleCache> rules;
    std::vector<LocationId> location_by_site;  // indexed by Site::index
    std::unique_ptr<JumpFinder> jumps;
    FlatMap<uint64_t, LocationId> locations;
    bool needs_search = false;  // `open_binary_` has yet to be asked for its file
    uint64_t last_mapped = 0;   // the value of `mapping_count_` when the module was last mapped
  };

  void load(ModuleId module);
  void set_file(ModuleId module, std::shared_ptr<const ElfFile> file);
  LocationId add_location(ModuleId module, FileOffset offset, bool is_call);
  Symbol find_symbol(ModuleId module, FileOffset offset);

  // The path, the build identity, and (only for a mapping that came without its file) the inode plus 1.
  using BuildKey = std::tuple<std::string, std::pair<std::string, uint32_t>, uint64_t>;

  CodeTables& code_;
  OpenBinary open_binary_;
  Table<ModuleId, OpenModule> open_;
  std::map<std::shared_ptr<const ElfFile>, ModuleId> by_file_;
  std::map<BuildKey, ModuleId> by_build_;
  FlatMap<std::pair<ModuleId, uint64_t>, SymbolId> symbols_;
  std::array<LocationId, pseudo_frame_names.size()> pseudo_frames_{};
  uint64_t mapping_count_ = 0;
};

}  // namespace profgrind
