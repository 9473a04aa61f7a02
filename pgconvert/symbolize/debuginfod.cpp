#include "pgconvert/symbolize/debuginfod.h"

#include <elfutils/debuginfod.h>

#include <cstdlib>
#include <future>
#include <memory>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/owner.h"
#include "base/shared_library.h"
#include "base/text.h"

namespace profgrind {
namespace {

constexpr uint64_t default_timeout = 10;  // seconds without a byte

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return trim(value != nullptr ? value : "");
}

struct Download {
  uint64_t timeout;
  uint64_t last_progress = now();
  std::atomic<long> received = 0;
  std::atomic<long> total = 0;
  bool timed_out = false;

  // Returns false to cancel the download.
  bool update(long bytes, long expected) {
    if (expected > 0 && bytes > received) {
      received = bytes;
      total = std::max(expected, bytes);
      last_progress = now();
    }
    timed_out = timeout != 0 && now() - last_progress > timeout;
    return !timed_out;
  }

  std::string progress(std::string_view label) const {
    if (received == 0) return fmt::format("debuginfod: waiting for {}", label);
    return fmt::format("debuginfod: {}: {} of {}", label, format_bytes(static_cast<uint64_t>(received)),
                       format_bytes(static_cast<uint64_t>(total)));
  }
};

// libdebuginfod calls the progress function on the thread that requested the download.
thread_local Download* current_download = nullptr;

}  // namespace

Debuginfod::Debuginfod(const Console& console)
    : console_(console),
      is_usable_(!environment("DEBUGINFOD_URLS").empty()),
      timeout_(parse_number(environment("DEBUGINFOD_TIMEOUT")).value_or(default_timeout) * second) {
  // Newer libdebuginfod does not report progress while a server is silent, and would try three times for 90
  // s.
  setenv("DEBUGINFOD_TIMEOUT", std::to_string(default_timeout).c_str(), 0);
  setenv("DEBUGINFOD_RETRY_LIMIT", "0", 0);
}

void Debuginfod::give_up(const std::string& reason) {
  if (is_usable_.exchange(false)) console_.warn("continuing without debuginfod: " + reason);
}

std::optional<std::string> Debuginfod::fetch(Artifact artifact, const std::string& build_id,
                                             std::string_view label) {
  if (!is_usable_ || build_id.empty()) return std::nullopt;
  std::call_once(loaded_, [&] { library_ = dlopen("libdebuginfod.so.1", RTLD_LAZY); });
  if (library_ == nullptr) {
    give_up("DEBUGINFOD_URLS is set, but libdebuginfod1 is not installed");
    return std::nullopt;
  }
  const auto begin = LIBRARY_FUNCTION(library_, debuginfod_begin);
  const auto end = LIBRARY_FUNCTION(library_, debuginfod_end);
  const auto watch = LIBRARY_FUNCTION(library_, debuginfod_set_progressfn);
  const auto find = artifact == Artifact::debuginfo ? LIBRARY_FUNCTION(library_, debuginfod_find_debuginfo)
                                                    : LIBRARY_FUNCTION(library_, debuginfod_find_executable);

  const std::unique_ptr<debuginfod_client, decltype(end)> client(begin(), end);
  if (!client) return std::nullopt;
  Download download{timeout_};
  watch(client.get(), [](debuginfod_client*, long bytes, long total) {
    return current_download->update(bytes, total) ? 0 : 1;
  });
  char* path = nullptr;
  std::future<int> answer = std::async(std::launch::async, [&] {
    current_download = &download;
    return find(client.get(), reinterpret_cast<const unsigned char*>(build_id.data()),
                static_cast<int>(build_id.size()), &path);
  });
  while (answer.wait_for(std::chrono::seconds(1)) == std::future_status::timeout) {
    console_.note(download.progress(label));
  }
  const int result = answer.get();
  const Owner<char, free> path_owner(path);
  const FileDescriptor file(result);

  if (file) {
    if (download.received != 0) console_.note(fmt::format("debuginfod: downloaded {}", label));
    return path;
  }
  if (download.timed_out || result == -ETIME) {
    give_up(fmt::format("timed out after {} s; DEBUGINFOD_TIMEOUT sets the limit", timeout_ / second));
  } else if (result != -ENOENT) {
    give_up(system_message(-result));
  }
  return std::nullopt;
}

}  // namespace profgrind
