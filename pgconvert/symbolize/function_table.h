// Decides which code belongs to the same function within a module, and what that function is called. All
// copies of a function, inlined or not and in any unit, are one function. Functions that merely share a name
// are kept apart.
#pragma once

#include <string>
#include <tuple>

#include "base/flat_map.h"
#include "binary/symbol_table.h"
#include "model/profile.h"
#include "pgconvert/dwarf/source_lookup.h"
#include "pgconvert/symbolize/settings.h"

namespace profgrind {

// The ids of functions and files are local to this table.
class FunctionTable {
 public:
  FunctionTable(ModuleId module, std::string_view module_name, const SymbolizeSettings& settings)
      : module_(module), module_name_(module_name), settings_(settings) {}

  // `symbols` has, for each of the answers' functions, the symbol of its out-of-line copy, if there is one.
  void add_sources(const SourceAnswers& answers,
                   const Table<SourceFunctionId, std::optional<CodeSymbol>>& symbols);

  SourceFileId file(PathId path) const {
    return path == no_id<PathId> ? no_id<SourceFileId> : files_by_path_[path];
  }
  FunctionId function(SourceFunctionId source) const { return functions_by_source_[source]; }
  // Call this after `add_sources`, so that code without debug information joins its function.
  FunctionId function(const CodeSymbol& symbol, PseudoFrame pseudo = PseudoFrame::none);
  // As in pprof, imported functions with the same name are one function.
  Frame frame(const ImportedLine& line, const ImportedFunction& imported);

  Table<FunctionId, Function> functions;
  Table<SourceFileId, SourceFile> files;

 private:
  FunctionId add_source(const SourceFunction& source, const CodeSymbol* symbol, const void* declaration);
  SourceFileId add_file(const std::string& written, bool is_from_binary);

  ModuleId module_;
  std::string_view module_name_;
  const SymbolizeSettings& settings_;
  FlatMap<std::string, SourceFileId> files_by_name_;
  FlatMap<std::string_view, SourceFileId> imported_files_;
  FlatMap<ImportedFunctionId, std::pair<FunctionId, SourceFileId>> by_imported_;
  FlatMap<std::string_view, FunctionId> by_imported_name_;
  Table<PathId, SourceFileId> files_by_path_;
  Table<SourceFunctionId, FunctionId> functions_by_source_;
  FlatMap<std::tuple<std::string, SourceFileId, uint64_t, const void*>, FunctionId> by_declaration_;
  FlatMap<std::pair<std::string, uint64_t>, FunctionId> by_symbol_;
};

}  // namespace profgrind
