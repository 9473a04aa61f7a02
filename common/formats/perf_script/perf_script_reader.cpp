#include "formats/perf_script/perf_script_reader.h"

#include "base/text.h"
#include "formats/perf_script/perf_script_stacks.h"
#include "model/limits.h"
#include "model/sample_aggregator.h"
#include "perf/event_names.h"

namespace profgrind {
namespace {

class ScriptReader {
 public:
  ScriptReader() { recording_.info.format = FileFormat::perf_script; }

  void read_line(std::string_view line) {
    const std::string_view text = trim(line);
    // Blank lines mean nothing, unless the layout has no header lines to separate the samples.
    if (text.empty()) {
      if (!has_headers_) end_sample();
      return;
    }
    if (line.starts_with('#')) return;
    if (const size_t at = text.find("PERF_RECORD_"); at != std::string_view::npos) {
      return read_record(text.substr(at));
    }
    const std::optional<ScriptFrame> frame = parse_script_frame(line);
    if (frame && line.starts_with('\t')) return add_frame(*frame);

    const ScriptHeader header = parse_script_header(line);
    // Once a header has had a time, every header has one.
    if (has_times_ ? header.time.has_value() : header.is_unmistakable()) return start_sample(header);
    if (frame && has_unmistakable_headers_ && sample_ && !has_own_frame_) return add_frame(*frame);
    if (line.starts_with(' ') && !header.frame && stacks_.add_source_line(text)) return;
    if (!has_unmistakable_headers_) return start_sample(header);
    if (skipped_count_++ == 0) first_skipped_ = text.substr(0, 40);
  }

  ProfileContents finish(const ReadSettings& settings) {
    end_sample();
    if (samples_.empty()) throw Error("it looks like the output of 'perf script', but holds no samples");
    const auto [first, last] = std::ranges::minmax(samples_, {}, &Sample::time);
    recording_.stats.duration = last.time - first.time;
    recording_.info.has_times = has_times_;
    recording_.info.includes_kernel = recording_.info.has_kernel_stacks =
        stacks_.has_seen_kernel() || !is_user_only_;
    recording_.code = std::move(tables_.code);
    SampleAggregator sums(recording_, has_times_ ? settings.time : std::nullopt);
    if (settings.keeps_timeline) sums.keep_timeline();
    for (Sample sample : samples_) {
      sample.time -= first.time;
      sums.add(sample);
    }
    ProfileContents contents;
    contents.profile = sums.finish();
    contents.profile.imported = std::move(tables_.imported);
    if (skipped_count_ != 0) {
      contents.warnings.push_back(fmt::format("skipped {} that held no sample or frame, such as '{}'",
                                              format_count(skipped_count_, "line"), first_skipped_));
    }
    return contents;
  }

 private:
  // Handles the lines that options such as --show-mmap-events add.
  void read_record(std::string_view text) {
    end_sample();
    if (take_word(text) == "PERF_RECORD_LOST" && take_word(text) == "lost") {
      recording_.stats.lost_samples += parse_number(take_word(text)).value_or(0);
    }
  }

  void start_sample(const ScriptHeader& header) {
    // A pending sample that precedes the first unmistakable header and has no frames was really a message
    // from perf.
    if (header.is_unmistakable() && !has_unmistakable_headers_ && !stacks_.has_frames()) sample_.reset();
    end_sample();
    has_headers_ = true;
    has_unmistakable_headers_ |= header.is_unmistakable();
    has_times_ |= header.time.has_value();
    sample_ = {.time = header.time.value_or(0),
               .weight = header.period.value_or(1),
               .thread = thread_of(header),
               .event = event_of(header)};
    has_own_frame_ = header.frame.has_value();
    if (header.frame) stacks_.add_frame(*header.frame);
  }

  void add_frame(const ScriptFrame& frame) {
    // If a call chain follows, the address in the header was a data address and not a frame.
    if (std::exchange(has_own_frame_, false)) stacks_.drop_frames();
    if (!sample_ && has_headers_) return;
    if (!sample_) sample_ = {.weight = 1, .thread = thread_of({})};
    stacks_.add_frame(frame);
  }

  void end_sample() {
    if (!sample_) return;
    sample_->stack = stacks_.take_stack();
    check_limit(samples_.size() + 1, most_rows, "samples");
    samples_.push_back(*std::exchange(sample_, std::nullopt));
  }

  // Without periods, an event's value is the number of its samples.
  uint8_t event_of(const ScriptHeader& header) {
    if (header.event.empty() && !header.period) return 0;
    const std::string_view name = header.event.empty() ? "period" : header.event;
    std::vector<Event>& events = recording_.info.events;
    const auto index = static_cast<size_t>(std::ranges::find(events, name, &Event::name) - events.begin());
    if (index < events.size()) return static_cast<uint8_t>(index);
    check_limit(index + 1, most_events, "events");
    std::string_view modifiers = name;
    const std::optional<EventCode> code = find_event(take_until(modifiers, ':'));
    is_user_only_ &= code && modifiers.find('u') != std::string_view::npos &&
                     modifiers.find('k') == std::string_view::npos;
    constexpr EventCode unknown_code{UINT32_MAX, 0};
    add_event(events, checked_name(name), header.period ? code.value_or(unknown_code) : unknown_code);
    return static_cast<uint8_t>(index);
  }

  // The default layout has no process ids, so a thread's process is known only by `-F +pid`.
  ThreadId thread_of(const ScriptHeader& header) {
    const std::string name = checked_name(header.command);
    const ThreadId id = find_or_make(threads_, {header.pid, header.tid, header.tid == 0 ? name : ""}, [&] {
      const ProcessId process =
          find_or_make(processes_, header.pid, [&] { return recording_.processes.add({.pid = header.pid}); });
      return recording_.threads.add({.process = process, .tid = header.tid});
    });
    Thread& thread = recording_.threads[id];
    if (thread.name != name) rename_thread(recording_.processes, thread, name, !thread.name.empty());
    return id;
  }

  Recording recording_;
  Profile tables_;
  ScriptStacks stacks_{tables_};
  // Samples are buffered, because the list of events is complete only at the end of the file.
  std::vector<Sample> samples_;
  std::optional<Sample> sample_;  // the sample whose frames are being read
  bool has_own_frame_ = false;    // the sample's only frame came from its header line
  bool has_headers_ = false;
  bool has_unmistakable_headers_ = false;
  bool has_times_ = false;
  bool is_user_only_ = true;
  size_t skipped_count_ = 0;
  std::string first_skipped_;
  FlatMap<uint32_t, ProcessId> processes_;
  FlatMap<std::tuple<uint32_t, uint32_t, std::string>, ThreadId> threads_;
};

}  // namespace

ProfileContents read_perf_script(Input& input, const ReadSettings& settings) {
  ScriptReader reader;
  for_each_raw_line(input, [&](std::string_view line) { reader.read_line(line); });
  return reader.finish(settings);
}

}  // namespace profgrind
