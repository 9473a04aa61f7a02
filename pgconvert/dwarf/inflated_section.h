// The plain contents of a compressed section. A compressed stream cannot be read in part, so a large one
// goes through a temporary file, of which only the units that are read then take memory.
#pragma once

#include <cstdint>
#include <string_view>

#include "binary/elf_file.h"

namespace profgrind {

struct PackedSection {
  // Throws Error on damage.
  PackedSection(const ElfFile& file, const ElfSection& section);

  std::string_view name;
  GElf_Chdr header{};
  std::string_view bytes;
};

class InflatedSection {
 public:
  // Throws Error on damage. Another thread may use the file meanwhile.
  InflatedSection(const ElfFile& file, const PackedSection& section);
  InflatedSection(const InflatedSection&) = delete;
  InflatedSection& operator=(const InflatedSection&) = delete;
  ~InflatedSection();

  void* data() const { return data_; }
  size_t size() const { return size_; }
  void release_pages() const;

 private:
  void* data_ = nullptr;
  size_t size_ = 0;
  bool is_mapped_ = false;
};

}  // namespace profgrind
