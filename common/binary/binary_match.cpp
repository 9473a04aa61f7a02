#include "binary/binary_match.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "base/clock.h"
#include "base/text.h"
#include "binary/go_table.h"
#include "binary/vdso.h"

namespace profgrind {
namespace {

// Checks the end of the recorded mapping, for each common page size. The loader maps a code segment up to the
// end of its last page, but its first mapping of a file spans all segments.
bool fits_mapping(const ElfFile& file, uint64_t mapped_end) {
  return std::ranges::any_of(std::array{4096UL, 16'384UL, 65'536UL}, [&](uint64_t page) {
    return std::ranges::any_of(file.program_headers(), [&](const GElf_Phdr& segment) {
      const uint64_t end = (segment.p_flags & PF_X) != 0 ? segment.p_offset + segment.p_filesz
                                                         : segment.p_vaddr + segment.p_memsz;
      return segment.p_type == PT_LOAD && (segment.p_flags & (PF_X | PF_W)) != 0 &&
             (end + page - 1) / page * page == mapped_end;
    });
  });
}

bool matches(const ElfFile& file, const Module& module, const MappingHints& hints, bool is_chosen_by_user) {
  if (!file.has_code() || !fits_mapping(file, hints.mapped_end)) return false;
  if (is_chosen_by_user) return true;
  const struct stat status = file.descriptor().status();
  // Only the low 32 bits are compared, because overlayfs may change an inode number's high bits.
  return module.kind == ModuleKind::file && nanoseconds(status.st_mtim) <= hints.made_before &&
         (hints.inode == 0 || static_cast<uint32_t>(status.st_ino ^ hints.inode) == 0);
}

}  // namespace

bool is_same_build(const ElfFile& file, const Module& module, bool is_chosen_by_user) {
  const BuildIdentity& identity = module.identity;
  // Go strips a program by linking it again, which changes its build id and moves its data, but not its code.
  if (is_chosen_by_user && identity.go_checksum != 0 && file.go_table() != nullptr &&
      file.go_table()->checksum() == identity.go_checksum && file.code_segments() == module.segments) {
    return true;
  }
  if (!identity.build_id.empty()) return file.build_id() == identity.build_id;
  if (identity.hints) return matches(file, module, *identity.hints, is_chosen_by_user);
  if (module.segments.empty() || !file.build_id().empty()) return false;
  if (file.has_code()) {
    return file.code_segments() == module.segments && file.code_checksum() == identity.code_checksum;
  }
  return !identity.debug_link.name.empty() && file.file_checksum() == identity.debug_link.checksum;
}

std::vector<std::string> perf_cache_paths(const std::string& build_id) {
  const char* chosen = std::getenv("PERF_BUILDID_DIR");
  const char* home = std::getenv("HOME");
  if (build_id.size() < 2 || (chosen == nullptr && home == nullptr)) return {};
  const std::string hex = to_hex(build_id);
  const std::string entry =
      fmt::format("{}/.build-id/{}/{}", chosen != nullptr ? chosen : std::string(home) + "/.debug",
                  hex.substr(0, 2), hex.substr(2));
  return {entry + "/elf", entry + "/debug", entry + "/vdso", entry};
}

std::shared_ptr<const ElfFile> open_recorded_binary(const Module& module) {
  const auto is_it = [&](const std::shared_ptr<const ElfFile>& file) {
    return file && file->has_code() && is_same_build(*file, module);
  };
  std::shared_ptr<const ElfFile> file =
      module.kind == ModuleKind::vdso ? open_own_vdso() : ElfFile::open(module.path);
  for (const std::string& path : perf_cache_paths(module.identity.build_id)) {
    if (!is_it(file)) file = ElfFile::open(path);
  }
  return is_it(file) ? file : nullptr;
}

}  // namespace profgrind
