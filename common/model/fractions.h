// Folded stacks may have fractional counts, but a profile's values are whole numbers. Such a value is
// therefore stored in a finer unit.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "model/value_type.h"

namespace profgrind {

// The unit of a fractional value that is not a time. Text reports show such a value with a decimal point.
inline constexpr std::string_view fraction_unit = "millionths";
inline constexpr int64_t fractions_in_one = 1'000'000;

// Formats a value in `fraction_unit`, such as "-1.25".
inline std::string format_fraction(int64_t value) {
  std::string text = fmt::format("{}{}.{:06}", value < 0 ? "-" : "", std::abs(value) / fractions_in_one,
                                 std::abs(value) % fractions_in_one);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

// Changes the type to a finer unit that can hold fractions, and returns how many new units make one old unit.
inline int64_t refine_unit(ValueType& type) {
  if (type.unit == "nanoseconds" || type.unit == "bytes") return 1;
  for (const auto& [unit, size] :
       {std::pair{"microseconds", 1'000}, {"milliseconds", 1'000'000}, {"seconds", 1'000'000'000}}) {
    if (type.unit != unit) continue;
    type.unit = "nanoseconds";
    return size;
  }
  type.unit = fraction_unit;
  if (type.role == ValueRole::sample_count) type = {"weight", type.unit};
  return fractions_in_one;
}

}  // namespace profgrind
