#include "binary/x86_common_opcodes.h"

#include <array>

namespace profgrind::x86 {
namespace {

using Kind = Instruction::Kind;

struct OpcodeForm {
  bool is_covered = false;
  bool has_modrm = false;
  uint8_t immediate_size = 0;
  Kind kind = Kind::other;
};

constexpr unsigned escape = 0x0f;
constexpr unsigned escaped = 0x100;  // added to the opcodes that follow the escape byte

constexpr std::array<OpcodeForm, 2 * escaped> opcode_forms = [] {
  std::array<OpcodeForm, 2 * escaped> forms{};
  const auto add = [&](unsigned first, unsigned last, bool has_modrm, uint8_t immediate_size,
                       Kind kind = Kind::other) {
    for (unsigned opcode = first; opcode <= last; ++opcode) {
      forms[opcode] = {true, has_modrm, immediate_size, kind};
    }
  };
  for (unsigned row = 0; row < 0x40; row += 8) {  // add, or, adc, sbb, and, sub, xor, cmp
    add(row, row + 3, true, 0);
    add(row + 4, row + 4, false, 1);
    add(row + 5, row + 5, false, 4);
  }
  add(0x50, 0x57, false, 0, Kind::push);
  add(0x58, 0x5f, false, 0, Kind::pop);
  add(0x63, 0x63, true, 0);  // movsxd
  add(0x70, 0x7f, false, 1, Kind::branch);
  add(0x80, 0x80, true, 1);  // arithmetic with a constant
  add(0x81, 0x81, true, 4);
  add(0x83, 0x83, true, 1);
  add(0x84, 0x8b, true, 0);   // test, xchg, mov
  add(0x8d, 0x8d, true, 0);   // lea
  add(0xa8, 0xa8, false, 1);  // test
  add(0xb0, 0xb7, false, 1);  // mov
  add(0xb8, 0xbf, false, 4);
  add(0xc0, 0xc1, true, 1);  // shifts
  add(0xc3, 0xc3, false, 0, Kind::ret);
  add(0xc6, 0xc6, true, 1);  // mov
  add(0xc7, 0xc7, true, 4);
  add(0xcc, 0xcc, false, 0, Kind::trap);
  add(0xd0, 0xd3, true, 0);  // shifts
  add(0xe8, 0xe8, false, 4, Kind::call);
  add(0xe9, 0xe9, false, 4, Kind::jump);
  add(0xeb, 0xeb, false, 1, Kind::jump);
  add(escaped + 0x10, escaped + 0x11, true, 0);  // movups
  add(escaped + 0x28, escaped + 0x29, true, 0);  // movaps
  add(escaped + 0x40, escaped + 0x4f, true, 0);  // cmov
  add(escaped + 0x57, escaped + 0x57, true, 0);  // xorps
  add(escaped + 0x80, escaped + 0x8f, false, 4, Kind::branch);
  add(escaped + 0x90, escaped + 0x9f, true, 0);  // set
  add(escaped + 0xaf, escaped + 0xaf, true, 0);  // imul
  add(escaped + 0xb6, escaped + 0xb7, true, 0);  // movzx
  add(escaped + 0xbe, escaped + 0xbf, true, 0);  // movsx
  return forms;
}();

// The size of the ModRM byte, plus the SIB byte and the displacement if it requires them.
size_t size_from_modrm(unsigned modrm, unsigned next) {
  const unsigned mode = modrm >> 6;
  if (mode == 3) return 1;
  const bool has_index = (modrm & 7) == 4;
  const bool lacks_base = mode == 0 && ((has_index ? next : modrm) & 7) == 5;
  return (has_index ? 2U : 1U) + (mode == 2 || lacks_base ? 4 : mode);
}

}  // namespace

std::pair<Kind, size_t> classify_common(std::string_view code) {
  if (code.size() < max_instruction_size) return {};
  const auto byte = [&](size_t index) -> unsigned { return static_cast<uint8_t>(code[index]); };
  const bool has_rex = (byte(0) & 0xf0) == 0x40;
  size_t size = has_rex ? 1 : 0;
  unsigned opcode = byte(size++);
  if (opcode == escape) opcode = escaped + byte(size++);
  const OpcodeForm& form = opcode_forms[opcode];
  if (!form.is_covered) return {};
  if (form.has_modrm) {
    const unsigned modrm = byte(size);
    // With other operands, these opcodes are invalid or mean something else.
    if (opcode == 0x8d ? modrm >= 0xc0 : (opcode == 0xc6 || opcode == 0xc7) && (modrm & 0x38) != 0) return {};
    size += size_from_modrm(modrm, byte(size + 1));
  }
  const bool has_wide_constant = has_rex && (byte(0) & 8) != 0 && (opcode & ~7U) == 0xb8;
  return {form.kind, size + (has_wide_constant ? 8 : form.immediate_size)};
}

}  // namespace profgrind::x86
