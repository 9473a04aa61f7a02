#include "pgconvert/symbolize/function_table.h"

#include <fmt/core.h>

#include "binary/symbol_name.h"
#include "model/short_name.h"
#include "pgconvert/symbolize/demangle.h"
#include "pgconvert/symbolize/source_path.h"

namespace profgrind {
namespace {

uint64_t position_of(const SourceFunction& function) {
  return uint64_t{function.line} << 32 | function.column;
}

}  // namespace

void FunctionTable::add_sources(const SourceAnswers& answers,
                                const Table<SourceFunctionId, std::optional<CodeSymbol>>& symbols) {
  for (const std::string& written : answers.paths) files_by_path_.add(add_file(written, true));

  // Without a mangled name, functions are matched across units by name and place. That fails where one unit
  // declares several alike, such as a template's instances for two lambdas: then each entry is a function.
  const auto spelling = [&](const SourceFunction& source) {
    return std::tuple(std::string_view(source.name), file(source.file), position_of(source));
  };
  FlatMap<decltype(spelling({})), bool> is_ambiguous;
  FlatMap<std::tuple<std::string_view, SourceFileId, uint64_t, const void*>, const void*> first_in_unit;
  for (const SourceFunction& source : answers.functions) {
    if (is_mangled(source.linkage_name)) continue;
    const auto first = first_in_unit.try_emplace(
        std::tuple_cat(spelling(source), std::tuple(source.declaring_unit)), source.declaration);
    is_ambiguous[spelling(source)] |= first.first->second != source.declaration;
  }
  const auto declaration = [&](SourceFunctionId id) {
    const SourceFunction& source = answers.functions[id];
    const bool needs_entry = !is_mangled(source.linkage_name) && is_ambiguous[spelling(source)];
    return std::tuple_cat(spelling(source),
                          std::tuple<const void*>(needs_entry ? source.declaration : nullptr));
  };

  // A function without a mangled name is best identified by its symbol, but only some units have an
  // out-of-line copy. The other units use the same symbol, unless the copies have different symbols.
  FlatMap<decltype(declaration({})), const CodeSymbol*> shared_symbols;
  for (const SourceFunctionId id : answers.functions.ids()) {
    const std::optional<CodeSymbol>& symbol = symbols[id];
    if (!symbol || is_mangled(answers.functions[id].linkage_name)) continue;
    const CodeSymbol*& shared = shared_symbols.try_emplace(declaration(id), &*symbol).first.value();
    if (shared != nullptr && shared->name != symbol->name) shared = nullptr;
  }
  for (const SourceFunctionId id : answers.functions.ids()) {
    const std::optional<CodeSymbol>& symbol = symbols[id];
    const FunctionId function =
        add_source(answers.functions[id], symbol ? &*symbol : shared_symbols[declaration(id)],
                   std::get<const void*>(declaration(id)));
    functions_by_source_.add(function);
    if (symbol) by_symbol_.try_emplace({symbol->name, symbol->owner.value}, function);
  }
}

FunctionId FunctionTable::add_source(const SourceFunction& source, const CodeSymbol* symbol,
                                     const void* declaration) {
  // In C, the symbol has the public name: malloc, where the source says __libc_malloc. Versions for several
  // instruction sets, f.avx2 and f.default, are one function.
  const std::string& own_name = is_mangled(source.linkage_name) ? source.linkage_name : source.name;
  const bool symbol_is_better = symbol != nullptr && !is_mangled(own_name) && !source.has_derived_name &&
                                !symbol->name.starts_with(own_name + ".");
  const std::string& linkage_name = symbol_is_better ? symbol->name : own_name;
  const ElfAddress entry = symbol != nullptr ? symbol->owner : source.code;
  const SourceFileId declared_in = file(source.file);
  const bool name_is_enough = source.is_external && (symbol != nullptr || is_mangled(linkage_name));
  const uint64_t position = declared_in != no_id<SourceFileId> ? position_of(source) : entry.value;
  const std::tuple key(source_identity(linkage_name), name_is_enough ? no_id<SourceFileId> : declared_in,
                       name_is_enough ? 0 : position, is_mangled(linkage_name) ? nullptr : declaration);

  const FunctionId id = find_or_make(by_declaration_, key, [&] {
    const bool shortens = settings_.names == NameStyle::short_form && !is_mangled(linkage_name);
    const size_t arguments_start =
        settings_.names == NameStyle::full ? source.name.find('<') : std::string::npos;
    const std::string_view type_arguments =
        std::string_view(source.name).substr(std::min(arguments_start, source.name.size()));
    return functions.add({.name = shortens ? shorten(demangle(linkage_name, settings_.names))
                                           : demangle(linkage_name, settings_.names),
                          .linkage_name = linkage_name,
                          .module = module_,
                          .file = declared_in,
                          .line = source.line,
                          .entry = entry,
                          .type_arguments = std::string(type_arguments)});
  });
  if (functions[id].entry.value == 0) functions[id].entry = entry;
  return id;
}

FunctionId FunctionTable::function(const CodeSymbol& symbol, PseudoFrame pseudo) {
  return find_or_make(by_symbol_, {symbol.name, symbol.owner.value}, [&] {
    std::string name = demangle(symbol.name, settings_.names);
    if (name.empty()) name = fmt::format("{}+{:#x}", module_name_, symbol.owner.value);
    return functions.add({.name = std::move(name),
                          .linkage_name = symbol.name,
                          .module = module_,
                          .entry = symbol.owner,
                          .pseudo = pseudo});
  });
}

Frame FunctionTable::frame(const ImportedLine& line, const ImportedFunction& imported) {
  const bool has_source = settings_.detail == Detail::source;
  const auto line_number = [&](int64_t number) {
    return has_source && std::in_range<uint32_t>(number) ? static_cast<uint32_t>(number) : 0;
  };
  const auto [function, file] = find_or_make(by_imported_, line.function, [&] {
    const SourceFileId source =
        has_source && !imported.file.empty()
            ? find_or_make(imported_files_, imported.file, [&] { return add_file(imported.file, false); })
            : no_id<SourceFileId>;
    const std::string& linkage_name = imported.system_name.empty() ? imported.name : imported.system_name;
    const bool is_raw = imported.name.empty() || imported.name == imported.system_name ||
                        settings_.names == NameStyle::mangled;
    const FunctionId id = find_or_make(by_imported_name_, is_raw ? linkage_name : imported.name, [&] {
      if (imported.pseudo_frame() != PseudoFrame::none) {
        return this->function(CodeSymbol{{}, {}, imported.name}, imported.pseudo_frame());
      }
      std::string name = is_raw ? demangle(linkage_name, settings_.names) : imported.name;
      if (settings_.names == NameStyle::short_form && !(is_raw && is_mangled(linkage_name))) {
        name = shorten(name);
      }
      return functions.add({name.empty() ? "[unknown]" : std::move(name),
                            linkage_name,
                            module_,
                            source,
                            line_number(imported.start_line),
                            {}});
    });
    return std::pair(id, source);
  });
  return {function, file, line_number(line.line), {}};
}

SourceFileId FunctionTable::add_file(const std::string& written, bool is_from_binary) {
  const std::string path = local_source_path(written, settings_.source_map);
  return find_or_make(files_by_name_, path, [&] { return files.add({path, is_from_binary}); });
}

}  // namespace profgrind
