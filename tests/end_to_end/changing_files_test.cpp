// Binaries and debug files that change while they are being read.
#include <fmt/core.h>

#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

class ChangingFiles : public CommandTest {
 protected:
  // Runs the shell command `build`, which must leave the binary `p`, and samples that binary's `work`.
  void prepare(const std::string& build) const {
    check("gcc -O2 -shared -fPIC \"$PROGRAMS/change_when_mapped.c\" -o change.so");
    check("cp \"$PROGRAMS/named_work.c\" \"$PROGRAMS/spin.h\" . && " + build);
    sample_instructions("p", "--disassemble=work", "head -n 3");
    check("touch -d '1 minute ago' p*");
  }
  static std::string changing(const std::string& file, const std::string& how) {
    return fmt::format("LD_PRELOAD=./change.so VICTIM={} CHANGE={} ", file, how);
  }
  void expect_refusal(const std::string& build, const std::string& file) const {
    for (const std::string how : {"truncate", "overwrite"}) {
      prepare(build);
      expect_failure(changing(file, how) + "pgconvert r.pgdata -d source out.grind", 1,
                     file + ": the file changed while it was being read");
      EXPECT_NE(run("test -e out.grind").status, 0) << how;
    }
  }
};

TEST_F(ChangingFiles, ABinaryIsNamedInAnError) {
  expect_refusal("gcc -O2 -g named_work.c -o p", "p");
}

TEST_F(ChangingFiles, ASeparateDebugFileIsNamedInAnError) {
  expect_refusal(
      "gcc -O2 -g named_work.c -o p && objcopy --only-keep-debug p p.debug && "
      "objcopy -g --add-gnu-debuglink=p.debug p",
      "p.debug");
}

TEST_F(ChangingFiles, ASplitDwarfFileIsNamedInAnError) {
  expect_refusal("gcc -O2 -g -gsplit-dwarf -c named_work.c -o p.o && gcc p.o -o p", "p.dwo");
}

TEST_F(ChangingFiles, DeletingABinaryIsHarmless) {
  prepare("gcc -O2 -g named_work.c -o p");
  const std::string convert = "pgconvert r.pgdata -d source -f folded";
  const std::string expected = check(convert);
  EXPECT_EQ(check(changing("p", "delete") + convert), expected);
  EXPECT_NE(run("test -e p").status, 0);
}

}  // namespace
}  // namespace profgrind::testing
