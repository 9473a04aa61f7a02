#include "pgconvert/analysis/instruction_text.h"

#include <capstone/capstone.h>

#include "base/error.h"
#include "base/shared_library.h"
#include "base/text.h"
#include "binary/x86_instruction.h"

namespace profgrind {

InstructionText::InstructionText(InstructionSet set) : set_(set) {
  if (set == InstructionSet::other) throw Error("only x86 and aarch64 code can be disassembled");
  if (set != InstructionSet::aarch64) return;
  library_ = dlopen(fmt::format("libcapstone.so.{}", CS_API_MAJOR).c_str(), RTLD_LAZY);
  if (library_ == nullptr ||
      LIBRARY_FUNCTION(library_, cs_open)(CS_ARCH_ARM64, CS_MODE_ARM, &handle_) != CS_ERR_OK) {
    throw Error("install libcapstone{} to disassemble aarch64 code", CS_API_MAJOR);
  }
}

InstructionText::~InstructionText() {
  if (library_ != nullptr) LIBRARY_FUNCTION(library_, cs_close)(&handle_);
}

std::string InstructionText::of(std::string_view code, uint64_t address) const {
  if (library_ == nullptr) return x86::to_text(code, address, set_ == InstructionSet::x86_64 ? 8 : 4);
  cs_insn* decoded = nullptr;
  if (LIBRARY_FUNCTION(library_, cs_disasm)(handle_, reinterpret_cast<const uint8_t*>(code.data()),
                                            code.size(), address, 1, &decoded) == 0) {
    return "";
  }
  std::string text(trim(fmt::format("{} {}", decoded->mnemonic, decoded->op_str)));
  LIBRARY_FUNCTION(library_, cs_free)(decoded, 1);
  return text;
}

}  // namespace profgrind
