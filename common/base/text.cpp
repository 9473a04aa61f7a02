#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

namespace profgrind {
namespace {

constexpr std::string_view blanks = " \t\r\n";

bool is_safe_in_shell(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 ||
         std::string_view("_-+=/.,:@%").find(character) != std::string_view::npos;
}

template <class Number, class... Base>
std::optional<Number> parse_whole(std::string_view text, Base... base) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

std::string printable(std::string_view text) {
  // This loop has no early exit, so that the compiler can vectorize it.
  uint8_t may_need_escapes = 0;
  for (const char byte : text) may_need_escapes |= static_cast<uint8_t>(byte - 0x20) >= 0x5f ? 1 : 0;
  if (may_need_escapes == 0) return std::string(text);

  std::string result;
  size_t copied = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<uint8_t>(text[i]);
    const bool starts_c1 = byte == 0xc2 && i + 1 < text.size() && (text[i + 1] & 0xe0) == 0x80;
    if (byte >= 0x20 && byte != 0x7f && !starts_c1) continue;
    result += text.substr(copied, i - copied);
    if (starts_c1) ++i;
    result += fmt::format("\\x{:02x}", static_cast<uint8_t>(text[i]));
    copied = i + 1;
  }
  result += text.substr(copied);
  return result;
}

std::string join(std::span<const std::string> words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) text.append(&word == words.data() ? "" : separator).append(word);
  return text;
}

std::string list_in_words(std::span<const std::string> words) {
  return words.size() < 2 ? join(words, "")
                          : join(words.first(words.size() - 1), ", ") + " and " + words.back();
}

std::vector<std::string> first_few(std::vector<std::string> words, size_t count) {
  if (words.size() > count + 1) {
    words[count] = fmt::format("{} more", words.size() - count);
    words.resize(count + 1);
  }
  return words;
}

std::string to_hex(std::string_view bytes) {
  std::string hex;
  for (const char byte : bytes) hex += fmt::format("{:02x}", static_cast<uint8_t>(byte));
  return hex;
}

std::optional<std::string> from_hex(std::string_view hex) {
  std::string bytes;
  for (; hex.size() >= 2; hex.remove_prefix(2)) {
    const std::optional<uint64_t> byte = parse_number(hex.substr(0, 2), 16);
    if (!byte) break;
    bytes += static_cast<char>(*byte);
  }
  return hex.empty() ? std::optional(bytes) : std::nullopt;
}

std::string shell_words(std::span<const std::string> words) {
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    if (!word.empty() && std::ranges::all_of(word, is_safe_in_shell)) {
      line += word;
      continue;
    }
    line += '\'';
    for (const char character : word) line += character == '\'' ? "'\\''" : std::string(1, character);
    line += '\'';
  }
  return line;
}

std::string format_count(uint64_t count) {
  if (count < 1000) return std::to_string(count);
  return fmt::format("{},{:03}", format_count(count / 1000), count % 1000);
}

std::string format_count(uint64_t count, std::string_view noun) {
  const std::string_view plural = noun.ends_with('s') ? "es" : "s";
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : plural);
}

std::string format_bytes(uint64_t bytes) {
  if (bytes < 1024) return format_count(bytes, "byte");
  const double kibibytes = static_cast<double>(bytes) / 1024;
  return kibibytes < 1024 ? fmt::format("{:.1f} KiB", kibibytes)
                          : fmt::format("{:.1f} MiB", kibibytes / 1024);
}

std::string format_duration(uint64_t nanoseconds) {
  const double milliseconds = static_cast<double>(nanoseconds) / 1e6;
  return milliseconds < 1000 ? fmt::format("{:.1f} ms", milliseconds)
                             : fmt::format("{:.2f} s", milliseconds / 1000);
}

std::string format_share(uint64_t part, uint64_t whole) {
  double percent = whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole);
  if (part != 0 && part < whole) percent = std::clamp(percent, 0.01, 99.99);
  return fmt::format("{:.2f}%", percent);
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::string_view take_word(std::string_view& text) {
  text = trim(text);
  const std::string_view word = text.substr(0, text.find_first_of(blanks));
  text.remove_prefix(word.size());
  return word;
}

std::optional<uint64_t> parse_number(std::string_view text, int base) {
  if (base == 16 && (text.starts_with("0x") || text.starts_with("0X"))) text.remove_prefix(2);
  return parse_whole<uint64_t>(text, base);
}

std::optional<int64_t> parse_integer(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  return parse_whole<int64_t>(text);
}

std::optional<double> parse_decimal(std::string_view text) {
  const std::optional<double> number = parse_whole<double>(text);
  return number >= 0 ? number : std::nullopt;
}

std::optional<uint64_t> parse_seconds(std::string_view text) {
  if (text.ends_with('s')) text.remove_suffix(1);
  const std::optional<double> seconds = parse_decimal(text);
  if (!seconds || *seconds >= 1e9) return std::nullopt;
  return static_cast<uint64_t>(std::llround(*seconds * 1e9));
}

}  // namespace profgrind
