#include "binary/unwind_entries.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>

#include "base/byte_reader.h"
#include "base/flat_map.h"
#include "binary/cfi_program.h"

namespace profgrind {
namespace {

uint64_t read_encoded(ByteReader& reader, unsigned encoding, unsigned word_size) {
  switch (encoding & 0x0f) {
    case DW_EH_PE_absptr:
      return reader.little_endian(word_size);
    case DW_EH_PE_udata4:
      return reader.little_endian(4);
    case DW_EH_PE_sdata4:
      return static_cast<uint64_t>(static_cast<int32_t>(reader.little_endian(4)));
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
      return reader.little_endian(8);
    default:
      throw Error("unknown pointer encoding");
  }
}

// `place` is the address of the bytes that are read.
ElfAddress read_pointer(ByteReader& reader, unsigned encoding, unsigned word_size, ElfAddress place) {
  const ElfAddress base = (encoding & 0x70) == DW_EH_PE_pcrel ? place : ElfAddress();
  return base + read_encoded(reader, encoding, word_size);
}

ByteReader reader_of(const uint8_t* start, const uint8_t* end) {
  return ByteReader({reinterpret_cast<const char*>(start), static_cast<size_t>(end - start)});
}

uint8_t pointer_encoding(const Dwarf_CIE& cie, unsigned word_size) {
  ByteReader data = reader_of(cie.augmentation_data, cie.augmentation_data + cie.augmentation_data_size);
  for (const char letter : std::string_view(cie.augmentation)) {
    if (letter == 'R') return data.byte();
    if (letter == 'L') data.skip(1);
    if (letter == 'P') read_encoded(data, data.byte(), word_size);
  }
  return DW_EH_PE_absptr;
}

struct FrameSection {
  Elf_Data* data = nullptr;
  ElfAddress address;
  bool is_eh_frame = true;
};

FrameSection find_eh_frame(const ElfFile& file) {
  if (const ElfSection* section = file.section(".eh_frame")) return {section->data(), section->range().start};

  // Without section headers, .eh_frame_hdr gives the start. A zero entry marks the end, within the segment.
  const auto header = std::ranges::find(file.program_headers(), PT_GNU_EH_FRAME, &GElf_Phdr::p_type);
  if (header == file.program_headers().end()) return {};
  const std::string bytes = file.read({header->p_offset}, 12);
  ByteReader reader(bytes);
  const auto encoding = static_cast<uint8_t>(reader.bytes(4)[1]);
  const ElfAddress start = read_pointer(reader, encoding, file.word_size(), {header->p_vaddr + 4});
  return {file.loaded_data(start, SIZE_MAX, ELF_T_BYTE), start};
}

// Calls `visit` with each entry's address range, its instructions, and the size of an address in them. The
// range of a CIE (common information entry) is empty.
template <class Visit>
void for_each_entry(const ElfFile& file, const FrameSection& section, Visit visit) {
  if (section.data == nullptr || section.data->d_buf == nullptr) return;
  const auto* identification = reinterpret_cast<const unsigned char*>(elf_getident(file.handle(), nullptr));
  const auto* first_byte = static_cast<const uint8_t*>(section.data->d_buf);
  FlatMap<Dwarf_Off, std::pair<uint8_t, bool>> styles;  // per CIE: pointer encoding, has augmentation data
  Dwarf_CFI_Entry entry;
  for (Dwarf_Off offset = 0, next = 0;
       dwarf_next_cfi(identification, section.data, section.is_eh_frame, offset, &next, &entry) == 0;
       offset = next) {
    if (dwarf_cfi_cie_p(&entry)) {
      styles[offset] = {pointer_encoding(entry.cie, file.word_size()), entry.cie.augmentation[0] == 'z'};
      visit(ElfRange(), reader_of(entry.cie.initial_instructions, entry.cie.initial_instructions_end).rest(),
            file.word_size());
      continue;
    }
    const auto [encoding, has_data] = styles[entry.fde.CIE_pointer];
    ByteReader reader = reader_of(entry.fde.start, entry.fde.end);
    const size_t whole_size = reader.size();
    const ElfAddress place = section.address + static_cast<uint64_t>(entry.fde.start - first_byte);
    const ElfAddress start = read_pointer(reader, encoding, file.word_size(), place);
    const size_t address_size = whole_size - reader.size();
    const uint64_t size = read_encoded(reader, encoding, file.word_size());
    if (has_data) reader.counted_bytes();
    visit(ElfRange{start, start + size}, reader.rest(), address_size);
  }
}

// `debug_frame` is null for .eh_frame.
UnwindEntries scan(const ElfFile& file, const ElfSection* debug_frame) {
  UnwindEntries entries;
  std::vector<ElfRange>& damaged = entries.damaged;
  try {
    for_each_entry(
        file, debug_frame == nullptr ? find_eh_frame(file) : FrameSection{debug_frame->data(), {}, false},
        [&](ElfRange range, std::string_view instructions, size_t address_size) {
          if (range.start != range.end) entries.functions.push_back(range);
          if (is_within_cfi_limits(instructions, address_size)) return;
          // A damaged CIE can affect any address.
          damaged.push_back(range.start < range.end ? range : ElfRange{{0}, {UINT64_MAX}});
        });
  } catch (const Error&) {
    // The entries so far are still good. The rest may only use an encoding that libdw knows and we do not.
  }
  std::ranges::sort(damaged, {}, &ElfRange::start);
  for (size_t i = 1; i < damaged.size(); ++i) {
    damaged[i].start = std::max(damaged[i].start, damaged[i - 1].end);
    damaged[i].end = std::max(damaged[i].end, damaged[i].start);
  }
  return entries;
}

}  // namespace

UnwindEntries scan_eh_frame(const ElfFile& file) {
  return scan(file, nullptr);
}

UnwindEntries scan_debug_frame(const ElfFile& file, const ElfSection& section) {
  return scan(file, &section);
}

std::vector<ElfRange> read_unwind_entries(const ElfFile& file) {
  std::vector<ElfRange> functions = file.eh_frame_entries().functions;
  std::ranges::stable_sort(functions, {}, &ElfRange::start);
  return functions;
}

}  // namespace profgrind
