#include "pgconvert/transform/values.h"

#include <strings.h>

#include "base/text.h"

namespace profgrind {

std::optional<size_t> look_up_value(const Profile& profile, const std::string& name) {
  if (const std::optional<size_t> exact = profile.find_value(name)) return exact;
  for (size_t i = 0; i < profile.value_types.size(); ++i) {
    if (strcasecmp(profile.value_types[i].name.c_str(), name.c_str()) == 0) return i;
  }
  const auto event = std::ranges::find(profile.info.events, name, &Event::name);
  return event == profile.info.events.end() ? std::nullopt : profile.find_value(event->value.name);
}

std::string list_values(const Profile& profile, bool with_units) {
  std::vector<std::string> names;
  names.reserve(profile.value_types.size());
  for (const ValueType& type : profile.value_types) {
    names.push_back(with_units ? type.name + "/" + type.unit : type.name);
  }
  return list_in_words(names);
}

void rearrange_values(Profile& profile, const std::vector<size_t>& order) {
  std::vector<int64_t> values;
  values.reserve(profile.rows.size() * order.size());
  for (size_t i = 0; i < profile.rows.size(); ++i) {
    for (const size_t old : order) values.push_back(profile.values_of(i)[old]);
  }
  std::vector<ValueType> types;
  types.reserve(order.size());
  for (const size_t old : order) types.push_back(profile.value_types[old]);
  profile.values = std::move(values);
  profile.measured_values.clear();
  profile.value_types = std::move(types);
  profile.default_value =
      static_cast<size_t>(std::ranges::find(order, profile.default_value) - order.begin()) % order.size();
}

}  // namespace profgrind
