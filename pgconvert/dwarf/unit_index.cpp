#include "pgconvert/dwarf/unit_index.h"

#include <filesystem>

#include "base/byte_reader.h"
#include "base/flat_map.h"
#include "pgconvert/dwarf/die.h"

namespace profgrind {
namespace {

constexpr Dwarf_Off no_unit = UINT64_MAX;

// libdw opens .dwo and .dwp files itself. It would block on a FIFO, and crash if the file were truncated.
void check_split_file(const DebugFile& file, Dwarf_Die& root) {
  namespace fs = std::filesystem;
  if (dwarf_hasattr(&root, DW_AT_dwo_name) == 0 && dwarf_hasattr(&root, DW_AT_GNU_dwo_name) == 0) return;
  std::error_code ignored;
  const fs::path binary = fs::canonical(file.elf().path(), ignored);
  const fs::path beside = binary.parent_path();
  Dwarf_Attribute attribute;
  const std::string_view name = split_file_name(root);
  for (const fs::path& path :
       {beside / name, beside / text_in(dwarf_attr(&root, DW_AT_comp_dir, &attribute)) / name,
        fs::path(binary.native() + ".dwp")}) {
    if (fs::is_other(path, ignored)) throw Error("{} is not a regular file", path.native());
    if (fs::exists(path, ignored)) file.guard_split_file(path);
  }
}

class UnitSearch {
 public:
  UnitSearch(const DebugFile& file, std::span<const ElfAddress> addresses)
      : file_(file), addresses_(addresses), owners_(addresses.size(), no_unit) {}

  // dwarf_getaranges would allocate and sort all entries, and in later releases read every unit's root.
  void read_aranges() {
    for (ByteReader section(file_.section("aranges")); !section.empty();) {
      size_t offset_size = 4;
      uint64_t length = section.little_endian(4);
      if (length == UINT32_MAX) length = section.little_endian(offset_size = 8);
      ByteReader set(section.bytes(length));
      set.skip(2);
      const Dwarf_Off unit = set.little_endian(offset_size);
      const size_t address_size = set.byte();
      if (address_size != file_.elf().word_size()) throw Error("an address table has a bad header");
      set.skip(set.size() % (2 * address_size));  // the rest of the header, and its padding
      while (!set.empty()) {
        const ElfAddress start{set.little_endian(address_size)};
        const ElfRange range{start, start + set.little_endian(address_size)};
        if (file_.elf().code_section_at(start) != nullptr) claim(range, unit);
      }
      listed_[unit] = true;
    }
  }

  // Finds the units that .debug_aranges omits, such as all of clang's. Reading a unit's header makes the
  // kernel map many pages around it, so the pages are released along the way.
  void read_unit_headers() {
    constexpr Dwarf_Off release_interval = 8 << 20;
    for (Dwarf_Off unit = 0, next = 0; has_unit(unit, next); unit = next) {
      if (unit / release_interval != next / release_interval) {
        file_.release_pages();
      } else if (listed_.contains(unit)) {
        continue;
      }
      Dwarf_Die root = unit_root(file_, unit);
      for_each_range(root, file_.elf(), [&](ElfRange range) { claim(range, unit); });
    }
  }

  AddressesByUnit result() const {
    AddressesByUnit units;
    for (size_t i = 0; i < owners_.size(); ++i) {
      if (owners_[i] != no_unit) units[owners_[i]].push_back(i);
    }
    return units;
  }

 private:
  bool has_unit(Dwarf_Off unit, Dwarf_Off& next) const {
    const int status = dwarf_nextcu(file_.dwarf(), unit, &next, nullptr, nullptr, nullptr, nullptr);
    check_libdw(status >= 0);
    return status == 0;
  }

  // Several units may describe the same inline function's code. The linker kept the first unit's copy.
  void claim(ElfRange range, Dwarf_Off unit) {
    for_each_inside(addresses_, range, [&](size_t i) { owners_[i] = std::min(owners_[i], unit); });
  }

  const DebugFile& file_;
  std::span<const ElfAddress> addresses_;
  std::vector<Dwarf_Off> owners_;
  FlatMap<Dwarf_Off, bool> listed_;
};

}  // namespace

AddressesByUnit find_units(const DebugFile& file, std::span<const ElfAddress> addresses,
                           std::string& problem) {
  UnitSearch search(file, addresses);
  for (const auto step : {&UnitSearch::read_aranges, &UnitSearch::read_unit_headers}) {
    try {
      (search.*step)();
    } catch (const Error& error) {
      problem = error.what();
    }
  }
  return search.result();
}

Dwarf_Die unit_root(const DebugFile& file, Dwarf_Off unit) {
  Dwarf_Off next = 0;
  size_t header_size = 0;
  Dwarf_Die root;
  check_libdw(dwarf_nextcu(file.dwarf(), unit, &next, &header_size, nullptr, nullptr, nullptr) == 0 &&
              dwarf_offdie(file.dwarf(), unit + header_size, &root) != nullptr &&
              dwarf_tag(&root) != DW_TAG_invalid);
  check_split_file(file, root);
  return root;
}

}  // namespace profgrind
