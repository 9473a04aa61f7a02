// Downloads from the debuginfod servers in DEBUGINFOD_URLS. Without that variable it does nothing, and its
// library, which brings in curl and TLS, is never loaded. Thread-safe.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>

#include "cli/console.h"

namespace profgrind {

class Debuginfod {
 public:
  enum class Artifact { debuginfo, executable };

  // The constructor changes the environment, so call it before starting any thread.
  explicit Debuginfod(const Console& console);

  // Returns the file's path in the user's download cache. `label` names the file in messages.
  std::optional<std::string> fetch(Artifact artifact, const std::string& build_id, std::string_view label);

 private:
  void give_up(const std::string& reason);

  const Console& console_;
  std::atomic<bool> is_usable_ = false;
  uint64_t timeout_ = 0;
  std::once_flag loaded_;
  void* library_ = nullptr;  // stays loaded: curl's clean-up at exit needs its code
};

}  // namespace profgrind
