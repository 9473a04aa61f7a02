// Test fixtures for running the programs as a user would.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/support/callgrind_file.h"
#include "tests/support/stacks.h"
#include "tests/support/workspace.h"

// Skips the test, or fails it under CI, where nothing may be skipped.
#define SKIP_BECAUSE(reason)                                            \
  do {                                                                  \
    if (profgrind::testing::is_ci()) FAIL() << "skipped: " << (reason); \
    GTEST_SKIP() << (reason);                                           \
  } while (false)

// A TEST_F that `make check-threads` also runs, with programs that are built with ThreadSanitizer.
#define THREADED_TEST(fixture, name) TEST_F(fixture, name##_Threaded)

namespace profgrind::testing {

using ::testing::AllOf;
using ::testing::AnyOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsSubsetOf;
using ::testing::IsSupersetOf;
using ::testing::MatchesRegex;
using ::testing::Not;
using ::testing::Pair;
using ::testing::SizeIs;
using ::testing::UnorderedElementsAre;

bool is_ci();

#if defined(__SANITIZE_ADDRESS__)
inline constexpr bool is_sanitized = true;
#elif defined(__has_feature)
inline constexpr bool is_sanitized = __has_feature(address_sanitizer);
#else
inline constexpr bool is_sanitized = false;
#endif

// The recording is always `r.pgdata`.
class CommandTest : public ::testing::Test, protected Workspace {
 protected:
  // Converts the recording with these pgconvert options, and returns the sample counts of its stacks.
  Stacks stacks(const std::string& options = "-d symbol") const;
  CallgrindFile callgrind(const std::string& options = "") const;
  // The folded stacks that pgconvert makes with these arguments.
  Stacks folded(const std::string& arguments) const {
    return Stacks(check("pgconvert -f folded " + arguments));
  }
  // Expects the exit status, one line on standard error that contains `cause`, and no standard output.
  void expect_failure(const std::string& command, int status, const std::string& cause) const;
  // A number from `pginfo --json`.
  int64_t count(const std::string& key, const std::string& file = "r.pgdata") const;
  // The objdump for this binary's processor.
  std::string objdump(const std::string& binary) const;
  // Makes a recording without perf events: one sample at each instruction whose objdump line passes the
  // shell filter.
  void sample_instructions(const std::string& binary, const std::string& objdump_options,
                           const std::string& filter = "cat") const;
};

// Skipped, with the remedy, where nothing can be recorded.
class LiveTest : public CommandTest {
 protected:
  void SetUp() override;
  // Records user space only. An interrupt can add a [kernel] leaf to any stack, which tests of stacks and
  // names would all have to allow for.
  // TEST_SAMPLER in the environment chooses the sampler.
  void record(const std::string& arguments) const {
    check("pgcollect r.pgdata --no-kernel --sampler ${TEST_SAMPLER:-auto} " + arguments);
  }
  // A prefix that runs a command without privileges, with a copy of pgcollect in the workspace.
  std::string as_ordinary_user() const;
  // The same, with perf events denied by seccomp, as in Docker.
  std::string without_perf_events() const;
};

// Also skipped where perf events may not sample the kernel.
class PrivilegedTest : public LiveTest {
 protected:
  void SetUp() override;
};

// For parameterized tests: the parameter, with only letters and digits.
std::string test_name(const ::testing::TestParamInfo<std::string>& info);

}  // namespace profgrind::testing
