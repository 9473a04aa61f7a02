// Files that other tools wrote, if PROFILE_SAMPLES names a directory of them. Its expected.tsv has a heading,
// then rows of a file, a value and its total. The files in its `pprof` directory are also held to `go tool
// pprof`.
#include <filesystem>

#include "base/file.h"
#include "base/text.h"
#include "tests/support/fixtures.h"
#include "tests/support/pprof_peer.h"

namespace profgrind::testing {
namespace {

std::string directory() {
  const char* path = std::getenv("PROFILE_SAMPLES");
  return path == nullptr ? "" : std::filesystem::absolute(path);
}

std::vector<std::string> expected_rows() {
  if (directory().empty()) return {};
  const std::vector<std::string> rows = lines_of(read_file(directory() + "/expected.tsv"));
  return {rows.begin() + 1, rows.end()};
}

std::vector<std::string> pprof_files() {
  std::set<std::string> files;
  for (const std::string& row : expected_rows()) {
    if (row.starts_with("pprof/")) files.insert(row.substr(0, row.find('\t')));
  }
  return {files.begin(), files.end()};
}

class OutsideTotals : public CommandTest, public ::testing::WithParamInterface<std::string> {
 protected:
  void link(std::string_view file) const {
    std::filesystem::create_symlink(directory() + "/" + std::string(file), path("in"));
  }
};
class OutsidePprof : public OutsideTotals {};

TEST_P(OutsideTotals, HoldInEveryFormat) {
  std::string_view row = GetParam();
  link(take_word(row));
  const std::string arguments = "in --value " + std::string(take_word(row));
  const int64_t total = std::stoll(std::string(row));
  EXPECT_EQ(folded(arguments).total(), total);
  EXPECT_EQ(CallgrindFile(check("pgconvert " + arguments)).total, total);
  EXPECT_EQ(Stacks(check("pgconvert -f pprof " + arguments + " | pgconvert - -f folded")).total(), total);
  EXPECT_THAT(check("cat in | pginfo - --json"), HasSubstr("\"total\": " + std::to_string(total) + "\n"));
}

TEST_P(OutsidePprof, IsFilteredMergedAndComparedAsByPprof) {
  link(GetParam());
  for (const std::string filters : {"--focus=runtime --ignore=gc", "'--hide=^runtime|libc'"}) {
    EXPECT_EQ(costs_of(folded("in " + filters)), pprof_top(*this, filters + " in")) << filters;
  }
  check("pgconvert in part.pb.gz --ignore='gc|libpthread' && pgconvert in copy.pb.gz");
  EXPECT_EQ(costs_of(folded("in --add part.pb.gz")), pprof_top(*this, "copy.pb.gz part.pb.gz"));
  EXPECT_EQ(costs_of(folded("part.pb.gz --base in")), pprof_top(*this, "-diff_base copy.pb.gz part.pb.gz"));
}

INSTANTIATE_TEST_SUITE_P(All, OutsideTotals, ::testing::ValuesIn(expected_rows()), test_name);
INSTANTIATE_TEST_SUITE_P(All, OutsidePprof, ::testing::ValuesIn(pprof_files()), test_name);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(OutsideTotals);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(OutsidePprof);

}  // namespace

}  // namespace profgrind::testing
