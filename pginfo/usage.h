// The text of pginfo's help, manual page and shell completions.
#pragma once

#include "cli/command_line.h"

namespace profgrind {

inline Program pginfo_program() {
  return {
      .name = "pginfo",
      .usage =
          "Usage: pginfo [flat|callgraph] FILE [--json]\n"
          "Reports what a profile holds, in any format that pgconvert reads.\n"
          "Objects and entries (distinct addresses) are those that were sampled.\n"
          "With callgraph, their callers count too. Of several processes, the ten costliest are listed.\n",
      .options = {{"json", nullptr, "print a JSON object"}},
      .examples =
          "  pginfo out.pgdata\n"
          "  pginfo callgraph perf.data --json\n",
  };
}

}  // namespace profgrind
