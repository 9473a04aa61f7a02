#include "capture/module_catalog.h"

#include <unistd.h>

#include "binary/vdso.h"
#include "model/limits.h"

namespace profgrind {
namespace {

Module named_module(ModuleKind kind, std::string path) {
  Module module;
  module.kind = kind;
  module.path = std::move(path);
  return module;
}

void describe(Module& module, const ElfFile& file) {
  module.identity = file.identity();
  module.segments = file.code_segments();
  module.had_symtab = file.section(".symtab") != nullptr;
}

}  // namespace

ModuleCatalog::ModuleCatalog(Profile& profile, OpenBinary open_binary)
    : profile_(profile), open_binary_(std::move(open_binary)) {
  const ModuleId invented = add_module(named_module(ModuleKind::invented, ""));
  const auto invent = [&](uint64_t number, const char* name) {
    return profile_.locations.add({profile_.symbols.add({invented, {number}, {number}, name}), {number}});
  };
  truncated_ = invent(0, "[truncated]");
  unknown_ = invent(1, "[unknown]");
  kernel_ = invent(2, "[kernel]");
  preempted_ = invent(3, "[preempted]");
}

ModuleId ModuleCatalog::module_of_file(const MappingRecord& mapping) {
  const ElfFile* file = mapping.file.get();
  if (const auto known = by_file_.find(mapping.file); known != by_file_.end()) return known->second;

  Module module = named_module(mapping.path == vdso_name ? ModuleKind::vdso : ModuleKind::file, mapping.path);
  module.identity.build_id = mapping.build_id;
  if (file != nullptr) describe(module, *file);
  if (open_binary_ && mapping.build_id.empty()) {
    module.identity.hints = {mapping.offset.value + mapping.size, mapping.inode, mapping.made_before};
  }
  const auto [found, is_new] =
      by_build_.try_emplace({module.path, module.identity.key(), file != nullptr ? 0 : mapping.inode + 1});
  if (is_new) {
    found->second = add_module(std::move(module));
    open_[found->second].is_unsought = file == nullptr && open_binary_;
  }
  if (file == nullptr) return found->second;

  // The same build may come again in a new file, when the old one has been overwritten.
  OpenModule& open = open_[found->second];
  if (!open.file || open.file->has_changed()) {
    open.rules = nullptr;
    open.functions = nullptr;
    open.file = mapping.file;
  }
  return by_file_[mapping.file] = found->second;
}

ModuleId ModuleCatalog::add_generated_code() {
  return add_module(named_module(ModuleKind::anonymous, "[jit]"));
}

// On the first hit, since most mapped files never get one.
void ModuleCatalog::load(ModuleId module) {
  OpenModule& open = open_[module];
  if (std::exchange(open.is_unsought, false)) {
    open.file = open_binary_(profile_.modules[module]);
    if (!open.file) return;
    describe(profile_.modules[module], *open.file);
  }
  if (open.file->has_changed()) {
    open.file = ElfFile::open(FileDescriptor(dup(open.file->descriptor().get())), open.file->path(),
                              ElfFile::Access::copied);
    if (open.file && open.file->identity().key() != profile_.modules[module].identity.key()) {
      open.file = nullptr;
    }
    if (!open.file) return;
  }
  if (const Architecture* architecture = architecture_of(open.file->instruction_set())) {
    open.rules = std::make_unique<RuleCache>(*open.file, *architecture);
  }
  open.functions = std::make_unique<FunctionFinder>(*open.file);
}

ModuleId ModuleCatalog::add_module(Module module) {
  open_.add({});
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
  if (!address || !open.functions) return {module, {}, {}, ""};

  CodeSymbol found = open.functions->find(*address);
  found.name.resize(std::min(found.name.size(), longest_name));
  const FileOffset start = to_file_offset(segments, found.start).value_or(offset);
  return {module, start, to_file_offset(segments, found.owner).value_or(start), std::move(found.name),
          found.is_part};
}

}  // namespace profgrind
