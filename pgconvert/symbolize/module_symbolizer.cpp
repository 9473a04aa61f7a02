#include "pgconvert/symbolize/module_symbolizer.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "binary/function_finder.h"
#include "model/restored_frames.h"
#include "model/short_name.h"
#include "pgconvert/dwarf/go_sources.h"
#include "pgconvert/symbolize/call_start.h"
#include "pgconvert/symbolize/function_table.h"

namespace profgrind {
namespace {

using Missing = SymbolizedModule::Missing;

class ModuleSymbolizer {
 public:
  ModuleSymbolizer(const Profile& profile, ModuleId module, const SymbolizeSettings& settings,
                   FileSearch& search)
      : profile_(profile),
        module_(profile.code.modules[module]),
        settings_(settings),
        search_(search),
        segments_(module_.segments),
        table_(module, base_name(module_.path), settings) {}

  SymbolizedModule run(std::span<const LocationId> locations) {
    const auto is_unnamed = [&](LocationId id) { return profile_.imported.lines_at(id).empty(); };
    const bool has_unnamed = std::ranges::any_of(locations, is_unnamed);
    if (has_file() && settings_.detail != Detail::object && (has_unnamed || settings_.instructions)) {
      open_files(std::ranges::any_of(locations, [&](LocationId id) {
        return profile_.code.symbols[profile_.code.locations[id].symbol].is_unresolved();
      }));
    }
    std::vector<std::pair<ElfAddress, uint32_t>> order;
    order.reserve(locations.size());
    for (const LocationId id : locations) {
      order.emplace_back(address_of(profile_.code.locations[id].offset), order.size());
    }
    if (has_unnamed || call_starts_) std::ranges::sort(order);
    std::vector<ElfAddress> addresses(order.size());
    std::ranges::transform(order, addresses.begin(), &std::pair<ElfAddress, uint32_t>::first);
    table_.functions.reserve(locations.size());
    const SourceAnswers answers = read_sources(addresses);
    result_.locations.resize(locations.size());
    SymbolId previous = no_id<SymbolId>;
    for (size_t i = 0; i < order.size(); ++i) {
      const uint32_t index = order[i].second;
      const Location& location = profile_.code.locations[locations[index]];
      // If only the recorded symbol is available, all locations in that symbol have the same result.
      const bool is_recorded = profile_.imported.find(locations[index]) == nullptr;
      const bool repeats =
          i != 0 && !files_.code && !symbols_ && !files_.dwarf && is_recorded && location.symbol == previous;
      previous = is_recorded ? location.symbol : no_id<SymbolId>;
      result_.locations[index] = repeats ? result_.locations[order[i - 1].second]
                                         : resolve(locations[index], addresses[i], answers.chains[i]);
    }
    result_.functions = std::move(table_.functions);
    result_.files = std::move(table_.files);
    return std::move(result_);
  }

 private:
  bool has_file() const { return module_.kind == ModuleKind::file || module_.kind == ModuleKind::vdso; }

  void open_files(bool has_unresolved) {
    const Wanted wanted{.code = settings_.instructions || has_unresolved,
                        .symbols = !module_.had_symtab,
                        .dwarf = settings_.detail == Detail::source};
    if (!wanted.code && !wanted.symbols && !wanted.dwarf) return;
    files_ = search_.find(module_, wanted);
    if (segments_.empty() && !files_.code) files_.symbols = files_.dwarf = nullptr;
    const bool needs_symbols = wanted.symbols || has_unresolved || (wanted.dwarf && files_.dwarf);
    if ((files_.symbols && needs_symbols) || go_table() != nullptr) {
      symbols_.emplace(files_.symbols ? *files_.symbols : *files_.code);
    }
    if (files_.code) {
      if (segments_.empty()) segments_ = files_.code->code_segments();
      if (has_unresolved) finder_.emplace(*files_.code);
      if (settings_.instructions) call_starts_.emplace(*files_.code);
      if (module_.kind == ModuleKind::file) {
        result_.binary_path = std::filesystem::absolute(files_.code->path()).lexically_normal();
      }
    }

    // Imported mappings include names such as [vdso] and //anon, which have no file that could be missing.
    if (module_.kind != ModuleKind::file || module_.path.starts_with('[') || module_.path.starts_with("//")) {
      return;
    }
    if (!files_.rejected.empty()) result_.problem = files_.rejected + " is damaged or from another build";
    if (!files_.code && (wanted.code || (wanted.dwarf && !files_.dwarf))) {
      result_.missing = why_code_is_missing();
    } else if (wanted.dwarf && !files_.dwarf && go_table() == nullptr && result_.problem.empty()) {
      result_.missing = Missing::debug_information;
    }
  }

  Missing why_code_is_missing() const {
    if (!files_.was_replaced) return Missing::file;
    const bool was_elf = !module_.segments.empty() || !module_.identity.build_id.empty();
    return was_elf || ElfFile::open(module_.path) ? Missing::same_build : Missing::elf_header;
  }

  const GoTable* go_table() const { return files_.code ? files_.code->go_table() : nullptr; }

  ElfAddress address_of(FileOffset offset) const {
    return to_elf_address(segments_, offset).value_or(ElfAddress{offset.value});
  }

  SourceAnswers read_sources(std::span<const ElfAddress> addresses) {
    SourceAnswers answers;
    answers.chains.resize(addresses.size());
    const GoTable* go = go_table();
    if (settings_.detail != Detail::source || (!files_.dwarf && go == nullptr)) return answers;
    const auto is_go = [&](ElfAddress address) { return go != nullptr && go->function_at(address); };
    try {
      if (files_.dwarf && !std::ranges::all_of(addresses, is_go)) {
        answers = look_up_sources(*files_.dwarf, search_.find_supplement(*files_.dwarf).get(), addresses);
      }
    } catch (const Error& error) {
      answers.problem = error.what();
    }
    if (go != nullptr) add_go_sources(*go, addresses, answers);
    result_.problem = answers.problem;

    Table<SourceFunctionId, std::optional<CodeSymbol>> symbols;
    for (const SourceFunction& function : answers.functions) {
      const std::optional<CodeSymbol> symbol =
          symbols_ ? symbols_->find(function.code, function.name) : std::nullopt;
      symbols.add(symbol && symbol->start == function.code ? symbol : std::nullopt);
    }
    table_.add_sources(answers, symbols);
    return answers;
  }

  std::string placeholder_name() const {
    return in_brackets(base_name(module_.path).empty() ? "unknown" : base_name(module_.path));
  }

  PseudoFrame pseudo_frame_of(const Location& location) const {
    const Symbol& symbol = profile_.code.symbols[location.symbol];
    const bool is_unnamed_jit_code = module_.kind == ModuleKind::anonymous && symbol.name.empty();
    return is_unnamed_jit_code ? PseudoFrame::unknown : symbol.pseudo;
  }

  SymbolizedModule::ResolvedLocation resolve_imported(std::span<const ImportedLine> lines,
                                                      ElfAddress instruction) {
    if (!settings_.inlines || settings_.detail != Detail::source) lines = lines.last(1);
    SymbolizedModule::ResolvedLocation result;
    result.frames.reserve(lines.size());
    for (const ImportedLine& line : lines) {
      result.frames.push_back(table_.frame(line, profile_.imported.functions[line.function]));
      result.frames.back().instruction = instruction;
    }
    return result;
  }

  // The stored symbol, unless a file that was found has a better one.
  CodeSymbol symbol_of(const Location& location, ElfAddress address) {
    const Symbol& stored = profile_.code.symbols[location.symbol];
    CodeSymbol symbol{address_of(stored.start), address_of(stored.owner), stored.name, stored.is_part};
    if (settings_.detail == Detail::object && module_.kind != ModuleKind::pseudo) {
      return {{}, {}, std::string(base_name(module_.path))};
    }
    if (module_.kind == ModuleKind::anonymous && symbol.name.empty()) symbol.name = module_.path;
    if (!has_file()) return {{}, {}, symbol.name};

    if (stored.is_unresolved()) {
      symbol = finder_ ? finder_->find(address) : CodeSymbol{{}, {}, placeholder_name()};
    }
    const std::optional<CodeSymbol> better =
        symbols_ && (!module_.had_symtab || stored.is_unresolved()) ? symbols_->find(address) : std::nullopt;
    return better && (better->has_size || better->start >= symbol.start) ? *better : symbol;
  }

  SymbolizedModule::ResolvedLocation resolve(LocationId location_id, ElfAddress address,
                                             std::span<const SourceFrame> chain) {
    const Location& location = profile_.code.locations[location_id];
    const std::span<const ImportedLine> lines = profile_.imported.lines_at(location_id);
    const bool uses_lines = !lines.empty() && settings_.detail != Detail::object;
    const CodeSymbol symbol = !uses_lines || call_starts_ ? symbol_of(location, address) : CodeSymbol();
    ElfAddress instruction;
    const bool is_anywhere = is_anywhere_in_function(profile_.code, location);
    if (call_starts_) {
      instruction = location.is_call && !is_anywhere ? call_starts_->find(symbol.start, address) : address;
    }
    if (uses_lines) return resolve_imported(lines, instruction);

    const SourceFrame nowhere;
    if (chain.empty()) chain = {&nowhere, 1};
    if (!settings_.inlines || is_anywhere) chain = chain.last(1);
    SymbolizedModule::ResolvedLocation result{.frames = {}, .in_part = symbol.is_part};
    result.frames.reserve(chain.size());
    for (const SourceFrame& source : chain) {
      const bool is_described = source.function != no_id<SourceFunctionId>;
      const FunctionId id = is_described ? table_.function(source.function)
                                         : table_.function(symbol, pseudo_frame_of(location));
      result.frames.push_back({id, table_.file(source.file), is_anywhere ? 0 : source.line, instruction});
      if (!finder_ && has_file() && profile_.code.symbols[location.symbol].is_unresolved()) {
        table_.functions[id].is_placeholder = true;
      }
      // Assembly, and code built with line tables only, does not say where a function is declared.
      if (Function& function = table_.functions[id]; function.file == no_id<SourceFileId>) {
        function.file = table_.file(source.file);
      }
    }
    return result;
  }

  const Profile& profile_;
  const Module& module_;
  const SymbolizeSettings& settings_;
  FileSearch& search_;
  std::vector<Segment> segments_;
  ModuleFiles files_;
  std::optional<SymbolTable> symbols_;
  std::optional<FunctionFinder> finder_;
  std::optional<CallStarts> call_starts_;
  FunctionTable table_;
  SymbolizedModule result_;
};

}  // namespace

SymbolizedModule symbolize_module(const Profile& profile, ModuleId module,
                                  std::span<const LocationId> locations, const SymbolizeSettings& settings,
                                  FileSearch& search) {
  return ModuleSymbolizer(profile, module, settings, search).run(locations);
}

}  // namespace profgrind
