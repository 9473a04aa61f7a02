#include "pgconvert/dwarf/qualified_names.h"

#include "pgconvert/dwarf/die.h"

namespace profgrind {
namespace {

constexpr int max_nesting = 64;

}  // namespace

std::string QualifiedNames::name_of(Dwarf_Die die, std::string_view member, int depth) {
  Description description(die);
  std::string name(text_in(description[DW_AT_name]));
  if (name.empty() && dwarf_tag(&die) == DW_TAG_namespace) name = "(anonymous namespace)";
  if (name.empty()) name = member.starts_with("operator()") ? "{lambda}" : "{unnamed}";

  std::vector<Dwarf_Die> scopes = ancestors(description.declaration());
  while (!scopes.empty() && dwarf_tag(&scopes.back()) == DW_TAG_lexical_block) scopes.pop_back();
  return scopes.empty() || depth == max_nesting ? name
                                                : name_of(scopes.back(), name, depth + 1) + "::" + name;
}

std::vector<Dwarf_Die> QualifiedNames::ancestors(Dwarf_Die& die) {
  std::vector<Dwarf_Die> found;
  Dwarf_Die parent;
  if (dwarf_diecu(&die, &parent, nullptr, nullptr) == nullptr) return found;
  if (const int language = dwarf_srclang(&parent); language == DW_LANG_C11 || language == DW_LANG_C99) {
    return found;
  }
  for (;;) {
    const std::vector<Dwarf_Die>& children = find_or_make(children_, parent.addr, [&] {
      std::vector<Dwarf_Die> listed;
      for_each_child(parent, [&](Dwarf_Die& child) { listed.push_back(child); });
      return listed;
    });
    const auto after = std::ranges::upper_bound(children, die.addr, {}, &Dwarf_Die::addr);
    if (after == children.begin() || std::prev(after)->addr == die.addr) return found;
    parent = found.emplace_back(*std::prev(after));
  }
}

}  // namespace profgrind
