#include "formats/folded/folded_reader.h"

#include <algorithm>
#include <deque>

#include "base/text.h"
#include "model/import_builder.h"
#include "model/limits.h"

namespace profgrind {
namespace {

constexpr size_t longest_quote = 40;

// Removes and returns the last run of non-blank characters.
std::string_view take_last_word(std::string_view& text) {
  const size_t start = text.find_last_of(" \t") + 1;
  const std::string_view word = text.substr(start);
  text = trim(text.substr(0, start));
  return word;
}

std::vector<ValueType> parse_header(std::string_view line) {
  std::vector<ValueType> types;
  while (!line.empty()) {
    std::string_view word = take_word(line);
    if (std::ranges::count(word, '/') != 1 || word.starts_with('/') ||
        word.find(';') != std::string_view::npos) {
      return {};
    }
    const std::string_view name = take_until(word, '/');
    types.push_back(value_type_named(checked_name(name), checked_name(word)));
    check_limit(types.size(), most_value_types, "values");
  }
  return types;
}

// A stack can start with `#` too, as JavaScript's private methods do: "#parse;next 12".
bool is_comment(std::string_view line) {
  if (!line.starts_with('#')) return false;
  std::string_view rest = line;
  const bool ends_in_number = parse_integer(take_last_word(rest)).has_value();
  return !ends_in_number || take_word(rest).find(';') == std::string_view::npos;
}

class FoldedReader {
 public:
  explicit FoldedReader(Profile& profile)
      : profile_(profile), builder_(profile, 0), no_labels_(builder_.add_labels({})) {}

  bool every_name_ends_in_a_number() const { return profile_.rows.size() > 1 && !has_plain_name_; }

  void read_line(std::string_view line) {
    if (is_comment(line)) return;
    if (profile_.value_types.empty()) {
      profile_.value_types = parse_header(line);
      if (!profile_.value_types.empty()) return;
      profile_.has_unnamed_value = true;
      profile_.value_types = {value_type_of(ValueRole::sample_count)};
    }
    values_.resize(profile_.value_types.size());
    for (size_t i = values_.size(); i-- > 0;) values_[i] = take_value(line);
    std::string_view rest = line;
    has_plain_name_ |= !parse_integer(take_last_word(rest));
    add_sample(stack_of(line));
  }

 private:
  int64_t take_value(std::string_view& line) const {
    const std::string_view word = take_last_word(line);
    if (const std::optional<int64_t> value = parse_integer(word)) return *value;
    const std::string_view quote = word.substr(word.size() - std::min(word.size(), longest_quote));
    if (!word.empty() && word.find_first_not_of("-0123456789") == std::string_view::npos) {
      throw Error("'{}' does not fit in 64 bits", quote);
    }
    if (values_.size() == 1) throw Error("it should end in a space and a whole number, not in '{}'", quote);
    throw Error("it should end in {} whole numbers, as the header says, but has '{}'", values_.size(), quote);
  }

  // Some tools write a line for each sample.
  void add_sample(StackId stack) {
    const auto [row, is_new] = rows_.try_emplace(stack, profile_.rows.size());
    if (is_new) return builder_.add_sample(stack, values_, no_labels_);
    profile_.add_values(row->second, values_);
  }

  // Neighbouring lines mostly start alike.
  StackId stack_of(std::string_view text) {
    const auto common = static_cast<size_t>(std::ranges::mismatch(text, previous_).in1 - text.begin());
    while (!path_.empty() && path_.back().second > common) path_.pop_back();
    previous_ = text;
    StackId stack = path_.empty() ? no_id<StackId> : path_.back().first;
    for (size_t at = path_.empty() ? 0 : path_.back().second; at < text.size();) {
      const std::string_view name = text.substr(at, text.find(';', at) - at);
      at += name.size() + 1;
      check_depth(path_.size() + 1);
      stack = path_.emplace_back(builder_.push(stack, location_of(name)), at).first;
    }
    return stack;
  }

  LocationId location_of(std::string_view name) {
    if (name.empty()) name = "[unknown]";
    if (const auto found = locations_.find(name); found != locations_.end()) return found->second;
    const ImportedFunctionId function =
        profile_.imported.functions.add({names_.emplace_back(checked_name(name))});
    return locations_[names_.back()] = builder_.add_location({.lines = {{function}}});
  }

  Profile& profile_;
  ImportBuilder builder_;
  ImportBuilder::Labels no_labels_;
  std::deque<std::string> names_;
  FlatMap<std::string_view, LocationId> locations_;
  std::vector<int64_t> values_;
  std::string previous_;
  std::vector<std::pair<StackId, size_t>> path_;  // of the previous line, each with the length of its text
  bool has_plain_name_ = false;
  FlatMap<StackId, size_t> rows_;
};

}  // namespace

ProfileContents read_folded(Input& input) {
  ProfileContents contents;
  Profile& profile = contents.profile;
  profile.info.format = FileFormat::folded;
  FoldedReader reader(profile);
  if (trim(without_byte_order_mark(input.peek(1))).starts_with("# callgrind")) {
    throw Error("it is a callgrind file, which is written but not read");
  }
  try {
    for_each_line(input, [&](std::string_view line) { reader.read_line(line); });
  } catch (const Error& error) {
    if (!profile.rows.empty() || profile.value_types.size() != 1) throw;
    throw Error("unknown format; as folded stacks, {}", error.what());
  }
  if (profile.value_types.empty()) throw Error("the file is empty");
  for (size_t i = 0; i < profile.value_types.size(); ++i) {
    if (profile.value_types[i].name != "samples") profile.default_value = i;
  }
  if (reader.every_name_ends_in_a_number()) {
    contents.warnings.emplace_back(
        "every stack ends in a number, which is read as part of a name; for more values, start with a line "
        "such as 'before/count after/count'");
  }
  return contents;
}

}  // namespace profgrind
