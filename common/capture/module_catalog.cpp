#include "capture/module_catalog.h"

#include <unistd.h>

#include <algorithm>

#include "binary/vdso.h"
#include "model/limits.h"

namespace profgrind {
namespace {

// A build system runs the same few programs again and again, and their unwind rules are costly to derive.
constexpr size_t most_unused_files = 12;

void describe(Module& module, const ElfFile& file) {
  // If the file was found by its MappingHints, they will find it again later. So the checksum, which would
  // read all of its code, is not computed.
  if (!module.identity.hints || !file.build_id().empty()) module.identity = file.identity();
  module.segments = file.code_segments();
  module.had_symtab = file.section(".symtab") != nullptr;
}

}  // namespace

ModuleCatalog::ModuleCatalog(CodeTables& code, OpenBinary open_binary)
    : code_(code), open_binary_(std::move(open_binary)) {
  const ModuleId module = add_module({ModuleKind::pseudo});
  for (size_t i = 1; i < pseudo_frames_.size(); ++i) {
    const FileOffset offset{i - 1};
    const auto kind = static_cast<PseudoFrame>(i);
    const SymbolId symbol =
        code.symbols.add({module, offset, offset, std::string(name_of(kind)), false, kind});
    pseudo_frames_[i] = code.locations.add({symbol, offset});
  }
}

ModuleId ModuleCatalog::module_of_file(const MappingRecord& mapping) {
  const ElfFile* file = mapping.file.get();
  if (const auto known = by_file_.find(mapping.file); known != by_file_.end()) {
    open_[known->second].last_mapped = ++mapping_count_;
    return known->second;
  }

  Module module{mapping.path == vdso_name ? ModuleKind::vdso : ModuleKind::file, mapping.path};
  module.identity.build_id = mapping.build_id;
  if (file != nullptr) describe(module, *file);
  if (open_binary_ && mapping.build_id.empty()) {
    module.identity.hints = {mapping.offset.value + mapping.size, mapping.inode, mapping.made_before};
  }
  const auto [found, is_new] =
      by_build_.try_emplace({module.path, module.identity.key(), file != nullptr ? 0 : mapping.inode + 1});
  if (is_new) {
    found->second = add_module(std::move(module));
    open_[found->second].needs_search = file == nullptr && open_binary_;
  }
  if (file == nullptr) return found->second;

  // The same build may come again in a new file, when the old one has been overwritten.
  OpenModule& open = open_[found->second];
  if (!open.file || open.file->has_changed()) set_file(found->second, mapping.file);
  open.last_mapped = ++mapping_count_;
  return by_file_[mapping.file] = found->second;
}

void ModuleCatalog::set_file(ModuleId module, std::shared_ptr<const ElfFile> file) {
  OpenModule& open = open_[module];
  open.jumps = nullptr;
  open.rules = nullptr;
  open.functions = nullptr;
  open.file = std::move(file);
}

void ModuleCatalog::close_unused(const Table<ModuleId, uint8_t>& is_mapped) {
  std::vector<ModuleId> unused;
  for (const auto& [file, module] : by_file_) {
    if (is_mapped[module] == 0) unused.push_back(module);
  }
  std::ranges::sort(unused, std::greater(), [&](ModuleId module) { return open_[module].last_mapped; });
  for (size_t i = 0; i < unused.size(); ++i) {
    // An open descriptor would keep a deleted file's space from being freed.
    const ElfFile* file = open_[unused[i]].file.get();
    const bool is_deleted =
        file != nullptr && file->descriptor() && file->descriptor().status().st_nlink == 0;
    if (is_deleted || i >= most_unused_files) set_file(unused[i], nullptr);
  }
  std::erase_if(by_file_,
                [&](const auto& entry) { return is_mapped[entry.second] == 0 && !open_[entry.second].file; });
}

ModuleId ModuleCatalog::add_generated_code() {
  return add_module({ModuleKind::anonymous, "[jit]"});
}

const ElfFile* ModuleCatalog::file(ModuleId module) {
  OpenModule& open = open_[module];
  if (std::exchange(open.needs_search, false)) {
    open.file = open_binary_(code_.modules[module]);
    if (open.file) describe(code_.modules[module], *open.file);
  }
  return open.file.get();
}

// Loading is deferred until the first sample in the module, since most mapped files never get a sample.
void ModuleCatalog::load(ModuleId module) {
  OpenModule& open = open_[module];
  if (file(module) == nullptr) return;
  if (open.file->has_changed()) {
    open.file = ElfFile::open(FileDescriptor(dup(open.file->descriptor().get())), open.file->path(),
                              ElfFile::Access::copied);
    if (open.file && open.file->identity().key() != code_.modules[module].identity.key()) {
      open.file = nullptr;
    }
    if (!open.file) return;
  }
  open.functions = std::make_unique<FunctionFinder>(*open.file);
  if (const Architecture* architecture = architecture_of(open.file->instruction_set())) {
    open.rules = std::make_unique<RuleCache>(*open.file, *architecture, *open.functions);
    open.jumps = std::make_unique<JumpFinder>(*open.file, *open.functions, *open.rules);
    open.location_by_site.clear();
  }
}

ModuleId ModuleCatalog::add_module(Module module) {
  open_.add({});
  return code_.modules.add(std::move(module));
}

LocationId ModuleCatalog::add_location(ModuleId module, FileOffset offset, bool is_call) {
  const Symbol symbol = find_symbol(module, offset);
  const SymbolId id =
      find_or_make(symbols_, {module, symbol.start.value}, [&] { return code_.symbols.add(symbol); });
  return code_.locations.add({id, offset, is_call});
}

Symbol ModuleCatalog::find_symbol(ModuleId module, FileOffset offset) {
  OpenModule& open = open_[module];
  const std::vector<Segment>& segments = code_.modules[module].segments;
  const std::optional<ElfAddress> address = to_elf_address(segments, offset);
  if (!address || !open.functions) return {module, {}, {}, ""};

  CodeSymbol found = open.functions->find(*address);
  found.name.resize(std::min(found.name.size(), longest_name));
  const FileOffset start = to_file_offset(segments, found.start).value_or(offset);
  return {module, start, to_file_offset(segments, found.owner).value_or(start), std::move(found.name),
          found.is_part};
}

}  // namespace profgrind
