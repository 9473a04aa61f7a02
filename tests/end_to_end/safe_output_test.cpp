// Converting destroys no file, and its outputs hold nothing that the user has left out.
#include "base/text.h"
#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

const std::vector<std::string> formats{"callgrind", "pprof", "folded", "text",
                                       "dot",       "html",  "svg",    "firefox"};

class SafeOutput : public CommandTest {
 protected:
  SafeOutput() { write("in", "main;work 3\nmain 1\n"); }
};

TEST_F(SafeOutput, AFileThatPgconvertDidNotWriteStays) {
  using namespace std::string_literals;
  // As pprof's library orders them: a value type, a sample, its location, the strings.
  write("other.pb", "\x0a\x02\x08\x00\x12\x04\x08\x01\x10\x01\x22\x02\x08\x01\x32\x00"s);
  const std::string foreign_pprof = check("gzip <other.pb");
  for (const std::string& contents :
       {"int main() {}\n"s, "milk 2\nbread 1\n"s, "notes\ntotal cost: unknown\n"s, "digraph profile {\n}\n"s,
        "<!DOCTYPE html>\n<title>mine</title>\n"s, "# callgrind format\nversion: 1\ncreator: callgrind-3\n"s,
        foreign_pprof, check("gzip <in")}) {
    write("victim", contents);
    for (const std::string& format : formats) {
      expect_failure("pgconvert in victim -f " + format, 2, "not an earlier output");
    }
    EXPECT_EQ(read("victim"), contents);
  }
}

TEST_F(SafeOutput, AnEarlierOutputOfAnyKindIsReplaced) {
  for (const std::string options :
       {"-f callgrind", "-f pprof", "-f pprof --ignore main", "-f folded", "-f folded -m flat",
        "--all-values", "-f text", "-f text --base in", "--list work", "--disasm work", "-f dot", "-f html",
        "-f svg", "-f firefox"}) {
    check(": >out && pgconvert in out " + options + " && pgconvert in out -f folded");
    EXPECT_EQ(read("out"), "main 1\nmain;work 3\n") << options;
  }
}

TEST_F(SafeOutput, DevicesPipesAndOpenDescriptorsAreWrittenTo) {
  EXPECT_EQ(check("mkfifo pipe; cat pipe & pgconvert in pipe -f folded; pgconvert in /dev/null; wait"),
            "main 1\nmain;work 3\n");
  EXPECT_EQ(check("echo log >log; pgconvert in /dev/stdout -f folded >>log; cat log"),
            "log\nmain 1\nmain;work 3\n");
}

TEST_F(SafeOutput, AnEndingOfAnotherFormatNeedsAFormatOption) {
  for (const std::string name : {"out.png", "out.CSV", "out.cpp", "out.grind.gz"}) {
    expect_failure("pgconvert in " + name, 2, "give -f");
    check("test ! -e " + name + " && pgconvert in -f text " + name);
  }
  expect_failure("pgconvert in --list main new.c", 2, "give -f");
  check("pgconvert in callgrind.out.123");
}

class SharedOutput : public LiveTest {
 protected:
  // All formats in one text, with pprof unpacked.
  std::string all_outputs(const std::string& arguments) const {
    return check("for f in " + join(formats, " ") + "; do pgconvert -f $f " + arguments +
                 " | gzip -dcf; done");
  }
};

TEST_F(SharedOutput, HoldsNothingOfWhatWasFilteredOut) {
  // The programs are static, since --ignore would rightly keep a sample in the loader, with its process's
  // name.
  check(
      "cp \"$PROGRAMS/spin.h\" . && for n in public private; do cp \"$PROGRAMS/named_work.c\" ${n}_file.c && "
      "gcc -O2 -g -static -DWORK=${n}_work ${n}_file.c -o ${n}_app; done");
  record("sh -c './private_app private_word; ./public_app; true'");
  check("pgconvert r.pgdata r.pb.gz");
  for (const std::string input : {"r.pgdata", "r.pb.gz"}) {
    const std::string everything = all_outputs(input);
    for (const char* name : {"private_app", "private_work", "private_file.c", "private_word"}) {
      ASSERT_TRUE(everything.find(name) != std::string::npos) << name;
    }
    for (const char* filter : {" --process public_app", " --thread public_app",
                               " --focus public_work --no-arguments", " --ignore 'p.ivate' --no-arguments"}) {
      const std::string outputs = all_outputs(input + filter);
      EXPECT_TRUE(outputs.find("public_work") != std::string::npos) << input << filter;
      EXPECT_TRUE(outputs.find("private_") == std::string::npos) << input << filter;
    }
  }
}

TEST_F(SafeOutput, CredentialsInAnImportedProfileAreMasked) {
  using namespace std::string_literals;
  // A value type, a comment, and the strings.
  write("in.pb", "\x0a\x00\x68\x01\x32\x00\x32\x18./app --password=hunter2"s);
  EXPECT_THAT(check("pgconvert in.pb -f pprof | gunzip"), HasSubstr("./app --password=***"));
  EXPECT_THAT(check("pgconvert in.pb -f pprof --no-arguments | gunzip"), Not(HasSubstr("password")));
}

TEST_F(SharedOutput, StatesWhatLimitsTheRecording) {
  record("--no-kernel sh -c 'i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done'");
  for (const std::string format : {"callgrind", "pprof", "text", "dot", "html", "svg", "firefox"}) {
    check("pgconvert r.pgdata -f " + format + " | gzip -dcf | grep -ac 'in the kernel.* left out'");
  }
}

}  // namespace
}  // namespace profgrind::testing
