// Functions for reading DWARF debugging information entries (DIEs) and their attributes.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "pgconvert/dwarf/debug_file.h"

namespace profgrind {

// Returns the entry, followed by the chain of entries that it refers to through the given attributes.
std::vector<Dwarf_Die> reference_chain(Dwarf_Die die, std::initializer_list<unsigned> attributes);

// The attributes of an entry, together with those that it inherits from its abstract origin and its
// declaration.
class Description {
 public:
  explicit Description(Dwarf_Die die)
      : chain_(reference_chain(die, {DW_AT_abstract_origin, DW_AT_specification, DW_AT_signature})) {}

  // Null if there is none. Valid until the next call.
  Dwarf_Attribute* operator[](unsigned name);
  Dwarf_Die& declaration() { return chain_.back(); }

 private:
  std::vector<Dwarf_Die> chain_;
  Dwarf_Attribute attribute_{};
};

// The attribute may be null.
inline std::optional<uint64_t> number_in(Dwarf_Attribute* attribute) {
  Dwarf_Word number = 0;
  return dwarf_formudata(attribute, &number) == 0 ? std::optional(number) : std::nullopt;
}
inline std::string_view text_in(Dwarf_Attribute* attribute) {
  const char* text = dwarf_formstring(attribute);
  return text != nullptr ? text : "";
}

// The name of the .dwo file of a skeleton unit.
inline std::string_view split_file_name(Dwarf_Die& root) {
  Dwarf_Attribute attribute;
  const bool is_standard = dwarf_attr(&root, DW_AT_dwo_name, &attribute) != nullptr;
  return text_in(is_standard ? &attribute : dwarf_attr(&root, DW_AT_GNU_dwo_name, &attribute));
}

template <class Visit>
void for_each_child(Dwarf_Die& parent, Visit visit) {
  Dwarf_Die child;
  int status = dwarf_child(&parent, &child);
  for (; status == 0; status = dwarf_siblingof(&child, &child)) visit(child);
  check_libdw(status > 0);
}

// Leaves out code that the linker discarded: its ranges start at 0, or at another address outside the code.
template <class Visit>
void for_each_range(Dwarf_Die& die, const ElfFile& file, Visit visit) {
  Dwarf_Addr base = 0;
  ElfRange range;
  for (ptrdiff_t next = 0;
       (next = dwarf_ranges(&die, next, &base, &range.start.value, &range.end.value)) > 0;) {
    if (range.start < range.end && file.code_section_at(range.start) != nullptr) visit(range);
  }
}

// Calls `visit` with the index of each address that lies in the range. The addresses must be sorted.
template <class Visit>
void for_each_inside(std::span<const ElfAddress> addresses, ElfRange range, Visit visit) {
  auto i = static_cast<size_t>(std::ranges::lower_bound(addresses, range.start) - addresses.begin());
  for (; i < addresses.size() && addresses[i] < range.end; ++i) visit(i);
}

}  // namespace profgrind
