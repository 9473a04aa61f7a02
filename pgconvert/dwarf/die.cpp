#include "pgconvert/dwarf/die.h"

#include "base/byte_reader.h"

namespace profgrind {
namespace {

constexpr int longest_chain = 64;

std::optional<Dwarf_Die> referenced(Dwarf_Die& die, std::initializer_list<unsigned> attributes) {
  for (const unsigned name : attributes) {
    Dwarf_Attribute reference;
    Dwarf_Die target;
    if (dwarf_attr(&die, name, &reference) == nullptr) continue;
    // libdw 0.188 wrongly resolves DW_FORM_ref_sup4 in the file itself, and not in the supplementary file.
    if (reference.form == DW_FORM_ref_sup4) {
      const uint64_t offset = ByteReader({reinterpret_cast<const char*>(reference.valp), 4}).little_endian(4);
      if (dwarf_offdie(dwarf_getalt(dwarf_cu_getdwarf(die.cu)), offset, &target) != nullptr) return target;
    } else if (dwarf_formref_die(&reference, &target) != nullptr) {
      return target;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Dwarf_Die> reference_chain(Dwarf_Die die, std::initializer_list<unsigned> attributes) {
  std::vector<Dwarf_Die> chain{die};
  while (chain.size() < longest_chain) {
    const std::optional<Dwarf_Die> next = referenced(chain.back(), attributes);
    if (!next) break;
    chain.push_back(*next);
  }
  return chain;
}

Dwarf_Attribute* Description::operator[](unsigned name) {
  for (Dwarf_Die& die : chain_) {
    if (dwarf_hasattr(&die, name) != 0) return dwarf_attr(&die, name, &attribute_);
  }
  return nullptr;
}

}  // namespace profgrind
