// pgconvert: read -> merge -> symbolize -> compare and filter -> write.
#include <cstdlib>

#include "base/heap.h"
#include "pgconvert/stages.h"
#include "pgconvert/symbolize/symbolize.h"

namespace profgrind {
namespace {

int pgconvert(const Arguments& arguments, const Console& console) {
  const ConvertOptions options = parse_convert_options(arguments);
  use_huge_pages();
  FileSearch search(options.symbolize.search, console);
  Profile profile = load(options, search, console);
  symbolize(profile, options.symbolize, search, console);
  const Background background = transform(profile, options, console);
  write_report(profile, background, options, search, console);
  std::exit(0);  // without spending time on taking the profile apart
}

}  // namespace
}  // namespace profgrind

int main(int argc, char** argv) {
  return profgrind::run_program(profgrind::pgconvert_program(), argc, argv, profgrind::pgconvert);
}
