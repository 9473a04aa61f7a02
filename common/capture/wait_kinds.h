// Tells what a thread is waiting for, from its system call and the functions that made it.
#pragma once

#include <cstdint>
#include <string_view>

#include "model/code_tables.h"

namespace profgrind {

// `number` is a system call number of this machine's native ABI. Returns an empty string for a call that does
// not usually block.
std::string_view name_of_system_call(uint64_t number);

// Returns `sleeping`, `lock`, `input_output` or `blocked`. `system_call` is empty if it is unknown.
PseudoFrame kind_of_wait(std::string_view system_call, const CodeTables& code, StackId stack);

}  // namespace profgrind
