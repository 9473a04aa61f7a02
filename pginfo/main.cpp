// pginfo: prints a summary of a profile, such as its counts of samples, processes and threads.
#include "base/error.h"
#include "base/file.h"
#include "base/output.h"
#include "formats/read_profile.h"
#include "model/recording_limits.h"
#include "pginfo/output.h"
#include "pginfo/usage.h"

namespace profgrind {
namespace {

int pginfo(const Arguments& arguments, const Console& console) {
  const std::vector<std::string>& operands = arguments.operands();
  if (operands.empty() || operands.size() > 2) throw UsageError("name one profile");
  const std::string mode = operands.size() == 2 ? operands.front() : "flat";
  if (mode != "flat" && mode != "callgraph") {
    throw UsageError("the mode is flat or callgraph, not '{}'", mode);
  }

  const auto [profile, overview] = read_overview(operands.back(), console);
  console.progress().finish();
  write_file("-", (arguments.has("json") ? as_json : as_text)(profile, overview, mode == "callgraph"));
  if (overview.samples.recorded() == 0 && (profile.rows.empty() || profile.info.events.size() == 1)) {
    console.warn(explain_empty(profile.info, profile.stats, profile.threads.size()));
  }
  return 0;
}

}  // namespace
}  // namespace profgrind

int main(int argc, char** argv) {
  return run_program(profgrind::pginfo_program(), argc, argv, profgrind::pginfo);
}
