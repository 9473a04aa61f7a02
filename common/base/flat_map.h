// The project's hash map. Keys are numbers, ids, strings, or pairs and tuples of those.
#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <functional>
#include <tuple>
#include <utility>

namespace profgrind {

// std::hash returns a number unchanged, so aligned addresses would collide in a power-of-two table.
struct MixingHash {
  template <class... Parts>
  static size_t mix(const Parts&... parts) {
    uint64_t hash = 0;
    ((hash = (hash ^ std::hash<Parts>{}(parts)) * 0x9e3779b97f4a7c15, hash ^= hash >> 32), ...);
    return hash;
  }

  template <class Key>
  size_t operator()(const Key& key) const {
    return mix(key);
  }
  template <class First, class Second>
  size_t operator()(const std::pair<First, Second>& key) const {
    return mix(key.first, key.second);
  }
  template <class... Parts>
  size_t operator()(const std::tuple<Parts...>& key) const {
    return std::apply(mix<Parts...>, key);
  }
};

template <class Key, class Value>
using FlatMap = tsl::robin_map<Key, Value, MixingHash>;

// Returns the value of `key`, calling `make` to create it on first use. `make` may itself add to the map. The
// reference is valid until the next insertion.
template <class Key, class Value, class Make>
Value& find_or_make(FlatMap<Key, Value>& map, const typename FlatMap<Key, Value>::key_type& key, Make make) {
  auto found = map.find(key);
  if (found == map.end()) found = map.try_emplace(key, make()).first;
  return found.value();
}

}  // namespace profgrind
