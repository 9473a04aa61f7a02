#include "binary/elf_file.h"

#include <elfutils/libdwelf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "base/checksum.h"
#include "binary/go_table.h"
#include "binary/unwind_entries.h"

namespace profgrind {
namespace {

bool start_libelf() {
  static const bool started = elf_version(EV_CURRENT) != EV_NONE;
  return started;
}

}  // namespace

std::string_view ElfSection::bytes() const {
  const Elf_Data* contents = data();
  if (contents == nullptr || contents->d_buf == nullptr) return {};
  return {static_cast<const char*>(contents->d_buf), contents->d_size};
}

std::unique_ptr<ElfFile> ElfFile::open(const std::string& path, Access access) {
  return open(open_regular_file(path), path, access);
}

std::unique_ptr<ElfFile> ElfFile::open(FileDescriptor file, std::string path, Access access) {
  if (!file || !start_libelf()) return nullptr;
  std::unique_ptr<ElfFile> result(new ElfFile);
  result->path_ = std::move(path);
  result->file_ = std::move(file);
  result->initial_status_ = result->file_.status();
  if (access == Access::mapped) result->mapping_guard_.emplace(result->path_, &result->file_);
  result->elf_.reset(
      elf_begin(result->file_.get(), access == Access::mapped ? ELF_C_READ_MMAP : ELF_C_READ, nullptr));
  return result->read_headers() ? std::move(result) : nullptr;
}

std::unique_ptr<ElfFile> ElfFile::from_image(std::string image, std::string path, uint64_t load_bias) {
  if (!start_libelf()) return nullptr;
  std::unique_ptr<ElfFile> result(new ElfFile);
  result->path_ = std::move(path);
  result->image_ = std::move(image);
  result->load_bias_ = load_bias;
  result->elf_.reset(elf_memory(result->image_.data(), result->image_.size()));
  return result->read_headers() ? std::move(result) : nullptr;
}

bool ElfFile::read_headers() {
  if (elf_kind(handle()) != ELF_K_ELF || gelf_getehdr(handle(), &header_) == nullptr) return false;

  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(handle(), i, &segment) != nullptr; ++i) {
    program_headers_.push_back(segment);
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) {
      code_segments_.push_back({{segment.p_offset}, {segment.p_vaddr}, segment.p_memsz});
    }
  }

  size_t names = 0;
  elf_getshdrstrndx(handle(), &names);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(handle(), section)) != nullptr;) {
    GElf_Shdr header{};
    gelf_getshdr(section, &header);
    const char* name = elf_strptr(handle(), names, header.sh_name);
    sections_.push_back({name != nullptr ? name : "", header, section});
  }
  return true;
}

InstructionSet ElfFile::instruction_set() const {
  if (machine() == EM_386) return InstructionSet::x86_32;
  if (word_size() != 8 || !is_little_endian()) return InstructionSet::other;
  if (machine() == EM_X86_64) return InstructionSet::x86_64;
  return machine() == EM_AARCH64 ? InstructionSet::aarch64 : InstructionSet::other;
}

const ElfSection* ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find_if(sections_, [&](const ElfSection& section) {
    return section.name == name && section.header.sh_type != SHT_NOBITS;
  });
  return found == sections_.end() ? nullptr : &*found;
}

bool ElfFile::has_code() const {
  return sections_.empty() || std::ranges::any_of(sections_, [](const ElfSection& section) {
           return (section.header.sh_flags & SHF_EXECINSTR) != 0 && section.header.sh_type != SHT_NOBITS;
         });
}

const ElfSection* ElfFile::code_section_at(ElfAddress address) const {
  const auto found = std::ranges::find_if(sections_, [&](const ElfSection& section) {
    return (section.header.sh_flags & SHF_EXECINSTR) != 0 && section.range().contains(address);
  });
  return found == sections_.end() ? nullptr : &*found;
}

std::string ElfFile::read(FileOffset offset, size_t count) const {
  if (size_t size = 0; const char* start = mapping_guard_ ? elf_rawfile(handle(), &size) : nullptr) {
    return std::string(std::string_view(start, size).substr(std::min<uint64_t>(offset.value, size), count));
  }
  return read_without_mapping(offset, count);
}

std::string ElfFile::read_without_mapping(FileOffset offset, size_t count) const {
  // A damaged header may claim any size.
  const auto size = static_cast<uint64_t>(initial_status_.st_size);
  if (file_) return blocks_.read(file_, offset.value, std::min(count, size - std::min(size, offset.value)));
  return offset.value < image_.size() ? image_.substr(offset.value, count) : std::string();
}

std::string ElfFile::read_code(ElfAddress address, size_t count) const {
  const auto [offset, size] = locate(address, count);
  return read(offset, size);
}

Elf_Data* ElfFile::loaded_data(ElfAddress address, size_t count, Elf_Type type) const {
  const auto [offset, size] = locate(address, count);
  return size == 0 ? nullptr : elf_getdata_rawchunk(handle(), static_cast<int64_t>(offset.value), size, type);
}

std::pair<FileOffset, size_t> ElfFile::locate(ElfAddress address, size_t count) const {
  for (const GElf_Phdr& segment : program_headers_) {
    const uint64_t distance = address.value - segment.p_vaddr;
    if (segment.p_type == PT_LOAD && distance < segment.p_filesz) {
      return {{segment.p_offset + distance}, std::min(count, segment.p_filesz - distance)};
    }
  }
  return {};
}

void ElfFile::release_pages() const {
  size_t size = 0;
  char* start = mapping_guard_ ? elf_rawfile(handle(), &size) : nullptr;
  // If libelf could not map the file, it has read it into malloc's memory, which is not page-aligned.
  if (start != nullptr && reinterpret_cast<uintptr_t>(start) % static_cast<uintptr_t>(getpagesize()) == 0) {
    madvise(start, size, MADV_DONTNEED);
  }
}

bool ElfFile::has_changed() const {
  return file_ && was_modified_in_place(initial_status_, file_.status());
}

UnwindEntries& ElfFile::eh_frame() const {
  if (!eh_frame_) eh_frame_ = std::make_shared<UnwindEntries>(*this, UnwindEntries::Section::eh_frame);
  return *eh_frame_;
}

const GoTable* ElfFile::go_table() const {
  if (!go_table_) go_table_ = GoTable::read(*this);
  return go_table_->get();
}

std::string ElfFile::build_id() const {
  const void* bytes = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(handle(), &bytes);
  return size > 0 ? std::string(static_cast<const char*>(bytes), static_cast<size_t>(size)) : std::string();
}

std::optional<DebugLink> ElfFile::debug_link() const {
  GElf_Word expected = 0;
  const char* name = dwelf_elf_gnu_debuglink(handle(), &expected);
  return name != nullptr ? std::optional(DebugLink{name, expected}) : std::nullopt;
}

BuildIdentity ElfFile::identity() const {
  BuildIdentity identity;
  identity.build_id = build_id();
  if (identity.build_id.empty()) {
    identity.code_checksum = code_checksum();
    identity.debug_link = debug_link().value_or(DebugLink());
  }
  if (const GoTable* table = go_table()) identity.go_checksum = table->checksum();
  return identity;
}

// Covers the read-only segments, but not the headers at their start, which `strip` rewrites.
uint32_t ElfFile::code_checksum() const {
  const uint64_t headers_end = header_.e_ehsize + uint64_t{header_.e_phentsize} * program_headers_.size();
  uint32_t sum = 0;
  for (const GElf_Phdr& segment : program_headers_) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & (PF_W | PF_X)) == PF_W) continue;
    sum = checksum_of(std::max(segment.p_offset, headers_end), segment.p_offset + segment.p_filesz, sum);
  }
  return sum;
}

uint32_t ElfFile::file_checksum() const {
  return checksum_of(0, UINT64_MAX, 0);
}

uint32_t ElfFile::checksum_of(uint64_t start, uint64_t end, uint32_t so_far) const {
  while (start < end) {
    const std::string block = read_without_mapping({start}, std::min<uint64_t>(end - start, 1 << 16));
    if (block.empty()) break;
    so_far = checksum(block, so_far);
    start += block.size();
  }
  return so_far;
}

}  // namespace profgrind
