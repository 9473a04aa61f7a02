#include "perf/record_decoder.h"

#include <algorithm>

#include "base/byte_reader.h"

namespace profgrind {
namespace {

// The DWARF numbers of AX BX CX DX SI DI BP SP IP R8...R15, the order in which the kernel writes them.
using RegisterOrder = std::array<uint8_t, 17>;
constexpr RegisterOrder x86_64_order{0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15};
constexpr RegisterOrder x86_32_order{0, 3, 1, 2, 6, 7, 5, 4, 8, 9, 10, 11, 12, 13, 14, 15, 16};

constexpr size_t trailer_size = 32;
constexpr size_t max_build_id_size = 20;

void read_callchain(ByteReader& in, SampleRecord& sample) {
  const auto count = in.native<uint64_t>();
  sample.callchain.reserve(std::min<uint64_t>(count, in.size() / 8));
  for (uint64_t i = 0; i < count; ++i) {
    const auto entry = in.native<uint64_t>();
    if (entry < PERF_CONTEXT_MAX) sample.callchain.push_back(entry);
  }
}

void read_registers(ByteReader& in, SampleRecord& sample) {
  const auto abi = in.native<uint64_t>();
  if (abi == PERF_SAMPLE_REGS_ABI_NONE) return;
  const bool is_32_bit = abi == PERF_SAMPLE_REGS_ABI_32;
  if (is_32_bit) sample.architecture = &x86_32;
  for (const uint8_t number : is_32_bit ? x86_32_order : x86_64_order) {
    sample.registers[number] = in.native<uint64_t>();
  }
}

void read_stack(ByteReader& in, SampleRecord& sample) {
  const std::string_view window = in.bytes(in.native<uint64_t>());
  if (window.empty()) return;
  sample.stack = window.substr(0, in.native<uint64_t>());
  sample.stack_fills_window = sample.stack.size() == window.size();
}

Record decode_sample(ByteReader& in) {
  Record record;
  auto& sample = std::get<SampleRecord>(record.body);
  // A hardware counter's interrupt can skid into the kernel, so the user registers overrule this address.
  sample.registers[x86_64.ip] = in.native<uint64_t>();
  record.pid = in.native<uint32_t>();
  record.tid = in.native<uint32_t>();
  record.time = in.native<uint64_t>();
  sample.event_id = in.native<uint64_t>();
  sample.cpu = in.native<uint32_t>();
  in.skip(4);
  sample.period = in.native<uint64_t>();
  read_callchain(in, sample);
  read_registers(in, sample);
  read_stack(in, sample);
  return record;
}

MappingRecord read_mapping(ByteReader& in, uint16_t flags) {
  MappingRecord mapping;
  mapping.start = {in.native<uint64_t>()};
  mapping.size = in.native<uint64_t>();
  mapping.offset = {in.native<uint64_t>()};
  ByteReader identity(in.bytes(24));
  if ((flags & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0) {
    const size_t size = std::min<size_t>(identity.byte(), max_build_id_size);
    identity.skip(3);
    mapping.build_id = identity.bytes(size);
  } else {
    identity.skip(8);
    mapping.inode = identity.native<uint64_t>();
  }
  in.skip(8);
  mapping.path = in.c_string();
  return mapping;
}

}  // namespace

std::optional<Record> decode_record(std::string_view bytes) {
  ByteReader in(bytes);
  const auto header = in.native<perf_event_header>();
  if (header.type == PERF_RECORD_SAMPLE) return decode_sample(in);

  Record record;
  ByteReader trailer(bytes.substr(bytes.size() - std::min(bytes.size(), trailer_size)));
  trailer.skip(8);
  record.time = trailer.native<uint64_t>();
  switch (header.type) {
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_COMM:
      record.pid = in.native<uint32_t>();
      record.tid = in.native<uint32_t>();
      if (header.type == PERF_RECORD_MMAP2) {
        record.body = read_mapping(in, header.misc);
      } else {
        record.body = NameRecord{std::string(in.c_string()), (header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0};
      }
      return record;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT: {
      const auto [pid, parent_pid, tid, parent_tid] = in.native<std::array<uint32_t, 4>>();
      record.pid = pid;
      record.tid = tid;
      if (header.type == PERF_RECORD_FORK) {
        record.body = ForkRecord{parent_pid, parent_tid};
      } else {
        record.body = ExitRecord();
      }
      return record;
    }
    case PERF_RECORD_LOST:
      in.skip(8);
      record.body = LostRecord{in.native<uint64_t>()};
      return record;
    case PERF_RECORD_THROTTLE:
      record.body = ThrottleRecord();
      return record;
    default:
      return std::nullopt;
  }
}

}  // namespace profgrind
