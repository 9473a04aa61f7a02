// Finds the functions, source files and objects that match the patterns of an option such as --focus.
#pragma once

#include <string>
#include <vector>

#include "model/profile.h"

namespace profgrind {

struct NameQuery {
  std::string option;                 // without its hyphens, for messages
  std::vector<std::string> patterns;  // ORed

  // Such as "--focus 'a' or 'b'".
  std::string text() const;
};

struct NameMatches {
  Table<FunctionId, uint8_t> functions;
  Table<SourceFileId, uint8_t> files;
  Table<ModuleId, uint8_t> modules;
  std::vector<std::string> notes = {};  // for the user, about patterns that were taken as names
};

enum class MatchScope { functions, functions_files_and_objects };

// A pattern that equals a name as reports show it matches only that name. Any other pattern is a regular
// expression, which is searched for in a function's name with and without template arguments and parameters.
// `unique_names` are the functions' names with the suffixes that tell equal names apart, and may be empty.
// Throws UsageError for a pattern that is neither a name nor a regular expression.
NameMatches match_names(const Profile& profile, const NameQuery& query, MatchScope scope,
                        const Table<FunctionId, std::string>& unique_names);

}  // namespace profgrind
