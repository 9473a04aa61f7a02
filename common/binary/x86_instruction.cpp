#include "binary/x86_instruction.h"

#include <Zydis/Zydis.h>

#include <algorithm>
#include <array>

#include "base/byte_reader.h"
#include "binary/x86_common_opcodes.h"

namespace profgrind::x86 {
namespace {

using Kind = Instruction::Kind;
using Operands = std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT>;

constexpr char direct_call_opcode = '\xe8';
constexpr size_t direct_call_size = 5;

ZydisDecoder decoder_for(unsigned word_size) {
  ZydisDecoder decoder;
  if (word_size == 8) {
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  } else {
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
  }
  return decoder;
}

bool decode_without_operands(std::string_view code, unsigned word_size, ZydisDecodedInstruction& decoded) {
  ZydisDecoder decoder = decoder_for(word_size);
  ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
  return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, nullptr, code.data(), code.size(), &decoded));
}

uint8_t dwarf_number(ZydisRegister name, unsigned word_size) {
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
  if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15) return no_register;
  const auto encoding = static_cast<uint8_t>(whole - ZYDIS_REGISTER_RAX);
  constexpr std::array<uint8_t, 8> x86_64_numbers{0, 2, 1, 3, 7, 6, 4, 5};
  return word_size == 8 && encoding < 8 ? x86_64_numbers[encoding] : encoding;
}

uint8_t word_register(const ZydisDecodedOperand& operand, unsigned word_size) {
  const bool is_word = operand.type == ZYDIS_OPERAND_TYPE_REGISTER && operand.size == 8 * word_size;
  return is_word ? dwarf_number(operand.reg.value, word_size) : no_register;
}

Kind kind_of(const ZydisDecodedInstruction& decoded) {
  switch (decoded.mnemonic) {
    case ZYDIS_MNEMONIC_NOP:
      return Kind::padding;
    case ZYDIS_MNEMONIC_ENDBR32:
    case ZYDIS_MNEMONIC_ENDBR64:
      return Kind::landing;
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
      return Kind::trap;
    case ZYDIS_MNEMONIC_CALL:
      return Kind::call;
    case ZYDIS_MNEMONIC_JMP:
      return Kind::jump;
    case ZYDIS_MNEMONIC_RET:
      return Kind::ret;
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_PUSHFD:
    case ZYDIS_MNEMONIC_PUSHFQ:
      return Kind::push;
    case ZYDIS_MNEMONIC_POP:
    case ZYDIS_MNEMONIC_POPFD:
    case ZYDIS_MNEMONIC_POPFQ:
      return Kind::pop;
    case ZYDIS_MNEMONIC_LEAVE:
      return Kind::leave;
    default:
      return decoded.meta.category == ZYDIS_CATEGORY_COND_BR ? Kind::branch : Kind::other;
  }
}

// Recognises the moves and additions by which code keeps track of its stack frame.
void describe_move(ZydisMnemonic mnemonic, const Operands& operands, unsigned word_size,
                   Instruction& result) {
  const uint8_t first = word_register(operands[0], word_size);
  const uint8_t second = word_register(operands[1], word_size);
  const auto describe = [&](Kind kind, uint8_t subject) {
    if (subject != no_register && result.base != no_register) {
      result.kind = kind;
      result.subject = subject;
    }
  };
  if (mnemonic == ZYDIS_MNEMONIC_LEA) {
    describe(Kind::copy, first);
  } else if (mnemonic == ZYDIS_MNEMONIC_MOV && operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY) {
    describe(Kind::store, second);
  } else if (mnemonic == ZYDIS_MNEMONIC_MOV && operands[1].type == ZYDIS_OPERAND_TYPE_MEMORY) {
    describe(Kind::load, first);
  } else if (mnemonic == ZYDIS_MNEMONIC_MOV) {
    result.base = second;
    describe(Kind::copy, first);
  } else if ((mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB) && result.has_constant) {
    result.base = first;
    if (mnemonic == ZYDIS_MNEMONIC_SUB) result.amount = -result.amount;
    describe(Kind::copy, first);
  }
}

void describe_operand(const ZydisDecodedInstruction& decoded, const ZydisDecodedOperand& operand,
                      uint64_t address, unsigned word_size, Instruction& result) {
  ZyanU64 absolute = 0;
  const bool is_absolute = ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&decoded, &operand, address, &absolute));
  if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE && is_absolute) {
    result.target = absolute;
  } else if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
    result.has_constant = true;
    result.amount = operand.imm.value.u;
  } else if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY && is_absolute) {
    result.slot = absolute;
  } else if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.index == ZYDIS_REGISTER_NONE) {
    result.base = dwarf_number(operand.mem.base, word_size);
    result.amount = static_cast<uint64_t>(operand.mem.disp.value);
  }
}

}  // namespace

std::optional<Instruction> decode(std::string_view code, uint64_t address, unsigned word_size) {
  const ZydisDecoder decoder = decoder_for(word_size);
  ZydisDecodedInstruction decoded;
  Operands operands;
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code.data(), code.size(), &decoded, operands.data()))) {
    return std::nullopt;
  }

  Instruction result;
  result.kind = kind_of(decoded);
  result.size = decoded.length;
  for (size_t i = 0; i < decoded.operand_count; ++i) {
    const ZydisDecodedOperand& operand = operands[i];
    if (i < decoded.operand_count_visible) describe_operand(decoded, operand, address, word_size, result);
    if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER &&
        (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0) {
      const uint8_t number = dwarf_number(operand.reg.value, word_size);
      if (number != no_register) result.written |= 1U << number;
    }
  }
  if ((result.kind == Kind::push || result.kind == Kind::pop) && decoded.operand_count_visible == 1) {
    result.subject = word_register(operands[0], word_size);
  } else if (result.kind == Kind::other && decoded.operand_count_visible == 2) {
    describe_move(decoded.mnemonic, operands, word_size, result);
  }
  return result;
}

std::string to_text(std::string_view code, uint64_t address, unsigned word_size) {
  const ZydisDecoder decoder = decoder_for(word_size);
  ZydisDecodedInstruction decoded;
  Operands operands;
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code.data(), code.size(), &decoded, operands.data()))) {
    return "";
  }
  ZydisFormatter formatter;
  ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
  for (const ZydisFormatterProperty padding :
       {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_FORMATTER_PROP_DISP_PADDING,
        ZYDIS_FORMATTER_PROP_IMM_PADDING}) {
    ZydisFormatterSetProperty(&formatter, padding, static_cast<ZyanUPointer>(ZYDIS_PADDING_DISABLED));
  }
  std::array<char, 256> text{};
  ZydisFormatterFormatInstruction(&formatter, &decoded, operands.data(), decoded.operand_count_visible,
                                  text.data(), text.size(), address, nullptr);
  return text.data();
}

std::pair<Kind, size_t> classify(std::string_view code, unsigned word_size) {
  if (word_size == 8) {
    if (const auto common = classify_common(code); common.second != 0) return common;
  }
  ZydisDecodedInstruction decoded;
  if (!decode_without_operands(code, word_size, decoded)) return {Kind::other, 0};
  return {kind_of(decoded), decoded.length};
}

std::optional<uint64_t> direct_target(std::string_view code, uint64_t address, unsigned word_size) {
  // Without a prefix, a direct call, jump or branch is just an opcode followed by a relative displacement.
  const unsigned first = code.empty() ? 0 : static_cast<uint8_t>(code.front());
  const uint64_t next = address + code.size();
  if (code.size() == 2 && (first == 0xeb || (first & 0xf0) == 0x70)) {
    return next + static_cast<uint64_t>(int64_t{ByteReader(code.substr(1)).native<int8_t>()});
  }
  if (code.size() == direct_call_size ? first == 0xe8 || first == 0xe9 : code.size() == 6 && first == 0x0f) {
    return next + static_cast<uint64_t>(int64_t{ByteReader(code.substr(code.size() - 4)).native<int32_t>()});
  }
  ZydisDecodedInstruction decoded;
  if (!decode_without_operands(code, word_size, decoded) || decoded.raw.imm[0].is_relative == 0) {
    return std::nullopt;
  }
  return address + decoded.length + decoded.raw.imm[0].value.u;
}

size_t size_of_final_call(std::string_view code, unsigned word_size) {
  constexpr size_t longest = 7;  // prefixes aside, which do not matter here
  if (code.size() >= direct_call_size && code[code.size() - direct_call_size] == direct_call_opcode) {
    return direct_call_size;
  }
  for (size_t size = 2; size <= std::min(longest, code.size()); ++size) {
    ZydisDecodedInstruction decoded;
    if (decode_without_operands(code.substr(code.size() - size), word_size, decoded) &&
        decoded.mnemonic == ZYDIS_MNEMONIC_CALL && decoded.length == size) {
      return size;
    }
  }
  return 0;
}

}  // namespace profgrind::x86
