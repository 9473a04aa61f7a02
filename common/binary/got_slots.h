// Finds what the entries of the global offset table (GOT) refer to, and which entry a PLT stub uses.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/flat_map.h"
#include "binary/elf_file.h"

namespace profgrind {

// At most one of the fields is set.
struct SlotTarget {
  std::string_view symbol = {};  // the dynamic linker looks this name up
  ElfAddress address = {};       // in the same file
  ElfAddress resolver = {};      // an ifunc's resolver, which chooses the function at run time
};

class GotSlots {
 public:
  // The file must outlive this object.
  explicit GotSlots(const ElfFile& file);

  // Returns an empty target for a word outside the GOT, since the program may overwrite such a word.
  SlotTarget target_of(ElfAddress slot);
  // The slot of the relocation that a lazy PLT stub names by pushing this number.
  std::optional<ElfAddress> lazy_slot(uint64_t pushed);
  // The slot that an instruction of a PLT stub reads. Call this for the stub's instructions in order, since
  // on aarch64 an earlier one sets the slot's page.
  std::optional<ElfAddress> slot_in_stub(const Instruction& instruction);

 private:
  struct Relocation {
    uint64_t info = 0;
    uint64_t addend = 0;
    const ElfSection* section = nullptr;
  };

  bool is_in_got(ElfAddress slot) const;
  void read_next_block();
  template <class Word>
  void add_relocations(const ElfSection& section, std::string_view block, bool has_addends);
  ElfAddress stored_address(ElfAddress slot) const;
  std::string_view symbol_of(const Relocation& relocation) const;

  const ElfFile& file_;
  std::vector<ElfRange> tables_;
  uint64_t base_ = 0;  // position-independent i386 code keeps this address in a register
  uint64_t page_ = 0;
  // The relocation sections that have yet to be read, last one first. The PLT's are at the back, since the
  // others are large and seldom needed.
  std::vector<const ElfSection*> unread_;
  uint64_t entries_read_ = 0;  // how many entries of the last section in `unread_` have been read
  FlatMap<uint64_t, Relocation> relocations_;  // by slot
  std::vector<ElfAddress> lazy_slots_;
};

}  // namespace profgrind
