// A regular expression in RE2's syntax, which takes linear time on any name.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace profgrind {

class Pattern {
 public:
  // Throws Error if the text is not a valid regular expression.
  explicit Pattern(const std::string& text);

  bool is_found_in(std::string_view name) const;
  bool matches_whole(std::string_view name) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace profgrind
