#include "pgconvert/transform/selection.h"

#include <map>
#include <set>

#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "pgconvert/transform/thread_aspect.h"

namespace profgrind {
namespace {

constexpr size_t most_listed = 8;

// A process or thread matches any name that it has ever had.
template <class Matches>
bool has_name(const ThreadAspect::Identity& identity, Matches matches) {
  return matches(identity.name) || std::ranges::any_of(identity.former_names, matches);
}

// A name such as "g++" need not be a valid pattern.
std::optional<Pattern> pattern_if_valid(const std::string& word) {
  try {
    return Pattern(word);
  } catch (const Error&) {
    return std::nullopt;
  }
}

// A word is first tried as an id or an exact name. Only if that matches nothing is it used as a pattern,
// which must match the whole name.
void mark_matching(const Profile& profile, const ThreadAspect& aspect, const std::string& word,
                   Table<ThreadId, uint8_t>& is_kept) {
  const auto mark = [&](auto matches) {
    bool has_marked = false;
    for (const ThreadId id : profile.threads.ids()) {
      const ThreadAspect::Identity identity = aspect.of(profile, profile.threads[id]);
      if ((identity.id == 0 || parse_number(word) != identity.id) && !has_name(identity, matches)) continue;
      is_kept[id] = 1;
      has_marked = true;
    }
    return has_marked;
  };
  if (mark([&](const std::string& name) {
        return name == word || name == word.substr(0, longest_task_name);
      })) {
    return;
  }
  if (const std::optional<Pattern> pattern = pattern_if_valid(word)) {
    mark([&](const std::string& name) { return pattern->matches_whole(name); });
  }
}

std::string list_sampled(const Profile& profile, const ThreadAspect& aspect) {
  std::set<ThreadId> sampled;
  for (const Row& sample : profile.rows) sampled.insert(sample.thread);
  std::map<std::string, uint32_t> names;
  for (const ThreadId thread : sampled) {
    const ThreadAspect::Identity identity = aspect.of(profile, profile.threads[thread]);
    if (identity.is_known()) names.try_emplace(identity.name, identity.id);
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
  Table<ThreadId, uint8_t> is_kept(profile.threads.size());
  for (const std::string& word : words) mark_matching(profile, aspect, word, is_kept);
  std::optional<std::string> reason;
  if (std::ranges::none_of(profile.rows, [&](const Row& sample) { return is_kept[sample.thread] != 0; })) {
    reason = fmt::format("--{} {} leaves no samples; there are some of {}", aspect.kind, join(words, " or "),
                         list_sampled(profile, aspect));
  }
  profile.keep_rows([&](const Row& sample, std::span<int64_t>) { return is_kept[sample.thread] != 0; });
  return reason;
}

}  // namespace

std::optional<std::string> select_samples(Profile& profile, const Selection& selection) {
  if (selection.time && !profile.info.has_times) {
    throw Error("--time cannot be used, as the profile's samples have no times");
  }
  if (selection.time && profile.rows.empty()) {
    return fmt::format("--time leaves no samples; the recording is {} long",
                       format_duration(profile.stats.duration));
  }
  if (profile.rows.empty()) return std::nullopt;
  if (auto reason = select_by(profile, process_aspect, selection.processes)) return reason;
  return select_by(profile, thread_aspect, selection.threads);
}

}  // namespace profgrind
