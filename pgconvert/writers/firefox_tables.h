// The tables that all threads share in the Firefox Profiler's processed format.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "pgconvert/analysis/report.h"

namespace profgrind {

// The format stores a table as an object with an array for each column.
class FirefoxTable {
 public:
  FirefoxTable(std::initializer_list<const char*> names) : names_(names), columns_(names_.size()) {}

  // Takes a cell for each column, and returns the index of the row.
  template <class... Cells>
  size_t add(Cells&&... cells) {
    size_t column = 0;
    (columns_[column++].emplace_back(std::forward<Cells>(cells)), ...);
    return columns_.front().size() - 1;
  }
  nlohmann::json take();

 private:
  std::vector<const char*> names_;
  std::vector<nlohmann::json::array_t> columns_;
};

// Indexes into `meta.categories`.
enum class FirefoxCategory : uint8_t { other, user, kernel, waiting };

// The index of "Wait" in the string table. It is the name of the markers for waits.
inline constexpr size_t firefox_wait_name = 0;

// Sets the members `libs` and `shared` of `file`. A stack's index equals its node's index in the report's
// tree.
void add_firefox_tables(const Report& report, nlohmann::json& file);

}  // namespace profgrind
