#include "pgconvert/symbolize/demangle.h"

#define HAVE_DECL_BASENAME 1  // otherwise libiberty declares basename again, with another signature
#include <libiberty/demangle.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "base/error.h"
#include "base/owner.h"
#include "base/text.h"
#include "binary/symbol_name.h"
#include "model/short_name.h"

namespace profgrind {
namespace {

// The demangler's stack grows with its input, and its output can grow exponentially.
constexpr size_t longest_input = 16'000;
constexpr size_t longest_output = 1 << 17;

void append_piece(const char* piece, size_t size, void* text) {
  if (static_cast<std::string*>(text)->append(piece, size).size() > longest_output) throw Error("too long");
}

// Each `Q` may refer back to earlier text, and this demangler cannot be stopped when its output explodes.
std::string demangle_d(std::string_view linkage_name, NameStyle style) {
  constexpr std::ptrdiff_t most_back_references = 32;
  if (std::ranges::count(linkage_name, 'Q') > most_back_references) return std::string(linkage_name);
  const std::string mangled(linkage_name.substr(0, linkage_name.find('@')));
  const Owner<char, free> name(dlang_demangle(mangled.c_str(), DMGL_PARAMS));
  if (!name) return std::string(linkage_name);
  return (style == NameStyle::full ? name.get() : shorten(name.get()))
      .append(linkage_name.substr(mangled.size()));
}

// OCaml's runtime has names like caml_alloc, and compiled modules have camlStdlib__List__map_482. The number
// stays, since it is all that tells anonymous functions apart.
bool is_ocaml(std::string_view name) {
  return name.size() > 4 && name.starts_with("caml") && name[4] >= 'A' && name[4] <= 'Z' &&
         (name.find("__") != std::string_view::npos || name.find_first_of(".$") != std::string_view::npos);
}

std::string demangle_ocaml(std::string_view rest) {
  std::string name;
  for (rest.remove_prefix(4); !rest.empty();) {
    const std::optional<std::string> escaped =
        rest.starts_with('$') ? from_hex(rest.substr(1, 2)) : std::nullopt;
    if (escaped && escaped->size() == 1 && std::ispunct(static_cast<unsigned char>(escaped->front())) != 0) {
      name += *escaped;
      rest.remove_prefix(3);
    } else if (rest.starts_with("__") || rest.starts_with('$')) {
      name += '.';
      rest.remove_prefix(rest.starts_with('$') ? 1 : 2);
    } else {
      name += rest.front();
      rest.remove_prefix(1);
    }
  }
  return name;
}

}  // namespace

std::string demangle(std::string_view linkage_name, NameStyle style) {
  if (style == NameStyle::mangled || linkage_name.size() > longest_input) return std::string(linkage_name);
  if (is_ocaml(linkage_name)) return demangle_ocaml(linkage_name);
  if (!is_mangled(linkage_name)) return std::string(linkage_name);
  if (linkage_name.starts_with("_D")) return demangle_d(linkage_name, style);
  const std::string mangled(linkage_name.substr(0, linkage_name.find('@')));
  const int parameters = style == NameStyle::full ? DMGL_PARAMS : 0;
  try {
    // Rust's legacy mangling is also valid C++ mangling, with a hash as the last component.
    for (const auto demangler : {rust_demangle_callback, cplus_demangle_v3_callback}) {
      const int limit = demangler == rust_demangle_callback ? 0 : DMGL_NO_RECURSE_LIMIT;
      std::string name;
      if (demangler(mangled.c_str(), DMGL_ANSI | DMGL_RET_DROP | parameters | limit, append_piece, &name) ==
          0) {
        continue;
      }
      return (style == NameStyle::full ? name : shorten(name)).append(linkage_name.substr(mangled.size()));
    }
  } catch (const Error&) {
    // The demangled name is too long, so the mangled one is kept.
  }
  return std::string(linkage_name);
}

std::string source_identity(const std::string& linkage_name) {
  const auto may_be_variant = [](char letter, char digit) {
    return (letter == 'C' || letter == 'D') && digit >= '1' && digit <= '4';
  };
  if (!linkage_name.starts_with("_Z") ||
      std::ranges::adjacent_find(linkage_name, may_be_variant) == linkage_name.end()) {
    return linkage_name;
  }
  const bool is_variant = is_gnu_v3_mangled_ctor(linkage_name.c_str()) != 0 ||
                          is_gnu_v3_mangled_dtor(linkage_name.c_str()) > gnu_v3_deleting_dtor;
  return is_variant ? demangle(linkage_name, NameStyle::full) : linkage_name;
}

}  // namespace profgrind
