// Finding the files of the recorded build, and only those.
#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <random>

#include "base/file.h"
#include "binary/elf_file.h"
#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

// Listens on a free loopback port, and never answers.
class SilentServer {
 public:
  SilentServer() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    address_.sin_family = AF_INET;
    address_.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address_;
    auto* generic = reinterpret_cast<sockaddr*>(&address_);
    EXPECT_TRUE(bind(socket_.get(), generic, size) == 0 && listen(socket_.get(), 8) == 0 &&
                getsockname(socket_.get(), generic, &size) == 0);
  }
  int port() const { return ntohs(address_.sin_port); }

 private:
  FileDescriptor socket_;
  sockaddr_in address_{};
};

class DebugFiles : public CommandTest {
 protected:
  // Leaves the stripped `device/p`, which is recorded, and `host/p.full` and `host/p.debug`.
  void build_and_sample(const std::string& flags = "", const std::string& objcopy_options = "") const {
    check(
        "mkdir -p device host && cp \"$PROGRAMS/named_work.c\" \"$PROGRAMS/spin.h\" . && gcc -O2 -g "
        "named_work.c -o host/p.full " +
        flags + " && objcopy --only-keep-debug host/p.full host/p.debug && objcopy -S " + objcopy_options +
        " host/p.full device/p");
    const std::string range =
        check(R"(nm -S host/p.full | awk '$4 == "work" { print "--start-address=0x" $1 }' | tr -d '\n')");
    sample_instructions("device/p", range, "head -n 3");
  }

  void rebuild(const std::string& flags) const {
    check("(echo; cat named_work.c) | gcc -O1 -g -DWORK=other -x c - -o device/p " + flags);
  }

  void expect_lines(const std::string& options = "") const {
    EXPECT_EQ(run("pgconvert r.pgdata " + options).err, "") << options;
    EXPECT_THAT(callgrind(options).lines("work"), Contains(marked_line("named_work.c", "spin"))) << options;
    EXPECT_THAT(stacks("-d symbol " + options).self_costs(), ElementsAre(::testing::Key("work"))) << options;
  }

  void expect_no_lines(const std::string& options = "") const {
    for (const CallgrindFile::Row& row : callgrind(options).rows) EXPECT_EQ(row.line, 0) << options;
  }

  std::string place_by_build_id(const std::string& root, const std::string& file) const {
    return fmt::format(
        "id=$(readelf -n host/p.full | awk '/Build ID/ {{ print $3 }}') && d={}/.build-id/$(echo $id | cut "
        "-c1-2) && "
        "mkdir -p $d && cp {} $d/$(echo $id | cut -c3-).debug",
        root, file);
  }

  std::string with_server(int port) const {
    return fmt::format(
        "no_proxy=127.0.0.1 DEBUGINFOD_URLS=http://127.0.0.1:{} DEBUGINFOD_CACHE_PATH=\"$PWD/cache\" ", port);
  }
};

TEST_F(DebugFiles, WithoutThemStrippedCodeHasStableNamesAndAHint) {
  build_and_sample();
  const std::string address = lines_of(check("nm host/p.full | sed -n 's/^0*\\(.*\\) T work/\\1/p'")).at(0);
  EXPECT_THAT(stacks("").self_costs(), ElementsAre(::testing::Key("p+0x" + address)));
  EXPECT_THAT(lines_of(run("pgconvert r.pgdata").err), ElementsAre(HasSubstr("no source lines")));
}

TEST_F(DebugFiles, AreFoundByBuildId) {
  build_and_sample();
  check(place_by_build_id("debug", "host/p.debug") + " && " +
        place_by_build_id("root/usr/lib/debug", "host/p.debug"));
  expect_lines("--debug-dir debug");
  expect_lines("--sysroot root");
}

TEST_F(DebugFiles, AreFoundByDebugLinkWithAndWithoutABuildId) {
  for (const char* flags : {"", "-Wl,--build-id=none"}) {
    build_and_sample(flags, "--add-gnu-debuglink=host/p.debug");
    expect_no_lines();
    check("cp host/p.debug device");
    expect_lines();
    check("mkdir -p device/.debug && mv device/p.debug device/.debug");
    expect_lines();
    check(
        "mkdir -p \"root/usr/lib/debug$PWD/device\" && mv device/.debug/p.debug "
        "\"root/usr/lib/debug$PWD/device\"");
    expect_lines("--sysroot root");
  }
}

TEST_F(DebugFiles, ADevicesRecordingConvertsWithoutTheDevice) {
  for (const char* flags : {"", "-Wl,--build-id=none"}) {
    build_and_sample(flags, "--add-gnu-debuglink=host/p.debug");
    check("rm -r device && mkdir -p \"root$PWD/device\" && cp host/p.full \"root$PWD/device/p\"");
    for (const char* options :
         {"--binary host/p.full", "--binary host/p.debug", "--debug-dir host", "--sysroot root"}) {
      expect_lines(options);
    }
    EXPECT_THAT(check("pgconvert r.pgdata -i --binary host/p.full"), HasSubstr(path("host/p.full")));
  }
}

TEST_F(DebugFiles, MiniDebugInfoGivesNames) {
  check(
      "gcc -O2 \"$PROGRAMS/named_work.c\" -o full && objcopy --only-keep-debug full mini && xz mini &&"
      "objcopy -S --add-section .gnu_debugdata=mini.xz full p");
  sample_instructions("p", "-j .text");
  EXPECT_GT(stacks().through("work"), 0);
}

TEST_F(DebugFiles, AfterARebuildTheStoredNamesAreUsedWithOneMessage) {
  for (const std::string flags : {"", "-Wl,--build-id=none"}) {
    build_and_sample(flags, "-K work");
    rebuild(flags);
    EXPECT_THAT(stacks("").self_costs(), ElementsAre(::testing::Key("work")));
    expect_no_lines("--binary device/p --debug-dir device");
    EXPECT_THAT(
        lines_of(run("pgconvert r.pgdata").err),
        ElementsAre(AllOf(HasSubstr("lines are missing"), HasSubstr("rebuilt"), HasSubstr("--binary"))));
    EXPECT_THAT(run("pgconvert r.pgdata --binary device/p").err, HasSubstr("device/p: ignored"));
    for (const CallgrindFile::Row& row : callgrind("-i").rows) EXPECT_EQ(row.instruction, 0);
  }
}

TEST_F(DebugFiles, OfAnotherBuildAreRefusedWhereverTheyLie) {
  for (const std::string flags : {"", "-Wl,--build-id=none"}) {
    build_and_sample(flags, "--add-gnu-debuglink=host/p.debug");
    check("gcc -O1 -g named_work.c -o other " + flags + " && objcopy --only-keep-debug other device/p.debug");
    expect_no_lines();
    EXPECT_THAT(lines_of(run("pgconvert r.pgdata").err),
                ElementsAre(HasSubstr("p.debug is damaged or from another build")));
  }
}

TEST_F(DebugFiles, SourcePathsAreAbsoluteAndCanBeMapped) {
  build_and_sample();
  const auto file_of_work = [&](const std::string& options) {
    for (const CallgrindFile::Row& row : callgrind("--binary host/p.full " + options).rows) {
      if (row.function == "work") return row.file;
    }
    return std::string();
  };
  EXPECT_EQ(file_of_work(""), path("named_work.c"));
  EXPECT_EQ(file_of_work("--source-map /=/wrong --source-map \"$PWD/=/src\""), "/src/named_work.c");
  EXPECT_EQ(file_of_work("--source-map \"${PWD%?}=/src\""), path("named_work.c"));
}

TEST_F(DebugFiles, AMissingDwoOrDwzFileCostsDetailAndOneLine) {
  for (const std::string build :
       {"g++ -O2 -g -gsplit-dwarf -c \"$PROGRAMS/inlines.cpp\" -o p.o && g++ p.o -o p && rm p.dwo",
        "g++ -O2 -g \"$PROGRAMS/inlines.cpp\" -o p && cp p q && dwz -m common p q && cp q common"}) {
    check(build);
    sample_instructions("p", "--disassemble=_ZN4shop7kitchenEv");
    EXPECT_THAT(stacks("").self_costs(), ElementsAre(::testing::Key("shop::kitchen()")));
    EXPECT_THAT(lines_of(run("pgconvert r.pgdata").err),
                ElementsAre(AllOf(HasSubstr(path("p")), HasSubstr("missing"))));
  }
}

TEST_F(DebugFiles, DamageNeverAbortsTheConversion) {
  std::mt19937 random(1);
  int warnings = 0;
  for (const std::string compiler : {"g++", "clang++", "g++ -gz"}) {
    check(compiler + " -O2 -g \"$PROGRAMS/inlines.cpp\" -o p");
    sample_instructions("p", "-j .text");
    const int64_t samples = count("samples");
    const std::string original = read("p");
    const std::unique_ptr<ElfFile> file = ElfFile::from_image(original, "p");
    for (const ElfSection& section : file->sections()) {
      for (int round = 0; round < 8 && section.name.starts_with(".debug_"); ++round) {
        std::string damaged = original;
        for (int i = 0; i < 1 << round; ++i) {
          damaged[section.header.sh_offset + random() % section.header.sh_size] = static_cast<char>(random());
        }
        write("p", damaged);
        const Outcome outcome = run("pgconvert r.pgdata --value samples");
        ASSERT_EQ(outcome.status, 0) << compiler << section.name << round;
        EXPECT_EQ(CallgrindFile(outcome.out).total, samples);
        EXPECT_THAT(lines_of(outcome.err), AnyOf(IsEmpty(), ElementsAre(HasSubstr(path("p")))));
        warnings += outcome.err.empty() ? 0 : 1;
      }
    }
  }
  EXPECT_GT(warnings, 30);
}

THREADED_TEST(DebugFiles, ComeFromDebuginfodOnlyWhenAsked) {
  build_and_sample();
  const int port = SilentServer().port();
  const Outcome outcome =
      run(fmt::format("rm device/p; debuginfod -p {} -d :memory: -F host >log 2>&1 & "
                      "for i in $(seq 300); do rm -rf cache; {} pgconvert r.pgdata -i r.grind 2>err; grep -q "
                      "'downloaded the debug file' err && ! grep -q missing err && break; sleep 0.1; done; "
                      "pgconvert r.pgdata unasked.grind; kill $!; wait; cat err",
                      port, with_server(port)));
  EXPECT_THAT(outcome.out, HasSubstr("debuginfod: downloaded the debug file of p"));
  EXPECT_THAT(CallgrindFile(read("r.grind")).lines("work"), Contains(marked_line("named_work.c", "spin")));
  EXPECT_THAT(CallgrindFile(read("unasked.grind")).lines("work"), IsEmpty());
}

THREADED_TEST(DebugFiles, ASilentDebuginfodServerTimesOut) {
  build_and_sample();
  const SilentServer server;
  const Outcome outcome =
      run(with_server(server.port()) + "DEBUGINFOD_TIMEOUT=2 pgconvert r.pgdata --value samples");
  EXPECT_EQ(CallgrindFile(outcome.out).total, 3);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("debuginfod: waiting for"), HasSubstr("timed out after 2 s")));
}

}  // namespace
}  // namespace profgrind::testing
