// Writes files, with errors that name them.
#pragma once

#include <string>
#include <string_view>

#include "base/file.h"

namespace profgrind {

void write_all(int descriptor, std::string_view bytes, const std::string& name);

// The open descriptor that "-", /dev/stdout or /dev/fd/N stands for.
std::optional<int> descriptor_named(const std::string& path);

// The path "-" is standard output. A regular file is replaced only when the new one is whole, unless its
// directory cannot be written.
void write_file(const std::string& path, std::string_view bytes);

// Leaves the contents as they are. Throws Error, also if another user has put a file or link of that name
// into a shared directory such as /tmp. Gives no descriptor if there is no such file.
FileDescriptor open_existing_output(const std::string& path);

[[noreturn]] void fail_to_write(const std::string& name);

}  // namespace profgrind
