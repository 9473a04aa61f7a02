#include "binary/instruction.h"

#include "base/byte_reader.h"
#include "binary/aarch64_instruction.h"
#include "binary/x86_instruction.h"

namespace profgrind {
namespace {

unsigned x86_word_size(InstructionSet set) {
  return set == InstructionSet::x86_64 ? 8 : 4;
}

}  // namespace

bool is_x86(InstructionSet set) {
  return set == InstructionSet::x86_64 || set == InstructionSet::x86_32;
}

std::optional<Instruction> decode_instruction(std::string_view code, uint64_t address, InstructionSet set) {
  if (is_x86(set)) return x86::decode(code, address, x86_word_size(set));
  if (instruction_size(code, set) == 0) return std::nullopt;
  return a64::decode(static_cast<uint32_t>(ByteReader(code).little_endian(a64::size)), address);
}

size_t instruction_size(std::string_view code, InstructionSet set) {
  if (is_x86(set)) return x86::classify(code, x86_word_size(set)).second;
  return set == InstructionSet::aarch64 && code.size() >= a64::size ? a64::size : 0;
}

std::pair<Instruction::Kind, size_t> classify_instruction(std::string_view code, InstructionSet set) {
  if (is_x86(set)) return x86::classify(code, x86_word_size(set));
  const Instruction instruction = decode_instruction(code, 0, set).value_or(Instruction());
  return {instruction.kind, instruction.size};
}

std::optional<ElfAddress> direct_target(std::string_view code, ElfAddress address, InstructionSet set) {
  const std::optional<uint64_t> target =
      is_x86(set) ? x86::direct_target(code, address.value, x86_word_size(set))
                  : decode_instruction(code, address.value, set).value_or(Instruction()).target;
  return target ? std::optional(ElfAddress{*target}) : std::nullopt;
}

size_t size_of_final_call(std::string_view code, InstructionSet set) {
  if (is_x86(set)) return x86::size_of_final_call(code, x86_word_size(set));
  const std::optional<Instruction> last =
      decode_instruction(code.substr(code.size() - std::min(code.size(), a64::size)), 0, set);
  return last && last->kind == Instruction::Kind::call ? a64::size : 0;
}

}  // namespace profgrind
