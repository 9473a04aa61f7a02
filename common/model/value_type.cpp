#include "model/value_type.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace profgrind {
namespace {

struct KnownValue {
  ValueRole role;
  std::string_view name;
  std::string_view unit;
};

constexpr std::array<KnownValue, 5> known_values{{{ValueRole::cpu_time, "cpu", "nanoseconds"},
                                                  {ValueRole::wait_time, "wait", "nanoseconds"},
                                                  {ValueRole::wall_time, "wall", "nanoseconds"},
                                                  {ValueRole::sample_count, "samples", "count"},
                                                  {ValueRole::wait_count, "waits", "count"}}};

}  // namespace

ValueType value_type_named(std::string name, std::string unit) {
  const auto known = std::ranges::find(known_values, name, &KnownValue::name);
  return {std::move(name), std::move(unit), known == known_values.end() ? ValueRole::other : known->role};
}

ValueType value_type_of(ValueRole role) {
  const auto known = std::ranges::find(known_values, role, &KnownValue::role);
  return {std::string(known->name), std::string(known->unit), role};
}

}  // namespace profgrind
