// Finds and chooses among a profile's value types.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/profile.h"

namespace profgrind {

// `name` is a value's name, in upper or lower case, or the name of the event that it counts.
std::optional<size_t> look_up_value(const Profile& profile, const std::string& name);
// Such as "cpu/nanoseconds and samples/count".
std::string list_values(const Profile& profile, bool with_units);
// Keeps these values, in this order.
void rearrange_values(Profile& profile, const std::vector<size_t>& order);

}  // namespace profgrind
