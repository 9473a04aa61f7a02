// The user's settings for symbolizing.
#pragma once

#include <string>
#include <vector>

namespace profgrind {

enum class Detail { object, symbol, source };
enum class NameStyle { full, short_form, mangled };

struct SourceMapping {
  std::string old_prefix;
  std::string new_prefix;
};

struct SearchPaths {
  std::vector<std::string> binaries;
  std::vector<std::string> debug_directories;
  std::string sysroot;
};

struct SymbolizeSettings {
  Detail detail = Detail::source;
  bool instructions = false;
  bool inlines = true;
  NameStyle names = NameStyle::full;
  SearchPaths search;
  std::vector<SourceMapping> source_map;

  // Whether the frames of an imported location will say the same as its lines.
  bool keeps_imported_lines() const {
    return detail == Detail::source && inlines && names == NameStyle::full && source_map.empty();
  }
};

}  // namespace profgrind
