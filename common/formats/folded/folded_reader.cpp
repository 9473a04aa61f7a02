#include "formats/folded/folded_reader.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "base/text.h"
#include "model/fractions.h"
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
  const bool ends_in_number = parse_decimal(take_last_word(rest)).has_value();
  return !ends_in_number || take_word(rest).find(';') == std::string_view::npos;
}

// Parses a count, which may be negative.
std::optional<double> parse_count(std::string_view word) {
  const bool is_negative = word.starts_with('-');
  const std::optional<double> size = parse_decimal(word.substr(is_negative ? 1 : 0));
  if (!size || !std::isfinite(*size)) return std::nullopt;
  return is_negative ? -*size : *size;
}

// Whether the line has the form that difffolded.pl writes: "stack before after".
bool has_two_counts(std::string_view line) {
  return parse_count(take_last_word(line)) && parse_count(take_last_word(line)) && !line.empty();
}

class FoldedReader {
 public:
  explicit FoldedReader(Profile& profile)
      : profile_(profile), builder_(profile, 0), no_labels_(builder_.add_labels({})) {}

  void read_line(std::string_view line) {
    if (is_comment(line)) return;
    if (profile_.value_types.empty() && read_header(line)) return;
    // A name can end in a number too, so the file counts as having two columns only if every line has two.
    if (may_be_difference_ && has_two_counts(line)) {
      check_limit(undecided_lines_.size() + 1, most_rows, "samples");
      undecided_lines_.emplace_back(line);
      return;
    }
    may_be_difference_ = false;
    for (const std::string& earlier : std::exchange(undecided_lines_, {})) read_values(earlier);
    read_values(line);
  }

  // True if the file has turned out to be a comparison.
  bool finish() {
    if (undecided_lines_.empty()) return false;
    const ImportBuilder::Labels base = builder_.add_labels({{base_label, "true"}});
    for (std::string_view line : undecided_lines_) {
      const std::string_view after = take_last_word(line);
      const std::string_view before = take_last_word(line);
      const StackId stack = stack_of(line);
      values_[0] = parse_value(after, 0);
      add_sample(stack, no_labels_);
      values_[0] = multiply(parse_value(before, 0), -1);
      add_sample(stack, base);
    }
    return true;
  }

 private:
  // Returns false if the line is not a header. The file then has one unnamed value.
  bool read_header(std::string_view line) {
    profile_.value_types = parse_header(line);
    may_be_difference_ = profile_.has_unnamed_value = profile_.value_types.empty();
    if (profile_.has_unnamed_value) profile_.value_types = {value_type_of(ValueRole::sample_count)};
    values_.resize(profile_.value_types.size());
    scales_.resize(values_.size());
    return !profile_.has_unnamed_value;
  }

  void read_values(std::string_view line) {
    for (size_t i = values_.size(); i-- > 0;) values_[i] = parse_value(take_last_word(line), i);
    add_sample(stack_of(line), no_labels_);
  }

  static int64_t multiply(int64_t value, int64_t factor) {
    if (__builtin_mul_overflow(value, factor, &value)) throw Error("a count does not fit in 64 bits");
    return value;
  }

  int64_t parse_value(std::string_view word, size_t column) {
    if (const std::optional<int64_t> value = parse_integer(word)) {
      return multiply(*value, scales_[column].value_or(1));
    }
    const std::string_view quote = word.substr(word.size() - std::min(word.size(), longest_quote));
    const std::optional<double> count = parse_count(word);
    if (!count && values_.size() == 1) {
      throw Error("it should end in a space and a number, not in '{}'", quote);
    }
    if (!count) {
      throw Error("it should end in {} numbers, as the header says, but has '{}'", values_.size(), quote);
    }
    if (*count != std::round(*count) && !scales_[column]) allow_fractions(column);
    const double scaled = *count * static_cast<double>(scales_[column].value_or(1));
    if (std::abs(scaled) >= 9e18) throw Error("'{}' does not fit in 64 bits", quote);
    return std::llround(scaled);
  }

  void allow_fractions(size_t column) {
    const int64_t scale = scales_[column].emplace(refine_unit(profile_.value_types[column]));
    profile_.has_unnamed_value = false;
    for (size_t row = 0; row < profile_.rows.size(); ++row) {
      int64_t& value = profile_.values_of(row)[column];
      value = multiply(value, scale);
    }
  }

  // Equal stacks are summed here, because some tools write a line for each sample.
  void add_sample(StackId stack, ImportBuilder::Labels labels) {
    const auto [row, is_new] = rows_.try_emplace({stack, labels.is_base}, profile_.rows.size());
    if (is_new) return builder_.add_sample(stack, values_, labels);
    profile_.add_values(row->second, values_);
  }

  // Neighbouring lines mostly share a prefix, so the previous line's nodes are reused.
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
  std::vector<std::pair<StackId, size_t>> path_;  // the previous line's nodes, and where each one's text ends
  std::vector<std::optional<int64_t>> scales_;    // set for the columns in which a fraction has appeared
  bool may_be_difference_ = false;
  std::deque<std::string> undecided_lines_;
  FlatMap<std::pair<StackId, bool>, size_t> rows_;
};

}  // namespace

ProfileContents read_folded(Input& input) {
  ProfileContents contents;
  Profile& profile = contents.profile;
  profile.info.format = FileFormat::folded;
  FoldedReader reader(profile);
  try {
    for_each_line(input, [&](std::string_view line) { reader.read_line(line); });
  } catch (const Error& error) {
    if (!profile.rows.empty() || profile.value_types.size() != 1) throw;
    throw Error("unknown format; as folded stacks, {}", error.what());
  }
  if (profile.value_types.empty()) throw Error("the file is empty");
  if (reader.finish()) {
    profile.remarks.emplace_back("every line ends in two numbers, which are read as before and after");
  }
  for (size_t i = 0; i < profile.value_types.size(); ++i) {
    if (profile.value_types[i].name != "samples") profile.default_value = i;
  }
  return contents;
}

}  // namespace profgrind
