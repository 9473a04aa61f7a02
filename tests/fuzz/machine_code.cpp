// Reads a binary in the ways that single samples do not reach: as stacks with callers would.
#include "binary/exports.h"
#include "binary/go_table.h"
#include "capture/displaced_code.h"
#include "tests/fuzz/targets.h"
#include "unwind/jump_finder.h"

namespace profgrind::testing {

void fuzz_machine_code(const ElfFile& file, std::span<const ElfAddress> addresses) {
  MappingRecord member;
  member.offset = {4096};
  open_archive_member(file.descriptor(), member);
  find_exports(file, "main");

  const Architecture* architecture = architecture_of(file.instruction_set());
  if (architecture == nullptr) return;
  FunctionFinder functions(file);
  RuleCache rules(file, *architecture, functions);
  JumpFinder jumps(file, functions, rules);
  for (const ElfAddress address : addresses) {
    const std::optional<FileOffset> offset = to_file_offset(file.code_segments(), address);
    if (!offset) continue;
    for (const bool is_return_address : {false, true}) {
      jumps.resolve(rules.site_at(*offset, is_return_address).call);
    }
    for (const Exit& exit : jumps.function_at(address).exits) find_exports(file, exit.target.symbol);
    const GoTable* table = file.go_table();
    if (const auto function = table != nullptr ? table->function_at(address) : std::nullopt) {
      table->lines_at(*function, address);
    }
  }
}

}  // namespace profgrind::testing
