// Parses the suffixes that compilers and linkers add to a function's name.
#pragma once

#include <string_view>

namespace profgrind {

struct SymbolName {
  std::string_view function;  // without any suffix
  std::string_view whole;     // the symbol of the function that a piece was split from
  bool is_piece = false;      // .cold, .part, .isra, .constprop and the like
  bool is_part = false;
};

// Takes a name without its @VERSION.
SymbolName parse_symbol_name(std::string_view name);

bool is_mangled(std::string_view name);

}  // namespace profgrind
