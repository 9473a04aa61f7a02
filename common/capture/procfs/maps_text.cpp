#include "capture/procfs/maps_text.h"

#include "base/text.h"

namespace profgrind {

std::vector<ListedMapping> parse_maps(std::string_view text) {
  const auto hex = [](std::string_view digits) { return parse_number(digits, 16).value_or(0); };
  std::vector<ListedMapping> listed;
  while (!text.empty()) {
    std::string_view line = take_until(text, '\n');
    std::string_view range = take_word(line);
    auto& [mapping, is_executable, is_readable, is_writable] = listed.emplace_back();
    mapping.start = {hex(take_until(range, '-'))};
    mapping.size = hex(range) - mapping.start.value;
    const std::string_view permissions = take_word(line);
    is_executable = permissions.find('x') != std::string_view::npos;
    is_readable = permissions.starts_with('r');
    is_writable = permissions.find('w') != std::string_view::npos;
    mapping.offset = {hex(take_word(line))};
    take_word(line);
    mapping.inode = parse_number(take_word(line)).value_or(0);
    mapping.path = trim(line).empty() ? "//anon" : trim(line);
  }
  return listed;
}

}  // namespace profgrind
