// The rule for the two instructions that an aarch64 signal handler returns to. The kernel's vdso has no
// unwind information for them, so they are known by their bytes.
#pragma once

#include <optional>

#include "unwind/code_source.h"
#include "unwind/rule.h"

namespace profgrind {

std::optional<Rule> signal_trampoline_rule(uint64_t address, const CodeSource& code,
                                           const Architecture& architecture);

}  // namespace profgrind
