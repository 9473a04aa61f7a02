// What the numbers of a profile measure.
#pragma once

#include <cstdint>
#include <string>

namespace profgrind {

// The meaning of a value, as far as the tools know it. Code should test the role, never the name.
enum class ValueRole : uint8_t {
  other,
  cpu_time,
  wait_time,  // time off the CPU
  wall_time,  // CPU time plus wait time
  sample_count,
  wait_count,
};

// A format without negative numbers holds a comparison as separate parts of a value.
enum class ValuePart : uint8_t { whole, increase, after, before };

struct ValueType {
  std::string name;
  std::string unit;
  ValueRole role = ValueRole::other;
  ValuePart part = ValuePart::whole;

  bool operator==(const ValueType&) const = default;
};

// Derives the role from the name and unit, since imported files identify their values only by name.
ValueType value_type_named(std::string name, std::string unit);
// The name and unit that a value with this role has in a recording.
ValueType value_type_of(ValueRole role);

}  // namespace profgrind
