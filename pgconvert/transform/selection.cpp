#include "pgconvert/transform/selection.h"

#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace profgrind {
namespace {

constexpr size_t longest_kernel_name = 15;
constexpr size_t most_listed = 8;

struct Aspect {
  const char* kind;
  uint32_t Thread::*id;
  std::string Thread::*name;

  bool is_meant(const Thread& thread, const std::string& word) const {
    return (thread.*id != 0 && parse_number(word) == thread.*id) || thread.*name == word ||
           (word.size() > longest_kernel_name && thread.*name == word.substr(0, longest_kernel_name));
  }

  std::string list(const Profile& profile) const {
    std::set<ThreadId> sampled;
    for (const Sample& sample : profile.samples) sampled.insert(sample.thread);
    std::map<std::string, uint32_t> names;
    for (const ThreadId thread : sampled) {
      names.try_emplace(profile.threads[thread].*name, profile.threads[thread].*id);
    }
    std::vector<std::string> words;
    for (const auto& [text, number] : names) {
      if (words.size() == most_listed) {
        words.push_back(fmt::format("{} more", names.size() - most_listed));
        break;
      }
      words.push_back(number == 0 ? text : std::string(trim(fmt::format("{} ({})", text, number))));
    }
    return list_in_words(words);
  }

  std::optional<std::string> select(Profile& profile, const std::vector<std::string>& words) const {
    if (words.empty()) return std::nullopt;
    if (std::ranges::all_of(profile.threads, [&](const Thread& thread) {
          return thread.*id == 0 && (thread.*name).empty();
        })) {
      throw Error("--{0} cannot be used, as the profile does not say which {0} a sample is from", kind);
    }
    Table<ThreadId, uint8_t> is_kept;
    for (const Thread& thread : profile.threads) {
      is_kept.add(
          std::ranges::any_of(words, [&](const std::string& word) { return is_meant(thread, word); }));
    }
    std::optional<std::string> reason;
    if (std::ranges::none_of(profile.samples,
                             [&](const Sample& sample) { return is_kept[sample.thread] != 0; })) {
      reason = fmt::format("--{} {} leaves no samples; there are some of {}", kind, join(words, " or "),
                           list(profile));
    }
    profile.keep_samples(
        [&](const Sample& sample, std::span<int64_t>) { return is_kept[sample.thread] != 0; });
    return reason;
  }
};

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
  if (auto reason =
          Aspect{"process", &Thread::pid, &Thread::process_name}.select(profile, selection.processes)) {
    return reason;
  }
  if (auto reason = Aspect{"thread", &Thread::tid, &Thread::name}.select(profile, selection.threads)) {
    return reason;
  }
  return selection.time ? select_time(profile, selection.time->first, selection.time->second) : std::nullopt;
}

}  // namespace profgrind
