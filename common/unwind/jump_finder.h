// Finds where the calls and jumps of one binary lead, and by which jumps each function can be left.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "binary/function_finder.h"
#include "binary/got_slots.h"
#include "unwind/rule_cache.h"

namespace profgrind {

// Without an address or a symbol, the target is computed at run time and may be any function.
struct JumpTarget {
  std::optional<ElfAddress> address = {};  // in the same binary
  std::string_view symbol = {};            // in whichever binary exports it
  std::optional<ElfAddress> stub = {};     // the PLT stub on the way there
};

struct Exit {
  std::optional<ElfAddress> jump;  // not set if the function is left in some other way
  JumpTarget target;
};

struct FunctionExits {
  ElfAddress start;
  ElfAddress owner;       // as in CodeSymbol
  bool is_entry = false;  // as in CodeSymbol
  std::vector<Exit> exits = {};
};

class JumpFinder {
 public:
  // The arguments must outlive the finder.
  JumpFinder(const ElfFile& file, FunctionFinder& functions, RuleCache& rules)
      : file_(file), functions_(functions), rules_(rules), slots_(file) {}

  // Looks through PLT stubs and GOT slots.
  JumpTarget resolve(Destination destination);
  // For the function, or the piece of one, that contains the address. The result lasts as long as the finder.
  const FunctionExits& function_at(ElfAddress address);

 private:
  std::optional<JumpTarget> resolve_stub(ElfAddress stub);
  std::vector<Exit> find_exits(ElfRange function);
  bool may_be_tail_call(ElfAddress jump);

  const ElfFile& file_;
  FunctionFinder& functions_;
  RuleCache& rules_;
  GotSlots slots_;
  std::map<ElfAddress, FunctionExits> by_start_;
  FlatMap<uint64_t, const FunctionExits*> by_address_;
  FlatMap<uint64_t, std::optional<JumpTarget>> stubs_;
};

}  // namespace profgrind
