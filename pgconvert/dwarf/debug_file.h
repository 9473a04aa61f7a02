// A file's DWARF, opened for looking up addresses. One thread at a time may use it.
#pragma once

#include <elfutils/libdw.h>

#include <memory>
#include <optional>
#include <string>

#include "binary/elf_file.h"
#include "pgconvert/dwarf/inflated_section.h"

namespace profgrind {

bool has_dwarf(const ElfFile& file);

// dwz moves what several files share into a supplementary one.
struct SupplementLink {
  std::string path;
  std::string id;
};
std::optional<SupplementLink> supplement_link(const ElfFile& file);
std::string supplement_id(const ElfFile& file);

class DebugFile {
 public:
  // The file must outlive this. Throws Error if its DWARF is unusable.
  explicit DebugFile(const ElfFile& file);

  const ElfFile& elf() const { return file_; }
  Dwarf* dwarf() const { return dwarf_.get(); }
  // By the name without ".debug_"; decompressed; empty if there is none.
  std::string_view section(std::string_view name) const;
  // Lets go of the memory that holds parts of files. All pointers stay valid.
  void release_pages() const;

 private:
  static void present(const ElfSection& section, const InflatedSection* plain);

  const ElfFile& file_;
  std::vector<std::unique_ptr<InflatedSection>> inflated_;
  Owner<Dwarf, dwarf_end> dwarf_;
};

// Throws libdw's last error unless `succeeded`.
void check_libdw(bool succeeded);

}  // namespace profgrind
