// Runs each input that once made a fuzzer fail. Their names start with their target and a hyphen.
#include <filesystem>

#include "base/file.h"
#include "tests/fuzz/targets.h"
#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

std::vector<std::string> findings() {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(source_root() + "/tests/fuzz/found")) {
    names.insert(entry.path().filename());
  }
  return {names.begin(), names.end()};
}

using FuzzFinding = ::testing::TestWithParam<std::string>;

TEST_P(FuzzFinding, ConvertsOrIsRefused) {
  const std::string bytes = read_file(source_root() + "/tests/fuzz/found/" + GetParam());
  EXPECT_NO_THROW(run_fuzz_target(GetParam().substr(0, GetParam().find('-')), bytes));
}

INSTANTIATE_TEST_SUITE_P(All, FuzzFinding, ::testing::ValuesIn(findings()), test_name);

}  // namespace

}  // namespace profgrind::testing
