#include "pgconvert/symbolize/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>

#include <cstdlib>
#include <memory>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/owner.h"
#include "base/text.h"

namespace profgrind {
namespace {

constexpr uint64_t default_patience = 10;  // seconds without a byte

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return trim(value != nullptr ? value : "");
}

struct Download {
  const Console& console;
  std::string_view label;
  uint64_t patience;
  uint64_t last_progress = now();
  uint64_t last_report = last_progress;
  long received = 0;
  bool timed_out = false;

  // False to cancel.
  bool update(long bytes, long total) {
    const uint64_t time = now();
    if (total > 0 && bytes > received) {
      received = bytes;
      last_progress = time;
    }
    if (time - last_report >= second) {
      last_report = time;
      console.note(received == 0
                       ? fmt::format("debuginfod: waiting for {}", label)
                       : fmt::format("debuginfod: {}: {} of {}", label,
                                     format_bytes(static_cast<uint64_t>(received)),
                                     format_bytes(static_cast<uint64_t>(std::max(total, received)))));
    }
    timed_out = patience != 0 && time - last_progress > patience;
    return !timed_out;
  }
};

// The library calls back on the thread that asked.
thread_local Download* current_download = nullptr;

}  // namespace

Debuginfod::Debuginfod(const Console& console)
    : console_(console),
      is_usable_(!environment("DEBUGINFOD_URLS").empty()),
      patience_(parse_number(environment("DEBUGINFOD_TIMEOUT")).value_or(default_patience) * second) {}

void Debuginfod::give_up(const std::string& reason) {
  if (is_usable_.exchange(false)) console_.warn("going on without debuginfod: " + reason);
}

std::optional<std::string> Debuginfod::fetch(Artifact artifact, const std::string& build_id,
                                             std::string_view label) {
  if (!is_usable_ || build_id.empty()) return std::nullopt;
  std::call_once(loaded_, [&] { library_ = dlopen("libdebuginfod.so.1", RTLD_LAZY); });
  if (library_ == nullptr) {
    give_up("DEBUGINFOD_URLS is set, but libdebuginfod1 is not installed");
    return std::nullopt;
  }
  const auto begin = reinterpret_cast<decltype(&debuginfod_begin)>(dlsym(library_, "debuginfod_begin"));
  const auto end = reinterpret_cast<decltype(&debuginfod_end)>(dlsym(library_, "debuginfod_end"));
  const auto watch =
      reinterpret_cast<decltype(&debuginfod_set_progressfn)>(dlsym(library_, "debuginfod_set_progressfn"));
  const auto find = reinterpret_cast<decltype(&debuginfod_find_debuginfo)>(
      dlsym(library_,
            artifact == Artifact::debuginfo ? "debuginfod_find_debuginfo" : "debuginfod_find_executable"));

  const std::unique_ptr<debuginfod_client, decltype(end)> client(begin(), end);
  if (!client) return std::nullopt;
  Download download{console_, label, patience_};
  current_download = &download;
  watch(client.get(), [](debuginfod_client*, long bytes, long total) {
    return current_download->update(bytes, total) ? 0 : 1;
  });
  char* path = nullptr;
  const int result = find(client.get(), reinterpret_cast<const unsigned char*>(build_id.data()),
                          static_cast<int>(build_id.size()), &path);
  current_download = nullptr;
  const Owner<char, free> path_owner(path);
  const FileDescriptor file(result);

  if (file) {
    if (download.received != 0) console_.note(fmt::format("debuginfod: downloaded {}", label));
    return path;
  }
  if (download.timed_out || result == -ETIME) {
    give_up(fmt::format("timed out after {} s; DEBUGINFOD_TIMEOUT sets the limit", patience_ / second));
  } else if (result != -ENOENT) {
    give_up(system_message(-result));
  }
  return std::nullopt;
}

}  // namespace profgrind
