// Where instructions are read from: a file, or a running process.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace profgrind {

// Returns up to `count` bytes of code at the address.
using CodeSource = std::function<std::string(uint64_t address, size_t count)>;

}  // namespace profgrind
