// Machine instructions as assembly text.
#pragma once

#include <string>
#include <string_view>

#include "binary/instruction.h"

namespace profgrind {

class InstructionText {
 public:
  // Throws Error if this instruction set cannot be disassembled.
  explicit InstructionText(InstructionSet set);
  InstructionText(const InstructionText&) = delete;
  InstructionText& operator=(const InstructionText&) = delete;
  ~InstructionText();

  // Empty for bytes that are no instruction.
  std::string of(std::string_view code, uint64_t address) const;

 private:
  InstructionSet set_;
  // Capstone, for aarch64. Linking it would add half to the time of a small conversion.
  void* library_ = nullptr;
  size_t handle_ = 0;
};

}  // namespace profgrind
