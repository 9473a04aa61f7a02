// Answers source lookups from a Go program's own function table, which stripped programs have too.
#pragma once

#include "binary/go_table.h"
#include "pgconvert/dwarf/source_lookup.h"

namespace profgrind {

// Replaces the entries of `answers.chains` for the addresses that lie in Go code.
void add_go_sources(const GoTable& table, std::span<const ElfAddress> addresses, SourceAnswers& answers);

}  // namespace profgrind
