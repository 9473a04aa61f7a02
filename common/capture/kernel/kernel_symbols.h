// Looks up the kernel's functions by address, in text that has the format of /proc/kallsyms.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace profgrind {

class KernelSymbols {
 public:
  struct Function {
    std::string_view name;
    std::string_view module;  // such as [ext4] or [bpf]; empty for the kernel's own image
  };

  // The table is empty if the text is empty, or if its addresses are hidden (kptr_restrict).
  explicit KernelSymbols(std::string text = {});
  static KernelSymbols of_running_kernel();
  // Whether this user may see the addresses of the running kernel.
  static bool are_visible();

  bool empty() const { return entries_.empty(); }
  std::optional<Function> find(uint64_t address) const;
  std::optional<uint64_t> address_of(std::string_view name) const;
  // Shifts the symbols to the addresses of another boot, in which the kernel symbol `reference` was at
  // `address`. The symbols of modules are dropped, since modules move independently at each boot. If
  // `reference` is not found, all symbols are dropped.
  void relocate(std::string_view reference, uint64_t address);

 private:
  struct Entry {
    uint64_t address;
    size_t position;  // where the rest of the symbol's line starts in `text_`
  };

  Function function_at(const Entry& entry) const;

  std::string text_;
  std::vector<Entry> entries_;  // sorted by address
};

}  // namespace profgrind
