// Writes a program's manual page, in roff.
#include <fmt/core.h>

#include "packaging/option_text.h"

namespace profgrind {
namespace {

std::string roff(std::string_view text) {
  return "\\&" + replaced(replaced(replaced(text, '\\', "\\e"), '-', "\\-"), '\'', "\\(aq");
}

}  // namespace

std::string manual_page(const Program& program) {
  std::string synopsis;
  std::vector<std::string> description;
  for (std::string_view rest = program.usage.substr(program.usage.find(':') + 1); !rest.empty();) {
    const std::string_view line = trim(take_until(rest, '\n'));
    if (line.starts_with(program.name)) {
      synopsis += fmt::format(".B {}\n{}\n.br\n", program.name, roff(trim(line.substr(program.name.size()))));
    } else {
      description.push_back(roff(line));
    }
  }
  std::string page = fmt::format(
      ".TH {0} 1 \"\" \"profgrind {1}\"\n.SH NAME\n{0} \\- {2}\n.SH SYNOPSIS\n{3}.SH DESCRIPTION\n{4}\n.SH "
      "OPTIONS\n",
      program.name, version, description.front().substr(2), synopsis, join(description, "\n"));
  for (const Option& option : all_options(program)) {
    page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(join(spellings(option), ", ")),
                        roff(value_of(option)), roff(option.help));
  }
  return page + fmt::format(
                    ".SH EXAMPLES\n.nf\n{}.fi\n.SH EXIT STATUS\n{}\n.SH SEE ALSO\npgcollect(1), "
                    "pgconvert(1), pginfo(1), kcachegrind(1), and the manual in share/doc/profgrind.\n",
                    roff(program.examples), roff(program.exit_status));
}

}  // namespace profgrind
