// The executable mappings of one process. The kernel reports no munmap, so a new mapping replaces
// whatever it overlaps.
#pragma once

#include <map>

#include "model/address.h"
#include "model/code_tables.h"

namespace profgrind {

struct Mapping {
  RuntimeAddress start;
  RuntimeAddress end;
  FileOffset offset;
  ModuleId module{};

  bool contains(RuntimeAddress address) const { return start <= address && address < end; }
  FileOffset offset_of(RuntimeAddress address) const { return offset + (address - start); }
};

class AddressSpace {
 public:
  void map(const Mapping& mapping);
  void replace_module(ModuleId old_module, ModuleId new_module);
  // The key is each mapping's end address.
  const std::map<RuntimeAddress, Mapping>& mappings() const { return by_end_; }
  const Mapping* find(RuntimeAddress address) const;

 private:
  std::map<RuntimeAddress, Mapping> by_end_;
};

}  // namespace profgrind
