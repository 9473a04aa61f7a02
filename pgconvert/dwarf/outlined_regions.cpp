#include "pgconvert/dwarf/outlined_regions.h"

#include <fmt/core.h>

#include "pgconvert/dwarf/die.h"

namespace profgrind {
namespace {

constexpr int most_nested_namespaces = 64;

bool is_outlined(std::string_view name) {
  return name.starts_with(".omp_");
}

// The function that is defined last before the region, in the same file.
class EnclosingFunction {
 public:
  EnclosingFunction(std::optional<uint64_t> file, uint64_t line, QualifiedNames& names)
      : file_(file), region_line_(line), names_(names) {}

  void search(Dwarf_Die scope, int depth) {
    for_each_child(scope, [&](Dwarf_Die& child) {
      if (dwarf_tag(&child) == DW_TAG_namespace && depth < most_nested_namespaces) search(child, depth + 1);
      if (dwarf_tag(&child) == DW_TAG_subprogram && dwarf_hasattr(&child, DW_AT_declaration) == 0) {
        consider(child);
      }
    });
  }

  std::optional<Dwarf_Die> found;

 private:
  void consider(Dwarf_Die function) {
    Description description(function);
    const uint64_t line = number_in(description[DW_AT_decl_line]).value_or(0);
    if (line <= found_line_ || line > region_line_ || number_in(description[DW_AT_decl_file]) != file_ ||
        is_outlined(text_in(description[DW_AT_name]))) {
      return;
    }
    // A lambda may have ended before the region, but the function around it has not.
    for (Dwarf_Die& scope : names_.ancestors(description.declaration())) {
      if (dwarf_tag(&scope) == DW_TAG_subprogram) return;
    }
    found = function;
    found_line_ = line;
  }

  std::optional<uint64_t> file_;
  uint64_t region_line_;
  QualifiedNames& names_;
  uint64_t found_line_ = 0;
};

}  // namespace

std::optional<std::string> name_of_outlined_region(Dwarf_Die function, QualifiedNames& names) {
  Description description(function);
  std::string_view kind = text_in(description[DW_AT_name]);
  if (kind.empty()) kind = text_in(description[DW_AT_linkage_name]);
  if (!is_outlined(kind)) return std::nullopt;
  const std::optional<uint64_t> line = number_in(description[DW_AT_decl_line]);
  Dwarf_Die unit;
  if (!line || dwarf_diecu(&description.declaration(), &unit, nullptr, nullptr) == nullptr) {
    return std::nullopt;
  }

  EnclosingFunction enclosing(number_in(description[DW_AT_decl_file]), *line, names);
  enclosing.search(unit, 0);
  if (!enclosing.found) return std::nullopt;
  // With debug information, the region's body is a second function, which the first one calls.
  const bool is_body = kind.find("_debug__") != std::string_view::npos;
  kind = kind.substr(1, kind.find('.', 1) - 1);
  return fmt::format("{}::{{{}{}:{}}}", names.name_of(*enclosing.found), kind, is_body ? "_body" : "", *line);
}

}  // namespace profgrind
