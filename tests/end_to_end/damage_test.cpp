// Damaged, oversized and planted input, and output that cannot be written.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>

#include "base/byte_writer.h"
#include "base/checksum.h"
#include "base/clock.h"
#include "base/gzip.h"
#include "base/output.h"
#include "capture/record_pipeline.h"
#include "formats/pgdata/pgdata_chunks.h"
#include "formats/read_profile.h"
#include "model/limits.h"
#include "tests/support/fixtures.h"
#include "tests/support/replay.h"

namespace profgrind::testing {
namespace {

class Damage : public CommandTest {
 protected:
  void expect_refusal(const std::string& bytes, const std::string& cause) const {
    write("in", bytes);
    // A sanitizer reserves terabytes.
    expect_failure(std::string(is_sanitized ? "" : "ulimit -v 1000000; ") + "pgconvert in", 1, cause);
  }

  static std::string repeated(std::string_view text, size_t count) {
    std::string result;
    for (size_t i = 0; i < count; ++i) result += text;
    return result;
  }
};

TEST_F(Damage, ARecordingThatIsCutOrChangedAnywhereNeverGivesOtherNumbersInSilence) {
  const std::string file = read_file(source_root() + "/tests/fixtures/version-1-waits.pgdata");
  const auto contents_of = [](const std::string& bytes, bool overview_is_enough) {
    FileDescriptor memory(memfd_create("input", MFD_CLOEXEC));
    write_all(memory.get(), bytes, "input");
    lseek(memory.get(), 0, SEEK_SET);
    Input input(std::move(memory));
    return read_profile(input, {.overview_is_enough = overview_is_enough});
  };
  // What is kept must be whole chunks, so its totals are those of the file cut after one of them.
  const auto totals_of = [](const ProfileContents& contents) { return overview_of(contents.profile).totals; };
  std::set<std::vector<int64_t>> possible_totals;
  pgdata::ChunkReader chunks(file);
  for (chunks.next(); chunks.next();) {
    possible_totals.insert(totals_of(contents_of(file.substr(0, chunks.position()), false)));
  }
  size_t kept_count = 0;
  for (size_t at = 0; at < file.size(); ++at) {
    std::string changed = file;
    changed[at] = static_cast<char>(changed[at] + 1 + static_cast<char>(at % 100));
    for (const std::string& bytes : {file.substr(0, at), changed}) {
      try {
        const ProfileContents contents = contents_of(bytes, true);
        ASSERT_THAT(contents.warnings, SizeIs(1)) << at;
        ASSERT_THAT(possible_totals, Contains(totals_of(contents))) << at;
        ++kept_count;
      } catch (const Error&) {
        // Nothing lies before the damage.
      }
    }
  }
  EXPECT_GT(kept_count, 100);
}

TEST_F(Damage, InputPastALimitIsRefusedUnderAMemoryCap) {
  expect_refusal(repeated("f;", deepest_stack) + "f 1\n", "limit of 1,000,000 frames in a stack");
  expect_refusal(std::string(longest_name + 1, 'f') + " 1\n", "bytes in a name");
  expect_refusal(repeated("a/b ", 300) + "\nf 1\n", "limit of 256 values");
  const std::string zeros = gzip(std::string(16 << 20, '\0'));
  expect_refusal(gzip(std::string("\x0a\x00", 2)) + repeated(zeros, 200),
                 "larger than the limit of 256.0 MiB");
  expect_refusal(repeated(gzip(std::string(16 << 20, 'f')), 200), "a line is longer than the limit");
  expect_refusal(std::string("\0\0\0\0\3\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\1\0\0\0\xff\xff\xff\xff", 28),
                 "frames in a stack");
  expect_refusal(
      "PERFILE2" + std::string("\x68\0\0\0\0\0\0\0\x80\0\0\0\0\0\0\0", 16) + std::string(80, '\x7f'),
      "the table of events is damaged");
}

TEST_F(Damage, ACallgrindFileIsRefusedByName) {
  for (const std::string start : {"", "\xef\xbb\xbf", "\r\n\n"}) {
    expect_refusal(start + "# callgrind format\nversion: 1\n", "it is a callgrind file");
  }
}

TEST_F(Damage, ARepeatedFieldIsRefusedBeforeItFillsTheMemory) {
  const auto message = [](char key, const std::string& contents) {
    ByteWriter out;
    out.counted_bytes(contents);
    return key + out.written();
  };
  const std::string head = message('\x0a', "") + message('\x32', "");
  const size_t count = 3'000'000;
  expect_refusal(head + repeated("\x68\x01", count), "comments");
  expect_refusal(head + message('\x12', repeated("\x08\x01", count)), "frames in a stack");
  expect_refusal(head + message('\x12', repeated("\x10\x01", count)), "256 values");
  expect_refusal(head + message('\x12', repeated(message('\x1a', ""), count)), "labels of a sample");
  expect_refusal(head + message('\x32', std::string(longest_name, 'f')) + repeated("\x68\x01", 2000),
                 "its names take more");
  expect_refusal("heap profile: 1: 8 [1: 8] @ heapprofile\nMAPPED_LIBRARIES:\n" +
                     repeated("1-2: /a\n", most_mappings + 2),
                 "mappings");
  expect_refusal(gzip(pgdata::file_header()) + repeated(gzip(std::string(16 << 20, '\0')), 200),
                 "unpacks to over 100 times");
}

TEST_F(Damage, AlikeSamplesOfAnImportShareRows) {
  ByteWriter out;
  out.bytes("PERFILE2");
  // A pipe's header, then an event that records the address and the thread.
  for (const uint64_t word :
       {16UL, 64 | 80UL << 48, 1 | 64UL << 32, 0UL, 1000UL, 3UL, 0UL, 0UL, 0UL, 0UL, 1UL}) {
    out.little_endian(word, 8);
  }
  // Three threads take turns.
  for (uint64_t i = 0; i < 300'000; ++i) {
    for (const uint64_t word : {9 | 2UL << 32 | 24UL << 48, 0x10UL, 7 | (7 + i % 3) << 32}) {
      out.little_endian(word, 8);
    }
  }
  write("in", out.written());
  EXPECT_THAT(read_profile(path("in"), Console("test"), {}).rows, SizeIs(3));
  EXPECT_EQ(count("samples", "in"), 300'000);
  EXPECT_EQ(folded("in").total(), 300'000'000);
}

TEST_F(Damage, ARecordingMayCompressWellButNotWithoutBounds) {
  Replay replay;
  replay.recording.info.command = {std::string(40 << 20, 'x')};
  const std::string file = replay.to_pgdata();
  write("r.pgdata", file);
  EXPECT_EQ(run("pgconvert r.pgdata -f folded").status, 0);

  // The same without the writer's padding.
  std::string frame(ZSTD_compressBound(40 << 20), '\0');
  frame.resize(
      ZSTD_compress(frame.data(), frame.size(), replay.recording.info.command[0].data(), 40 << 20, 1));
  ByteWriter chunk;
  chunk.little_endian(frame.size(), 4);
  chunk.little_endian(checksum(frame), 4);
  expect_refusal(pgdata::file_header() + chunk.written() + frame, "unpacks to more than the limit");
}

TEST_F(Damage, SumsDoNotOverflowInSilence) {
  write("half", "f 5000000000000000000\n");
  expect_failure("pgconvert half --add half", 1, "more than 64 bits");
  expect_failure("cat half half | pginfo -", 1, "more than 64 bits");
}

TEST_F(Damage, APathThatIsNoFileDoesNotBlock) {
  check("mkfifo fifo && mkdir directory");
  for (const std::string& name :
       {path("fifo"), path("directory"), std::string("/dev/zero"), std::string("/dev/stdin")}) {
    write("heap",
          "heap profile: 1: 8 [1: 8] @ heapprofile\n1: 8 [1: 8] @ 0x1010\nMAPPED_LIBRARIES:\n1000-2000 r-xp "
          "0 0:0 0 " +
              name + "\n");
    EXPECT_EQ(folded("heap -i --add heap").total(), 16) << name;
  }
  check(
      "gcc -O2 -g -gsplit-dwarf -c \"$PROGRAMS/call_tree.c\" && gcc call_tree.o -o tree && rm call_tree.dwo "
      "&& mkfifo call_tree.dwo");
  sample_instructions("tree", "--disassemble=leaf");
  EXPECT_THAT(run("pgconvert r.pgdata").err, HasSubstr("call_tree.dwo is not a regular file"));
  EXPECT_THAT(run("mv call_tree.dwo tree.dwp && pgconvert r.pgdata").err,
              HasSubstr("tree.dwp is not a regular file"));
}

TEST_F(Damage, AModuleWithADebugLinkButNoPathConverts) {
  Replay replay = sample_addresses("/bin/sh", std::array{ElfFile::open("/bin/sh")->entry()});
  for (Module& module : replay.recording.code.modules) {
    module.path.clear();
    module.identity.debug_link.name = "link";
  }
  write("r.pgdata", replay.to_pgdata());
  EXPECT_EQ(stacks().total(), 1);
}

TEST_F(Damage, AClosedPipeIsQuiet) {
  check("seq -f 'function_%g 1' 20000 >in");
  EXPECT_EQ(run("trap '' PIPE; pgconvert in | true").err, "");
}

TEST_F(Damage, OutputThroughALinkIsReplacedOnlyWhenWhole) {
  check("seq -f 'function_%g 1' 2000 >in && ln -s old link");
  const std::string earlier = check("pgconvert in -f text | tee old");
  expect_failure("ulimit -f 1; pgconvert in link", 1, "File too large");
  EXPECT_EQ(read("old"), earlier);
  EXPECT_THAT(check("ls -A"), Not(HasSubstr("profgrind")));
  EXPECT_EQ(check("pgconvert in link && test -L link && head -n 1 old"), "# callgrind format\n");
  EXPECT_EQ(check("echo log >other && pgconvert in /dev/stdout >>other && head -n 2 other"),
            "log\n# callgrind format\n");
}

THREADED_TEST(Damage, SlowWorkShowsProgressOnlyOnATerminal) {
  const std::string slow = "{ echo f 1; sleep 2; } | pgconvert - out";
  EXPECT_THAT(check("TERM=xterm script -qec '" + slow + "' /dev/null"),
              AllOf(HasSubstr("s, reading standard input"), ::testing::EndsWith("\r\033[K")));
  EXPECT_EQ(check("TERM=xterm script -qec 'echo f 1 | pgconvert - out -q' /dev/null"), "");
}

// Those that a recording of this process would take from its perf map.
size_t announced_functions() {
  Replay replay;
  const auto pid = static_cast<uint32_t>(getpid());
  MappingRecord code;
  code.start = {0x1000};
  code.size = 0x1000;
  code.path = "//anon";
  const uint64_t start = now();
  replay.play({{start, pid, pid, code}, {start, pid, pid, sample_at(0x1010)}}, Origin::running, start);
  return replay.recording.jit_functions.size();
}

TEST_F(Damage, WhatAnotherUserHasPlantedIsNotTrusted) {
  const std::string map = fmt::format("/tmp/perf-{}.map", getpid());
  check("echo '1000 100 script' | tee elsewhere >" + map);
  EXPECT_EQ(announced_functions(), 1);
  if (geteuid() == 0) {
    check("chown 65534 " + map);
    EXPECT_EQ(announced_functions(), 0);
    check(
        ": >victim && echo f 1 >in && mkdir -m 1777 shared && ln -s ../victim shared/out && "
        "chown -h 65534 shared/out");
    expect_failure("pgconvert in shared/out", 1, "another user's");
    EXPECT_EQ(read("victim"), "");
    expect_failure("pgcollect shared/out true", 125, "another user's");
  }
  check("rm " + map + " && ln -s \"$PWD/elsewhere\" " + map);
  EXPECT_EQ(announced_functions(), 0);
  std::filesystem::remove(map);
}

}  // namespace

}  // namespace profgrind::testing
