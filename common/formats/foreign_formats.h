// Recognizes kinds of files that users may pass by mistake, so that the error can say what the file is.
#pragma once

#include <optional>
#include <string_view>

namespace profgrind {

// Returns a message such as "it is a thread dump, not a profile". Call this only after reading has failed,
// since these signatures are too weak to reject a file.
std::optional<std::string_view> explain_foreign_format(std::string_view head);

}  // namespace profgrind
