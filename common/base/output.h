// Writes files, with errors that name them.
#pragma once

#include <string>
#include <string_view>

#include "base/file.h"

namespace profgrind {

void write_all(int descriptor, std::string_view bytes, const std::string& name);

// The open descriptor that "-", /dev/stdout or /dev/fd/N stands for.
std::optional<int> descriptor_named(const std::string& path);

// The path "-" is standard output. A regular file is replaced atomically if its directory is writable.
void write_file(const std::string& path, std::string_view bytes);

// Opens a file for writing without truncating it, or returns an empty descriptor if it does not exist. Throws
// Error on failure, and if the file or link belongs to another user in a shared directory such as /tmp.
FileDescriptor open_existing_output(const std::string& path);

[[noreturn]] void fail_to_write(const std::string& name);

}  // namespace profgrind
