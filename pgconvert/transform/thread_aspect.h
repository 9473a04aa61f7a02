// A sample's process or its thread, as the options that choose or split by them see it.
#pragma once

#include <algorithm>

#include "base/error.h"
#include "model/profile.h"

namespace profgrind {

struct ThreadAspect {
  // What is unknown is 0 or empty.
  struct Identity {
    uint32_t id;
    const std::string& name;
    const std::vector<std::string>& former_names;

    bool is_known() const { return id != 0 || !name.empty(); }
  };

  const char* kind;
  bool is_process;

  Identity of(const Profile& profile, const Thread& thread) const {
    const Process& process = profile.processes[thread.process];
    return is_process ? Identity{process.pid, process.name, process.former_names}
                      : Identity{thread.tid, thread.name, thread.former_names};
  }

  // Throws Error if the profile knows it for no thread.
  void require(const Profile& profile, std::string_view option) const {
    if (std::ranges::none_of(profile.threads,
                             [&](const Thread& thread) { return of(profile, thread).is_known(); })) {
      throw Error("{}{} cannot be used, as the profile does not say which {} a sample is from", option, kind,
                  kind);
    }
  }
};

inline constexpr ThreadAspect process_aspect{"process", true};
inline constexpr ThreadAspect thread_aspect{"thread", false};

}  // namespace profgrind
