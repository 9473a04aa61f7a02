// A file's DWARF, opened for looking up addresses. One thread at a time may use it.
#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "binary/elf_file.h"
#include "pgconvert/dwarf/inflated_section.h"

namespace profgrind {

bool has_dwarf(const ElfFile& file);

// A link to a supplementary file, into which dwz moves the DWARF that several files share.
struct SupplementLink {
  std::string path;
  std::string id;
};
std::optional<SupplementLink> supplement_link(const ElfFile& file);
std::string supplement_id(const ElfFile& file);

class DebugFile {
 public:
  // The file must outlive this object. Throws Error if its DWARF is unusable.
  explicit DebugFile(const ElfFile& file);

  const ElfFile& elf() const { return file_; }
  Dwarf* dwarf() const { return dwarf_.get(); }
  // Takes the name without ".debug_". Returns the decompressed contents, or nothing if there is no such
  // section.
  std::string_view section(std::string_view name) const;
  // Drops the resident pages of mapped files. All pointers stay valid.
  void release_pages() const;

  // Guards a .dwo or .dwp file, which libdw maps by itself, for as long as this object lives.
  void guard_split_file(const std::string& path) const { split_files_.try_emplace(path, path); }

 private:
  static void replace_contents(const ElfSection& section, const InflatedSection* plain);

  const ElfFile& file_;
  std::vector<std::unique_ptr<InflatedSection>> inflated_;
  mutable std::map<std::string, ChangeGuard> split_files_;
  Owner<Dwarf, dwarf_end> dwarf_;
};

// Throws libdw's last error unless `succeeded`.
void check_libdw(bool succeeded);

}  // namespace profgrind
