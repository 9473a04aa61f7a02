// The rule for the two instructions that a signal handler returns to. Those of musl and of the aarch64 vdso
// have no unwind information, so they are known by their bytes.
#pragma once

#include <optional>

#include "unwind/code_source.h"
#include "unwind/rule.h"

namespace profgrind {

std::optional<Rule> signal_trampoline_rule(uint64_t address, const CodeSource& code,
                                           const Architecture& architecture);

}  // namespace profgrind
