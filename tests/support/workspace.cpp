#include "tests/support/workspace.h"

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/output.h"
#include "base/text.h"

namespace profgrind::testing {
namespace fs = std::filesystem;

constexpr uint64_t command_seconds = 240;
constexpr std::string_view gave_up = "wait_for gave up";

Workspace::Workspace() : directory_(fs::canonical(fs::temp_directory_path()) / "profgrind test XXXXXX") {
  if (mkdtemp(directory_.data()) == nullptr) throw Error("{}: {}", directory_, system_message());
  fs::permissions(directory_, fs::perms::all);  // for the tests that run as `nobody`
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(directory_, ignored);
}

std::string Workspace::path(std::string_view name) const {
  return name.empty() ? directory_ : fmt::format("{}/{}", directory_, name);
}

void Workspace::write(std::string_view name, std::string_view contents) const {
  write_file(path(name), contents);
}

std::string Workspace::read(std::string_view name) const {
  return read_file(path(name));
}

Outcome Workspace::run(const std::string& command) const {
  const auto quoted = [](const std::string& word) { return shell_words({&word, 1}); };
  const std::string script = fmt::format(
      "cd {} && unset DEBUGINFOD_URLS && export PATH={}:\"$PATH\" SOURCE={} PROGRAMS={} LC_ALL=C && "
      "timeout --kill-after=5 {} sh -c {} </dev/null >.stdout 2>.stderr",
      quoted(directory_), quoted(program_directory()), quoted(source_root()),
      quoted(source_root() + "/tests/programs"), command_seconds, quoted(command));
  const uint64_t start = now();
  const int status = std::system(script.c_str());
  Outcome outcome{WEXITSTATUS(status), read(".stdout"), read(".stderr")};
  if (now() - start >= command_seconds * second || outcome.err.find(gave_up) != std::string::npos) {
    throw Error("timed out: {}\n{}", command, outcome.err);
  }
  return outcome;
}

std::string Workspace::check(const std::string& command) const {
  const Outcome outcome = run(command);
  if (outcome.status != 0) throw Error("status {} from: {}\n{}", outcome.status, command, outcome.err);
  return outcome.out;
}

std::string wait_for(const std::string& condition) {
  return fmt::format(
      " tries=0; until {}; do test $((tries += 1)) -lt 6000 || {{ echo {} >&2; exit 124; }}; sleep 0.01; "
      "done; ",
      condition, gave_up);
}

std::string read_file(const std::string& path) {
  std::optional<std::string> contents = try_read_file(path);
  if (!contents) throw Error("{}: cannot read: {}", path, system_message());
  return std::move(*contents);
}

std::string source_root() {
  if (!fs::exists("tests/programs")) throw Error("run this from the project's root");
  return fs::current_path();
}

std::string program_directory() {
  if (const char* other = std::getenv("PROGRAM_DIRECTORY")) return fs::absolute(other);
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "bin";
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) lines.emplace_back(take_until(text, '\n'));
  return lines;
}

uint32_t marked_line(const std::string& program, const std::string& marker) {
  uint32_t number = 0;
  for (const std::string& line : lines_of(read_file(source_root() + "/tests/programs/" + program))) {
    ++number;
    if (line.ends_with("// line: " + marker)) return number;
  }
  throw Error("{} has no line '{}'", program, marker);
}

}  // namespace profgrind::testing
