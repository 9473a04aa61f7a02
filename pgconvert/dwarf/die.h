// Small readers of DWARF entries.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

#include "pgconvert/dwarf/debug_file.h"

namespace profgrind {

// These take the result of dwarf_attr or dwarf_attr_integrate, which may be null.
inline std::optional<uint64_t> number_in(Dwarf_Attribute* attribute) {
  Dwarf_Word number = 0;
  return dwarf_formudata(attribute, &number) == 0 ? std::optional(number) : std::nullopt;
}
inline std::string_view text_in(Dwarf_Attribute* attribute) {
  const char* text = dwarf_formstring(attribute);
  return text != nullptr ? text : "";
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
  for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &range.start.value, &range.end.value)) > 0;) {
    if (range.start < range.end && file.code_section_at(range.start) != nullptr) visit(range);
  }
}

// Visits the indexes of those sorted addresses that lie in the range.
template <class Visit>
void for_each_inside(std::span<const ElfAddress> addresses, ElfRange range, Visit visit) {
  auto i = static_cast<size_t>(std::ranges::lower_bound(addresses, range.start) - addresses.begin());
  for (; i < addresses.size() && addresses[i] < range.end; ++i) visit(i);
}

}  // namespace profgrind
