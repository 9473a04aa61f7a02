// The unwind rule for the signal trampoline, the two instructions that a signal handler returns to. The
// trampolines of musl and of the aarch64 vdso have no unwind information, so they are recognized by their
// bytes.
#pragma once

#include <optional>

#include "unwind/code_source.h"
#include "unwind/rule.h"

namespace profgrind {

std::optional<Rule> signal_trampoline_rule(uint64_t address, const CodeSource& code,
                                           const Architecture& architecture);

}  // namespace profgrind
