// Writes a program's manual page or shell completion, from the same table as its --help.
#include "base/error.h"
#include "base/output.h"
#include "packaging/option_text.h"
#include "pgcollect/settings/options.h"
#include "pgconvert/options.h"
#include "pginfo/usage.h"

namespace profgrind {
namespace {

int describe(const Arguments& arguments, const Console& /*console*/) {
  const auto write = arguments.choice<std::string (*)(const Program&)>(
      "as", {{"man", manual_page}, {"bash", bash_completion}, {"zsh", zsh_completion}});
  const std::optional<Program> program = arguments.choice<Program>(
      "program",
      {{"pgcollect", pgcollect_program()}, {"pgconvert", pgconvert_program()}, {"pginfo", pginfo_program()}});
  if (!write || !program) throw UsageError("both --program and --as are needed");
  write_file("-", (*write)(*program));
  return 0;
}

}  // namespace
}  // namespace profgrind

int main(int argc, char** argv) {
  const profgrind::Program program{.name = "describe",
                                   .usage = "Usage: describe --program NAME --as man|bash|zsh\n",
                                   .options = {{"program", "NAME", "the program to describe"},
                                               {"as", "man|bash|zsh", "a manual page or a completion"}},
                                   .examples = "  describe --program pginfo --as man\n"};
  return run_program(program, argc, argv, profgrind::describe);
}
