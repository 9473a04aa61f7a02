#include "capture/displaced_code.h"

#include <fmt/core.h>

#include <algorithm>

#include "capture/procfs/live_process.h"

namespace profgrind {
namespace {

constexpr uint64_t page_size = 4096;
constexpr uint64_t most_compared_pages = 64;
constexpr uint64_t largest_member = 256 << 20;
constexpr uint64_t farthest_code = 32 << 20;  // maximum offset of code within an archive member

// Compares pages from all over the part of the segment that the memory covers.
bool is_copy_of(uint32_t tid, const MappingRecord& memory, uint64_t bias, const Segment& segment,
                const ElfFile& file) {
  const uint64_t start = std::max(memory.start.value - bias, segment.address.value);
  const uint64_t end =
      std::min(memory.start.value - bias + memory.size, segment.address.value + segment.size);
  if (start >= end || end - start < memory.size / 2 - page_size / 2) return false;
  const uint64_t step = std::max(page_size, (end - start) / most_compared_pages);
  for (uint64_t at = start; at < end; at += step) {
    const std::string expected = file.read_code({at}, std::min(page_size, end - at));
    if (expected.empty() || read_process_memory(tid, {at + bias}, expected.size()) != expected) return false;
  }
  return true;
}

// Section headers come last in an ELF file.
template <class Header>
uint64_t size_by_header(const std::string& bytes) {
  Header header{};
  bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
  return header.e_shoff + uint64_t{header.e_shnum} * header.e_shentsize;
}

}  // namespace

std::optional<FileOffset> find_copied_code(uint32_t tid, const MappingRecord& memory,
                                           const MappingRecord& next, const ElfFile& file) {
  // Segments can share a page of the file, so each one is tried as the one that `next` maps.
  for (const GElf_Phdr& mapped : file.program_headers()) {
    if (mapped.p_type != PT_LOAD) continue;
    const uint64_t bias = next.start.value - next.offset.value - (mapped.p_vaddr - mapped.p_offset);
    for (const Segment& segment : file.code_segments()) {
      if (is_copy_of(tid, memory, bias, segment, file)) {
        return segment.offset + (memory.start.value - bias - segment.address.value);
      }
    }
  }
  return std::nullopt;
}

void open_archive_member(const FileDescriptor& archive, MappingRecord& mapping) {
  for (uint64_t back = 0; back < std::min(mapping.offset.value, farthest_code); back += page_size) {
    const uint64_t start = mapping.offset.value - back;
    const std::string header = archive.read_at(start, sizeof(Elf64_Ehdr));
    if (header.size() != sizeof(Elf64_Ehdr) || !header.starts_with(ELFMAG)) continue;
    const uint64_t size = header[EI_CLASS] == ELFCLASS64 ? size_by_header<Elf64_Ehdr>(header)
                                                         : size_by_header<Elf32_Ehdr>(header);
    if (size <= back || size > largest_member) return;
    const std::string path = fmt::format("{}!{:#x}", mapping.path, start);
    mapping.file = ElfFile::from_image(archive.read_at(start, size), path);
    if (!mapping.file) return;
    mapping.path = path;
    mapping.offset = {back};
    return;
  }
}

}  // namespace profgrind
