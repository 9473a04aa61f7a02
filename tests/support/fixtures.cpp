#include "tests/support/fixtures.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "tests/support/replay.h"

namespace profgrind::testing {

bool is_ci() {
  const char* value = std::getenv("CI");
  return value != nullptr && *value != '\0';
}

Stacks CommandTest::stacks(const std::string& options) const {
  return Stacks(check("pgconvert r.pgdata -f folded --value samples " + options));
}

CallgrindFile CommandTest::callgrind(const std::string& options) const {
  return CallgrindFile(check("pgconvert r.pgdata --value samples " + options));
}

void CommandTest::expect_failure(const std::string& command, int status, const std::string& cause) const {
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, status) << command;
  EXPECT_EQ(outcome.out, "") << command;
  EXPECT_THAT(lines_of(outcome.err), ElementsAre(HasSubstr(cause))) << command;
}

int64_t CommandTest::count(const std::string& key, const std::string& file) const {
  return std::stoll(check(fmt::format("pginfo {} --json | sed -n 's/^ *\"{}\": //p'", file, key)));
}

std::string CommandTest::objdump(const std::string& binary) const {
  return ElfFile::open(path(binary))->machine() == EM_AARCH64 ? "aarch64-linux-gnu-objdump" : "objdump";
}

void CommandTest::sample_instructions(const std::string& binary, const std::string& objdump_options,
                                      const std::string& filter) const {
  std::vector<ElfAddress> addresses;
  for (const std::string& line :
       lines_of(check(fmt::format("{} -d --no-show-raw-insn {} {} | grep '^ ' | {}", objdump(binary),
                                  objdump_options, binary, filter)))) {
    addresses.push_back({std::stoull(line, nullptr, 16)});
  }
  write("r.pgdata", sample_addresses(path(binary), addresses).to_pgdata());
}

void LiveTest::SetUp() {
  static const Outcome probe = run("pgcollect probe.pgdata true");
  if (probe.status == 125 && probe.err.find("denied") != std::string::npos) SKIP_BECAUSE(probe.err);
}

void PrivilegedTest::SetUp() {
  static const Outcome probe = run("pgcollect probe.pgdata --sampler perf --kernel true");
  if (probe.status == 125 && probe.err.find("denied") != std::string::npos) SKIP_BECAUSE(probe.err);
}

std::string LiveTest::as_ordinary_user() const {
  check("cp \"$(command -v pgcollect)\" . && chmod -R a+rwX .");
  return geteuid() == 0
             ? "setpriv --reuid=65534 --regid=65534 --clear-groups env PATH=\"$PWD:/usr/bin:/bin\" "
             : "";
}

std::string LiveTest::without_perf_events() const {
  check("test -e deny || gcc \"$PROGRAMS/deny_perf.c\" -o deny");
  return as_ordinary_user() + "./deny ";
}

std::string test_name(const ::testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace_if(
      name, [](unsigned char character) { return std::isalnum(character) == 0; }, '_');
  return name;
}

}  // namespace profgrind::testing
