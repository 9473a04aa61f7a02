#include "pgconvert/terminal/pane.h"

#include <cstring>

#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "pgconvert/writers/value_text.h"

namespace profgrind {
namespace {

constexpr std::string_view help_text = R"(Up Down j k     move by a line
PgUp PgDn b Space  move by a page; Ctrl-U and Ctrl-D by half a page
Home End g G    go to the first or last line
[ ]             scroll sideways
Enter Right     callers and callees; in a tree, open the branch
Left Esc        go back; in a tree, Left first closes the branch
c               callers and callees, from any view
a               annotated source
d               annotated instructions
T               the call tree
i               the inverted tree, from the leaves
+ e E           open or close a branch; E opens all of it, down to 2%
F               the function table
s               sort the table by self or inclusive cost
/ n N           search; next and previous match
f               focus: keep only the stacks with this function
x               hide this function, and charge it to its callers
t               choose a thread
v               choose a value; Tab takes the next one
u               undo the last focus, hide, thread or value
? h F1          this help
q               quit)";

std::vector<TextLine> help_lines(const Report& report) {
  std::vector<TextLine> lines{{"", "Keys", Emphasis::heading}};
  for (std::string_view rest = help_text; !rest.empty();) {
    const std::string_view line = take_until(rest, '\n');
    const size_t gap = line.find("  ");
    lines.push_back({fmt::format("{:<19}", line.substr(0, gap)), std::string(trim(line.substr(gap)))});
  }
  lines.emplace_back();
  for (std::string& line : describe_profile(report)) lines.push_back({.label = std::move(line)});
  return lines;
}

std::vector<TextLine> thread_lines(Exploration& exploration) {
  const ValueText text(exploration.report());
  std::vector<TextLine> lines{{text.cell("cost", "%"), "thread", Emphasis::heading}, {}};
  int64_t total = 0;
  for (const auto& [thread, cost] : exploration.thread_costs()) {
    lines.push_back({text.cell(cost), exploration.name_of(thread), text.emphasis(cost)});
    total += cost;
  }
  lines[1] = {text.cell(total), "all threads"};
  return lines;
}

std::vector<TextLine> value_lines(const Profile& profile) {
  std::vector<TextLine> lines{{"", "value", Emphasis::heading}};
  for (const ValueType& type : profile.value_types) {
    lines.push_back({.label = printable(fmt::format("{} ({})", type.name, type.unit))});
  }
  return lines;
}

std::unique_ptr<Listing> make_listing(const Pane& pane, Exploration& exploration) {
  const Report& report = exploration.report();
  const std::span<const FunctionId> functions(&pane.function, 1);
  if (pane.function != no_id<FunctionId> && report.names[pane.function].empty()) {
    return make_text_listing({{.label = "The filters leave nothing of this function; u undoes them."}});
  }
  switch (pane.kind) {
    case Pane::Kind::table:
      return make_table_listing(report);
    case Pane::Kind::tree:
    case Pane::Kind::inverted_tree:
      return make_tree_listing(report, pane.kind == Pane::Kind::inverted_tree);
    case Pane::Kind::callers:
      return make_text_listing(caller_lines(report, functions));
    case Pane::Kind::source:
      return make_text_listing(source_lines(exploration.code_report(), functions));
    case Pane::Kind::instructions:
      return make_text_listing(instruction_lines(exploration.code_report(), functions));
    case Pane::Kind::threads:
      return make_text_listing(thread_lines(exploration));
    case Pane::Kind::values:
      return make_text_listing(value_lines(report.profile));
    default:
      return make_text_listing(help_lines(report));
  }
}

size_t hottest_line(const Listing& listing) {
  std::pair<int64_t, size_t> hottest{0, 0};
  for (size_t index = 0; index < listing.size(); ++index) {
    const int64_t cost = std::abs(listing.line(index).cost);
    if (cost > hottest.first) hottest = {cost, index};
  }
  return hottest.second;
}

}  // namespace

FunctionId Pane::selected() const {
  const FunctionId at_cursor = cursor < listing->size() ? listing->function_at(cursor) : no_id<FunctionId>;
  return at_cursor != no_id<FunctionId> ? at_cursor : function;
}

void Pane::invalidate() {
  if (listing) last_selected = selected();
  listing.reset();
}

void Pane::fill(Exploration& exploration) {
  try {
    listing = make_listing(*this, exploration);
  } catch (const Error& error) {
    listing = make_text_listing({{.label = printable(error.what())}});
  }
  if (kind == Kind::source || kind == Kind::instructions) cursor = hottest_line(*listing);
  if (kind == Kind::values) cursor = exploration.choices().value;
  for (size_t index = 0; last_selected && *last_selected != no_id<FunctionId> && index < listing->size();
       ++index) {
    if (listing->function_at(index) != last_selected) continue;
    cursor = index;
    break;
  }
}

bool Pane::search(const std::string& text, const FunctionNames& names, bool is_forward,
                  bool includes_cursor) {
  const size_t size = listing->size();
  const auto move_to_match = [&](auto matches) {
    for (size_t step = includes_cursor ? 0 : 1; size != 0 && step <= size; ++step) {
      const size_t index = (is_forward ? cursor + step : cursor + size - step) % size;
      const FunctionId named = listing->function_at(index);
      if (!(named != no_id<FunctionId> ? matches(names[named]) : matches(listing->line(index).label))) {
        continue;
      }
      cursor = index;
      return true;
    }
    return false;
  };
  const bool ignores_case =
      std::ranges::none_of(text, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
  if (move_to_match([&](const std::string& label) {
        return ignores_case ? strcasestr(label.c_str(), text.c_str()) != nullptr
                            : label.find(text) != std::string::npos;
      })) {
    return true;
  }
  const Pattern pattern((ignores_case ? "(?i)" : "") + text);
  return move_to_match([&](const std::string& label) { return pattern.is_found_in(label); });
}

}  // namespace profgrind
