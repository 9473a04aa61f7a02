// Writes the source of chosen functions, with the cost of each line.
#include <fmt/core.h>

#include "base/flat_map.h"
#include "base/text.h"
#include "pgconvert/analysis/ranking.h"
#include "pgconvert/analysis/source_text.h"
#include "pgconvert/writers/output_format.h"
#include "pgconvert/writers/value_text.h"

namespace profgrind {
namespace {

enum class LineId : uint32_t {};

class LineCosts {
 public:
  explicit LineCosts(const Report& report) {
    Table<FrameId, LineId> line_of;
    for (const Frame& frame : report.profile.frames) {
      const bool is_known = frame.line != 0 && frame.file != no_id<SourceFileId>;
      const auto key = is_known ? std::tuple(frame.function, frame.file, frame.line)
                                : std::tuple(frame.function, no_id<SourceFileId>, 0U);
      line_of.add(find_or_make(ids_, key, [&] { return LineId{static_cast<uint32_t>(ids_.size())}; }));
    }
    costs_ = report.tree().costs_by(line_of, ids_.size(), report.settings.value);
  }

  Cost at(FunctionId function, SourceFileId file, uint32_t line) const {
    const auto found = ids_.find({function, file, line});
    return found == ids_.end() ? Cost() : costs_[found->second];
  }

 private:
  FlatMap<std::tuple<FunctionId, SourceFileId, uint32_t>, LineId> ids_;
  Table<LineId, Cost> costs_;
};

}  // namespace

std::vector<TextLine> source_lines(const Report& report, std::span<const FunctionId> functions) {
  const ValueText text = ValueText::for_code(report);
  const LineCosts costs(report);
  HitLines hits = find_hit_lines(report);
  SourceText sources(report);
  std::vector<TextLine> out;
  for (const FunctionId id : functions) {
    const Function& function = report.profile.functions[id];
    out.insert(out.end(),
               {{}, {text.headings().substr(0, text.headings().size() - 2), "", Emphasis::heading}});
    out.push_back(
        {text.cells(report.tree().cost_of(id, report.settings.value)), report.names[id], Emphasis::heading});
    for (const auto& [file_id, lines] : hits[id]) {
      const SourceText::File& file = sources.file(file_id, function.module);
      out.push_back(text.line({}, printable(report.profile.source_files[file_id].path) +
                                      (file.note.empty() ? "" : " (" + file.note + ")")));
      uint32_t previous = 0;
      for (const uint32_t line : sources.excerpt(function, file_id, lines)) {
        if (previous != 0 && previous + 1 != line && file.is_read()) out.push_back(text.line({}, "   ..."));
        out.push_back(
            text.line(costs.at(id, file_id, line),
                      fmt::format("{:>6}  {}", line, line <= file.lines.size() ? file.lines[line - 1] : "")));
        previous = line;
      }
    }
    if (const Cost rest = costs.at(id, no_id<SourceFileId>, 0); rest.self != 0 || rest.inclusive != 0) {
      out.push_back(text.line(rest, report.header.base_title
                                        ? "(no line is known; different builds are compared by function)"
                                        : "(no line is known)"));
    }
  }
  return out;
}

std::string write_source_listing(const Report& report) {
  return print_report(report, source_lines(report, listed_functions(report)));
}

}  // namespace profgrind
