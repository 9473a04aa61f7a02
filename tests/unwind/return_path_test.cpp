// Rules from instructions alone, on assembled snippets.
#include "unwind/return_path.h"

#include <random>

#include "binary/x86_common_opcodes.h"
#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

class ReturnPath : public CommandTest {
 protected:
  ReturnPaths follow(const std::string& assembly, bool after_call = false) const {
    write("p.s", assembly + "\n");
    const std::string code = check("as p.s -o p.o && objcopy -O binary -j .text p.o code && cat code");
    return follow_to_return(
        0, after_call,
        [&](uint64_t at, size_t count) { return code.substr(std::min(at, code.size()), count); }, x86_64);
  }

  // The CFA, as a register and an offset.
  std::pair<int, int> cfa(const std::string& assembly, bool after_call = false) const {
    const Rule rule = follow(assembly, after_call).certain;
    return rule.kind == Rule::Kind::simple ? std::pair<int, int>(rule.cfa_register, rule.cfa_offset) : none;
  }

  static constexpr std::pair<int, int> none{-1, -1};
  static constexpr int sp = x86_64.sp;
  static constexpr int fp = x86_64.fp;
};

TEST_F(ReturnPath, CountsWhatIsLeftToPop) {
  EXPECT_EQ(cfa("ret"), std::pair(sp, 8));
  EXPECT_EQ(cfa("1: dec %edi; jnz 1b; add $24, %rsp; pop %rbx; ret"), std::pair(sp, 40));
  EXPECT_EQ(cfa("push %rbp; mov %rsp, %rbp; and $-32, %rsp; call *%rax; leave; ret"), std::pair(sp, 8));
  EXPECT_TRUE(follow("leave; ret").certain.keeps_frame_pointer(x86_64));
  EXPECT_EQ(cfa("lea -8(%rbp), %rsp; pop %rbx; pop %rbp; ret"), std::pair(fp, 16));
}

TEST_F(ReturnPath, KnowsEachStageOfALazyPlt) {
  const std::string resolver = "push 0x100(%rip); jmp *0x100(%rip)";
  EXPECT_EQ(cfa("jmp *0x100(%rip)"), std::pair(sp, 8));
  EXPECT_EQ(cfa("push $3; jmp 1f; 1: " + resolver), std::pair(sp, 8));
  EXPECT_EQ(cfa(resolver), std::pair(sp, 16));
}

TEST_F(ReturnPath, DoesNotRunIntoTheNextFunction) {
  EXPECT_EQ(cfa("call *%rax; .p2align 4; ret"), none);
  EXPECT_EQ(cfa("push %rbx; pop %rbx; ret", true), none);
  EXPECT_EQ(cfa("jz 1f; call *%rax; ret; 1: pop %rbx; ret"), std::pair(sp, 16));
}

TEST_F(ReturnPath, GivesUpWhereTheStackPointerIsUnknown) {
  EXPECT_EQ(cfa("add %rax, %rsp; ret"), none);
  EXPECT_EQ(cfa("1: jmp 1b"), none);
  EXPECT_EQ(cfa("push %rax; ret"), none);
}

TEST_F(ReturnPath, AComputedJumpLeavesTwoPossibilities) {
  const ReturnPaths paths = follow("jmp *%rax; pop %rbx; ret");
  EXPECT_EQ(paths.certain.kind, Rule::Kind::none);
  EXPECT_THAT(paths.possible,
              ElementsAre(::testing::Field(&Rule::cfa_offset, 8), ::testing::Field(&Rule::cfa_offset, 16)));
}

TEST(X86Instructions, TheTableOfCommonOpcodesAgreesWithTheFullDecoder) {
  std::mt19937 random(1);
  for (int round = 0; round < 200'000; ++round) {
    std::string code(max_instruction_size, '\0');
    for (char& byte : code) byte = static_cast<char>(random());
    if (round % 3 == 0) code[0] = static_cast<char>(0x40 | (code[0] & 0xf));
    if (round % 4 == 0) code[round % 3 == 0 ? 1 : 0] = '\x0f';
    const auto [kind, size] = x86::classify_common(code);
    if (size == 0) continue;
    const Instruction full = decode_instruction(code, 0x1000, InstructionSet::x86_64).value_or(Instruction());
    ASSERT_EQ(size, full.size) << round;
    ASSERT_TRUE(kind == full.kind ||
                (kind == Instruction::Kind::other && full.kind >= Instruction::Kind::copy))
        << round;
    if (full.target) {
      ASSERT_EQ(direct_target(code.substr(0, size), {0x1000}, InstructionSet::x86_64),
                ElfAddress{*full.target});
    }
  }
}

}  // namespace
}  // namespace profgrind::testing
