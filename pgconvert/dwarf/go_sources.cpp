#include "pgconvert/dwarf/go_sources.h"

#include "base/flat_map.h"

namespace profgrind {

void add_go_sources(const GoTable& table, std::span<const ElfAddress> addresses, SourceAnswers& answers) {
  FlatMap<std::string_view, PathId> paths;
  FlatMap<std::string_view, SourceFunctionId> functions;
  const auto path_of = [&](std::string_view file) {
    return file.empty() ? no_id<PathId>
                        : find_or_make(paths, file, [&] { return answers.paths.add(std::string(file)); });
  };
  for (size_t i = 0; i < addresses.size(); ++i) {
    const std::optional<GoFunction> code = table.function_at(addresses[i]);
    if (!code) continue;
    answers.chains[i].clear();
    for (const GoSourceLine& line : table.lines_at(*code, addresses[i])) {
      const SourceFunctionId id = find_or_make(functions, line.function, [&] {
        SourceFunction function;
        function.name = line.function;
        return answers.functions.add(std::move(function));
      });
      SourceFunction& function = answers.functions[id];
      if (function.file == no_id<PathId> || (function.line == 0 && line.function_line != 0)) {
        function.file = path_of(line.file);
        function.line = line.function_line;
      }
      answers.chains[i].push_back({id, path_of(line.file), line.line});
    }
    if (!answers.chains[i].empty()) {
      answers.functions[answers.chains[i].back().function].code = code->range.start;
    }
  }
}

}  // namespace profgrind
