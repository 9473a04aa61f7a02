#include "binary/symbol_name.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace profgrind {
namespace {

constexpr std::array<std::string_view, 8> piece_words{"cold",  "part",       "isra",        "constprop",
                                                      "clone", "localalias", "specialized", "argelim"};
// Link-time optimization adds these suffixes to local functions. They mark separate functions, not pieces.
constexpr std::array<std::string_view, 3> renaming_words{"lto_priv", "llvm", "__uniq"};

bool is_one_of(std::string_view word, std::span<const std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_digits(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

SymbolName parse_symbol_name(std::string_view name) {
  SymbolName parsed{name, name};
  // Parses from the right, since Go and Rust names contain dots. A number may follow each suffix.
  for (std::string_view rest = name;;) {
    const size_t dot = rest.rfind('.');
    if (dot == std::string_view::npos || dot == 0) return parsed;
    const std::string_view word = rest.substr(dot + 1);
    rest = rest.substr(0, dot);
    if (is_one_of(word, piece_words)) {
      parsed.function = parsed.whole = rest;
      parsed.is_piece = true;
      parsed.is_part |= word == "part";
    } else if (is_one_of(word, renaming_words)) {
      parsed.function = rest;
    } else if (!is_digits(word)) {
      return parsed;
    }
  }
}

bool is_mangled(std::string_view name) {
  const bool is_d = name == "_Dmain" || (name.starts_with("_D") && is_digits(name.substr(2, 1)));
  return name.starts_with("_Z") || name.starts_with("_R") || is_d;
}

}  // namespace profgrind
