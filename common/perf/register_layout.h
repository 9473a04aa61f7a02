// Translates the kernel's numbering of user registers in perf samples to DWARF numbers.
#pragma once

#include <cstdint>

#include "base/byte_reader.h"
#include "capture/records.h"

namespace profgrind {

// The mask of all general registers.
uint64_t general_registers(InstructionSet kernel);

// Reads PERF_SAMPLE_REGS_USER. Sets the sample's architecture only if the registers allow unwinding.
void read_user_registers(ByteReader& in, uint64_t mask, InstructionSet kernel, SampleStore& store,
                         SampleRecord& sample);

}  // namespace profgrind
