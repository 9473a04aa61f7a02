#include "pgconvert/writers/tree_layout.h"

#include <fmt/core.h>

#include "base/text.h"

namespace profgrind {

// An inverted tree has no column for self cost: that is the cost of its roots.
std::string TreeLayout::figures(std::string_view inclusive, std::string_view share,
                                std::string_view self) const {
  return text_.cell(inclusive, share) +
         (is_inverted_ ? "" : fmt::format("{:>{}}  ", self, text_.amount_width()));
}

// If the indentation would leave too little room for a name, it restarts at the left, prefixed with the
// depth.
std::string TreeLayout::indentation(size_t depth) const {
  constexpr size_t least_name = 30;
  constexpr size_t roomy = 80;
  const size_t room = report_.settings.terminal_width == 0
                          ? 200
                          : room_for_name(report_.settings, figures("", "", "").size());
  const size_t step = room < roomy ? 1 : 2;
  const size_t levels = std::max<size_t>((room - std::min(room, least_name)) / step, 8);
  const std::string prefix = depth < levels ? "" : fmt::format("[{}] ", depth);
  return std::string(depth % levels * step, ' ') + prefix;
}

TextLine TreeLayout::heading() const {
  return {figures(is_inverted_ ? "self" : "inclusive", "%", "self"),
          is_inverted_ ? "function, and below it its callers" : "function", Emphasis::heading};
}

TextLine TreeLayout::row(const CallTree::Branch& branch, size_t depth, std::string_view mark) const {
  const auto [self, inclusive] = branch.cost;
  TextLine line{figures(text_.amount(inclusive), text_.share(inclusive), self == 0 ? "" : text_.amount(self)),
                indentation(depth).append(mark), text_.emphasis(inclusive), branch.function};
  line.label += fitted_name(report_, branch.function, line.figures.size() + line.label.size());
  return line;
}

TextLine TreeLayout::summary(size_t count, int64_t cost, size_t depth) const {
  return {figures(text_.amount(cost), text_.share(cost), ""),
          fmt::format("{}({} more)", indentation(depth), format_count(count)), Emphasis::faint};
}

}  // namespace profgrind
