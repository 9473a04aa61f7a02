// Turns the kernel's part of a call chain into locations. Only names are kept: an address would give away
// where the kernel lies in memory.
#pragma once

#include <functional>
#include <map>
#include <span>

#include "capture/kernel/kernel_symbols.h"
#include "capture/module_catalog.h"
#include "model/stack_interner.h"

namespace profgrind {

using LoadKernelSymbols = std::function<KernelSymbols()>;

class KernelFrames {
 public:
  // `load` is called when the first address needs a name, and may be null. If `is_live`, it is called again
  // for code that may have been loaded since.
  KernelFrames(CodeTables& code, ModuleCatalog& modules, LoadKernelSymbols load, bool is_live)
      : code_(code), modules_(modules), load_(std::move(load)), is_live_(is_live) {}

  // Returns the stack with the chain's functions appended, or unchanged if there are no kernel symbols.
  StackId push(StackInterner& stacks, StackId stack, std::span<const uint64_t> chain);
  // Returns the name of the system call in the chain, such as "futex", or an empty string if there is none.
  std::string_view system_call_in(std::span<const uint64_t> chain);

 private:
  bool has_symbols();
  LocationId location_of(uint64_t address);
  LocationId add_function(const KernelSymbols::Function& function);

  CodeTables& code_;
  ModuleCatalog& modules_;
  LoadKernelSymbols load_;
  bool is_live_;
  std::optional<KernelSymbols> symbols_;
  uint64_t next_load_ = 0;
  FlatMap<uint64_t, LocationId> by_address_;
  FlatMap<std::pair<ModuleId, std::string>, LocationId> by_name_;
  std::map<std::string, ModuleId> module_ids_;
};

}  // namespace profgrind
