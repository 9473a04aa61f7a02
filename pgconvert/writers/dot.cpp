// Writes a pruned call graph for Graphviz.
#include <fmt/core.h>

#include <cmath>
#include <map>

#include "base/flat_map.h"
#include "base/text.h"
#include "base/utf8.h"
#include "pgconvert/analysis/ranking.h"
#include "pgconvert/writers/output_format.h"
#include "pgconvert/writers/value_text.h"

namespace profgrind {
namespace {

constexpr size_t longest_label = 60;
constexpr size_t longest_line = 120;
constexpr std::string_view dot_signature =
    "digraph profile {\n  graph [fontname=\"sans-serif\", labelloc=t, labeljust=l, ";

struct Call {
  int64_t cost = 0;
  OncePerStack once;
  bool is_always_inlined = true;
};
using CallKey = std::tuple<FunctionId, FunctionId, bool>;  // caller, callee, and whether it is indirect
using Calls = std::map<CallKey, Call>;

// Finds the calls between the kept functions.
Calls find_calls(const Report& report, const Table<FunctionId, uint8_t>& is_kept) {
  const FrameTree& tree = report.tree();
  FlatMap<CallKey, Call> calls;
  std::vector<NodeId> path;  // the kept ancestors of the current node
  for (const NodeId id : tree.nodes.ids()) {
    const FrameTree::Node& node = tree.nodes[id];
    const FunctionId callee = tree.function_of(id);
    if (is_kept[callee] == 0) continue;
    while (!path.empty() && tree.nodes[path.back()].end <= id) path.pop_back();
    if (!path.empty() && tree.function_of(path.back()) != callee) {
      Call& call = calls[{tree.function_of(path.back()), callee, path.back() != node.parent}];
      if (call.once.is_first(id, node.end)) call.cost += tree.inclusive(id, report.settings.value);
      call.is_always_inlined &= node.is_inlined;
    }
    path.push_back(id);
  }
  return {calls.begin(), calls.end()};
}

// Prefers functions that have self cost or several costly callees to those that only call one other.
std::vector<FunctionId> choose_functions(const Report& report, double reference, size_t& candidate_count) {
  const size_t value = report.settings.value;
  std::vector<FunctionId> functions;
  Table<FunctionId, uint8_t> is_kept(report.profile.functions.size());
  candidate_count = 0;
  for (const FunctionId id : is_kept.ids()) {
    const Cost cost = report.tree().cost_of(id, value);
    const int64_t size = std::max(std::abs(cost.self), std::abs(cost.inclusive));
    candidate_count += size != 0 ? 1 : 0;
    is_kept[id] = size != 0 && static_cast<double>(size) >= report.settings.least_node_share * reference;
    if (is_kept[id] != 0) functions.push_back(id);
  }
  Table<FunctionId, int64_t> heaviest_call(is_kept.size());
  for (const auto& [key, call] : find_calls(report, is_kept)) {
    heaviest_call[std::get<0>(key)] = std::max(heaviest_call[std::get<0>(key)], std::abs(call.cost));
  }
  std::ranges::stable_sort(functions, std::greater(), [&](FunctionId id) {
    const Cost cost = report.tree().cost_of(id, value);
    const int64_t inclusive = std::abs(cost.inclusive);
    return static_cast<double>(std::abs(cost.self)) +
           static_cast<double>(std::max<int64_t>(inclusive - heaviest_call[id], 0)) / 2 +
           static_cast<double>(inclusive) / 20;
  });
  if (report.settings.top != 0 && functions.size() > report.settings.top) {
    functions.resize(report.settings.top);
  }
  return functions;
}

// Escapes text for a quoted string, in which Graphviz also expands HTML's entities.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char character : valid_utf8(text)) {
    if (character == '"' || character == '\\') result += '\\';
    result += character == '&' ? "&amp;" : std::string(1, character);
  }
  return result;
}

std::string wrapped(std::string_view name) {
  constexpr size_t width = 24;
  std::string result;
  for (size_t end = 0;
       name.size() > width + 8 && (end = name.find_first_of(":/,(", width / 2)) < name.size() - 8;) {
    end = name[end] == '(' ? end : std::min(name.find_first_not_of(":/, ", end), name.size());
    result += escaped(name.substr(0, end)) + "\\n";
    name.remove_prefix(end);
  }
  return result + escaped(name);
}

// From grey to red; to blue for a decrease.
std::string colour(double share, bool is_fill) {
  const double heat = std::sqrt(std::min(std::abs(share), 1.0));
  return fmt::format("{:.3f} {:.3f} {:.3f}", share < 0 ? 0.6 : 0.1 * (1 - heat),
                     is_fill ? 0.04 + 0.36 * heat : 0.15 + 0.85 * heat, is_fill ? 0.98 : 0.6 + 0.15 * heat);
}

}  // namespace

std::string write_dot(const Report& report) {
  const size_t value = report.settings.value;
  const double reference =
      std::max(static_cast<double>(!report.header.filters ? report.header.reference[value]
                                                          : std::abs(report.tree().total[value])),
               1.0);
  size_t candidate_count = 0;
  const std::vector<FunctionId> functions = choose_functions(report, reference, candidate_count);
  const std::vector<std::string> names = display_names(report, functions, longest_label);
  const ValueText text(report);
  const auto with_share = [&](int64_t cost) {
    return fmt::format("{} ({})", text.amount(cost), text.share(cost));
  };

  std::string out = fmt::format("{}ranksep=0.35, nodesep=0.25, label=\"", dot_signature);
  for (const std::string& line : describe_profile(report)) {
    out += fmt::format("{}{}\\l", escaped(std::string_view(line).substr(0, longest_line)),
                       line.size() > longest_line ? "..." : "");
  }
  out += fmt::format("{} of {}; a dashed call passes through others\\l \"];\n", functions.size(),
                     format_count(candidate_count, "function"));
  out +=
      "  node [shape=box, style=\"filled,rounded\", fontname=\"sans-serif\"];\n  edge "
      "[fontname=\"sans-serif\", fontsize=10];\n";

  int64_t most_self = 1;
  for (const FunctionId id : functions) {
    most_self = std::max(most_self, std::abs(report.tree().cost_of(id, value).self));
  }
  Table<FunctionId, uint8_t> is_kept(report.profile.functions.size());
  for (size_t i = 0; i < functions.size(); ++i) {
    is_kept[functions[i]] = 1;
    const Cost cost = report.tree().cost_of(functions[i], value);
    const double share = static_cast<double>(cost.inclusive) / reference;
    out += fmt::format(
        "  n{} [label=\"{}\\nself {}{}\", tooltip=\"{}\", fontsize={:.0f}, color=\"{}\", "
        "fillcolor=\"{}\"];\n",
        index_of(functions[i]), wrapped(names[i]), with_share(cost.self),
        cost.inclusive == cost.self ? "" : "\\nof " + with_share(cost.inclusive),
        escaped(report.names[functions[i]].substr(0, 2000)),
        9 + 15 * std::sqrt(static_cast<double>(std::abs(cost.self)) / static_cast<double>(most_self)),
        colour(share, false), colour(share, true));
  }

  // Cheap calls are left out, but each function keeps its heaviest caller.
  const Calls calls = find_calls(report, is_kept);
  Table<FunctionId, int64_t> heaviest(is_kept.size());
  for (const auto& [key, call] : calls) {
    heaviest[std::get<1>(key)] = std::max(heaviest[std::get<1>(key)], std::abs(call.cost));
  }
  for (const auto& [key, call] : calls) {
    const auto [caller, callee, is_indirect] = key;
    const double share = static_cast<double>(call.cost) / reference;
    if (call.cost == 0 ||
        (std::abs(share) < report.settings.least_edge_share && std::abs(call.cost) < heaviest[callee])) {
      continue;
    }
    const double size = std::min(std::abs(share), 1.0);
    out += fmt::format("  n{} -> n{} [label=\" {}{}\", penwidth={:.1f}, weight={:.0f}, color=\"{}\"{}];\n",
                       index_of(caller), index_of(callee), text.amount(call.cost),
                       call.is_always_inlined && !is_indirect ? "\\n (inlined)" : "", 1 + 5 * size,
                       1 + 100 * size, colour(share, false), is_indirect ? ", style=dashed" : "");
  }
  return out + "}\n";
}

bool is_dot_output(const ExistingFile& file) {
  return file.head.starts_with(dot_signature);
}

}  // namespace profgrind
