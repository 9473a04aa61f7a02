#include "pgconvert/writers/page_data.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/byte_writer.h"
#include "base/file.h"
#include "base/text.h"
#include "model/short_name.h"
#include "model/stack_interner.h"
#include "pgconvert/analysis/source_text.h"

namespace profgrind {
namespace {

using nlohmann::json;

json quality_figures(const Report& report) {
  const Profile& profile = report.profile;
  const SampleCounts& counts = report.background.counts;
  json figures = json::array();
  const auto add = [&](bool is_known, std::string_view label, const std::string& text, bool is_bad = false) {
    if (is_known) figures.push_back({{"label", label}, {"text", text}, {"isBad", is_bad}});
  };
  const bool is_recording = !profile.info.events.empty();
  const std::string rate =
      profile.info.frequency == 0 ? "" : fmt::format(" at {} Hz", format_count(profile.info.frequency));
  add(profile.find_value("samples").has_value(), "samples", format_count(counts.recorded()));
  add(is_recording, "event", profile.info.event_names() + rate);
  add(profile.stats.duration != 0, "duration", format_duration(profile.stats.duration));
  add(is_recording || counts.truncated() != 0, "whole stacks",
      format_share(counts.whole(), counts.recorded()),
      counts.whole() < counts.recorded() - counts.recorded() / 10);
  add(counts.truncated() != 0, "truncated", format_count(counts.truncated()));
  add(counts.unmapped() != 0, "unmapped", format_count(counts.unmapped()));
  add(is_recording || profile.stats.lost_samples != 0, "lost", format_count(profile.stats.lost_samples),
      profile.stats.lost_samples != 0);
  add(profile.stats.throttles != 0, "throttled", format_count(profile.stats.throttles, "time"), true);
  add(profile.info.format != FileFormat::pgdata, "format", std::string(name_of(profile.info.format)));
  add(!report.background.filters.empty(), "filters", report.background.filters);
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
      entry["path"] = printable(report.profile.source_files[file_id].path);
      if (!report.settings.embeds_source) {
        entry["remark"] = "left out, by --no-source";
        continue;
      }
      const SourceText::File& file = sources.file(file_id, function.module);
      entry["remark"] = file.remark;
      if (!file.is_read()) continue;
      const std::vector<uint32_t> lines = sources.excerpt(function, file_id, hits);
      for (const uint32_t line : lines) {
        if (line <= file.lines.size()) entry["lines"][std::to_string(line)] = file.lines[line - 1];
      }
      functions[index_of(id)][3][std::to_string(index_of(file_id))] = lines;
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

std::string thread_name(const Process& process, const Thread& thread) {
  std::string name = process.name == thread.name || process.name.empty()
                         ? thread.name
                         : fmt::format("{} / {}", process.name, thread.name);
  if (thread.tid != 0) name += fmt::format(" ({})", thread.tid);
  return name.empty() ? "unknown" : printable(trim(name));
}

// The page knows no instructions, so frames on one line are one place, and their nodes one node.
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
      for (const uint32_t number :
           {index_of(frame.function), frame.line == 0 ? 0 : index_of(frame.file) + 1, frame.line}) {
        rows.varint(number);
      }
      return PlaceId{static_cast<uint32_t>(ids.size())};
    }));
  }
  out.varint(ids.size());
  out.bytes(rows.written());
  return places;
}

// Gives the number of each stack's node.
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
  // A node's subtree follows it directly.
  Table<PageNodeId, uint32_t> sizes(nodes.size(), 1);
  for (uint32_t i = nodes.size(); i-- > 1;) sizes[nodes[PageNodeId{i}].parent] += sizes[PageNodeId{i}];
  Table<PageNodeId, uint32_t> numbers(nodes.size());
  Table<PageNodeId, uint32_t> taken(nodes.size(), 1);
  std::vector<PageNodeId> order(nodes.size());
  for (const PageNodeId id : nodes.ids()) {
    if (id == root) continue;
    const PageNodeId parent = nodes[id].parent;
    numbers[id] = numbers[parent] + std::exchange(taken[parent], taken[parent] + sizes[id]);
    order[numbers[id]] = id;
  }
  out.varint(nodes.size());
  for (const PageNodeId id : std::span(order).subspan(1)) {
    out.varint(numbers[id] - numbers[nodes[id].parent]);
    out.varint(index_of(nodes[id].place));
  }
  Table<StackId, uint32_t> of_stack;
  for (const NodeId node : tree.node_of) of_stack.add(node == no_id<NodeId> ? 0 : numbers[merged[node]]);
  return of_stack;
}

void encode_samples(const Profile& profile, const Table<StackId, uint32_t>& nodes, ByteWriter& out) {
  enum class RowId : uint32_t {};
  using Key = std::tuple<uint32_t, ThreadId, bool>;
  FlatMap<Key, RowId> ids;
  CostTable<RowId> sums(profile.value_types.size(), 0);
  for (size_t i = 0; i < profile.rows.size(); ++i) {
    const Row& sample = profile.rows[i];
    const RowId row = find_or_make(ids, {nodes[sample.stack], sample.thread, sample.is_base}, [&] {
      sums.resize(ids.size() + 1);
      return RowId{static_cast<uint32_t>(ids.size())};
    });
    sums.add(row, profile.values_of(i));
  }
  std::vector<std::pair<Key, RowId>> rows(ids.begin(), ids.end());
  std::ranges::sort(rows);
  out.varint(rows.size());
  uint32_t previous = 0;
  for (const auto& [key, row] : rows) {
    const auto [node, thread, is_base] = key;
    out.varint(node - std::exchange(previous, node));
    out.varint(index_of(thread));
    for (const int64_t value : sums[row]) {
      out.varint(static_cast<uint64_t>(std::abs(value)) << 1 | (value < 0 ? 1 : 0));
    }
  }
}

}  // namespace

std::string describe_for_page(const Report& report) {
  const Profile& profile = report.profile;
  json values = json::array();
  for (const ValueType& type : profile.value_types) {
    values.push_back({{"name", printable(type.name)},
                      {"unit", printable(type.unit)},
                      {"reference", report.background.reference[values.size()]}});
  }
  json threads = json::array();
  for (const Thread& thread : profile.threads)
    threads.push_back(thread_name(profile.processes[thread.process], thread));
  json objects = json::array();
  for (const Module& module : profile.code.modules) objects.push_back(printable(base_name(module.path)));
  json functions = json::array();
  for (const FunctionId id : profile.functions.ids()) {
    const std::string& name = report.names[id];
    const std::string brief = name.find_first_of("(<") == std::string::npos ? name : shorten(name);
    functions.push_back({name, index_of(profile.functions[id].module), brief == name ? "" : brief});
  }
  json files(profile.source_files.size(), nullptr);
  add_sources(report, files, functions);

  json description{{"title", printable(report.background.title)},
                   {"baseTitle", printable(report.background.base_title.value_or(""))},
                   {"figures", quality_figures(report)},
                   {"value", report.settings.value}};
  description["values"] = std::move(values);
  description["threads"] = std::move(threads);
  description["objects"] = std::move(objects);
  description["functions"] = std::move(functions);
  description["files"] = std::move(files);
  return description.dump(-1, ' ', false, json::error_handler_t::replace);
}

std::string encode_for_page(const Report& report) {
  ByteWriter out;
  const Table<FrameId, PlaceId> places = encode_places(report.profile, out);
  encode_samples(report.profile, encode_nodes(report, places, out), out);
  return out.written();
}

}  // namespace profgrind
