#include "capture/kernel/kernel_symbols.h"

#include <algorithm>

#include "base/file.h"
#include "base/text.h"

namespace profgrind {
namespace {

constexpr const char* kallsyms_path = "/proc/kallsyms";

// Symbols have no sizes, so an address that is further than this from the preceding symbol is in unknown
// code.
constexpr uint64_t largest_kernel_function = 64 << 10;

}  // namespace

KernelSymbols::KernelSymbols(std::string text) : text_(std::move(text)) {
  for (std::string_view rest = text_; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    const uint64_t address = parse_number(take_word(line), 16).value_or(0);
    const std::string_view type = take_word(line);
    if (address != 0 && (type == "t" || type == "T" || type == "w" || type == "W")) {
      entries_.push_back({address, static_cast<size_t>(line.data() - text_.data())});
    }
  }
  if (!std::ranges::is_sorted(entries_, {}, &Entry::address)) {
    std::ranges::stable_sort(entries_, {}, &Entry::address);
  }
}

KernelSymbols KernelSymbols::of_running_kernel() {
  return KernelSymbols(try_read_file(kallsyms_path).value_or(""));
}

bool KernelSymbols::are_visible() {
  const std::string start = open_regular_file(kallsyms_path).read_at(0, 2048);
  for (std::string_view rest = start; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    if (parse_number(take_word(line), 16).value_or(0) != 0) return true;
  }
  return false;
}

KernelSymbols::Function KernelSymbols::function_at(const Entry& entry) const {
  std::string_view rest = std::string_view(text_).substr(entry.position);
  std::string_view line = take_until(rest, '\n');
  const std::string_view name = take_word(line);
  return {name, take_word(line)};
}

std::optional<KernelSymbols::Function> KernelSymbols::find(uint64_t address) const {
  const auto after = std::ranges::upper_bound(entries_, address, {}, &Entry::address);
  if (after == entries_.begin() || address - after[-1].address > largest_kernel_function) return std::nullopt;
  // Of several names for one address, the last is taken, as perf does.
  const Function function = function_at(after[-1]);
  if (function.name == "_etext" || function.name == "_einittext") return std::nullopt;
  return function;
}

std::optional<uint64_t> KernelSymbols::address_of(std::string_view name) const {
  const auto found =
      std::ranges::find(entries_, name, [&](const Entry& entry) { return function_at(entry).name; });
  return found == entries_.end() ? std::nullopt : std::optional(found->address);
}

void KernelSymbols::relocate(std::string_view reference, uint64_t address) {
  std::erase_if(entries_, [&](const Entry& entry) { return !function_at(entry).module.empty(); });
  const std::optional<uint64_t> listed = address_of(reference);
  if (!listed) return entries_.clear();
  const uint64_t shift = address - *listed;
  for (Entry& entry : entries_) entry.address += shift;
  std::ranges::stable_sort(entries_, {}, &Entry::address);  // a forged address can make the sum wrap
}

}  // namespace profgrind
