#include "pgconvert/options.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "pgconvert/output_choice.h"

namespace profgrind {
namespace {

namespace fs = std::filesystem;

SearchPaths parse_search_paths(const Arguments& arguments) {
  for (const std::string option : {"binary", "debug-dir", "sysroot", "source-dir"}) {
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
  settings.instructions = arguments.has("instructions") || arguments.has("disasm");
  for (const std::string option : {"instructions", "list", "disasm", "files"}) {
    if (arguments.has(option) && settings.detail != Detail::source) {
      throw UsageError("{} needs -d source", option == "instructions" ? "-i" : "--" + option);
    }
  }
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

// An empty pattern is ignored, so that a script can pass a variable that may be unset.
NameQuery parse_query(const Arguments& arguments, const std::string& option) {
  NameQuery query{option, arguments.all(option)};
  std::erase(query.patterns, "");
  return query;
}

Selection parse_selection(const Arguments& arguments) {
  Selection selection{arguments.all("process"), arguments.all("thread"), std::nullopt};
  if (const std::optional<std::string> span = arguments.last("time")) {
    std::string_view rest = *span;
    const std::string_view start = trim(take_until(rest, ':'));
    const std::optional<uint64_t> from = start.empty() ? 0 : parse_seconds(start);
    const std::optional<uint64_t> to = trim(rest).empty() ? UINT64_MAX : parse_seconds(trim(rest));
    if (!from || !to || *from >= *to || span->find(':') == std::string::npos) {
      throw UsageError("--time takes rising seconds, such as 1.5:3, 2: or :10, not '{}'", *span);
    }
    selection.time = {*from, *to};
  }
  return selection;
}

std::string as_typed(const Arguments& arguments, std::initializer_list<std::string> options) {
  std::vector<std::string> words;
  for (const std::string& option : options) {
    if (arguments.has(option) && arguments.all(option).empty()) words.push_back("--" + option);
    for (const std::string& value : arguments.all(option)) words.insert(words.end(), {"--" + option, value});
  }
  return shell_words(words);
}

void parse_transforms(const Arguments& arguments, ConvertOptions& options) {
  options.selection = parse_selection(arguments);
  options.view.filters = {parse_query(arguments, "focus"), parse_query(arguments, "ignore"),
                          parse_query(arguments, "hide"), parse_query(arguments, "show")};
  options.view.collapses_recursion = arguments.has("collapse-recursion");
  options.view.is_inverted = arguments.has("inverted");
  options.view.split = arguments.choice<ThreadAspect>(
      "by", {{"process", process_aspect}, {"thread", thread_aspect}, {"command", command_aspect}});
  const bool by_object = options.symbolize.detail == Detail::object;
  options.view.is_flat =
      arguments.choice<bool>("mode", {{"flat", true}, {"callgraph", false}}).value_or(by_object);
  options.view.by_file = arguments.has("files");
  options.view.joins_self_calls = by_object || options.view.by_file;
  options.shows_arguments = !arguments.has("no-arguments");
  options.normalizes = arguments.has("normalize");
  options.view.drops_negative = arguments.has("drop-negative");
  for (const std::string& list : arguments.all("diff-values")) {
    for (std::string_view rest = list; !rest.empty();) {
      options.compared_values.emplace_back(trim(take_until(rest, ',')));
    }
  }
  for (const char* option : {"normalize", "diff-values"}) {
    if (arguments.has(option) && options.bases.empty()) throw UsageError("--{} needs --base", option);
  }
  options.selection_text = as_typed(arguments, {"process", "thread", "time"});
  options.filters_text = as_typed(arguments, {"focus", "ignore", "hide", "show", "drop-negative"});
}

double parse_share(const Arguments& arguments, const std::string& option, double most_percent = 100) {
  const std::string given = arguments.last(option).value_or("0.5");
  const std::optional<double> percent =
      parse_decimal(std::string_view(given).substr(0, given.size() - (given.ends_with('%') ? 1 : 0)));
  if (!percent || *percent > most_percent) {
    throw UsageError("--{} takes a percentage, such as 0.5, not '{}'", option, given);
  }
  return *percent / 100;
}

void parse_growth_limit(const Arguments& arguments, ConvertOptions& options) {
  if (!arguments.has("fail-above")) return;
  for (const char* option : {"drop-negative", "inverted", "interactive"}) {
    if (arguments.has(option)) throw UsageError("--fail-above and --{} exclude each other", option);
  }
  constexpr double most_percent = 1e9;
  options.growth_limit = parse_share(arguments, "fail-above", most_percent);
  options.view.filters.must_match = true;
}

ReportSettings parse_report_settings(const Arguments& arguments, const ConvertOptions& options) {
  ReportSettings settings;
  settings.is_flat = options.view.is_flat && !options.view.split;
  settings.all_values = arguments.has("all-values");
  settings.instructions = options.symbolize.instructions;
  settings.top = arguments.number("top", 0, UINT32_MAX).value_or(options.format->default_top);
  settings.sorts_by_inclusive = arguments.has("cum");
  settings.by_file = options.view.by_file;
  settings.is_inverted = options.view.is_inverted;
  settings.keeps_imported_lines = options.symbolize.keeps_imported_lines() && !settings.by_file;
  settings.shortens_names = !arguments.has("names");
  settings.listed = parse_query(arguments, options.format->view_option);
  fit_to_terminal(options.output, settings);
  settings.least_node_share = parse_share(arguments, "min-node");
  settings.least_edge_share = parse_share(arguments, "min-edge");
  settings.embeds_source = !arguments.has("no-source");
  settings.source_directories = arguments.all("source-dir");
  for (const SourceMapping& mapping : options.symbolize.source_map) {
    settings.source_directories.push_back(mapping.new_prefix);
  }
  return settings;
}

}  // namespace

ConvertOptions parse_convert_options(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  if (operands.empty()) throw UsageError("name the profile to convert");
  if (operands.size() > 2) {
    throw UsageError("'{}' is one file too many; each profile to merge takes an --add", operands[2]);
  }
  ConvertOptions options;
  options.inputs = arguments.all("add");
  options.inputs.insert(options.inputs.begin(), operands[0]);
  options.bases = arguments.all("base");
  if (operands.size() == 2) options.output = operands[1];
  std::vector<std::string> paths = options.inputs;
  paths.insert(paths.end(), options.bases.begin(), options.bases.end());
  if (std::ranges::count(paths, "-") > 1) throw UsageError("standard input can be read only once");
  options.format = &choose_format(arguments, options.output);
  check_replaceable(options.output, *options.format, paths);

  options.value = arguments.last("value");
  options.symbolize = parse_symbolize_settings(arguments);
  options.symbolize.instructions |=
      options.format->needs.terminal && options.symbolize.detail == Detail::source;
  parse_transforms(arguments, options);
  parse_growth_limit(arguments, options);
  options.report = parse_report_settings(arguments, options);
  return options;
}

}  // namespace profgrind
