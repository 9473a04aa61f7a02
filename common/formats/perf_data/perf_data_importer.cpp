#include "formats/perf_data/perf_data_importer.h"

#include <sys/utsname.h>

#include <algorithm>

#include "base/byte_reader.h"
#include "base/text.h"
#include "binary/vdso.h"
#include "formats/perf_data/perf_data_kernel.h"
#include "perf/event_names.h"

namespace profgrind {
namespace {

constexpr uint32_t deferred_callchain = 22;
constexpr uint32_t first_record_of_perf = 64;
constexpr uint16_t dropped_by_filter = 1U << 15;
constexpr uint32_t finished_round = 68;

// Old files, and those from `perf record --threads`, have no FINISHED_ROUND records. So pending records are
// released once they take this much memory.
constexpr size_t most_pending = size_t{64} << 20;

// What perf was asked to run, or else its own command line.
std::vector<std::string> profiled_command(std::vector<std::string> words) {
  const auto separator = std::ranges::find(words, "--");
  if (separator != words.end()) words.erase(words.begin(), separator + 1);
  return words;
}

// Returns cycles/u for cpu_atom/cycles/u. Returns an empty string if the name has no core type.
std::string_view without_core(std::string_view name) {
  const std::string_view unit = take_until(name, '/');
  return unit == "cpu_core" || unit == "cpu_atom" || unit == "cpu_lowpower" ? name : "";
}

// On a hybrid CPU, perf opens an event once for each core type.
bool differ_only_in_core(const PerfDataHeader::Event& one, const PerfDataHeader::Event& other) {
  if (one.name != other.name && !without_core(one.name).empty() &&
      without_core(one.name) == without_core(other.name)) {
    return true;
  }
  const perf_event_attr& a = one.attributes;
  const perf_event_attr& b = other.attributes;
  return a.type == b.type && (a.type == PERF_TYPE_HARDWARE || a.type == PERF_TYPE_HW_CACHE) &&
         a.config != b.config && static_cast<uint32_t>(a.config ^ b.config) == 0 &&
         a.exclude_user == b.exclude_user && a.exclude_kernel == b.exclude_kernel;
}

}  // namespace

uint64_t PerfDataImporter::add(std::string_view bytes) {
  const uint32_t type = ByteReader(bytes).native<perf_event_header>().type;
  if (type == finished_round) {
    // Rounds overlap in time, so only the records from before the previous FINISHED_ROUND are complete.
    const uint64_t complete = std::exchange(latest_before_round_, latest_);
    if (complete >= first_sample_time_) release_until(complete);
    return 0;
  }
  if (type >= first_record_of_perf) {
    header_.read_record(bytes);
    if (event_count_ && header_.events.size() != event_count_) {
      throw Unsupported("events that start in the middle of a recording are not supported");
    }
    return 0;
  }
  if (type == deferred_callchain) {
    throw Unsupported("deferred call chains are not supported; record without them");
  }
  if (!event_count_) start();
  if (type == PERF_RECORD_LOST_SAMPLES &&
      (ByteReader(bytes).native<perf_event_header>().misc & dropped_by_filter) == 0) {
    lost_samples_ += ByteReader(bytes).native<std::array<uint64_t, 2>>()[1];
  }

  if (std::optional<MappingRecord> kernel = decode_kernel_mapping(bytes)) {
    if (kernel->path.starts_with(kernel_image_name)) kernel_image_ = std::move(kernel);
    return 0;
  }

  Record record;
  if (!decoder_.decode(bytes, record)) return 0;
  // `perf record --off-cpu` gives its summary samples a timestamp near the maximum value.
  if (record.time >> 63 != 0) record.time = latest_;
  const uint64_t time = record.time;
  latest_ = std::max(latest_, time);
  if (std::holds_alternative<SampleRecord>(record.body) && time < first_sample_time_) {
    first_sample_time_ = time;
    recording_.info.pid = record.pid;
  }
  // Exit records are ignored: threads are still sampled in the kernel after their exit, and perf may not know
  // all threads of a process.
  if (!std::holds_alternative<ExitRecord>(record.body) &&
      !std::holds_alternative<SwitchRecord>(record.body)) {
    order_.add(std::move(record));
  }
  if (order_.size() > most_pending) release_until(order_.median_time());
  return time;
}

void PerfDataImporter::start() {
  utsname here{};
  uname(&here);
  ran_here_ = header_.host == here.nodename || header_.is_unfinished;
  is_same_kernel_ = ran_here_ && header_.release == here.release;
  event_count_ = header_.events.size();
  decoder_.set_kernel(header_.kernel());
  choose_events();
  recording_.info.command = profiled_command(header_.command);
  recording_.info.format = FileFormat::perf_data;
  recording_.info.has_kernel_stacks = true;
}

void PerfDataImporter::choose_events() {
  RecordingInfo& info = recording_.info;
  std::vector<Event> events;
  std::vector<const PerfDataHeader::Event*> firsts;
  for (const PerfDataHeader::Event& event : header_.events) {
    const perf_event_attr& attributes = event.attributes;
    if ((attributes.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) != 0) {
      throw Unsupported("--call-graph lbr is not supported; record with --call-graph dwarf or fp");
    }
    const EventCode code{attributes.type, attributes.config};
    const auto twin = std::ranges::find_if(
        firsts, [&](const PerfDataHeader::Event* other) { return differ_only_in_core(*other, event); });
    auto index = static_cast<size_t>(twin - firsts.begin());
    if (code == EventCode{PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY}) {
      index = 0;
    } else if (twin != firsts.end()) {
      std::string_view name = without_core(event.name);
      const bool has_own_name = events[index].name == events[index].value.name;
      events[index].name = name.empty() ? name_of_event(code) : take_until(name, '/');
      if (has_own_name && std::ranges::count(events, events[index].name, &Event::name) == 1) {
        events[index].value.name = events[index].name;
      }
    } else {
      firsts.push_back(&event);
      const std::string name = event.name.empty() ? name_of_event(code) : event.name;
      add_event(events, name.empty() ? fmt::format("event-{}-{:#x}", code.type, code.config) : name, code);
      if (!has_known_periods(attributes)) events.back().value.name += "-samples";
    }
    const size_t layout =
        decoder_.add_layout(attributes, static_cast<uint8_t>(index), event.name == off_cpu_event_name);
    for (const uint64_t id : event.ids) decoder_.add_id(id, layout);
  }
  if (events.size() > most_events) {
    throw Unsupported("its {} events are more than the limit of {}", events.size(), most_events);
  }
  info.events = std::move(events);
  if (firsts.empty()) return;

  const perf_event_attr& first = firsts.front()->attributes;
  info.has_monotonic_times = first.use_clockid != 0 && first.clockid == CLOCK_MONOTONIC;
  info.includes_kernel = std::ranges::any_of(
      firsts, [](const PerfDataHeader::Event* event) { return event->attributes.exclude_kernel == 0; });
  info.frequency = first.freq != 0 ? first.sample_freq : 0;
  info.has_times = (first.sample_type & PERF_SAMPLE_TIME) != 0;
  info.stack_window = (first.sample_type & PERF_SAMPLE_STACK_USER) != 0 ? first.sample_stack_user : 0;
  info.unwind = info.stack_window != 0                             ? UnwindMethod::dwarf
                : (first.sample_type & PERF_SAMPLE_CALLCHAIN) != 0 ? UnwindMethod::frame_pointers
                                                                   : UnwindMethod::none;
  if (info.stack_window != 0 && header_.kernel() == InstructionSet::other) {
    throw Unsupported("--call-graph dwarf is supported for x86 and aarch64, not for {}; record with -g",
                      header_.machine.empty() ? "this processor" : header_.machine);
  }
}

void PerfDataImporter::release_until(uint64_t time) {
  if (!pipeline_) {
    pipeline_.emplace(recording_, sink_, std::min(first_sample_time_, latest_),
                      ran_here_ ? Origin::ran_here : Origin::elsewhere, settings_.open_binary,
                      [this] { return load_kernel_symbols(); });
  }
  order_.release_until(time, [&](std::span<Record* const> records) {
    for (Record* record : records) pass_on(*record);
  });
}

KernelSymbols PerfDataImporter::load_kernel_symbols() {
  if (!kernel_image_) return KernelSymbols();
  kernel_image_->made_before = modified_;
  if (const auto listed = header_.build_ids.find(kernel_image_name); listed != header_.build_ids.end()) {
    kernel_image_->build_id = listed->second;
  }
  return find_kernel_symbols(*kernel_image_, is_same_kernel_, settings_.open_binary);
}

void PerfDataImporter::pass_on(Record& record) {
  if (auto* mapping = std::get_if<MappingRecord>(&record.body)) identify(*mapping);
  const auto* sample = std::get_if<SampleRecord>(&record.body);
  if (sample == nullptr) return pipeline_->add(record);
  last_sample_time_ = std::max(last_sample_time_, record.time);
  return sample->counters.empty() ? add_sample(record) : add_group_sample(record);
}

void PerfDataImporter::add_sample(const Record& record) {
  first_sampled_event_ = std::min(first_sampled_event_, std::get<SampleRecord>(record.body).event);
  pipeline_->add(record);
}

// A sample of a group's leader holds the values of all counters in the group. As in perf, it counts as one
// sample of each counter that has increased.
void PerfDataImporter::add_group_sample(const Record& leader) {
  Record record = leader;
  auto& sample = std::get<SampleRecord>(record.body);
  const bool is_per_thread = header_.events.front().attributes.inherit != 0;
  for (size_t i = 0; i < sample.counters.size(); i += 2) {
    const auto [id, value] = std::pair(sample.counters[i], sample.counters[i + 1]);
    const std::optional<uint8_t> event = decoder_.event_of(id);
    if (!event) continue;
    sample.event = *event;
    sample.period = value - std::exchange(counter_values_[{id, is_per_thread ? record.tid : 0}], value);
    if (sample.period != 0) add_sample(record);
  }
}

void PerfDataImporter::identify(MappingRecord& mapping) {
  mapping.made_before = modified_;
  if (!mapping.build_id.empty()) return;
  if (const auto listed = header_.build_ids.find(mapping.path); listed != header_.build_ids.end()) {
    mapping.build_id = listed->second;
  } else if (mapping.path == vdso_name && is_same_kernel_ && mapping.start.value > UINT32_MAX) {
    if (const std::unique_ptr<ElfFile> own = open_own_vdso()) {
      mapping.build_id = header_.build_ids[mapping.path] = own->build_id();
    }
  }
}

void PerfDataImporter::finish() {
  if (!event_count_) start();
  release_until(UINT64_MAX);
  pipeline_->finish();
  // perf repeats the sum of the LOST records in a final LOST_SAMPLES record.
  recording_.stats.lost_samples = std::max(recording_.stats.lost_samples, lost_samples_);
  if (first_sampled_event_ == UINT8_MAX) return;
  recording_.stats.duration = last_sample_time_ - first_sample_time_;
  recording_.info.default_event = first_sampled_event_;
}

}  // namespace profgrind
