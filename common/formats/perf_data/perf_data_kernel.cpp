#include "formats/perf_data/perf_data_kernel.h"

#include <fmt/core.h>

#include "base/clock.h"
#include "base/file.h"

namespace profgrind {
namespace {

std::string as_kallsyms(const ElfFile& vmlinux) {
  std::string text;
  const ElfSection* table = vmlinux.section(".symtab");
  GElf_Sym symbol{};
  for (int i = 0; table != nullptr && gelf_getsym(table->data(), i, &symbol) != nullptr; ++i) {
    const ElfSection* section = vmlinux.section_by_index(symbol.st_shndx);
    const char* name = elf_strptr(vmlinux.handle(), table->header.sh_link, symbol.st_name);
    // Arm's mapping symbols start with a dollar sign, and name no function.
    if (section != nullptr && (section->header.sh_flags & SHF_EXECINSTR) != 0 && name != nullptr &&
        *name != 0 && *name != '$') {
      text += fmt::format("{:x} t {}\n", symbol.st_value, name);
    }
  }
  return text;
}

// Finds the symbols of the right kernel build. Their addresses may be those of another boot.
KernelSymbols find_stored_symbols(const MappingRecord& image, const OpenBinary& open_binary) {
  for (const std::string& path : perf_cache_paths(image.build_id)) {
    if (KernelSymbols cached(try_read_file(path + "/kallsyms").value_or("")); !cached.empty()) return cached;
  }
  Module module{ModuleKind::file, "vmlinux"};
  module.identity.build_id = image.build_id;
  const std::shared_ptr<const ElfFile> file = open_binary ? open_binary(module) : nullptr;
  return KernelSymbols(file ? as_kallsyms(*file) : "");
}

}  // namespace

KernelSymbols find_kernel_symbols(const MappingRecord& image, bool is_same_release,
                                  const OpenBinary& open_binary) {
  if (image.offset.value == 0) return KernelSymbols();  // the addresses were hidden from perf
  const bool has_build_id = !image.build_id.empty();
  const bool is_running_build =
      has_build_id &&
      try_read_file("/sys/kernel/notes").value_or("").find(image.build_id) != std::string::npos;
  const bool is_from_this_boot =
      is_same_release && image.made_before >= now(CLOCK_REALTIME) - now(CLOCK_BOOTTIME);
  const std::string_view reference = std::string_view(image.path).substr(kernel_image_name.size());

  KernelSymbols symbols;
  if (has_build_id ? is_running_build : is_from_this_boot) symbols = KernelSymbols::of_running_kernel();
  // A copied file may look recent, so the kernel must also be at the recorded address.
  if (is_from_this_boot && symbols.address_of(reference) == image.offset.value) return symbols;
  if (!has_build_id) return KernelSymbols();
  if (symbols.empty()) symbols = find_stored_symbols(image, open_binary);
  symbols.relocate(reference, image.offset.value);
  return symbols;
}

}  // namespace profgrind
