// One view of the browser: what it shows, and where its cursor is.
#pragma once

#include "pgconvert/terminal/exploration.h"
#include "pgconvert/terminal/listing.h"

namespace profgrind {

struct Pane {
  enum class Kind : uint8_t {
    table,
    tree,
    inverted_tree,
    callers,
    source,
    instructions,
    threads,
    values,
    help
  };

  Kind kind = Kind::table;
  FunctionId function = no_id<FunctionId>;  // the function that the pane is about
  size_t cursor = 0;
  size_t top = 0;                                          // the first line on the screen
  size_t left = 0;                                         // how far the labels are scrolled sideways
  std::unique_ptr<Listing> listing = {};                   // null while it is out of date
  std::optional<FunctionId> last_selected = std::nullopt;  // where the cursor was when it went out of date

  bool is_tree() const { return kind == Kind::tree || kind == Kind::inverted_tree; }
  // The function at the cursor, or else the one that the view is about. It may be no_id.
  FunctionId selected() const;
  // Call this before the report is replaced.
  void invalidate();
  // Makes the listing, and puts the cursor on the same function as before, or on the hottest line.
  void fill(Exploration& exploration);
  // Moves the cursor to the next line that has the text, or else matches it as a regular expression. The
  // search wraps around, and ignores case unless the text has a capital. Returns false if there is no such
  // line.
  bool search(const std::string& text, const FunctionNames& names, bool is_forward, bool includes_cursor);
};

}  // namespace profgrind
