#include "unwind/stack_starts.h"

#include <algorithm>
#include <array>

namespace profgrind {
namespace {

using namespace std::string_view_literals;

struct Signature {
  InstructionSet set;
  std::string_view code;
};

constexpr std::array<Signature, 6> first_call_ends{{
    // glibc's __start_context, for makecontext: mov %rbx,%rsp
    {InstructionSet::x86_64, "\x48\x89\xdc"},
    // musl's clone, which passes the result to the exit system call
    {InstructionSet::x86_64, "\x89\xc7\x31\xc0\xb0\x3c\x0f\x05"},
    {InstructionSet::x86_32, "\x89\xc3\x31\xc0\x40\xcd\x80"},
    {InstructionSet::aarch64, "\xa8\x0b\x80\xd2\x01\x00\x00\xd4"sv},
    // Boost.Context's make_fcontext, which calls _exit(0)
    {InstructionSet::x86_64, "\x48\x31\xff\xe8"},
    {InstructionSet::x86_64, "\x48\x31\xff\xff\x15"},
}};

constexpr std::string_view x86_landing = "\xf3\x0f\x1e\xfa";

}  // namespace

bool is_entry_code(const ElfFile& file, ElfAddress address) {
  constexpr uint64_t longest_entry = 256;
  if (file.entry().value == 0 || address - file.entry() >= longest_entry) return false;
  const std::string code = file.read_code(file.entry(), longest_entry + max_instruction_size);
  for (size_t at = 0;;) {
    const std::optional<Instruction> instruction = decode_instruction(
        std::string_view(code).substr(at), file.entry().value + at, file.instruction_set());
    if (!instruction || instruction->kind == Instruction::Kind::ret) return false;
    // Old linkers set a library's entry point to the first function in .text. Unlike _start, it branches or
    // returns.
    if (instruction->kind == Instruction::Kind::branch) return false;
    const bool calls_it = instruction->kind == Instruction::Kind::call &&
                          instruction->target > file.entry().value + at &&
                          instruction->target <= address.value;
    if (calls_it && *instruction->target != file.entry().value + at + instruction->size) return false;
    at += instruction->size;
    if (address < file.entry() + at) return true;
    if (instruction->kind == Instruction::Kind::jump || instruction->kind == Instruction::Kind::trap) {
      return false;
    }
  }
}

bool is_end_of_first_call(const ElfFile& file, ElfAddress return_address) {
  const std::string bytes = file.read_code(return_address, max_instruction_size);
  const std::string_view code =
      std::string_view(bytes).substr(bytes.starts_with(x86_landing) ? x86_landing.size() : 0);
  return std::ranges::any_of(first_call_ends, [&](const Signature& signature) {
    return signature.set == file.instruction_set() && code.starts_with(signature.code);
  });
}

}  // namespace profgrind
