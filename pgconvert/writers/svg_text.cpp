#include "pgconvert/writers/svg_text.h"

#include <fmt/core.h>

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "base/utf8.h"
#include "model/short_name.h"

namespace profgrind {
namespace {

constexpr double letter_width = 7.25;

// The length in bytes of the longest prefix of the text that fits.
size_t fitting_length(std::string_view text, double width) {
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<uint8_t>(text[at]);
    // Skips UTF-8 continuation bytes. A lead byte of 0xe3 or more is taken to start a double-width character,
    // as in Chinese.
    if ((byte & 0xc0) == 0x80) continue;
    width -= byte >= 0xe3 ? 2 * letter_width : letter_width;
    if (width < 0) return at;
  }
  return text.size();
}

bool fits_in(std::string_view text, double width) {
  return fitting_length(text, width) == text.size();
}

std::string cut_to_width(std::string_view text, double width) {
  if (fits_in(text, width)) return std::string(text);
  return fmt::format("{}…", text.substr(0, fitting_length(text, width - letter_width)));
}

}  // namespace

std::string escape_xml(std::string_view text) {
  std::string escaped = valid_utf8(text);
  // XML forbids U+FFFE and U+FFFF, even as character references.
  for (const auto& [from, to] : std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\ufffe", "\ufffd"}, {"\uffff", "\ufffd"}}) {
    boost::replace_all(escaped, from, to);
  }
  return escaped;
}

std::string fit_label(std::string_view name, std::string_view figure, double width) {
  if (width < 4 * letter_width) return "";
  std::string whole(name);
  std::string brief = shorten(name);
  for (std::string* form : {&whole, &brief}) {
    boost::erase_all(*form, "(anonymous namespace)::");
    if (std::string label = fmt::format("{} {}", *form, figure); fits_in(label, width)) return label;
  }
  std::string_view rest = brief;
  while (!fits_in(rest, width)) {
    const size_t end = rest.find_first_of(":/[<{ ");
    const size_t next = rest.find_first_not_of(":/", end);
    if (next == end || next == std::string_view::npos) break;
    rest.remove_prefix(next);
  }
  return cut_to_width(rest, width);
}

std::vector<std::string> wrap_to_width(std::string_view text, double width) {
  std::vector<std::string> lines;
  while (!fits_in(text, width) && lines.size() < 2) {
    const size_t length = fitting_length(text, width);
    const size_t space = text.rfind(' ', length);
    lines.emplace_back(text.substr(0, space == std::string_view::npos || space == 0 ? length : space));
    text.remove_prefix(lines.back().size());
  }
  lines.push_back(cut_to_width(text, width));
  return lines;
}

}  // namespace profgrind
