// pgconvert: read -> merge -> symbolize -> compare and filter -> write.
#include <cstdlib>

#include "base/heap.h"
#include "pgconvert/stages.h"
#include "pgconvert/symbolize/symbolize.h"

namespace profgrind {
namespace {

constexpr int regression_status = 3;

int pgconvert(const Arguments& arguments, const Console& console) {
  const ConvertOptions options = parse_convert_options(arguments);
  use_huge_pages();
  FileSearch search(options.symbolize.search, console);
  Profile profile = load(options, search, console);
  symbolize(profile, options.symbolize, search, console);
  const ReportHeader header = prepare(profile, options, console);
  const ConversionResult result = write_report(std::move(profile), header, options, search, console);
  std::exit(result.has_regression ? regression_status : 0);  // skips the destructors, which would take time
}

}  // namespace
}  // namespace profgrind

int main(int argc, char** argv) {
  return profgrind::run_program(profgrind::pgconvert_program(), argc, argv, profgrind::pgconvert);
}
