#include "pgconvert/symbolize/call_start.h"

#include "elf/aarch64_instruction.h"

namespace profgrind {

ElfAddress CallStarts::find(ElfAddress function, ElfAddress last_byte) {
  const ElfAddress end = last_byte + 1;
  if (file_.instruction_set() == InstructionSet::aarch64) return end - a64::size;
  const ElfAddress start =
      function <= boundary_ && boundary_ < end ? boundary_ : std::min(function, last_byte);
  const std::string bytes = file_.read_code(start, end - start);
  for (std::string_view rest = bytes; !rest.empty();) {
    const size_t size = instruction_size(rest, file_.instruction_set());
    if (size == rest.size() && size_of_final_call(rest, file_.instruction_set()) != 0) {
      return boundary_ = end - size;
    }
    rest.remove_prefix(std::max<size_t>(size, 1));
  }
  // Data among the instructions has put the decoder out of step. With no call at all, the return address
  // itself is at least the start of an instruction.
  return end - size_of_final_call(file_.read_code(end - max_instruction_size, max_instruction_size),
                                  file_.instruction_set());
}

}  // namespace profgrind
