// Numbers and untrusted names as text for people, and the little parsing that text input needs.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace profgrind {

// Writes control characters as \xNN, so that a name can neither end a line nor steer a terminal.
std::string printable(std::string_view text);
std::string join(std::span<const std::string> words, std::string_view separator);
std::string list_in_words(std::span<const std::string> words);  // a, b and c
// A longer list ends in "3 more".
std::vector<std::string> first_few(std::vector<std::string> words, size_t count);
std::string to_hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view hex);
// The words as one would type them into a shell.
std::string shell_words(std::span<const std::string> words);

std::string format_count(uint64_t count);                         // 12,345
std::string format_count(uint64_t count, std::string_view noun);  // 1 sample, 2 samples
std::string format_bytes(uint64_t bytes);                         // 12.1 KiB
std::string format_duration(uint64_t nanoseconds);                // 2.0 ms, 3.41 s
// Never rounds to 0.00% or 100.00%: those mean none and all.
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
// Not negative.
std::optional<double> parse_decimal(std::string_view text);
// Such as 2.5 or 2.5s. Gives nanoseconds.
std::optional<uint64_t> parse_seconds(std::string_view text);

}  // namespace profgrind
