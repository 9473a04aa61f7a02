// A sample's process or its thread, as the options that choose or split by them see it.
#pragma once

#include <algorithm>

#include "base/error.h"
#include "model/profile.h"

namespace profgrind {

struct ThreadAspect {
  const char* kind;
  uint32_t Thread::*id;
  std::string Thread::*name;

  bool is_known(const Thread& thread) const { return thread.*id != 0 || !(thread.*name).empty(); }

  // Throws Error if the profile knows it for no thread.
  void require(const Profile& profile, std::string_view option) const {
    if (std::ranges::none_of(profile.threads, [&](const Thread& thread) { return is_known(thread); })) {
      throw Error("{}{} cannot be used, as the profile does not say which {} a sample is from", option, kind,
                  kind);
    }
  }
};

inline constexpr ThreadAspect process_aspect{"process", &Thread::pid, &Thread::process_name};
inline constexpr ThreadAspect thread_aspect{"thread", &Thread::tid, &Thread::name};

}  // namespace profgrind
