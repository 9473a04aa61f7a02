// Rounds a series of numbers and carries each rounding error into the next, so that the sum stays right.
#pragma once

#include <cmath>
#include <cstdint>

namespace profgrind {

class CarryingRounder {
 public:
  int64_t round(long double exact) {
    const int64_t rounded = std::llround(exact + carry_);
    carry_ += exact - static_cast<long double>(rounded);
    return rounded;
  }

 private:
  long double carry_ = 0;
};

}  // namespace profgrind
