// Identifies a sample by its thread, its process or its program, for the options that select or split by
// those.
#pragma once

#include <algorithm>
#include <span>

#include "base/error.h"
#include "model/process_labels.h"
#include "model/profile.h"

namespace profgrind {

struct ThreadAspect {
  enum class Level : uint8_t { thread, process, program };

  // Unknown fields are 0 or empty.
  struct Identity {
    uint32_t id;
    std::string name;
    std::span<const std::string> former_names;

    bool is_known() const { return id != 0 || !name.empty(); }
  };

  const char* kind;
  Level level;

  Identity of(const Profile& profile, const Thread& thread) const {
    const Process& process = profile.processes[thread.process];
    if (level == Level::thread) return {thread.tid, thread.name, thread.former_names};
    if (level == Level::process) return {process.pid, process.name, process.former_names};
    return {0, program_name(process), {}};
  }

  // Throws Error if no thread of the profile has a known identity.
  void require(const Profile& profile, std::string_view option) const {
    if (std::ranges::none_of(profile.threads,
                             [&](const Thread& thread) { return of(profile, thread).is_known(); })) {
      throw Error("{}{} cannot be used, as the profile does not say which {} a sample is from", option, kind,
                  kind);
    }
  }
};

inline constexpr ThreadAspect thread_aspect{"thread", ThreadAspect::Level::thread};
inline constexpr ThreadAspect process_aspect{"process", ThreadAspect::Level::process};
inline constexpr ThreadAspect command_aspect{"command", ThreadAspect::Level::program};

}  // namespace profgrind
