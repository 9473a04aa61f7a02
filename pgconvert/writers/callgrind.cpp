// Writes the callgrind format, for KCachegrind and callgrind_annotate.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <set>

#include "base/text.h"
#include "cli/command_line.h"
#include "pgconvert/analysis/call_graph.h"
#include "pgconvert/writers/output_format.h"

namespace profgrind {
namespace {

using Role = CallGraph::Vertex::Role;

constexpr size_t most_callgrind_events = 200;
constexpr std::string_view callgrind_signature = "# callgrind format\nversion: 1\ncreator: profgrind ";

void append_number(std::string& out, uint64_t number, int base = 10) {
  std::array<char, 20> digits;
  out.append(
      digits.data(),
      static_cast<size_t>(std::to_chars(digits.begin(), digits.end(), number, base).ptr - digits.data()));
}

// Appends the suffix for the part of a comparison, as in cpu_before.
std::string with_part(std::string name, const ValueType& type) {
  constexpr std::array suffixes{"", "_increase", "_after", "_before"};
  return name.append(suffixes.at(static_cast<size_t>(type.part)));
}

std::string event_name(const ValueType& type) {
  std::string name = with_part(type.role == ValueRole::sample_count ? "Samples" : type.name, type);
  std::ranges::replace_if(
      name, [](unsigned char character) { return std::isalnum(character) == 0; }, '_');
  return name.empty() || std::isalpha(static_cast<unsigned char>(name.front())) == 0 ? "value" + name : name;
}

std::string event_description(const ValueType& type) {
  std::string name = printable(type.name);
  for (const auto& [role, label] : {std::pair{ValueRole::cpu_time, "CPU time"},
                                    {ValueRole::wait_time, "Waiting time"},
                                    {ValueRole::wall_time, "Wall time"},
                                    {ValueRole::sample_count, "Samples"}}) {
    if (type.role == role) name = label;
  }
  name = with_part(name == "cycles" ? "CPU cycles" : name, type);
  std::ranges::replace(name, '_', ' ');
  if (type.unit.empty() || type.unit == "count") return name.empty() ? "value" : name;
  return fmt::format("{} ({})", name, type.unit == "nanoseconds" ? "ns" : printable(type.unit));
}

// Name compression: `(7) name` the first time, `(7)` after that. Numbers are dense, as KCachegrind wants.
class NameNumbers {
 public:
  explicit NameNumbers(size_t count) : numbers_(count + 1) {}

  // The index of no_id wraps around to the first slot.
  template <class Id, class GetName>
  void write(std::string& out, std::string_view key, Id id, GetName name) {
    uint32_t& number = numbers_[index_of(id) + 1];
    const bool is_new = number == 0;
    if (is_new) number = ++count_;
    append_number(out.append(key).append("=("), number);
    out.push_back(')');
    if (is_new) out.append(" ").append(name());
    out.push_back('\n');
  }

 private:
  std::vector<uint32_t> numbers_;
  uint32_t count_ = 0;
};

class CallgrindWriter {
 public:
  explicit CallgrindWriter(const Report& report)
      : report_(report),
        profile_(report.profile),
        graph_(profile_, report.tree(), !report.settings.is_flat, report.settings.value),
        objects_(profile_.code.modules.size()),
        files_(profile_.source_files.size()),
        functions_(graph_.vertices.size()),
        events_{report.settings.value} {
    for (size_t i = 0; i < profile_.value_types.size(); ++i) {
      if (i != report.settings.value && events_.size() < most_callgrind_events) events_.push_back(i);
    }
    if (events_.size() < profile_.value_types.size()) {
      report.console.warn(fmt::format("KCachegrind reads at most {} values; choose another with --value",
                                      most_callgrind_events));
    }
    root_.module = no_id<ModuleId>;
  }

  std::string write() {
    out_.reserve(96 * graph_.entries.size());
    write_header();
    VertexId vertex = no_id<VertexId>;
    for (const CallGraph::Entry& entry : graph_.entries) {
      if (std::exchange(vertex, entry.vertex) != entry.vertex) start_function(vertex);
      write_entry(entry);
    }
    out_ += "\ntotals:";
    write_costs(report_.tree().total);
    return std::move(out_);
  }

 private:
  void write_header() {
    const RecordingInfo& recording = profile_.info;
    out_ += fmt::format("{}{}\n", callgrind_signature, version);
    if (recording.pid != 0) out_ += fmt::format("pid: {}\n", recording.pid);
    const ReportHeader& header = report_.header;
    out_ += fmt::format("cmd: {}\n", printable(header.title));
    if (header.base_title) out_ += fmt::format("desc: Before: {}\n", printable(*header.base_title));
    if (header.filters) {
      out_ += fmt::format("desc: Filters: {}\n", printable(*header.filters));
    }
    if (recording.frequency != 0) {
      out_ += fmt::format("desc: Sampled: {} at {} Hz\n", printable(recording.event_names()),
                          recording.frequency);
    }
    for (const std::string& note : header.notes) out_ += fmt::format("desc: Note: {}\n", printable(note));
    out_ += report_.settings.instructions ? "positions: instr line\n" : "positions: line\n";
    std::string names;
    std::set<std::string> taken;
    for (const size_t event : events_) {
      const ValueType& type = profile_.value_types[event];
      std::string name = event_name(type);
      while (!taken.insert(name).second) name += '_';
      out_ += fmt::format("event: {} : {}\n", name, event_description(type));
      names += " " + name;
    }
    out_ += "events:" + names + "\nsummary:";
    write_costs(report_.tree().total);
  }

  const Function& function_of(VertexId vertex) const {
    const FunctionId function = graph_.vertices[vertex].function;
    return function == no_id<FunctionId> ? root_ : profile_.functions[function];
  }

  std::string name_of(VertexId id) const {
    const CallGraph::Vertex& vertex = graph_.vertices[id];
    if (vertex.role == Role::root) return "[all]";
    const std::string& name = report_.names[vertex.function];
    if (vertex.role == Role::recursion) return name + "'2";
    if (vertex.role == Role::callee) return name + "'callee";
    if (vertex.role == Role::caller) return fmt::format("{}'caller{}", name, vertex.number);
    const std::string_view suffix = std::string_view(name).substr(std::min(name.rfind('\''), name.size()));
    const bool looks_like_stand_in = name == "[all]" || suffix == "'2" || suffix.starts_with("'calle");
    return looks_like_stand_in ? name + " [function]" : name;
  }

  void write_file(std::string_view key, SourceFileId file) {
    files_.write(out_, key, file, [&] {
      return file == no_id<SourceFileId> ? "???" : printable(profile_.source_files[file].path);
    });
  }

  // KCachegrind binds a function to the object and file that were named last, so all three are always
  // written.
  void write_function(VertexId vertex, bool is_callee) {
    const Function& function = function_of(vertex);
    const bool has_object =
        function.module != no_id<ModuleId> && !profile_.code.modules[function.module].path.empty();
    objects_.write(out_, is_callee ? "cob" : "ob", has_object ? function.module : no_id<ModuleId>, [&] {
      return has_object ? printable(profile_.code.modules[function.module].path) : "???";
    });
    write_file(is_callee ? "cfi" : "fl", function.file);
    functions_.write(out_, is_callee ? "cfn" : "fn", vertex, [&] { return name_of(vertex); });
  }

  void start_function(VertexId vertex) {
    out_ += '\n';
    write_function(vertex, false);
    current_file_ = function_of(vertex).file;
    listed_line_ = 0;
  }

  void write_entry(const CallGraph::Entry& entry) {
    const Frame frame = entry.frame == no_id<FrameId> ? Frame() : profile_.frames[entry.frame];
    const Function& function = function_of(entry.vertex);
    const SourceFileId file =
        frame.file == no_id<SourceFileId> || frame.line == 0 ? function.file : frame.file;
    if (std::exchange(current_file_, file) != file) {
      write_file("fi", file);
      listed_line_ = 0;
    }
    // callgrind_annotate shows only what is near a line with a self cost, and warns of a file without one.
    const uint32_t line = frame.line != 0 ? frame.line : function.line;
    const bool lists_line = entry.callee == no_id<VertexId> && frame.line != 0;
    if (line != 0 && std::exchange(listed_line_, line) != line && !lists_line) {
      write_position(frame.instruction, line);
      write_costs(no_costs_);
    }

    const Costs costs = graph_.costs[entry.cost];
    if (entry.callee != no_id<VertexId>) {
      write_function(entry.callee, true);
      out_ += "calls=";
      append_number(out_, static_cast<uint64_t>(sample_count(costs)));
      out_ += ' ';
      write_position(function_of(entry.callee).entry, function_of(entry.callee).line);
      out_ += '\n';
    }
    write_position(frame.instruction, frame.line);
    write_costs(costs);
  }

  void write_position(ElfAddress instruction, uint32_t line) {
    if (report_.settings.instructions) {
      append_number(out_.append("0x"), instruction.value, 16);
      out_ += ' ';
    }
    append_number(out_, line);
  }

  void write_costs(Costs costs) {
    for (const size_t event : events_) {
      out_ += ' ';
      append_number(out_, static_cast<uint64_t>(costs[event]));
    }
    out_ += '\n';
  }

  const Report& report_;
  const Profile& profile_;
  CallGraph graph_;
  Function root_;
  NameNumbers objects_;
  NameNumbers files_;
  NameNumbers functions_;
  std::vector<size_t> events_;
  std::vector<int64_t> no_costs_ = std::vector<int64_t>(profile_.value_types.size());
  SourceFileId current_file_{};
  uint32_t listed_line_ = 0;
  std::string out_;
};

}  // namespace

std::string write_callgrind(const Report& report) {
  return CallgrindWriter(report).write();
}

bool is_callgrind_output(const ExistingFile& file) {
  return file.head.starts_with(callgrind_signature);
}

}  // namespace profgrind
