// Formats numbers and untrusted names for people, and parses simple text.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace profgrind {

// Escapes control characters as \xNN, so that a name cannot break a line or send terminal commands.
std::string printable(std::string_view text);
std::string join(std::span<const std::string> words, std::string_view separator);
std::string list_in_words(std::span<const std::string> words);  // a, b and c
// Keeps `count` words, and replaces the rest with a phrase such as "3 more".
std::vector<std::string> first_few(std::vector<std::string> words, size_t count);
std::string to_hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view hex);
// Joins the words into a shell command, with quotes where they are needed.
std::string shell_words(std::span<const std::string> words);

std::string format_count(uint64_t count);                         // 12,345
std::string format_count(uint64_t count, std::string_view noun);  // 1 sample, 2 samples
std::string format_bytes(uint64_t bytes);                         // 12.1 KiB
std::string format_duration(uint64_t nanoseconds);                // 2.0 ms, 3.41 s
// Formats a percentage. Rounding never produces 0.00% or 100.00%: those mean exactly none and exactly all.
std::string format_share(uint64_t part, uint64_t whole);

std::string_view without_byte_order_mark(std::string_view text);
std::string_view trim(std::string_view text);
// Removes and returns the text up to the next separator, which is removed too.
std::string_view take_until(std::string_view& text, char separator);
// Removes and returns the next run of non-blank characters.
std::string_view take_word(std::string_view& text);
// The whole text must be the number. Base 16 allows a leading 0x.
std::optional<uint64_t> parse_number(std::string_view text, int base = 10);
std::optional<int64_t> parse_integer(std::string_view text);
// Rejects negative numbers.
std::optional<double> parse_decimal(std::string_view text);
// Parses a time such as 2.5 or 2.5s, and returns nanoseconds.
std::optional<uint64_t> parse_seconds(std::string_view text);

}  // namespace profgrind
