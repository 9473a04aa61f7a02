#include "capture/jit/jit_file.h"

#include <algorithm>

#include "base/byte_reader.h"
#include "base/clock.h"
#include "base/text.h"
#include "model/limits.h"

namespace profgrind {
namespace {

struct JitdumpHeader {
  uint32_t magic, version, size, machine, padding, pid;
  uint64_t time, flags;
};
struct JitdumpRecordHeader {
  uint32_t type, size;
  uint64_t time;
};
struct JitdumpLoad {
  uint32_t pid, tid;
  uint64_t mapping, address, size, index;
};
struct JitdumpMove {
  uint32_t pid, tid;
  uint64_t mapping, old_address, address, size, index;
};

constexpr uint64_t most_at_once = uint64_t{2} << 30;
constexpr uint32_t jitdump_magic = 0x4A695444;
constexpr uint32_t load_type = 0;
constexpr uint32_t move_type = 1;
constexpr uint64_t uses_cpu_counter = 1;

}  // namespace

std::vector<JitFunction> JitFile::read_more(uint64_t time, bool is_last_read) {
  JitFunction bounds;
  bounds.loaded_after = std::exchange(last_read_time_, time);
  bounds.loaded_before = time;
  std::vector<JitFunction> found;
  const auto size = static_cast<uint64_t>(file_.status().st_size);
  if (size <= parsed_size_ || size - parsed_size_ > most_at_once) return found;

  std::string bytes = file_.read_at(parsed_size_, size - parsed_size_);
  if (format_ == Format::perf_map) {
    if (is_last_read) bytes += '\n';
    parsed_size_ += parse_perf_map(bytes, bounds, found);
    return found;
  }
  try {
    parsed_size_ += parse_jitdump(bytes, bounds, found);
  } catch (const Error&) {
    file_ = {};  // nothing after a damaged record can be trusted
  }
  return found;
}

size_t JitFile::parse_perf_map(std::string_view text, JitFunction bounds,
                               std::vector<JitFunction>& found) const {
  const size_t complete = text.rfind('\n') + 1;
  text = without_byte_order_mark(text.substr(0, complete));
  while (!text.empty()) {
    std::string_view line = take_until(text, '\n');
    const std::optional<uint64_t> start = parse_number(take_word(line), 16);
    const std::optional<uint64_t> size = parse_number(take_word(line), 16);
    if (!start || !size) continue;
    bounds.start = {*start};
    bounds.size = *size;
    bounds.name = trim(line).substr(0, longest_name);
    found.push_back(bounds);
  }
  return complete;
}

size_t JitFile::parse_jitdump(std::string_view bytes, const JitFunction& bounds,
                              std::vector<JitFunction>& found) {
  ByteReader in(bytes);
  if (parsed_size_ == 0) {
    if (in.size() < sizeof(JitdumpHeader)) return 0;
    const auto header = ByteReader(in).native<JitdumpHeader>();
    if (header.magic != jitdump_magic) throw Error("not a jitdump file");
    has_usable_times_ = (header.flags & uses_cpu_counter) == 0;
    in.skip(header.size);
  }
  while (in.size() >= sizeof(JitdumpRecordHeader)) {
    const auto header = ByteReader(in).native<JitdumpRecordHeader>();
    if (header.size > in.size()) break;
    ByteReader body(in.bytes(header.size));
    body.skip(sizeof header);

    JitFunction function = bounds;
    // A time in the future is from some other clock.
    if (has_usable_times_ && header.time <= now()) {
      function.loaded_after = function.loaded_before = header.time - std::min(header.time, start_time_);
    }
    if (header.type == load_type) {
      const auto load = body.native<JitdumpLoad>();
      function.start = {load.address};
      function.size = load.size;
      function.name = names_by_index_[load.index] = body.c_string().substr(0, longest_name);
    } else if (header.type == move_type) {
      const auto move = body.native<JitdumpMove>();
      function.start = {move.address};
      function.size = move.size;
      function.name = names_by_index_[move.index];
    } else {
      continue;
    }
    found.push_back(std::move(function));
  }
  return bytes.size() - in.size();
}

}  // namespace profgrind
