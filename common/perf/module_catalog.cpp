#include "perf/module_catalog.h"

#include "elf/vdso.h"

namespace profgrind {
namespace {

Module named_module(ModuleKind kind, std::string path) {
  Module module;
  module.kind = kind;
  module.path = std::move(path);
  return module;
}

}  // namespace

ModuleCatalog::ModuleCatalog(Profile& profile) : profile_(profile) {
  const ModuleId invented = add_module(named_module(ModuleKind::invented, ""), nullptr);
  const auto invent = [&](uint64_t number, const char* name) {
    return profile_.locations.add({profile_.symbols.add({invented, {number}, {number}, name}), {number}});
  };
  truncated_ = invent(0, "[truncated]");
  unknown_ = invent(1, "[unknown]");
}

ModuleId ModuleCatalog::module_of_file(const MappingRecord& mapping) {
  const ElfFile* file = mapping.file.get();
  const auto [found, is_new] =
      files_.try_emplace(file != nullptr ? std::tuple(file, std::string(), std::string())
                                         : std::tuple(file, mapping.path, mapping.build_id));
  if (!is_new) return found->second;

  Module module = named_module(mapping.path == vdso_name ? ModuleKind::vdso : ModuleKind::file, mapping.path);
  module.identity.build_id = mapping.build_id;
  if (file != nullptr) {
    module.identity = file->identity();
    module.segments = file->code_segments();
    module.had_symtab = file->section(".symtab") != nullptr;
  }
  return found->second = add_module(std::move(module), mapping.file);
}

ModuleId ModuleCatalog::add_generated_code() {
  return add_module(named_module(ModuleKind::anonymous, "[jit]"), nullptr);
}

// On the first hit, since most mapped files never get one.
void ModuleCatalog::load(OpenModule& open) {
  if (open.file->has_changed()) return;
  open.rules = std::make_unique<RuleCache>(*open.file);
  open.functions = std::make_unique<FunctionFinder>(*open.file);
}

ModuleId ModuleCatalog::add_module(Module module, std::shared_ptr<const ElfFile> file) {
  open_.add({std::move(file), nullptr, nullptr, {}, {}});
  return profile_.modules.add(std::move(module));
}

LocationId ModuleCatalog::add_location(ModuleId module, FileOffset offset, bool is_call) {
  if (profile_.modules[module].kind == ModuleKind::anonymous) open_[module].hits.insert(offset);
  const Symbol symbol = find_symbol(module, offset);
  const SymbolId id =
      find_or_make(symbols_, {module, symbol.start.value}, [&] { return profile_.symbols.add(symbol); });
  return profile_.locations.add({id, offset, is_call});
}

Symbol ModuleCatalog::find_symbol(ModuleId module, FileOffset offset) {
  OpenModule& open = open_[module];
  const std::vector<Segment>& segments = profile_.modules[module].segments;
  const std::optional<ElfAddress> address = to_elf_address(segments, offset);
  if (!address || !open.functions) return {module, offset, offset, ""};

  CodeSymbol found = open.functions->find(*address);
  const FileOffset start = to_file_offset(segments, found.start).value_or(offset);
  return {module, start, to_file_offset(segments, found.owner).value_or(start), std::move(found.name),
          found.is_part};
}

}  // namespace profgrind
