#include "capture/jit/jit_file.h"

#include <unistd.h>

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
constexpr size_t compared_tail_size = 256;
constexpr uint32_t jitdump_magic = 0x4A695444;
constexpr uint32_t load_type = 0;
constexpr uint32_t move_type = 1;
constexpr uint64_t uses_cpu_counter = 1;

}  // namespace

FileDescriptor open_jit_file(const std::string& path,
                             std::initializer_list<std::optional<uint64_t>> other_owners) {
  FileDescriptor file = open_regular_file(path, false);
  const struct stat status = file.status();
  const uint64_t owner = status.st_uid;
  const bool is_trusted = status.st_nlink == 1 &&
                          (owner == geteuid() || owner == 0 || std::ranges::count(other_owners, owner) != 0);
  return is_trusted ? std::move(file) : FileDescriptor();
}

// HotSpot writes its whole map again each time that it is asked for one.
bool JitFile::was_rewritten() const {
  return file_.read_at(parsed_size_ - parsed_tail_.size(), parsed_tail_.size()) != parsed_tail_;
}

std::vector<JitFunction> JitFile::read_more(uint64_t time, bool is_last_read) {
  JitFunction bounds;
  bounds.loaded_after = std::exchange(last_read_time_, time);
  bounds.loaded_before = time;
  std::vector<JitFunction> found;
  if (!parsed_tail_.empty() && was_rewritten()) {
    parsed_size_ = 0;
    parsed_tail_.clear();
    bounds.loaded_after = last_growth_time_;
  }
  const auto size = static_cast<uint64_t>(file_.status().st_size);
  if (size <= parsed_size_ || size - parsed_size_ > most_at_once) return found;

  std::string bytes = file_.read_at(parsed_size_, size - parsed_size_);
  if (format_ == Format::perf_map) {
    if (is_last_read) bytes += '\n';
    const size_t parsed = parse_perf_map(bytes, bounds, found);
    parsed_size_ += parsed;
    parsed_tail_.append(bytes, parsed - std::min(parsed, compared_tail_size),
                        std::min(parsed, compared_tail_size));
    parsed_tail_.erase(0, parsed_tail_.size() - std::min(parsed_tail_.size(), compared_tail_size));
    last_growth_time_ = time;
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
    // A timestamp in the future must come from a different clock, and is ignored.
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
