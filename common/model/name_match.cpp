#include "model/name_match.h"

#include "base/error.h"
#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"
#include "model/short_name.h"

namespace profgrind {
namespace {

// Tables and graphs replace the middle of a very long name with "...".
bool is_abbreviation(std::string_view text, std::string_view name) {
  constexpr size_t shortest_abbreviation = 20;
  const size_t dots = text.size() < shortest_abbreviation ? std::string_view::npos : text.find("...");
  return dots != std::string_view::npos && name.starts_with(text.substr(0, dots)) &&
         name.ends_with(text.substr(dots + 3));
}

class Matcher {
 public:
  Matcher(const Profile& profile, MatchScope scope, const Table<FunctionId, std::string>& unique_names)
      : profile_(profile), scope_(scope), unique_names_(unique_names) {
    matches.functions.resize(profile.functions.size());
    matches.files.resize(profile.source_files.size());
    matches.modules.resize(profile.code.modules.size());
    for (const Function& function : profile.functions) {
      short_names_.add(function.name.find_first_of("(<") == std::string::npos ? "" : shorten(function.name));
    }
  }

  // Each mark_* method marks the entries that pass the test, and returns how many it marked.
  template <class Test>
  size_t mark_functions(Test test) {
    return mark(matches.functions, [&](FunctionId id) {
      return test(profile_.functions[id].name) || (!short_names_[id].empty() && test(short_names_[id])) ||
             (index_of(id) < unique_names_.size() && unique_names_[id] != profile_.functions[id].name &&
              !unique_names_[id].empty() && test(unique_names_[id]));
    });
  }
  template <class Test>
  size_t mark_paths(Test test) {
    if (scope_ == MatchScope::functions) return 0;
    return mark(matches.files, [&](SourceFileId id) { return test(profile_.source_files[id].path); }) +
           mark(matches.modules, [&](ModuleId id) {
             return !profile_.code.modules[id].path.empty() && test(profile_.code.modules[id].path);
           });
  }

  NameMatches matches;

 private:
  template <class Id, class Test>
  static size_t mark(Table<Id, uint8_t>& flags, Test test) {
    size_t count = 0;
    for (const Id id : flags.ids()) {
      if (test(id)) count += flags[id] = 1;
    }
    return count;
  }

  const Profile& profile_;
  MatchScope scope_;
  const Table<FunctionId, std::string>& unique_names_;
  Table<FunctionId, std::string> short_names_;  // empty where the name is short already
};

}  // namespace

std::string NameQuery::text() const {
  return fmt::format("--{} '{}'", option, join(patterns, "' or '"));
}

NameMatches match_names(const Profile& profile, const NameQuery& query, MatchScope scope,
                        const Table<FunctionId, std::string>& unique_names) {
  Matcher matcher(profile, scope, unique_names);
  for (const std::string& text : query.patterns) {
    const auto is_name = [&](std::string_view name) { return name == text || is_abbreviation(text, name); };
    const auto is_path = [&](std::string_view path) { return path == text || base_name(path) == text; };
    // A plain word, such as a program's name, is also looked for in the names of functions.
    const bool is_plain_word = text.find_first_of(".+*?()[]{}|^$\\") == std::string::npos;
    if (matcher.mark_functions(is_name) != 0) {
      const auto longer = std::ranges::find_if(profile.functions, [&](const Function& function) {
        return is_plain_word && function.name.find(text) != std::string::npos &&
               shorten(function.name) != text && shorten(function.name).find(text) != std::string::npos;
      });
      if (longer == profile.functions.end()) continue;
      matcher.matches.notes.push_back(
          fmt::format("--{0} '{1}' is a function's name, so it does not match {2}; '{1}.*' does",
                      query.option, text, shorten(longer->name)));
    } else if (is_plain_word || matcher.mark_paths(is_path) == 0) {
      try {
        const Pattern pattern(text);
        const auto is_found = [&](std::string_view name) { return pattern.is_found_in(name); };
        matcher.mark_functions(is_found);
        matcher.mark_paths(is_found);
      } catch (const Error& error) {
        throw UsageError("--{}: {}", query.option, error.what());
      }
    }
  }
  return std::move(matcher.matches);
}

}  // namespace profgrind
