#include "base/change_guard.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <set>

#include "base/text.h"

namespace profgrind {
namespace {

// A signal handler can reach only global state. The handler may take the mutex, because it runs only for a
// thread's own fault, and no thread reads a mapped file while it holds the mutex.
struct Registry {
  std::mutex mutex;
  std::set<const ChangeGuard*> guards;
  std::array<struct sigaction, NSIG> previous_actions{};
};

Registry& registry();

void handle_crash(int number) {
  const std::lock_guard lock(registry().mutex);
  for (const ChangeGuard* guard : registry().guards) guard->exit_if_changed();
  // No file has changed, so the crash has another cause and takes its usual course.
  sigaction(number, &registry().previous_actions[static_cast<size_t>(number)], nullptr);
  raise(number);
}

// Installs the handlers on first use. The registry is never destroyed, so it outlives every guard.
Registry& registry() {
  static Registry* const instance = [] {
    auto* created = new Registry;
    struct sigaction action {};
    action.sa_handler = handle_crash;
    action.sa_flags = SA_ONSTACK;
    for (const int number : {SIGBUS, SIGSEGV, SIGABRT}) {
      sigaction(number, &action, &created->previous_actions[static_cast<size_t>(number)]);
    }
    return created;
  }();
  return *instance;
}

}  // namespace

ChangeGuard::ChangeGuard(std::string path, const FileDescriptor* file)
    : path_(std::move(path)),
      file_(file),
      initial_status_(current_status()),
      message_(fmt::format("{}: {}: the file changed while it was being read; run the command again\n",
                           program_invocation_short_name, printable(path_))) {
  const std::lock_guard lock(registry().mutex);
  registry().guards.insert(this);
}

ChangeGuard::~ChangeGuard() {
  const std::lock_guard lock(registry().mutex);
  exit_if_changed();
  registry().guards.erase(this);
}

struct stat ChangeGuard::current_status() const {
  if (file_ != nullptr) return file_->status();
  struct stat status {};
  stat(path_.c_str(), &status);
  return status;
}

void ChangeGuard::exit_if_changed() const {
  if (!was_modified_in_place(initial_status_, current_status())) return;
  std::ignore = write(STDERR_FILENO, message_.data(), message_.size());
  _exit(1);
}

}  // namespace profgrind
