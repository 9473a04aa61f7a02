// Makes profiles comparable when they measured time in the kernel in different ways.
#pragma once

#include "model/profile.h"

namespace profgrind {

class KernelTimeMatcher {
 public:
  // Call this for each profile before merging it.
  void inspect(const Profile& profile);

  // If some profile left the kernel out, removes that time from the sum. If some profile has it only as a
  // root, moves it there from under the calling stacks. Either is stated in the sum's remarks. Waits stay as
  // they are.
  void match(Profile& sum) const;

 private:
  bool has_user_only_ = false;
  bool has_root_ = false;
  bool has_stacks_ = false;
};

}  // namespace profgrind
