#include "pgconvert/writers/page_data.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/byte_writer.h"
#include "base/text.h"
#include "model/short_name.h"
#include "model/stack_interner.h"
#include "pgconvert/analysis/preorder.h"
#include "pgconvert/analysis/source_text.h"
#include "pgconvert/writers/page_samples.h"

namespace profgrind {
namespace {

using nlohmann::json;

json quality_figures(const Report& report) {
  const Profile& profile = report.profile;
  const SampleCounts& counts = report.header.counts;
  json figures = json::array();
  const auto add = [&](bool is_known, std::string_view label, const std::string& text, bool is_bad = false) {
    if (is_known) figures.push_back({{"label", label}, {"text", text}, {"isBad", is_bad}});
  };
  const bool is_recording = !profile.info.events.empty();
  const std::string rate =
      profile.info.frequency == 0 ? "" : fmt::format(" at {} Hz", format_count(profile.info.frequency));
  add(is_recording, "event", profile.info.event_names() + rate);
  add(profile.stats.duration != 0, "duration", format_duration(profile.stats.duration));
  add((is_recording && counts.recorded() != 0) || counts.truncated() != 0, "whole stacks",
      format_share(counts.whole(), counts.recorded()),
      counts.whole() < counts.recorded() - counts.recorded() / 10);
  add(counts.truncated() != 0, "truncated", format_count(counts.truncated()));
  add(counts.unmapped() != 0, "unmapped", format_count(counts.unmapped()));
  add(is_recording || profile.stats.lost_samples != 0, "lost", format_count(profile.stats.lost_samples),
      profile.stats.lost_samples != 0);
  add(profile.stats.throttles != 0, "throttled", format_count(profile.stats.throttles, "time"), true);
  add(profile.info.format != FileFormat::pgdata, "format", std::string(name_of(profile.info.format)));
  add(report.header.filters.has_value(), "filters", report.header.filters.value_or(""));
  return figures;
}

void add_sources(const Report& report, json& files, json& functions) {
  SourceText sources(report);
  std::set<SourceFileId> embedded;
  size_t function_count = 0;
  for (const auto& [id, by_file] : find_hit_lines(report)) {
    const Function& function = report.profile.functions[id];
    bool has_text = false;
    for (const auto& [file_id, hits] : by_file) {
      json& entry = files[index_of(file_id)];
      if (!report.settings.embeds_source) {
        entry["remark"] = "left out by --no-source";
        continue;
      }
      const SourceText::File& file = sources.file(file_id, function.module);
      entry["remark"] = file.note;
      if (!file.is_read()) continue;
      const std::vector<uint32_t> lines = sources.excerpt(function, file_id, hits);
      for (const uint32_t line : lines) {
        if (line <= file.lines.size()) entry["lines"][std::to_string(line)] = file.lines[line - 1];
      }
      functions[index_of(id)][4][std::to_string(index_of(file_id))] = lines;
      embedded.insert(file_id);
      has_text = true;
    }
    function_count += has_text ? 1 : 0;
  }
  if (function_count == 0) return;
  report.console.note(fmt::format("the page holds the source of {} from {}; --no-source leaves it out",
                                  format_count(function_count, "function"),
                                  format_count(embedded.size(), "file")));
}

// Returns the warnings that the page shows. Warnings can name threads and files, so the page of a filtered
// profile only says how many there were.
std::vector<std::string> explanations(const Report& report) {
  const Profile& profile = report.profile;
  const bool is_whole = !report.header.filters && !report.header.is_selection;
  const std::set<std::string> warnings = report.console.warnings();
  std::vector<std::string> lines;
  if (is_whole) {
    std::ranges::transform(warnings, std::back_inserter(lines), printable);
    return lines;
  }
  if (profile.rows.empty()) lines.emplace_back("no samples are left");
  if (!warnings.empty()) {
    lines.push_back(
        fmt::format("pgconvert printed {}, left out here since warnings can name what was filtered out",
                    format_count(warnings.size(), "warning")));
  }
  return lines;
}

// Returns the margins of error of a comparison, or null. They are rounded down to two decimals. Costs are
// whole numbers, so this does not alter which changes count as noise.
json margins_of(const Report& report, size_t value) {
  if (!report.header.base_title) return nullptr;
  const Changes changes(report.profile, report.tree(), report.header.runs, value);
  if (!changes.total.margin) return nullptr;
  const auto margin_of = [](const Change& change) {
    return std::floor(100 * std::min(change.margin.value_or(0), 9e18)) / 100;
  };
  json margins{{"total", margin_of(changes.total)}};
  for (const FunctionId id : changes.self.ids()) {
    margins["self"].push_back(margin_of(changes.self[id]));
    margins["inclusive"].push_back(margin_of(changes.inclusive[id]));
  }
  return margins;
}

void add_tracks(const Profile& profile, const Tracks& tracks, json& description) {
  const TimeRange range = profile.timeline ? profile.timeline->range : TimeRange();
  const auto with_lifetime = [&](json entry, const Lifetime& lifetime) {
    entry["start"] = std::clamp(lifetime.start, range.start, range.end);
    entry["end"] = std::clamp(lifetime.end.value_or(range.end), range.start, range.end);
    return entry;
  };
  json& processes = description["processes"] = json::array();
  for (const ProcessTrack& track : tracks.processes) {
    const Process& process = profile.processes[track.row];
    processes.push_back(
        with_lifetime({{"name", printable(process.name)},
                       {"pid", process.pid},
                       {"command", command_of(process)},
                       {"exitStatus", process.exit_status ? json(*process.exit_status) : json()}},
                      track.lifetime));
  }
  json& threads = description["threads"] = json::array();
  for (const Track& track : tracks.threads) {
    threads.push_back(with_lifetime(
        {{"label", label_of(profile, track)}, {"process", index_of(track.process)}}, track.lifetime));
  }
  description["timeline"] = nullptr;
  if (!profile.timeline) return;
  description["timeline"] = {{"start", range.start},
                             {"end", range.end},
                             {"interval", sampling_interval(profile.info)},
                             {"hasCpuTime", profile.info.find_event(ValueRole::cpu_time).has_value()}};
}

// The page shows no instructions. So all frames on one source line are one "place", and their nodes are
// merged.
enum class PlaceId : uint32_t {};
enum class PageNodeId : uint32_t {};
struct PageNode {
  PageNodeId parent;
  PlaceId place;
};

Table<FrameId, PlaceId> encode_places(const Profile& profile, ByteWriter& out) {
  FlatMap<std::tuple<FunctionId, SourceFileId, uint32_t>, PlaceId> ids;
  Table<FrameId, PlaceId> places;
  ByteWriter rows;
  for (const Frame& frame : profile.frames) {
    places.add(find_or_make(ids, {frame.function, frame.file, frame.line}, [&] {
      for (const uint32_t number : {index_of(frame.function), index_of(frame.file) + 1, frame.line}) {
        rows.varint(number);
      }
      return PlaceId{static_cast<uint32_t>(ids.size())};
    }));
  }
  out.varint(ids.size());
  out.bytes(rows.written());
  return places;
}

// Writes the nodes in preorder, and returns the number of each stack's node.
Table<StackId, uint32_t> encode_nodes(const Report& report, const Table<FrameId, PlaceId>& places,
                                      ByteWriter& out) {
  const FrameTree& tree = report.tree();
  Table<PageNodeId, PageNode> nodes;
  const PageNodeId root = nodes.add({no_id<PageNodeId>, {}});
  TreeInterner<PageNodeId, PageNode, &PageNode::place> interner(nodes);
  Table<NodeId, PageNodeId> merged(tree.nodes.size(), root);
  for (const NodeId id : tree.nodes.ids()) {
    const FrameTree::Node& node = tree.nodes[id];
    merged[id] =
        interner.push(node.parent == no_id<NodeId> ? root : merged[node.parent], places[node.frame()]);
  }
  Table<PageNodeId, uint32_t> numbers(nodes.size());
  std::vector<PageNodeId> order(nodes.size());
  Preorder(
      Table<PageNodeId, uint32_t>(nodes.size(), 1), [&](PageNodeId id) { return nodes[id].parent; },
      [](PageNodeId) { return 1U; })
      .assign([&](PageNodeId id, uint32_t number, uint32_t) { order[numbers[id] = number] = id; });
  out.varint(nodes.size());
  for (const PageNodeId id : std::span(order).subspan(1)) {
    out.varint(numbers[id] - numbers[nodes[id].parent]);
    out.varint(index_of(nodes[id].place));
  }
  Table<StackId, uint32_t> of_stack;
  for (const NodeId node : tree.node_of) of_stack.add(node == no_id<NodeId> ? 0 : numbers[merged[node]]);
  return of_stack;
}

}  // namespace

std::string describe_for_page(const Report& report) {
  const Profile& profile = report.profile;
  json values = json::array();
  for (const ValueType& type : profile.value_types) {
    values.push_back({{"name", printable(type.name)},
                      {"unit", printable(type.unit)},
                      {"reference", report.header.reference[values.size()]},
                      {"margins", margins_of(report, values.size())}});
  }
  json objects = json::array();
  for (const Module& module : profile.code.modules) objects.push_back(printable(module.path));
  json functions = json::array();
  json pseudo_functions = json::array();
  for (const FunctionId id : profile.functions.ids()) {
    const Function& function = profile.functions[id];
    if (function.pseudo != PseudoFrame::none || function.is_placeholder) {
      pseudo_functions.push_back(index_of(id));
    }
    const std::string& name = report.names[id];
    const std::string brief = name.find_first_of("(<") == std::string::npos ? name : shorten(name);
    const std::string plain = printable(function.name);
    const std::string suffix = name.starts_with(plain) ? name.substr(plain.size()) : "";
    functions.push_back({name, index_of(function.module), brief == name ? "" : brief, suffix});
  }
  json files = json::array();
  for (const SourceFile& file : profile.source_files) files.push_back({{"path", printable(file.path)}});
  add_sources(report, files, functions);

  json description{{"title", printable(report.header.title)},
                   {"baseTitle", printable(report.header.base_title.value_or(""))},
                   {"figures", quality_figures(report)},
                   {"value", report.settings.value}};
  description["values"] = std::move(values);
  const std::optional<size_t> count_value = profile.find_value(ValueRole::sample_count);
  description["countValue"] = count_value ? json(*count_value) : json(-1);
  description["isFiltered"] = report.header.unfiltered != nullptr;
  description["warnings"] = explanations(report);
  add_tracks(profile, Tracks(profile), description);
  description["objects"] = std::move(objects);
  description["functions"] = std::move(functions);
  description["pseudoFunctions"] = std::move(pseudo_functions);
  description["notes"] = report.header.notes;
  description["files"] = std::move(files);
  return description.dump(-1, ' ', false, json::error_handler_t::replace);
}

std::string encode_for_page(const Report& report) {
  ByteWriter out;
  const Table<FrameId, PlaceId> places = encode_places(report.profile, out);
  encode_page_samples(report, Tracks(report.profile), encode_nodes(report, places, out), out);
  return out.written();
}

}  // namespace profgrind
