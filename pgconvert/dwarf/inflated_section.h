// The decompressed contents of a section. A large section is decompressed into a mapped temporary file, so
// that only the parts that are read take memory.
#pragma once

#include <cstdint>
#include <string_view>

#include "binary/elf_file.h"

namespace profgrind {

struct CompressedSection {
  // Throws Error on damage.
  CompressedSection(const ElfFile& file, const ElfSection& section);

  std::string_view name;
  GElf_Chdr header{};
  std::string_view bytes;
};

class InflatedSection {
 public:
  // Throws Error on damage. Another thread may use the file meanwhile.
  InflatedSection(const ElfFile& file, const CompressedSection& section);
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
