#include "pgconvert/symbolize/call_start.h"

#include "binary/aarch64_instruction.h"

namespace profgrind {

ElfAddress CallStarts::find(ElfAddress function, ElfAddress last_byte) {
  const InstructionSet set = file_.instruction_set();
  if (set == InstructionSet::aarch64) return last_byte - last_byte.value % a64::size;
  const ElfAddress end = last_byte + 1;
  ElfAddress at = function <= boundary_ && boundary_ < end ? boundary_ : std::min(function, last_byte);
  const std::string bytes = file_.read_code(at, end - at + max_instruction_size);
  for (std::string_view rest = bytes; !rest.empty();) {
    const size_t size = std::max<size_t>(instruction_size(rest, set), 1);
    if (at + size > last_byte) {
      if (size_of_final_call(rest.substr(0, size), set) != 0) return boundary_ = at;
      break;
    }
    rest.remove_prefix(size);
    at = at + size;
  }
  // Either data between the instructions has misled the decoder, or an imported address is not inside a call.
  const size_t size =
      size_of_final_call(file_.read_code(end - max_instruction_size, max_instruction_size), set);
  return size != 0 ? end - size : at;
}

}  // namespace profgrind
