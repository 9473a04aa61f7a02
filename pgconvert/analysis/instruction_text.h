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

  // Returns an empty string if the bytes are not a valid instruction.
  std::string of(std::string_view code, uint64_t address) const;

 private:
  InstructionSet set_;
  // Capstone, for aarch64. It is loaded on demand, since linking it would slow a small conversion down by
  // half.
  void* library_ = nullptr;
  size_t handle_ = 0;
};

}  // namespace profgrind
