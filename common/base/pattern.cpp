#include "base/pattern.h"

#include <re2/re2.h>

#include "base/error.h"

namespace profgrind {

Pattern::Pattern(const std::string& text) : compiled_(std::make_shared<RE2>(text, RE2::Quiet)) {
  if (!compiled_->ok()) throw Error("'{}' is no regular expression: {}", text, compiled_->error());
}

bool Pattern::is_found_in(std::string_view name) const {
  return RE2::PartialMatch({name.data(), name.size()}, *compiled_);
}

bool Pattern::matches_whole(std::string_view name) const {
  return RE2::FullMatch({name.data(), name.size()}, *compiled_);
}

}  // namespace profgrind
