// pgconvert: read -> symbolize -> report -> write.
#include <cstdlib>

#include "base/file.h"
#include "formats/pgdata_reader.h"
#include "pgconvert/options.h"
#include "pgconvert/symbolize/symbolize.h"
#include "profile/sample_counts.h"

namespace profgrind {
namespace {

int pgconvert(const Arguments& arguments, const Console& console) {
  const ConvertOptions options = parse_convert_options(arguments);
  Profile profile = read_pgdata(options.input, console);
  const ReportSettings settings = options.report_settings(profile);
  if (profile.samples.empty()) console.warn(explain_empty(profile));
  for (const std::string& loss : describe_losses(profile.totals)) console.note("while recording, " + loss);

  symbolize(profile, options.symbolize, console);
  const Report report(profile, settings);
  write_file(options.output, options.format(report));
  std::exit(0);  // without spending time on taking the profile apart
}

}  // namespace
}  // namespace profgrind

int main(int argc, char** argv) {
  return profgrind::run_program(profgrind::pgconvert_program(), argc, argv, profgrind::pgconvert);
}
