#include "pgconvert/options.h"

#include <fmt/core.h>
#include <strings.h>

#include <filesystem>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "formats/detection.h"

namespace profgrind {
namespace {

namespace fs = std::filesystem;
using Format = decltype(ConvertOptions::format);

constexpr size_t default_top = 30;

Format format_by_extension(const std::string& path) {
  if (path.ends_with(".folded") || path.ends_with(".collapsed")) return as_folded;
  return path.ends_with(".txt") ? as_table : as_callgrind;
}

SearchPaths parse_search_paths(const Arguments& arguments) {
  for (const std::string option : {"binary", "debug-dir", "sysroot"}) {
    for (const std::string& path : arguments.all(option)) {
      std::error_code error;
      const bool is_directory = fs::is_directory(path, error);
      if (error) throw Error("--{} {}: {}", option, path, error.message());
      if (is_directory == (option == "binary")) {
        throw Error("--{} {}: not a {}", option, path, is_directory ? "file" : "directory");
      }
    }
  }
  return {arguments.all("binary"), arguments.all("debug-dir"), arguments.last("sysroot").value_or("")};
}

SymbolizeSettings parse_symbolize_settings(const Arguments& arguments) {
  SymbolizeSettings settings;
  settings.detail =
      arguments
          .choice<Detail>(
              "detail", {{"object", Detail::object}, {"symbol", Detail::symbol}, {"source", Detail::source}})
          .value_or(settings.detail);
  settings.names = arguments
                       .choice<NameStyle>("names", {{"full", NameStyle::full},
                                                    {"short", NameStyle::short_form},
                                                    {"mangled", NameStyle::mangled}})
                       .value_or(settings.names);
  settings.inlines = !arguments.has("no-inlines");
  settings.instructions = arguments.has("instructions");
  if (settings.instructions && settings.detail != Detail::source) throw UsageError("-i needs -d source");
  for (const std::string& mapping : arguments.all("source-map")) {
    const size_t equals = mapping.find('=');
    if (equals == std::string::npos || equals == 0 || equals + 1 == mapping.size()) {
      throw UsageError("--source-map takes OLD=NEW, not '{}'", mapping);
    }
    settings.source_map.push_back({mapping.substr(0, equals), mapping.substr(equals + 1)});
  }
  settings.search = parse_search_paths(arguments);
  return settings;
}

}  // namespace

Program pgconvert_program() {
  return {
      .name = "pgconvert",
      .usage =
          "Usage: pgconvert [options] INPUT [OUTPUT]\n"
          "Symbolizes a recording and writes it for KCachegrind, as folded stacks, or as a table.\n"
          "'-' is standard input or output. OUTPUT defaults to standard output.\n",
      .options =
          {
              {"mode,m", "flat|callgraph", "default: callgraph, but flat at -d object"},
              {"detail,d", "object|symbol|source",
               "default: source, which adds files, lines and inlined functions"},
              {"instructions,i", nullptr, "instruction addresses, for the Machine Code tab"},
              {"format,f", "callgrind|folded|text",
               "default: folded for *.folded, text for *.txt, else callgrind"},
              {"value", "NAME", "the value to show: cycles or cpu (default), or samples"},
              {"top", "N", "rows of the text table (default 30; 0 for all)"},
              {"no-inlines", nullptr, "charge inlined code to the line that calls it"},
              {"names", "full|short|mangled", "short: without parameters and template arguments"},
              {"binary", "FILE", "a recorded program or library, or its debug file; repeatable"},
              {"debug-dir", "DIR", "a directory of debug files or unstripped builds; repeatable"},
              {"sysroot", "DIR", "a copy of the recorded machine's root directory"},
              {"source-map", "OLD=NEW", "rewrite source paths that start with OLD; repeatable"},
          },
  };
}

ConvertOptions parse_convert_options(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  if (operands.empty()) throw UsageError("name the recording to convert");
  if (operands.size() > 2) throw UsageError("'{}' is one file too many", operands[2]);
  ConvertOptions options;
  options.input = operands[0];
  if (operands.size() == 2) options.output = operands[1];
  if (options.output != "-" &&
      is_recording(detect_format(open_regular_file(options.output).read_at(0, detection_size)))) {
    throw UsageError("{} is a recording, and would be overwritten", options.output);
  }
  if (options.output != "-" && is_program(options.output)) {
    throw UsageError("{} is a program, and would be overwritten; programs are found through the recording",
                     options.output);
  }

  options.format =
      arguments
          .choice<Format>("format", {{"callgrind", as_callgrind}, {"folded", as_folded}, {"text", as_table}})
          .value_or(format_by_extension(options.output));
  options.value = arguments.last("value");
  options.symbolize = parse_symbolize_settings(arguments);
  const bool by_object = options.symbolize.detail == Detail::object;
  options.report.shape = {
      .is_flat = arguments.choice<bool>("mode", {{"flat", true}, {"callgraph", false}}).value_or(by_object),
      .merges_self_calls = by_object};
  options.report.instructions = options.symbolize.instructions;
  options.report.top = arguments.number("top", 0, UINT32_MAX).value_or(default_top);
  return options;
}

ReportSettings ConvertOptions::report_settings(const Profile& profile) const {
  ReportSettings settings = report;
  std::vector<std::string> names;
  for (const ValueType& type : profile.value_types) {
    if (!value || strcasecmp(type.name.c_str(), value->c_str()) == 0) return settings;
    names.push_back(type.name);
    ++settings.value;
  }
  throw UsageError("{} has the values {}, not '{}'", input, list_in_words(names), value.value_or(""));
}

}  // namespace profgrind
