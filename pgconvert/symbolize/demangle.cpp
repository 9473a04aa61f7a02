#include "pgconvert/symbolize/demangle.h"

#define HAVE_DECL_BASENAME 1  // or libiberty declares it again, differently
#include <libiberty/demangle.h>

#include <algorithm>

#include "base/error.h"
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

}  // namespace

std::string demangle(std::string_view linkage_name, NameStyle style) {
  if (style == NameStyle::mangled || !is_mangled(linkage_name) || linkage_name.size() > longest_input) {
    return std::string(linkage_name);
  }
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
