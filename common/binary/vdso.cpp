#include "binary/vdso.h"

#include <sys/auxv.h>

namespace profgrind {

std::unique_ptr<ElfFile> open_own_vdso() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the address as a number.
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) return nullptr;
  const size_t size = header->e_shoff + size_t{header->e_shnum} * header->e_shentsize;
  return ElfFile::from_image({reinterpret_cast<const char*>(header), size}, std::string(vdso_name));
}

}  // namespace profgrind
