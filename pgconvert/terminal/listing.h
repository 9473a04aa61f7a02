// The scrollable contents of the browser's views. Long ones format a line only when it is shown.
#pragma once

#include <memory>

#include "pgconvert/writers/text_lines.h"

namespace profgrind {

class Listing {
 public:
  enum class Fold : uint8_t { open, close, toggle, open_deeply };

  virtual ~Listing() = default;

  virtual TextLine heading() const = 0;
  virtual size_t size() const = 0;
  virtual TextLine line(size_t index) const = 0;
  // no_id if the line names no function.
  virtual FunctionId function_at(size_t index) const = 0;
  // Opens or closes a branch of a tree. Returns false if that changes nothing.
  virtual bool fold(size_t /*index*/, Fold /*how*/) { return false; }
  // The line of the branch that holds this one, if there is one.
  virtual std::optional<size_t> parent_of(size_t /*index*/) const { return std::nullopt; }
};

// The report must outlive these listings.
std::unique_ptr<Listing> make_table_listing(const Report& report);
std::unique_ptr<Listing> make_tree_listing(const Report& report, bool is_inverted);
// A blank line at the start is dropped. If a heading comes first, it stays in view.
std::unique_ptr<Listing> make_text_listing(std::vector<TextLine> lines);

}  // namespace profgrind
