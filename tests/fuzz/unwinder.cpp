// Unwinds an arbitrary stack through arbitrary code and unwind information.
#include <elf.h>

#include "base/byte_reader.h"
#include "capture/record_pipeline.h"
#include "tests/fuzz/targets.h"
#include "tests/support/replay.h"

namespace profgrind::testing {
namespace {

constexpr uint64_t code_start = 0x1000;
constexpr uint64_t stack_start = 0x8000;

template <class Plain>
void append(std::string& bytes, const Plain& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// One segment, with the code at `code_start` and .eh_frame after it.
std::string elf_image(uint16_t machine, std::string_view code, std::string_view eh_frame) {
  constexpr std::string_view names("\0.shstrtab\0.text\0.eh_frame\0", 27);
  const uint64_t frames_start = code_start + (code.size() + 7) / 8 * 8;
  const uint64_t end = frames_start + eh_frame.size();
  std::string image;
  append(image, Elf64_Ehdr{{ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                           ET_DYN,
                           machine,
                           EV_CURRENT,
                           code_start,
                           sizeof(Elf64_Ehdr),
                           sizeof(Elf64_Ehdr) + sizeof(Elf64_Phdr),
                           0,
                           sizeof(Elf64_Ehdr),
                           sizeof(Elf64_Phdr),
                           1,
                           sizeof(Elf64_Shdr),
                           4,
                           1});
  append(image, Elf64_Phdr{PT_LOAD, PF_R | PF_X, 0, 0, 0, end, end, 8});
  append(image, Elf64_Shdr{});
  append(image, Elf64_Shdr{1, SHT_STRTAB, 0, 0, code_start - names.size(), names.size(), 0, 0, 1, 0});
  append(image, Elf64_Shdr{11, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, code_start, code_start, code.size(),
                           0, 0, 1, 0});
  append(image,
         Elf64_Shdr{17, SHT_PROGBITS, SHF_ALLOC, frames_start, frames_start, eh_frame.size(), 0, 0, 8, 0});
  image.resize(code_start - names.size());
  image.append(names).append(code).resize(frames_start);
  return image.append(eh_frame);
}

}  // namespace

void fuzz_unwinder(std::string_view bytes) {
  ByteReader in(bytes);
  const uint8_t choices = in.byte();
  const Architecture& architecture = (choices & 3) == 1 ? aarch64 : (choices & 3) == 2 ? x86_32 : x86_64;
  const std::string_view code = in.bytes(in.little_endian(2));
  const std::string_view eh_frame = in.bytes(in.little_endian(2));
  SampleRecord sample;
  sample.architecture = &architecture;
  sample.stack = in.bytes(in.little_endian(2));
  sample.stack_fills_window = (choices & 4) != 0;
  std::vector<uint64_t> registers(architecture.ip + 1U, stack_start);
  for (size_t i = registers.size(); i-- > 0 && in.size() >= 2;) registers[i] = in.little_endian(2);
  std::vector<uint64_t> callchain;
  while (in.size() >= 2) callchain.push_back(in.little_endian(2));
  sample.registers = registers;
  sample.callchain = callchain;

  MappingRecord mapping;
  mapping.size = stack_start / 2;
  mapping.path = "code";
  mapping.file = ElfFile::from_image(elf_image(&architecture == &aarch64  ? EM_AARCH64
                                               : &architecture == &x86_32 ? EM_386
                                                                          : EM_X86_64,
                                               code, eh_frame),
                                     mapping.path);
  Replay replay;
  if ((choices & 8) != 0) replay.recording.info.unwind = UnwindMethod::frame_pointers;
  RecordPipeline pipeline(replay.recording, replay, 0, Origin::elsewhere);
  pipeline.add({0, 0, 0, mapping});
  for (uint64_t step = 0; step < 4; ++step, registers[architecture.ip] += 4) pipeline.add({0, 0, 0, sample});

  // Stack data must never get into a recording.
  for (const Location& location : replay.recording.code.locations) {
    if (location.offset.value > mapping.size) std::abort();
  }
  replay.to_pgdata();
}

}  // namespace profgrind::testing
