// The text of pgconvert's help, manual page and shell completions.
#include "base/text.h"
#include "pgconvert/options.h"

namespace profgrind {

Program pgconvert_program() {
  static const std::string formats = join(output_format_names(), "|");
  return {
      .name = "pgconvert",
      .usage =
          "Usage: pgconvert [options] INPUT [OUTPUT]\n"
          "Symbolizes, filters, compares and converts profiles.\n"
          "INPUT is .pgdata, perf.data, perf script text, pprof, gperftools, jemalloc, perfgrind or folded "
          "stacks.\n"
          "'-' is standard input or output. OUTPUT defaults to standard output.\n",
      .options =
          {
              {"format,f", formats.c_str(),
               "default: by OUTPUT's ending (.pb.gz, .folded, .txt, .dot, .html, .svg, .json, .json.gz), "
               "else the table on a "
               "terminal, else callgrind"},
              {"mode,m", "flat|callgraph", "default: callgraph, but flat at -d object"},
              {"detail,d", "object|symbol|source",
               "default: source, which adds files, lines and inlined functions"},
              {"instructions,i", nullptr, "instruction addresses, for the Machine Code tab"},
              {"value", "NAME", "the value to show, such as cpu, cycles or samples"},
              {"all-values", nullptr, "folded stacks with every value, and a header"},
              {"no-inlines", nullptr, "charge inlined code to the line that calls it"},
              {"names", "full|short|mangled", "short: without parameters and template arguments"},
              {"focus", "RE", "keep only stacks with a matching function, file or object"},
              {"ignore", "RE", "drop such stacks"},
              {"hide", "RE", "charge such frames to their callers"},
              {"show", "RE", "keep only such frames"},
              {"collapse-recursion", nullptr, "keep a function or cycle that repeats in a stack only once"},
              {"inverted", nullptr, "start the tree, flame graph or folded stacks at the leaves"},
              {"process", "NAME", "keep processes by id, name or pattern; repeatable"},
              {"thread", "NAME", "keep threads by id, name or pattern, such as 'worker-.*'; repeatable"},
              {"time", "FROM:TO", "keep these seconds of the recording; either may be left out"},
              {"by", "process|thread|command",
               "put each under a root of its own; command adds up by program"},
              {"add", "FILE", "merge another profile; repeatable"},
              {"base", "FILE", "show INPUT minus this profile; if repeated, minus their mean"},
              {"normalize", nullptr, "scale INPUT to the total of the base"},
              {"drop-negative", nullptr, "keep only the stacks that have grown"},
              {"diff-values", "A,B", "subtract only these values"},
              {"fail-above", "PERCENT", "exit 3 if the total or a function has grown by more, beyond noise"},
              {"interactive", nullptr, "browse in the terminal; ? lists the keys"},
              {"top", "N", "rows of the table (30), waits (20) or nodes of the graph (50); 0 for all"},
              {"cum", nullptr, "sort the table by inclusive cost"},
              {"files", nullptr, "source files in place of functions"},
              {"callers", "RE", "the callers and callees of matching functions"},
              {"tree", nullptr, "the call tree"},
              {"waits", nullptr, "the longest waits: when, thread, length and stack"},
              {"list", "RE", "the source of matching functions, with costs"},
              {"disasm", "RE", "their instructions, with costs"},
              {"min-node", "PERCENT", "leave cheaper functions out of the tree or graph (0.5)"},
              {"min-edge", "PERCENT", "leave cheaper calls out of the graph (0.5)"},
              {"no-source", nullptr, "put no source code into the page"},
              {"no-arguments", nullptr, "leave the arguments of commands out of the output"},
              {"binary", "FILE", "a recorded program or library, or its debug file; repeatable"},
              {"debug-dir", "DIR", "a directory of debug files or unstripped builds; repeatable"},
              {"sysroot", "DIR", "a copy of the recorded machine's root directory"},
              {"source-map", "OLD=NEW", "rewrite source paths that start with OLD; repeatable"},
              {"source-dir", "DIR", "where --list and the page may look for sources; repeatable"},
          },
      .examples =
          "  pgconvert out.pgdata out.grind && kcachegrind out.grind\n"
          "  pgconvert perf.data --top 20 --hide '^std::'\n"
          "  pgconvert new.pgdata --base old.pgdata change.html\n"
          "  pgconvert out.pgdata --callers malloc\n"
          "  pgconvert new1 --add new2 --base old1 --base old2 --fail-above 10\n",
      .exit_status = "0 on success, 1 on failure, 2 on wrong usage, 3 if --fail-above finds growth.",
  };
}

}  // namespace profgrind
