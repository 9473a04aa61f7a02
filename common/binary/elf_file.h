// An open ELF file. libelf is not thread-safe, so one thread at a time may use it.
#pragma once

#include <gelf.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/block_cache.h"
#include "base/change_guard.h"
#include "base/file.h"
#include "base/owner.h"
#include "binary/instruction.h"
#include "model/address.h"
#include "model/build_identity.h"

namespace profgrind {

struct ElfSection {
  std::string_view name;
  GElf_Shdr header;
  Elf_Scn* handle;

  ElfRange range() const { return {{header.sh_addr}, {header.sh_addr + header.sh_size}}; }
  // Returns null or empty data if the section has no contents in this file.
  Elf_Data* data() const { return elf_getdata(handle, nullptr); }
  std::string_view bytes() const;
};

class GoTable;
class UnwindEntries;

class ElfFile {
 public:
  // A mapped file uses memory only for the parts that are read, but the process exits with an error if the
  // file changes meanwhile (see ChangeGuard). With `copied`, the caller checks has_changed() instead.
  enum class Access { mapped, copied };

  // These return null if the input is not an ELF file.
  static std::unique_ptr<ElfFile> open(const std::string& path, Access access = Access::mapped);
  static std::unique_ptr<ElfFile> open(FileDescriptor file, std::string path, Access access);
  // `load_bias` is for an image that was read back from a process.
  static std::unique_ptr<ElfFile> from_image(std::string image, std::string path, uint64_t load_bias = 0);

  Elf* handle() const { return elf_.get(); }
  const std::string& path() const { return path_; }
  const FileDescriptor& descriptor() const { return file_; }
  unsigned word_size() const { return header_.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4; }
  unsigned machine() const { return header_.e_machine; }
  InstructionSet instruction_set() const;
  bool is_little_endian() const { return header_.e_ident[EI_DATA] == ELFDATA2LSB; }
  ElfAddress entry() const { return {header_.e_entry}; }

  uint64_t load_bias() const { return load_bias_; }
  // Whether the file has been overwritten in place since it was opened.
  bool has_changed() const;

  // Drops the resident pages of a mapped file. Pointers into the file stay valid.
  void release_pages() const;

  const std::vector<GElf_Phdr>& program_headers() const { return program_headers_; }
  const std::vector<Segment>& code_segments() const { return code_segments_; }
  const std::vector<ElfSection>& sections() const { return sections_; }
  // Ignores sections without contents, such as the code sections of a separate debug file.
  const ElfSection* section(std::string_view name) const;
  const ElfSection* section_by_index(size_t index) const {
    return index - 1 < sections_.size() ? &sections_[index - 1] : nullptr;
  }
  // False for a separate debug file, which has the headers of the code sections but not their contents.
  bool has_code() const;
  const ElfSection* code_section_at(ElfAddress address) const;

  // These return fewer than `count` bytes at the end of the file or segment.
  std::string read(FileOffset offset, size_t count) const;
  std::string read_code(ElfAddress address, size_t count) const;
  std::pair<FileOffset, size_t> locate(ElfAddress address, size_t count) const;
  Elf_Data* loaded_data(ElfAddress address, size_t count, Elf_Type type) const;

  // These are read on first use.
  UnwindEntries& eh_frame() const;
  const GoTable* go_table() const;  // null unless it is a Go program

  std::string build_id() const;
  std::optional<DebugLink> debug_link() const;
  BuildIdentity identity() const;
  uint32_t code_checksum() const;
  uint32_t file_checksum() const;

 private:
  ElfFile() = default;
  bool read_headers();
  // Unlike a read through the mapping, this leaves no pages resident.
  std::string read_without_mapping(FileOffset offset, size_t count) const;
  uint32_t checksum_of(uint64_t start, uint64_t end, uint32_t so_far) const;

  std::string path_;
  FileDescriptor file_;
  mutable BlockCache blocks_;
  struct stat initial_status_ {};
  std::optional<ChangeGuard> mapping_guard_;  // set if the file is mapped
  std::string image_;
  uint64_t load_bias_ = 0;
  Owner<Elf, elf_end> elf_;
  GElf_Ehdr header_{};
  std::vector<GElf_Phdr> program_headers_;
  std::vector<Segment> code_segments_;
  std::vector<ElfSection> sections_;
  mutable std::shared_ptr<UnwindEntries> eh_frame_;
  mutable std::optional<std::shared_ptr<const GoTable>> go_table_;
};

}  // namespace profgrind
