// What the summary needs to know of the samples, which leave the memory as they are written.
#pragma once

#include <map>

#include "model/overview.h"

namespace profgrind {

struct Tally {
  void add(const Profile& profile);

  Overview overview;
  std::map<ModuleId, uint64_t> early_ends;  // truncated stacks, by the object of their outermost frame
};

}  // namespace profgrind
