// A vector that needs no allocation for its first few elements.
#pragma once

#include <boost/container/small_vector.hpp>

namespace profgrind {

template <class Element, size_t inline_count>
using SmallVector = boost::container::small_vector<Element, inline_count>;

}  // namespace profgrind
