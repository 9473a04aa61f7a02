// The kernel's functions by address, from text in the format of /proc/kallsyms.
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

  // It is empty if the text is, or if its addresses are hidden.
  explicit KernelSymbols(std::string text = {});
  static KernelSymbols of_running_kernel();
  // Whether this user may see the addresses of the running kernel.
  static bool are_visible();

  bool empty() const { return entries_.empty(); }
  std::optional<Function> find(uint64_t address) const;
  std::optional<uint64_t> address_of(std::string_view name) const;
  // For addresses from another boot, in which the image's symbol `reference` was at `address`. Modules are
  // dropped, since each boot places them anew. Without that symbol, everything is.
  void relocate(std::string_view reference, uint64_t address);

 private:
  struct Entry {
    uint64_t address;
    size_t position;  // of the rest of its line in the text
  };

  Function function_at(const Entry& entry) const;

  std::string text_;
  std::vector<Entry> entries_;  // by address
};

}  // namespace profgrind
