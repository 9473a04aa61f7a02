// A vector that needs no allocation for its first few elements.
#pragma once

// gcc 12 sees reads past the inline storage on paths that cannot be taken.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif
#include <boost/container/small_vector.hpp>
#pragma GCC diagnostic pop

namespace profgrind {

template <class Element, size_t inline_count>
using SmallVector = boost::container::small_vector<Element, inline_count>;

}  // namespace profgrind
