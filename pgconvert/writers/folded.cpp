// Writes folded stacks, `root;caller;leaf value`, for flame graph tools.
#include <algorithm>

#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "model/fractions.h"
#include "model/function_paths.h"
#include "pgconvert/writers/output_format.h"

namespace profgrind {
namespace {

constexpr size_t longest_number = 21;
constexpr size_t largest_output = size_t{8} << 30;

std::string header_of(const Profile& profile) {
  std::vector<std::string> words;
  for (ValueType type : profile.value_types) {
    for (std::string* text : {&type.name, &type.unit}) {
      std::ranges::replace_if(
          *text, [](char character) { return character == ' ' || character == '/' || character == ';'; },
          '_');
    }
    words.push_back(printable((type.name.empty() ? "value" : type.name) + "/" + type.unit));
  }
  return join(words, " ") + "\n";
}

bool is_number(std::string_view word) {
  return parse_decimal(word.substr(word.starts_with('-') ? 1 : 0)).has_value();
}

// Each path's children, in the order of their names.
class Children {
 public:
  Children(const FunctionPaths& tree, const FunctionNames& names)
      : first_(tree.paths.size(), no_id<FunctionPathId>), next_(first_) {
    std::vector<FunctionId> functions;
    functions.reserve(names.size());
    for (const FunctionId id : names.ids()) functions.push_back(id);
    std::ranges::sort(functions, std::greater(),
                      [&](FunctionId id) -> const std::string& { return names[id]; });
    Table<FunctionId, FunctionPathId> by_function(names.size(), no_id<FunctionPathId>);
    for (const FunctionPathId id : tree.paths.ids()) {
      if (id != FunctionPaths::root) next_[id] = std::exchange(by_function[tree.paths[id].function], id);
    }
    for (const FunctionId function : functions) {
      for (FunctionPathId id = by_function[function]; id != no_id<FunctionPathId>;) {
        id = std::exchange(next_[id], std::exchange(first_[tree.paths[id].parent], id));
      }
    }
  }

  FunctionPathId first(FunctionPathId parent) const { return first_[parent]; }
  FunctionPathId next(FunctionPathId sibling) const { return next_[sibling]; }

 private:
  Table<FunctionPathId, FunctionPathId> first_;
  Table<FunctionPathId, FunctionPathId> next_;
};

}  // namespace

std::string write_folded(const Report& report) {
  const Profile& profile = report.profile;
  // The format has no escape for its separator, which Rust's array types contain.
  FunctionNames names = report.names;
  for (std::string& name : names) std::ranges::replace(name, ';', ',');

  const FunctionPaths tree(profile);
  const Children children(tree, names);
  std::vector<Table<FunctionPathId, int64_t>> columns;
  for (size_t value = 0; value < profile.value_types.size(); ++value) {
    if (report.settings.all_values || value == report.settings.value) {
      columns.push_back(tree.sums(profile, value));
    }
  }
  const auto has_cost = [&](FunctionPathId path) {
    return std::ranges::any_of(columns, [&](const auto& column) { return column[path] != 0; });
  };
  std::string out = report.settings.all_values ? header_of(profile) : "";
  Table<FunctionPathId, size_t> lengths(tree.paths.size());
  size_t size = out.size();
  for (const FunctionPathId path : tree.paths.ids()) {
    if (path != FunctionPaths::root) {
      lengths[path] = lengths[tree.paths[path].parent] + names[tree.paths[path].function].size() + 1;
    }
    if (has_cost(path)) size += lengths[path] + longest_number * columns.size();
  }
  if (size > largest_output) {
    throw Error("the folded stacks would take {}; use --focus, or another format", format_bytes(size));
  }
  out.reserve(size);
  // Without a header, the output cannot name the unit `millionths`, so such values are written as decimals.
  const bool has_fractions =
      !report.settings.all_values && profile.value_types[report.settings.value].unit == fraction_unit;
  std::string stack;
  for (FunctionPathId path = children.first(FunctionPaths::root); path != no_id<FunctionPathId>;) {
    stack.append(";").append(names[tree.paths[path].function]);
    if (has_cost(path)) {
      out.append(stack, 1);
      for (const auto& column : columns) {
        out.append(" ").append(has_fractions ? format_fraction(column[path]) : std::to_string(column[path]));
      }
      out += '\n';
    }
    FunctionPathId next = children.first(path);
    for (; next == no_id<FunctionPathId> && path != FunctionPaths::root; path = tree.paths[path].parent) {
      stack.resize(stack.size() - names[tree.paths[path].function].size() - 1);
      next = children.next(path);
    }
    path = next;
  }
  return out;
}

// The format has no signature. It is recognised by its numbers, and by the order in which stacks are written.
bool is_folded_output(const ExistingFile& file) {
  std::string_view rest = file.is_whole ? file.head : file.head.substr(0, file.head.rfind('\n') + 1);
  if (rest.empty()) {
    return file.is_expected && std::ranges::count(file.head, ';') > 100;  // one very deep stack
  }
  // A list such as "milk 2" looks the same as stacks of one frame.
  if (!rest.ends_with('\n') || (!file.is_expected && rest.find(';') == std::string_view::npos)) return false;
  size_t value_count = 1;
  if (const std::string_view first = rest.substr(0, rest.find('\n'));
      Pattern(R"([^ /;]+/[^ /;]*( [^ /;]+/[^ /;]*)*)").matches_whole(first)) {
    value_count = static_cast<size_t>(std::ranges::count(take_until(rest, '\n'), '/'));
  }
  for (std::string previous; !rest.empty();) {
    std::string stack(take_until(rest, '\n'));
    for (size_t i = 0; i < value_count; ++i) {
      const size_t space = stack.rfind(' ');
      if (space == std::string::npos || !is_number(stack.substr(space + 1))) return false;
      stack.resize(space);
    }
    std::ranges::replace(stack, ';', '\0');
    if (stack < previous) return false;
    previous = std::move(stack);
  }
  return true;
}

}  // namespace profgrind
