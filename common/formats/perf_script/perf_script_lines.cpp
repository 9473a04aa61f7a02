#include "formats/perf_script/perf_script_lines.h"

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace profgrind {
namespace {

// perf aligns these numbers to the right, in fields of at least this width.
constexpr size_t address_width = 16;
constexpr size_t period_width = 10;
// A command has at most 15 bytes, so the fields of a header end well before this.
constexpr size_t most_header_words = 64;

struct Word {
  std::string_view text;
  size_t start;
  size_t width;  // includes the leading blanks, except the one that separates fields
};

std::vector<Word> split_words(std::string_view line) {
  std::vector<Word> words;
  size_t previous_end = 0;
  for (std::string_view rest = line; words.size() < most_header_words;) {
    const std::string_view text = take_word(rest);
    if (text.empty()) break;
    const auto start = static_cast<size_t>(text.data() - line.data());
    words.push_back({text, start, start + text.size() - previous_end - (words.empty() ? 0 : 1)});
    previous_end = start + text.size();
  }
  return words;
}

std::optional<uint64_t> parse_address(std::string_view word) {
  return word.size() > address_width ? std::nullopt : parse_number(word, 16);
}

// Such as "1224.147545:".
std::optional<uint64_t> parse_time(std::string_view word) {
  if (!word.ends_with(':') || word.find('.') == std::string_view::npos) return std::nullopt;
  word.remove_suffix(1);
  const std::optional<uint64_t> seconds = parse_number(take_until(word, '.'));
  std::string fraction(word.substr(0, 9));
  fraction.resize(9, '0');
  const std::optional<uint64_t> nanoseconds = parse_number(fraction);
  if (!seconds || !nanoseconds || *seconds >= 9'000'000'000) return std::nullopt;
  return *seconds * 1'000'000'000 + *nanoseconds;
}

bool is_cpu(std::string_view word) {
  return word.starts_with('[') && word.ends_with(']') && parse_integer(word.substr(1, word.size() - 2));
}

// The letters that `-F +misc` prints for the processor's mode.
bool is_mode(std::string_view word) {
  return word.size() <= 2 && word.find_first_not_of("KUHGgMESp") == std::string_view::npos;
}

// Takes "tid" or "pid/tid". perf writes -1 for a thread that has exited.
bool read_ids(std::string_view word, ScriptHeader& header) {
  const size_t slash = word.find('/');
  const std::optional<int64_t> pid =
      slash == std::string_view::npos ? 0 : parse_integer(word.substr(0, slash));
  const std::optional<int64_t> tid = parse_integer(word.substr(slash + 1));
  if (!pid || !tid) return false;
  header.pid = static_cast<uint32_t>(std::max<int64_t>(*pid, 0));
  header.tid = static_cast<uint32_t>(std::max<int64_t>(*tid, 0));
  return true;
}

bool is_event(std::span<const Word> words, size_t index) {
  const std::string_view word = words[index].text;
  if (word.size() < 2 || !word.ends_with(':')) return false;
  // A thread's name can end in a colon too, but then its id follows.
  ScriptHeader ids;
  const bool is_before_id = index + 1 < words.size() && words[index + 1].width < period_width &&
                            read_ids(words[index + 1].text, ids);
  return !is_before_id;
}

// Splits "symbol+0x1f (object)". Both may hold spaces and parentheses.
ScriptFrame parse_frame_text(uint64_t address, std::string_view text) {
  ScriptFrame frame{address, trim(text)};
  size_t open = frame.symbol.ends_with(')') ? frame.symbol.size() : 0;
  for (int depth = 0; open > 0;) {
    const char character = frame.symbol[--open];
    depth += character == ')' ? 1 : character == '(' ? -1 : 0;
    if (depth != 0) continue;
    if (open == 0 || frame.symbol[open - 1] == ' ') {
      frame.object = frame.symbol.substr(open + 1, frame.symbol.size() - open - 2);
      frame.symbol = trim(frame.symbol.substr(0, open));
    }
    break;
  }
  for (std::string_view* part : {&frame.symbol, &frame.object}) {
    const size_t plus = part->rfind("+0x");
    if (plus != std::string_view::npos && parse_number(part->substr(plus + 1), 16)) {
      *part = part->substr(0, plus);
    }
  }
  frame.is_inlined = frame.object == "inlined";
  if (frame.is_inlined || frame.object == "[unknown]" || frame.object == "unknown") frame.object = {};
  return frame;
}

// The index of the sampled address among the words from `first` on. A data address may come before it.
size_t find_address(std::span<const Word> words, size_t first) {
  for (size_t index = words.size(); index-- > first;) {
    // At the start of a line, a command is as wide as an address, but an address has a blank before it.
    const size_t least_width = address_width + (index == 0 ? 1 : 0);
    if (words[index].width >= least_width && parse_address(words[index].text)) return index;
  }
  return words.size();
}

// Reads the words before the time, the event or the address, from the right. The rest is the command.
void read_identity(std::string_view line, std::span<const Word> words, ScriptHeader& header) {
  const auto drop_last = [&] { words = words.first(words.size() - 1); };
  if (!header.time && !words.empty() && words.back().width >= period_width) {
    header.period = parse_integer(words.back().text);
    if (header.period) drop_last();
  }
  if (words.size() > 2 && is_mode(words.back().text)) drop_last();
  if (!words.empty() && is_cpu(words.back().text)) drop_last();
  if (!words.empty() && read_ids(words.back().text, header)) drop_last();
  if (!words.empty()) header.command = trim(line.substr(0, words.back().start + words.back().text.size()));
}

}  // namespace

ScriptHeader parse_script_header(std::string_view line) {
  const std::vector<Word> words = split_words(line);
  ScriptHeader header;
  size_t identity_end = 0;
  while (identity_end < words.size() && !(header.time = parse_time(words[identity_end].text))) ++identity_end;
  size_t next = identity_end + 1;
  if (header.time) {
    if (next < words.size() && words[next].width < address_width) {
      header.period = parse_integer(words[next].text);
    }
    if (header.period) ++next;
    if (next < words.size() && words[next].text.ends_with(':')) header.event = words[next++].text;
  } else {
    const size_t address = find_address(words, 0);
    for (identity_end = 0; identity_end < address && !is_event(words, identity_end);) ++identity_end;
    next = identity_end;
    if (next < address) header.event = words[next++].text;
  }
  if (!header.event.empty()) header.event.remove_suffix(1);
  read_identity(line, std::span(words).first(identity_end), header);

  size_t address = find_address(words, next);
  // Text that has been through a mail or a web page may have lost its alignment.
  if (address == words.size() && next < words.size() && trim(line).ends_with(')') &&
      parse_address(words[next].text)) {
    address = next;
  }
  if (address < words.size()) {
    const Word& word = words[address];
    header.frame =
        parse_frame_text(parse_address(word.text).value_or(0), line.substr(word.start + word.text.size()));
  }
  return header;
}

std::optional<ScriptFrame> parse_script_frame(std::string_view line) {
  if (!line.starts_with('\t') && !line.starts_with(' ')) return std::nullopt;
  const std::optional<uint64_t> address = parse_address(take_word(line));
  return address ? std::optional(parse_frame_text(*address, line)) : std::nullopt;
}

bool is_perf_script(std::string_view head) {
  constexpr size_t most_lines = 20;
  head = without_byte_order_mark(head);
  for (size_t count = 0; count < most_lines && !head.empty();) {
    const std::string_view line = head.substr(0, std::min(head.find('\n'), head.find('\r')));
    head.remove_prefix(std::min(line.size() + 1, head.size()));
    const std::string_view text = trim(line);
    if (text.empty() || text.starts_with('#')) continue;
    ++count;
    // Options such as --show-mmap-events put many PERF_RECORD_ lines before the first sample.
    if (text.find(" PERF_RECORD_") != std::string_view::npos && text.find(';') == std::string_view::npos) {
      return true;
    }
    // Folded stacks end in a number.
    const bool may_be_folded = parse_decimal(text.substr(text.find_last_of(" \t-") + 1)).has_value();
    if (may_be_folded && text.find(':') == std::string_view::npos) continue;
    const ScriptHeader header = parse_script_header(line);
    if (header.time && header.tid != 0 && !header.event.empty() &&
        header.command.find(';') == std::string_view::npos) {
      return true;
    }
    if (!may_be_folded && (header.frame || (line.starts_with('\t') && parse_script_frame(line) &&
                                            line.size() > address_width))) {
      return true;
    }
    if (!may_be_folded && header.tid != 0 && header.is_unmistakable() && text.ends_with(':')) return true;
  }
  return false;
}

}  // namespace profgrind
