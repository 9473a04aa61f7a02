#include "binary/aarch64_instruction.h"

namespace profgrind::a64 {
namespace {

using Kind = Instruction::Kind;

// As an operand, register 31 is the stack pointer in some instructions, and zero in the others.
constexpr uint8_t zero_register = 31;

class Word {
 public:
  explicit Word(uint32_t bits) : bits_(bits) {}

  bool is(uint32_t mask, uint32_t pattern) const { return (bits_ & mask) == pattern; }
  uint32_t field(unsigned low, unsigned width) const { return bits_ >> low & ((1U << width) - 1); }
  bool bit(unsigned number) const { return field(number, 1) != 0; }
  uint64_t signed_field(unsigned low, unsigned width) const {
    const uint64_t sign = uint64_t{1} << (width - 1);
    return (field(low, width) ^ sign) - sign;
  }
  uint8_t register_at(unsigned low) const { return static_cast<uint8_t>(field(low, 5)); }
  uint8_t data_register_at(unsigned low) const {
    return register_at(low) == zero_register ? no_register : register_at(low);
  }
  uint32_t data_register_bit(unsigned low) const {
    return register_at(low) == zero_register ? 0 : 1U << register_at(low);
  }

 private:
  uint32_t bits_;
};

void describe_control(Word word, uint64_t address, Instruction& result) {
  if (word.is(0x7c000000, 0x14000000)) {  // b, bl
    result.kind = word.bit(31) ? Kind::call : Kind::jump;
    result.target = address + size * word.signed_field(0, 26);
  } else if (word.is(0xff000000, 0x54000000) || word.is(0x7e000000, 0x34000000)) {  // b.cond, cbz
    result.kind = Kind::branch;
    result.target = address + size * word.signed_field(5, 19);
  } else if (word.is(0x7e000000, 0x36000000)) {  // tbz
    result.kind = Kind::branch;
    result.target = address + size * word.signed_field(5, 14);
  } else if (word.is(0xfe800000, 0xd6000000)) {  // br, blr, ret, with or without authentication
    result.kind = word.bit(22) ? Kind::ret : word.bit(21) ? Kind::call : Kind::jump;
    const bool authenticates = word.bit(11);
    result.base = result.kind == Kind::ret && authenticates ? link_register : word.data_register_at(5);
  } else if (word.is(0xffffffff, 0xd503201f)) {
    result.kind = Kind::padding;
  } else if (word.is(0xffffff3f, 0xd503241f) || word.is(0xffffffbf, 0xd503233f)) {  // bti, paciasp
    result.kind = Kind::landing;
  } else if (word.is(0xffe0001f, 0xd4200000)) {  // brk
    result.kind = Kind::trap;
  } else if (word.is(0xffe0001f, 0xd4000001)) {  // svc
    result.written = 1;
  } else if (word.is(0xffe00000, 0xd5200000)) {  // mrs
    result.written = word.data_register_bit(0);
  }
}

void describe_memory_access(Word word, Instruction& result) {
  const bool is_vector = word.bit(26);
  const bool is_pair = word.is(0x3a000000, 0x28000000);
  const bool has_small_offset = word.is(0x3b200000, 0x38000000);
  const bool has_scaled_offset = word.is(0x3b000000, 0x39000000);
  if (!is_pair && !has_small_offset && !has_scaled_offset) {
    const bool steps_base = word.is(0xbe800000, 0x0c800000);
    const bool stores_by_register = word.is(0x3be00c00, 0x38200800);
    const bool is_exclusive = word.is(0x3f000000, 0x08000000);
    if (steps_base) result.written = 1U << word.register_at(5);
    if (!is_vector && !stores_by_register) result.written |= word.data_register_bit(0);
    if (is_exclusive) result.written |= word.data_register_bit(10) | word.data_register_bit(16);
    return;
  }

  const bool is_load = is_pair ? word.bit(22) : word.field(22, 2) != 0;
  const bool is_whole = !is_vector && (is_pair ? word.field(30, 2) == 2 : word.is(0xc0800000, 0xc0000000));
  const unsigned pair_scale = 2 + (is_vector ? word.field(30, 2) : word.field(31, 1));
  const uint64_t offset = is_pair            ? word.signed_field(15, 7) << pair_scale
                          : has_small_offset ? word.signed_field(12, 9)
                                             : uint64_t{word.field(10, 12)} << word.field(30, 2);
  const uint32_t indexing = is_pair ? word.field(23, 2) : has_small_offset ? word.field(10, 2) : 0;
  constexpr uint32_t afterwards = 1;
  constexpr uint32_t beforehand = 3;

  result.kind = is_load ? Kind::load : Kind::store;
  result.base = word.register_at(5);
  result.amount = indexing == afterwards ? 0 : offset;
  result.base_change = indexing == afterwards || indexing == beforehand ? offset : 0;
  if (is_whole) {
    result.subject = word.data_register_at(0);
    if (is_pair) result.second = word.data_register_at(10);
  }
  if (is_load && !is_vector) {
    result.written = word.data_register_bit(0) | (is_pair ? word.data_register_bit(10) : 0);
  }
}

void describe_arithmetic(Word word, uint64_t address, Instruction& result) {
  if (word.is(0xbf800000, 0x91000000)) {  // add, sub with a constant
    const uint64_t amount = uint64_t{word.field(10, 12)} << (word.bit(22) ? 12 : 0);
    result.kind = Kind::copy;
    result.subject = word.register_at(0);
    result.base = word.register_at(5);
    result.amount = word.bit(30) ? -amount : amount;
  } else if (word.is(0xffe0ffe0, 0xaa0003e0) && word.data_register_bit(0) != 0) {  // mov
    result.kind = Kind::copy;
    result.subject = word.register_at(0);
    result.base = word.data_register_at(16);
  } else if (word.is(0x9f000000, 0x90000000)) {  // adrp
    result.subject = word.data_register_at(0);
    result.has_constant = true;
    result.amount =
        (address & ~uint64_t{0xfff}) + ((word.signed_field(5, 19) << 2 | word.field(29, 2)) << 12);
  }
  const bool takes_constant_or_extends = word.is(0x3f000000, 0x11000000) || word.is(0x3f200000, 0x0b200000);
  const bool is_logical = word.is(0x1f800000, 0x12000000) && word.field(29, 2) != 3;
  const bool only_compares = word.is(0x1fe00000, 0x1a400000);
  if (only_compares) return;
  result.written =
      takes_constant_or_extends || is_logical ? 1U << word.register_at(0) : word.data_register_bit(0);
}

}  // namespace

Instruction decode(uint32_t bits, uint64_t address) {
  const Word word(bits);
  Instruction result;
  result.size = size;
  if (word.is(0xffff0000, 0)) {  // udf
    result.kind = Kind::trap;
  } else if (word.is(0x1c000000, 0x14000000)) {
    describe_control(word, address, result);
  } else if (word.is(0x0a000000, 0x08000000)) {
    describe_memory_access(word, result);
  } else if (word.is(0x1c000000, 0x10000000) || word.is(0x0e000000, 0x0a000000)) {
    describe_arithmetic(word, address, result);
  } else if (word.is(0x5f20fc00, 0x1e200000) || word.is(0xbfe0ec00, 0x0e002c00)) {  // fmov, fcvt, umov
    result.written = word.data_register_bit(0);
  } else if (word.is(0xffa0f800, 0x04205000)) {  // addvl, addpl
    result.written = 1U << word.register_at(0);
  }
  return result;
}

}  // namespace profgrind::a64
