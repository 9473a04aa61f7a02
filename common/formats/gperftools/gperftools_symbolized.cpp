// Reads a profile that starts with the names of its addresses.
#include "base/text.h"
#include "formats/gperftools/gperftools_reader.h"
#include "model/limits.h"

namespace profgrind {
namespace {

// Inlined functions are joined with "--". A name may end in its function's address, as in
// `main<000000000000119b>`.
std::vector<std::string> split_names(std::string_view text) {
  std::vector<std::string> names;
  while (!text.empty()) {
    size_t end = text.find("--");
    while (end != std::string_view::npos && text.substr(0, end).ends_with("operator")) {
      end = text.find("--", end + 2);
    }
    std::string_view name = text.substr(0, end);
    text.remove_prefix(std::min(name.size() + 2, text.size()));
    const size_t open = name.rfind('<');
    constexpr size_t shortest_address = 8;
    if (open != std::string_view::npos && name.ends_with('>') && name.size() - open - 2 >= shortest_address &&
        parse_number(name.substr(open + 1, name.size() - open - 2), 16)) {
      name = name.substr(0, open);
    }
    check_depth(names.size() + 1);
    names.push_back(checked_name(name.substr(0, name.find("@@"))));
  }
  return names;
}

// Also takes the line that introduces the profile, such as "--- heap".
AddressNames read_names(Input& input) {
  AddressNames names;
  bool has_ended = false;
  while (const std::optional<std::string_view> line = input.read_line()) {
    std::string_view text = trim(*line);
    if (has_ended && !text.empty()) return names;
    has_ended |= text == "---";
    if (!text.starts_with("0x")) continue;
    const std::optional<uint64_t> address = parse_number(take_word(text), 16);
    check_limit(names.size() + 1, most_rows, "symbols");
    if (address) names[*address] = split_names(trim(text));
  }
  throw Error("cut short: no profile follows its symbols");
}

}  // namespace

ProfileContents read_symbolized_profile(Input& input, size_t largest_size) {
  AddressNames names = read_names(input);
  const std::string_view head = input.peek(1);
  if (head.empty()) throw Error("cut short: no profile follows its symbols");
  if (head.front() != 0) return read_gperftools_text(input, std::move(names));
  return read_gperftools_cpu(input.read_rest(largest_size), input.modified(), std::move(names));
}

}  // namespace profgrind
