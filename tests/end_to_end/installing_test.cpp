// The manual pages and completions, held to --help by man, bash and zsh.
#include <filesystem>

#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

class Manuals : public CommandTest, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override { std::filesystem::create_symlink(program_directory() + "/../share", path("share")); }

  // Of the text that a command prints.
  std::string options_in(const std::string& command) const {
    return check("{ " + command + "; } | grep -oE -- '--[a-z][a-z-]+' | sort -u");
  }
  std::string bash_completes(const std::string& words) const {
    return "bash -c '. share/bash-completion/completions/" + GetParam() + "; COMP_WORDS=(" + GetParam() +
           " " + words + "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _" + GetParam() +
           "; echo \"${COMPREPLY[@]}\"'";
  }
};

TEST_P(Manuals, HaveTheOptionsOfTheHelp) {
  const std::string expected = options_in(GetParam() + " --help");
  const std::string man = "MANWIDTH=200 man --warnings -l share/man/man1/" + GetParam() + ".1";
  EXPECT_EQ(run(man).err, "");
  EXPECT_EQ(options_in(man), expected);
  EXPECT_EQ(options_in(bash_completes("--")), expected);
  EXPECT_EQ(options_in("zsh -fc '_arguments() { print -rl -- \"$@\" }; . share/zsh/site-functions/_" +
                       GetParam() + "'"),
            expected);
  if (GetParam() == "pgconvert") {
    EXPECT_EQ(check(bash_completes("-d s")), "symbol source\n");
  }
}

INSTANTIATE_TEST_SUITE_P(All, Manuals, ::testing::Values("pgcollect", "pgconvert", "pginfo"), test_name);

}  // namespace

}  // namespace profgrind::testing
