#include "perf/register_layout.h"

#include <linux/perf_event.h>

#include <bit>

namespace profgrind {
namespace {

// The DWARF numbers of AX BX CX DX SI DI BP SP IP, the flags, six segment registers, and R8 to R15.
constexpr uint8_t none = no_register;
constexpr std::array<uint8_t, 24> x86_64_numbers{0,    3,    2,    1,    4, 5, 6,  7,  16, none, none, none,
                                                 none, none, none, none, 8, 9, 10, 11, 12, 13,   14,   15};
constexpr std::array<uint8_t, 9> x86_32_numbers{0, 3, 1, 2, 6, 7, 5, 4, 8};

uint8_t dwarf_number(size_t bit, const Architecture& architecture) {
  if (&architecture == &x86_64) return bit < x86_64_numbers.size() ? x86_64_numbers[bit] : none;
  if (&architecture == &x86_32) return bit < x86_32_numbers.size() ? x86_32_numbers[bit] : none;
  return bit <= aarch64.ip ? static_cast<uint8_t>(bit) : none;
}

}  // namespace

uint64_t general_registers(InstructionSet kernel) {
  if (kernel == InstructionSet::aarch64) return (uint64_t{2} << aarch64.ip) - 1;
  return kernel == InstructionSet::x86_64 ? 0xff01ff : 0x1ff;
}

void read_user_registers(ByteReader& in, uint64_t mask, InstructionSet kernel, SampleStore& store,
                         SampleRecord& sample) {
  const auto abi = in.native<uint64_t>();
  if (abi == PERF_SAMPLE_REGS_ABI_NONE) return;
  ByteReader values(in.bytes(8 * static_cast<uint64_t>(std::popcount(mask))));
  const Architecture* architecture = architecture_of(kernel);
  if (abi == PERF_SAMPLE_REGS_ABI_32 && architecture != nullptr) {
    architecture = architecture == &aarch64 ? nullptr : &x86_32;
  }
  if (architecture == nullptr) return;

  const std::span<uint64_t> registers = store.take_words(architecture->ip + 1U);
  std::ranges::fill(registers, 0);
  sample.registers = registers;
  uint64_t found = 0;
  for (; mask != 0; mask &= mask - 1) {
    const uint8_t number = dwarf_number(static_cast<size_t>(std::countr_zero(mask)), *architecture);
    const auto value = values.native<uint64_t>();
    if (number == none) continue;
    registers[number] = value;
    found |= uint64_t{1} << number;
  }
  if ((found >> architecture->ip & found >> architecture->sp & 1) != 0) sample.architecture = architecture;
}

}  // namespace profgrind
