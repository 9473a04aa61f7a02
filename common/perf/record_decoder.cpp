#include "perf/record_decoder.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>

#include "base/byte_reader.h"
#include "base/clock.h"
#include "perf/event_names.h"
#include "perf/register_layout.h"

namespace profgrind {
namespace {

constexpr size_t max_build_id_size = 20;
constexpr uint64_t trailer_fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                                    PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
constexpr uint64_t branch_counters = 1U << 19;  // PERF_SAMPLE_BRANCH_COUNTERS, which older headers lack

// The size in bytes of the fields in a bit mask, each of which takes 8 bytes.
size_t size_of(uint64_t fields) {
  return 8 * static_cast<size_t>(std::popcount(fields));
}

bool is_user_mode(const perf_event_header& header) {
  const unsigned mode = header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
  return mode == PERF_RECORD_MISC_USER || mode == PERF_RECORD_MISC_CPUMODE_UNKNOWN;
}

void read_counters(ByteReader& in, uint64_t format, SampleStore& store, SampleRecord& sample) {
  const bool is_group = (format & PERF_FORMAT_GROUP) != 0;
  const size_t times = size_of(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
  const size_t entry_size =
      8 + size_of(format & (PERF_FORMAT_ID | read_format_lost)) + (is_group ? 0 : times);
  const uint64_t count = is_group ? std::min<uint64_t>(in.native<uint64_t>(), UINT16_MAX) : 1;
  if (is_group) in.skip(times);
  ByteReader entries(in.bytes(count * entry_size));
  if ((format & PERF_FORMAT_ID) == 0) return;
  const std::span<uint64_t> counters = store.take_words(2 * count);
  for (size_t i = 0; i < count; ++i) {
    ByteReader entry(entries.bytes(entry_size));
    counters[2 * i + 1] = entry.native<uint64_t>();
    if (!is_group) entry.skip(times);
    counters[2 * i] = entry.native<uint64_t>();
  }
  sample.counters = counters;
}

// Sets the sample's kernel call chain, and returns the user-mode part of the chain.
std::span<uint64_t> read_callchain(ByteReader& in, SampleStore& store, SampleRecord& sample) {
  ByteReader entries(in.bytes(8 * std::min<uint64_t>(in.native<uint64_t>(), UINT16_MAX)));
  const std::span<uint64_t> chain = store.take_words(entries.size() / 8);
  size_t size = 0;
  size_t kernel_size = 0;
  for (uint64_t context = sample.in_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER; !entries.empty();) {
    const auto entry = entries.native<uint64_t>();
    if (entry >= PERF_CONTEXT_MAX) {
      context = entry;
    } else if (context == PERF_CONTEXT_USER) {
      chain[size++] = entry;
    } else if (context == PERF_CONTEXT_KERNEL && size == kernel_size) {
      chain[size++] = entry;
      ++kernel_size;
    }
  }
  sample.kernel_callchain = chain.first(kernel_size);
  return chain.first(size).subspan(kernel_size);
}

void skip_branches(ByteReader& in, uint64_t kinds) {
  const uint64_t count = std::min<uint64_t>(in.native<uint64_t>(), UINT16_MAX);
  in.skip(size_of(kinds & PERF_SAMPLE_BRANCH_HW_INDEX) +
          count * (sizeof(perf_branch_entry) + size_of(kinds & branch_counters)));
}

void read_stack(ByteReader& in, SampleStore& store, SampleRecord& sample) {
  const std::string_view window = in.bytes(in.native<uint64_t>());
  if (window.empty()) return;
  sample.stack = store.copy(window.substr(0, in.native<uint64_t>()));
  sample.stack_fills_window = sample.stack.size() == window.size();
}

// Reads the thread and the time. Samples start with these fields, and other records end with them.
void read_origin(ByteReader& in, uint64_t fields, Record& record, SampleRecord* sample) {
  const auto word_if = [&](uint64_t field) { return (fields & field) != 0 ? in.native<uint64_t>() : 0; };
  if ((fields & PERF_SAMPLE_TID) != 0) {
    record.pid = in.native<uint32_t>();
    record.tid = in.native<uint32_t>();
  }
  record.time = word_if(PERF_SAMPLE_TIME);
  if (sample == nullptr) return;
  in.skip(size_of(fields & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)));
  sample->cpu = static_cast<uint32_t>(word_if(PERF_SAMPLE_CPU));
}

// The period of samples that do not store their own. In frequency mode, the attributes hold a rate instead of
// a period.
uint64_t fixed_period(const perf_event_attr& attributes) {
  if (attributes.freq == 0) return attributes.sample_period;
  return has_known_periods(attributes) ? second / std::max<uint64_t>(attributes.sample_freq, 1) : 1;
}

// Since version 6.16, perf leaves the usual fields of an off-CPU sample empty, and puts their values into the
// sample's raw data.
void read_off_cpu_data(ByteReader in, SampleStore& store, Record& record) {
  auto& sample = std::get<SampleRecord>(record.body);
  record.pid = in.native<uint32_t>();
  record.tid = in.native<uint32_t>();
  sample.period = in.native<uint64_t>();
  sample.in_kernel = false;
  sample.callchain = read_callchain(in, store, sample);
}

void read_sample(ByteReader& in, const perf_event_attr& attributes, bool is_off_cpu, InstructionSet kernel,
                 SampleStore& store, Record& record) {
  auto& sample = std::get<SampleRecord>(record.body);
  const auto has = [&](uint64_t field) { return (attributes.sample_type & field) != 0; };
  sample.storage = store.reserve(in.size() + sizeof(Registers) + sizeof(uint64_t));
  if (has(PERF_SAMPLE_IDENTIFIER)) sample.event_id = in.native<uint64_t>();
  const uint64_t address = has(PERF_SAMPLE_IP) ? in.native<uint64_t>() : 0;
  read_origin(in, attributes.sample_type, record, &sample);
  sample.period = has(PERF_SAMPLE_PERIOD) ? in.native<uint64_t>() : fixed_period(attributes);
  if (has(PERF_SAMPLE_READ)) read_counters(in, attributes.read_format, store, sample);
  std::span<uint64_t> chain;
  if (has(PERF_SAMPLE_CALLCHAIN)) sample.callchain = chain = read_callchain(in, store, sample);
  if (sample.in_kernel && sample.kernel_callchain.empty() && address != 0) {
    const std::span<uint64_t> leaf = store.take_words(1);
    leaf.front() = address;
    sample.kernel_callchain = leaf;
  }
  if (has(PERF_SAMPLE_RAW)) {
    const std::string_view raw = in.bytes(in.native<uint32_t>());
    if (is_off_cpu && raw.size() >= 3 * sizeof(uint64_t)) {
      return read_off_cpu_data(ByteReader(raw), store, record);
    }
  }
  if (has(PERF_SAMPLE_BRANCH_STACK)) skip_branches(in, attributes.branch_sample_type);
  if (has(PERF_SAMPLE_REGS_USER)) read_user_registers(in, attributes.sample_regs_user, kernel, store, sample);
  if (has(PERF_SAMPLE_STACK_USER)) {
    read_stack(in, store, sample);
  } else {
    sample.architecture = nullptr;
  }
  if (sample.architecture != nullptr) return;

  sample.has_callers = !sample.callchain.empty();
  if (sample.in_kernel) return;
  // With precise sampling, the chain starts a little after the sampled instruction.
  if (chain.empty()) sample.callchain = chain = store.take_words(1);
  chain.front() = address;
}

void read_mapping(ByteReader& in, const perf_event_header& header, MappingRecord& mapping) {
  mapping.start = {in.native<uint64_t>()};
  mapping.size = in.native<uint64_t>();
  mapping.offset = {in.native<uint64_t>()};
  if (header.type == PERF_RECORD_MMAP2) {
    ByteReader identity(in.bytes(24));
    if ((header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0) {
      const size_t size = std::min<size_t>(identity.byte(), max_build_id_size);
      identity.skip(3);
      mapping.build_id = identity.bytes(size);
    } else {
      identity.skip(8);
      mapping.inode = identity.native<uint64_t>();
    }
    in.skip(8);
  }
  mapping.path = in.c_string();
}

}  // namespace

bool has_known_periods(const perf_event_attr& attributes) {
  return attributes.freq == 0 || (attributes.sample_type & (PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ)) != 0 ||
         EventCode{attributes.type, attributes.config}.is_clock();
}

std::optional<MappingRecord> decode_kernel_mapping(std::string_view bytes) {
  ByteReader in(bytes);
  const auto header = in.native<perf_event_header>();
  if ((header.type != PERF_RECORD_MMAP && header.type != PERF_RECORD_MMAP2) ||
      (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_KERNEL) {
    return std::nullopt;
  }
  in.skip(2 * sizeof(uint32_t));  // the process and the thread
  MappingRecord mapping;
  read_mapping(in, header, mapping);
  return mapping;
}

size_t RecordDecoder::add_layout(const perf_event_attr& attributes, uint8_t event, bool is_off_cpu) {
  layouts_.push_back({attributes, event, is_off_cpu});
  return layouts_.size() - 1;
}

const RecordDecoder::Layout& RecordDecoder::layout_by_id(uint64_t id) const {
  const auto found = layouts_by_id_.find(id);
  if (found == layouts_by_id_.end()) throw Error("a sample belongs to no event");
  return layouts_[found->second];
}

// All events of a recording store their id at the same offset, so the first layout tells where to find it.
const RecordDecoder::Layout& RecordDecoder::layout_of(std::string_view body, bool is_sample) const {
  if (layouts_.empty()) throw Error("a record comes before any event");
  const Layout& first = layouts_.front();
  const uint64_t fields = first.attributes.sample_type;
  const bool has_identifier = (fields & PERF_SAMPLE_IDENTIFIER) != 0;
  if (layouts_.size() == 1) return first;
  if (is_sample) {
    if (!has_identifier && (fields & PERF_SAMPLE_ID) == 0) {
      throw Error("the samples do not say which event they belong to");
    }
    ByteReader in(body);
    if (!has_identifier) {
      in.skip(size_of(fields & (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)));
    }
    return layout_by_id(in.native<uint64_t>());
  }
  // Without PERF_SAMPLE_IDENTIFIER, all events have the same trailer (sample_id). Records that perf
  // synthesizes have the id 0.
  if (!has_identifier || body.size() < 8) return first;
  const auto found = layouts_by_id_.find(ByteReader(body.substr(body.size() - 8)).native<uint64_t>());
  return found == layouts_by_id_.end() ? first : layouts_[found->second];
}

bool RecordDecoder::decode(std::string_view bytes, Record& record) {
  ByteReader in(bytes);
  const auto header = in.native<perf_event_header>();
  const Layout& layout = layout_of(in.rest(), header.type == PERF_RECORD_SAMPLE);
  if (header.type == PERF_RECORD_SAMPLE) {
    auto& sample = std::get<SampleRecord>(record.body);
    sample.event = layout.event;
    sample.in_kernel = !is_user_mode(header);
    read_sample(in, layout.attributes, layout.is_off_cpu, kernel_, store_, record);
    return true;
  }

  if (layout.attributes.sample_id_all != 0) {
    ByteReader trailer(in.rest().substr(
        in.size() - std::min(in.size(), size_of(layout.attributes.sample_type & trailer_fields))));
    read_origin(trailer, layout.attributes.sample_type, record, nullptr);
  }
  switch (header.type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_COMM:
      record.pid = in.native<uint32_t>();
      record.tid = in.native<uint32_t>();
      if (header.type != PERF_RECORD_COMM) {
        if (!is_user_mode(header) || (header.misc & PERF_RECORD_MISC_MMAP_DATA) != 0) return false;
        read_mapping(in, header, record.body.emplace<MappingRecord>());
        return true;
      }
      record.body = NameRecord{std::string(in.c_string()), (header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0};
      return true;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT: {
      const auto [pid, parent_pid, tid, parent_tid] = in.native<std::array<uint32_t, 4>>();
      record.pid = pid;
      record.tid = tid;
      if (header.type == PERF_RECORD_FORK) {
        record.body = ForkRecord{parent_pid, parent_tid, (header.misc & PERF_RECORD_MISC_FORK_EXEC) == 0};
      } else {
        record.body = ExitRecord();
      }
      return true;
    }
    case PERF_RECORD_LOST:
      in.skip(8);
      record.body = LostRecord{in.native<uint64_t>()};
      return true;
    case PERF_RECORD_THROTTLE:
      record.body = ThrottleRecord();
      return true;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
      record.body = SwitchRecord{(header.misc & PERF_RECORD_MISC_SWITCH_OUT) != 0,
                                 (header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0};
      return true;
    default:
      return false;
  }
}

}  // namespace profgrind
