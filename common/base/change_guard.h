// Protects a reader of a memory-mapped file from another process that truncates or overwrites the file.
//
// libelf and libdw keep pointers into the mapping, so they cannot recover: they would crash or return wrong
// names. Instead, the process exits with status 1 and a message that names the file. The check is made when
// the guard is destroyed, and when any thread crashes. Deleting the file or renaming over it is harmless.
#pragma once

#include <string>

#include "base/file.h"

namespace profgrind {

class ChangeGuard {
 public:
  // Create the guard before the first read. A descriptor, if given, must outlive the guard, and lets it
  // follow the file through a rename.
  explicit ChangeGuard(std::string path, const FileDescriptor* file = nullptr);
  ChangeGuard(const ChangeGuard&) = delete;
  ChangeGuard& operator=(const ChangeGuard&) = delete;
  ~ChangeGuard();

  void exit_if_changed() const;

 private:
  struct stat current_status() const;

  std::string path_;
  const FileDescriptor* file_;
  struct stat initial_status_;
  std::string message_;  // built in advance, because a signal handler must not allocate
};

}  // namespace profgrind
