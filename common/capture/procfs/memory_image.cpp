#include "capture/procfs/memory_image.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>

#include "capture/procfs/live_process.h"
#include "capture/procfs/maps_text.h"

namespace profgrind {
namespace {

constexpr uint64_t size_limit = uint64_t{1} << 30;

template <class Header>
void drop_section_headers(std::string& image) {
  std::fill_n(&image[offsetof(Header, e_shoff)], sizeof(Header::e_shoff), '\0');
  std::fill(&image[offsetof(Header, e_shnum)], &image[sizeof(Header)], '\0');
}

std::unique_ptr<ElfFile> open_image(std::string image, const std::string& path, uint64_t bias) {
  if (image.size() <= sizeof(Elf64_Ehdr)) return nullptr;
  if (image[EI_CLASS] == ELFCLASS64) {
    drop_section_headers<Elf64_Ehdr>(image);
  } else {
    drop_section_headers<Elf32_Ehdr>(image);
  }
  return ElfFile::from_image(std::move(image), path, bias);
}

// The mapping of the file's first page, which holds the program headers.
std::optional<RuntimeAddress> find_start(uint32_t tid, const MappingRecord& code) {
  std::optional<RuntimeAddress> start;
  for (const ListedMapping& listed :
       parse_maps(try_read_file(fmt::format("/proc/{}/maps", tid)).value_or(""))) {
    const MappingRecord& mapping = listed.mapping;
    if (mapping.start > code.start) break;
    if (!mapping.path.starts_with(code.path) || mapping.offset.value != 0) continue;
    if (read_process_memory(tid, mapping.start, SELFMAG) != ELFMAG) continue;
    // In a small file, later segments may share that page.
    if (!start || code.start - *start > code.offset.value + (4 << 20)) start = mapping.start;
  }
  return start;
}

}  // namespace

std::unique_ptr<ElfFile> read_memory_image(uint32_t tid, const MappingRecord& mapping) {
  const std::optional<RuntimeAddress> start = find_start(tid, mapping);
  const std::unique_ptr<ElfFile> head =
      start ? open_image(read_process_memory(tid, *start, 4096), "", 0) : nullptr;
  if (!head || !start) return nullptr;

  std::string image;
  std::optional<uint64_t> bias;
  for (const GElf_Phdr& segment : head->program_headers()) {
    if (segment.p_type != PT_LOAD) continue;
    if (segment.p_offset > size_limit || segment.p_filesz > size_limit) return nullptr;
    if (!bias) bias = start->value - segment.p_vaddr + segment.p_offset;
    const std::string bytes = read_process_memory(tid, {*bias + segment.p_vaddr}, segment.p_filesz);
    if (bytes.size() != segment.p_filesz) return nullptr;
    image.resize(std::max(image.size(), segment.p_offset + bytes.size()));
    image.replace(segment.p_offset, bytes.size(), bytes);
  }
  std::unique_ptr<ElfFile> file = open_image(std::move(image), mapping.path, bias.value_or(0));
  if (!file || (!mapping.build_id.empty() && file->build_id() != mapping.build_id)) return nullptr;
  return file;
}

}  // namespace profgrind
