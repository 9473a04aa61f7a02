// Names the kinds of files that people try, but that are not read.
#pragma once

#include <optional>
#include <string_view>

namespace profgrind {

// A message such as "it is a thread dump, not a profile". Ask only after reading has failed, since these
// signatures are too weak to rule a file out.
std::optional<std::string_view> explain_foreign_format(std::string_view head);

}  // namespace profgrind
