#include "formats/foreign_formats.h"

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace profgrind {
namespace {

using namespace std::string_view_literals;

struct ForeignFormat {
  std::string_view message;
  std::vector<std::string_view> starts;        // possible first bytes of the file
  std::vector<std::string_view> phrases = {};  // anywhere in its head
};

const std::vector<ForeignFormat>& foreign_formats() {
  static const std::vector<ForeignFormat> formats{
      {"it is UTF-16 text; save it as UTF-8, or pipe it through 'iconv -f UTF-16'", {"\xff\xfe", "\xfe\xff"}},
      {"it is compressed; unpack it first, as only one layer of gzip is undone",
       {"\x1f\x8b", "\x28\xb5\x2f\xfd", "\3757zXZ", "BZh", "PK\3\4"}},
      {"it is a program, not a profile", {"\177ELF"}},
      {"it is one of Java's legacy profiles, which are not read; 'pprof -proto' converts it",
       {"--- heapz"},
       {"\nformat = java"}},
      {"it is a Java Flight Recorder or HPROF file, which is not read; convert it to folded stacks",
       {"FLR\0"sv, "JAVA PROFILE"}},
      {"it is a Go profile in text form, which is not read; fetch it without '?debug='",
       {"goroutine profile:", "threadcreate profile:"}},
      {"it is a thread dump, which is not read",
       {"--- threadz", "--- Thread ", "goroutine "},
       {"Full thread dump", "java.lang.Thread.State", "\ngoroutine 1 ["}},
      {"it is a callgrind file, which is written but not read", {"# callgrind"}, {"\nevents: "}},
      {"it is the output of 'perf report'; give its perf.data, or the output of 'perf script'",
       {},
       {"# Overhead ", "# Children "}},
      {"it is a gprof file, which is not read", {"gmon", "Flat profile:"}},
      {"it is JSON, which is not read", {"{", "[{", "[\n"}},
      {"it is HTML, SVG or XML, not a profile", {"<!DOCTYPE", "<!doctype", "<html", "<?xml", "<svg"}},
  };
  return formats;
}

// In UTF-16 without a byte-order mark, every second byte of plain text is 0.
bool is_unmarked_utf16(std::string_view head) {
  constexpr size_t checked = 16;
  if (head.size() < checked) return false;
  for (size_t i = 1; i < checked; ++i) {
    if ((head[i] == 0) == (head[i - 1] == 0)) return false;
  }
  return true;
}

}  // namespace

std::optional<std::string_view> explain_foreign_format(std::string_view head) {
  if (is_unmarked_utf16(head)) return foreign_formats().front().message;
  const std::string_view text = trim(without_byte_order_mark(head));
  for (const auto& [message, starts, phrases] : foreign_formats()) {
    if (std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); }) ||
        std::ranges::any_of(
            phrases, [&](std::string_view phrase) { return text.find(phrase) != std::string_view::npos; })) {
      return message;
    }
  }
  return std::nullopt;
}

}  // namespace profgrind
