#include "pgconvert/transform/selection.h"

#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "pgconvert/transform/thread_aspect.h"

namespace profgrind {
namespace {

constexpr size_t longest_kernel_name = 15;
constexpr size_t most_listed = 8;

bool is_meant(const Thread& thread, const ThreadAspect& aspect, const std::string& word) {
  const std::string& name = thread.*aspect.name;
  return (thread.*aspect.id != 0 && parse_number(word) == thread.*aspect.id) || name == word ||
         name == word.substr(0, longest_kernel_name);
}

std::string list_sampled(const Profile& profile, const ThreadAspect& aspect) {
  std::set<ThreadId> sampled;
  for (const Sample& sample : profile.samples) sampled.insert(sample.thread);
  std::map<std::string, uint32_t> names;
  for (const ThreadId thread : sampled) {
    names.try_emplace(profile.threads[thread].*aspect.name, profile.threads[thread].*aspect.id);
  }
  std::vector<std::string> words;
  words.reserve(names.size());
  for (const auto& [text, number] : names) {
    words.push_back(number == 0 ? text : std::string(trim(fmt::format("{} ({})", text, number))));
  }
  return list_in_words(first_few(std::move(words), most_listed));
}

std::optional<std::string> select_by(Profile& profile, const ThreadAspect& aspect,
                                     const std::vector<std::string>& words) {
  if (words.empty()) return std::nullopt;
  aspect.require(profile, "--");
  Table<ThreadId, uint8_t> is_kept;
  for (const Thread& thread : profile.threads) {
    is_kept.add(
        std::ranges::any_of(words, [&](const std::string& word) { return is_meant(thread, aspect, word); }));
  }
  std::optional<std::string> reason;
  if (std::ranges::none_of(profile.samples,
                           [&](const Sample& sample) { return is_kept[sample.thread] != 0; })) {
    reason = fmt::format("--{} {} leaves no samples; there are some of {}", aspect.kind, join(words, " or "),
                         list_sampled(profile, aspect));
  }
  profile.keep_samples([&](const Sample& sample, std::span<int64_t>) { return is_kept[sample.thread] != 0; });
  return reason;
}

std::optional<std::string> select_time(Profile& profile, uint64_t from, uint64_t to) {
  if (!profile.recording.has_times) {
    throw Error("--time cannot be used, as the profile's samples have no times");
  }
  const std::vector<Event>& events = profile.recording.events;
  profile.keep_samples([&](const Sample& sample, std::span<int64_t> values) {
    if (!events[sample.event].is_wait()) return from <= sample.time && sample.time < to;
    const uint64_t start = std::max(from, sample.time);
    const uint64_t end = std::min(to, sample.time + static_cast<uint64_t>(values[sample.event]));
    for (int64_t& value : values) value = value == 0 ? 0 : static_cast<int64_t>(end - start);
    return start < end;
  });
  if (!profile.samples.empty()) return std::nullopt;
  return fmt::format("--time leaves no samples; the recording is {} long",
                     format_duration(profile.totals.duration));
}

}  // namespace

std::optional<std::string> select_samples(Profile& profile, const Selection& selection) {
  if (profile.samples.empty()) return std::nullopt;
  if (auto reason = select_by(profile, process_aspect, selection.processes)) return reason;
  if (auto reason = select_by(profile, thread_aspect, selection.threads)) return reason;
  return selection.time ? select_time(profile, selection.time->first, selection.time->second) : std::nullopt;
}

}  // namespace profgrind
