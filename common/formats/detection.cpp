#include "formats/detection.h"

#include <linux/perf_event.h>

#include <algorithm>

#include "base/byte_reader.h"
#include "base/text.h"
#include "formats/pgdata/pgdata_layout.h"

namespace profgrind {
namespace {

using namespace std::string_view_literals;

// perfgrind's format has no header, and starts with one of the kernel's perf records.
bool is_perfgrind(std::string_view head) {
  constexpr size_t sample_head = 24;
  constexpr size_t smallest_mapping = 48;
  if (head.size() < sample_head) return false;
  ByteReader in(head);
  const auto header = in.native<perf_event_header>();
  in.skip(8);
  if (header.type == PERF_RECORD_SAMPLE) return header.size == sample_head + 8 * in.native<uint64_t>();
  return header.type == PERF_RECORD_MMAP && header.size % 8 == 0 && header.size >= smallest_mapping;
}

// The file starts with the words 0, 3 and 0, in either word size and either byte order.
bool is_gperftools_cpu(std::string_view head) {
  for (const size_t word : {4UL, 8UL}) {
    for (const size_t lowest_byte : {0UL, word - 1}) {
      std::string start(3 * word, '\0');
      start[word + lowest_byte] = 3;
      if (head.starts_with(start)) return true;
    }
  }
  return false;
}

bool is_text(std::string_view head) {
  return std::ranges::none_of(head, [](unsigned char byte) {
    return byte < ' ' && "\t\n\r\f\x1b"sv.find(static_cast<char>(byte)) == std::string_view::npos;
  });
}

// The first byte is the key of one of profile.proto's fields.
bool may_be_pprof(std::string_view head) {
  const auto key = static_cast<uint8_t>(head.front());
  const unsigned field = key >> 3;
  const bool is_number = field >= 7 && field != 11;
  return field >= 1 && field <= 15 && ((key & 7) == (is_number ? 0 : 2) || (field == 13 && (key & 7) == 2));
}

}  // namespace

InputFormat detect_format(std::string_view head) {
  if (head.empty()) return InputFormat::unknown;
  if (head.starts_with(pgdata::magic)) return InputFormat::pgdata;
  if (head.starts_with("PERFILE2") || head.starts_with("2ELIFREP") || head.starts_with("PERFFILE")) {
    return InputFormat::perf_data;
  }
  if (is_perfgrind(head)) return InputFormat::perfgrind;
  if (is_gperftools_cpu(head)) return InputFormat::gperftools_cpu;
  const std::string_view text = trim(without_byte_order_mark(head));
  if (text.starts_with("--- symbol")) return InputFormat::gperftools_symbolized;
  if (text.starts_with("heap profile:") || text.starts_with("heap_v2/") ||
      text.starts_with("--- contention") || text.starts_with("--- mutex")) {
    return InputFormat::gperftools_text;
  }
  if (is_text(head) && !head.starts_with("\xff\xfe")) return InputFormat::text;
  if (may_be_pprof(head)) return InputFormat::pprof;
  const bool has_stray_byte =
      head.find('\0') == std::string_view::npos && is_text(head.substr(0, 8)) && !head.starts_with("BZh");
  return has_stray_byte ? InputFormat::text : InputFormat::unknown;
}

bool is_recording(InputFormat format) {
  return format != InputFormat::pprof && format != InputFormat::text && format != InputFormat::unknown;
}

}  // namespace profgrind
