// The table of output formats. To add one, write its file, and declare its functions and add its row here.
// Every writer gives the same bytes for the same input.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pgconvert/analysis/report.h"

namespace profgrind {

// A file that the output would replace.
struct ExistingFile {
  std::string_view head;     // its start, after undoing gzip
  bool is_whole = false;     // `head` is the whole file
  bool is_expected = false;  // the new output has the format that is being tested for
};

struct OutputFormat {
  // What the writer asks of the stages before it.
  struct Needs {
    bool threads = false;           // merging must keep the rows of different threads apart
    bool unsigned_values = false;   // a comparison must be split into "before" and "after"
    bool drop_frames_left = false;  // the format stores pprof's `drop_frames`, for its readers to apply
    bool terminal = false;          // the format is the interactive browser, and has no writer
    bool gzip = false;              // the output is compressed, so it is not for a terminal
    bool timeline = false;          // the times of samples, where the input is one recording that has them
    bool unfiltered_rows = false;   // the totals of any thread and time, as they were before filtering
  };

  std::string name;                       // as typed after -f
  std::vector<std::string> endings = {};  // the file extensions that choose this format
  std::vector<std::string> options = {};  // its own options; each implies the first format that has it
  std::string view_option = {};           // the option that chooses this row among those with the same name
  size_t default_top = 0;                 // 0 if --top does not apply
  bool can_be_inverted = false;           // --inverted applies
  Needs needs = {};
  bool (*is_earlier_output)(const ExistingFile&);  // also true for what older releases wrote
  std::string (*write)(const Report&);
};

std::string write_callgrind(const Report& report);
std::string write_pprof(const Report& report);
std::string write_folded(const Report& report);
std::string write_table(const Report& report);
std::string write_source_listing(const Report& report);
std::string write_disassembly(const Report& report);
std::string write_callers(const Report& report);
std::string write_tree(const Report& report);
std::string write_waits(const Report& report);
std::string write_json(const Report& report);
std::string write_dot(const Report& report);
std::string write_page(const Report& report);
std::string write_svg(const Report& report);
std::string write_firefox(const Report& report);

bool is_callgrind_output(const ExistingFile& file);
bool is_pprof_output(const ExistingFile& file);
bool is_folded_output(const ExistingFile& file);
bool is_text_output(const ExistingFile& file);
bool is_json_output(const ExistingFile& file);
bool is_dot_output(const ExistingFile& file);
bool is_page_output(const ExistingFile& file);
bool is_svg_output(const ExistingFile& file);
bool is_firefox_output(const ExistingFile& file);

// The first row is the default.
inline const std::vector<OutputFormat>& output_formats() {
  static const std::vector<OutputFormat> formats{
      {.name = "callgrind",
       .endings = {".grind", ".callgrind"},
       .needs = {.unsigned_values = true},
       .is_earlier_output = is_callgrind_output,
       .write = write_callgrind},
      {.name = "pprof",
       .endings = {".pb.gz", ".pb", ".pprof", ".pprof.gz"},
       .needs = {.threads = true, .drop_frames_left = true, .gzip = true},
       .is_earlier_output = is_pprof_output,
       .write = write_pprof},
      {.name = "folded",
       .endings = {".folded", ".collapsed"},
       .options = {"all-values"},
       .can_be_inverted = true,
       .is_earlier_output = is_folded_output,
       .write = write_folded},
      {.name = "text",
       .endings = {".txt"},
       .options = {"cum"},
       .default_top = 30,
       .is_earlier_output = is_text_output,
       .write = write_table},
      {.name = "text",
       .options = {"list"},
       .view_option = "list",
       .is_earlier_output = is_text_output,
       .write = write_source_listing},
      {.name = "text",
       .options = {"disasm"},
       .view_option = "disasm",
       .is_earlier_output = is_text_output,
       .write = write_disassembly},
      {.name = "text",
       .options = {"callers"},
       .view_option = "callers",
       .is_earlier_output = is_text_output,
       .write = write_callers},
      {.name = "text",
       .options = {"tree", "min-node"},
       .view_option = "tree",
       .can_be_inverted = true,
       .is_earlier_output = is_text_output,
       .write = write_tree},
      {.name = "text",
       .options = {"waits"},
       .view_option = "waits",
       .default_top = 20,
       .needs = {.timeline = true},
       .is_earlier_output = is_text_output,
       .write = write_waits},
      {.name = "text",
       .options = {"interactive"},
       .view_option = "interactive",
       .needs = {.threads = true, .terminal = true},
       .is_earlier_output = is_text_output,
       .write = nullptr},
      {.name = "json",
       .endings = {".json"},
       .options = {"cum"},
       .default_top = UINT32_MAX,
       .is_earlier_output = is_json_output,
       .write = write_json},
      {.name = "dot",
       .endings = {".dot", ".gv"},
       .options = {"min-node", "min-edge"},
       .default_top = 50,
       .is_earlier_output = is_dot_output,
       .write = write_dot},
      {.name = "html",
       .endings = {".html", ".htm"},
       .options = {"no-source"},
       .needs = {.threads = true, .timeline = true, .unfiltered_rows = true},
       .is_earlier_output = is_page_output,
       .write = write_page},
      {.name = "svg",
       .endings = {".svg"},
       .can_be_inverted = true,
       .is_earlier_output = is_svg_output,
       .write = write_svg},
      {.name = "firefox",
       .endings = {".json.gz"},
       .needs = {.threads = true, .gzip = true, .timeline = true},
       .is_earlier_output = is_firefox_output,
       .write = write_firefox},
  };
  return formats;
}

// The names that -f takes, each once. If `with_top`, only those to which --top applies.
inline std::vector<std::string> output_format_names(bool with_top = false) {
  std::vector<std::string> names;
  for (const OutputFormat& format : output_formats()) {
    if (format.view_option.empty() && (!with_top || format.default_top != 0)) names.push_back(format.name);
  }
  return names;
}

}  // namespace profgrind
