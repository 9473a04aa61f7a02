// The columns and the indentation of the call tree, fitted to the terminal.
#pragma once

#include "pgconvert/analysis/call_tree.h"
#include "pgconvert/writers/value_text.h"

namespace profgrind {

class TreeLayout {
 public:
  TreeLayout(const Report& report, bool is_inverted)
      : report_(report), text_(report), is_inverted_(is_inverted) {}

  TextLine heading() const;
  // `mark` goes between the indentation and the name.
  TextLine row(const CallTree::Branch& branch, size_t depth, std::string_view mark = "") const;
  // Stands for `count` branches that are too cheap to show.
  TextLine summary(size_t count, int64_t cost, size_t depth) const;

 private:
  std::string figures(std::string_view inclusive, std::string_view share, std::string_view self) const;
  std::string indentation(size_t depth) const;

  const Report& report_;
  ValueText text_;
  bool is_inverted_;
};

}  // namespace profgrind
