#include "capture/kernel_frames.h"

#include "base/clock.h"
#include "model/limits.h"

namespace profgrind {
namespace {

// Reading all symbols takes some tens of milliseconds.
constexpr uint64_t reload_interval = 5 * second;

}  // namespace

bool KernelFrames::has_symbols() {
  if (!symbols_) {
    symbols_ = load_ ? load_() : KernelSymbols();
    next_load_ = now() + reload_interval;
  }
  return !symbols_->empty();
}

StackId KernelFrames::push(StackInterner& stacks, StackId stack, std::span<const uint64_t> chain) {
  if (chain.empty() || !has_symbols()) return stack;
  const LocationId unknown = modules_.location_of(PseudoFrame::unknown);
  for (size_t i = chain.size(); i-- > 0;) {
    // All but the first are return addresses, which may lie just past the end of their function.
    const LocationId location = location_of(i == 0 ? chain[i] : chain[i] - 1);
    if (location != unknown || code_.stacks[stack].location != unknown) stack = stacks.push(stack, location);
  }
  return stack;
}

std::string_view KernelFrames::system_call_in(std::span<const uint64_t> chain) {
  if (chain.empty() || !has_symbols()) return {};
  constexpr std::string_view infix = "_sys_";  // as in __x64_sys_futex and __do_sys_wait4
  for (size_t i = chain.size(); i-- > 0;) {
    const std::string_view name = code_.symbols[code_.locations[location_of(chain[i] - 1)].symbol].name;
    if (const size_t position = name.find(infix); name.starts_with("__") && position != name.npos) {
      return name.substr(position + infix.size());
    }
  }
  return {};
}

LocationId KernelFrames::location_of(uint64_t address) {
  if (const auto known = by_address_.find(address); known != by_address_.end()) return known->second;
  std::optional<KernelSymbols::Function> function = symbols_->find(address);
  if (is_live_ && (!function || function->module == "[bpf]") && now() >= next_load_) {
    symbols_.reset();
    function = has_symbols() ? symbols_->find(address) : std::nullopt;
  }
  if (!function) return modules_.location_of(PseudoFrame::unknown);
  return by_address_[address] = add_function(*function);
}

LocationId KernelFrames::add_function(const KernelSymbols::Function& function) {
  const auto [module, is_new] =
      module_ids_.try_emplace(std::string(function.module.empty() ? "[vmlinux]" : function.module));
  if (is_new) module->second = modules_.add_module({ModuleKind::kernel, module->first});
  // The compiler's pieces and copies of a function, such as f.cold and f.isra.0, count as that function.
  const std::string name(function.name.substr(0, std::min(function.name.find('.', 1), longest_name)));
  const ModuleId module_id = module->second;
  return find_or_make(by_name_, {module_id, name}, [&] {
    const FileOffset position{by_name_.size() + 1};
    return code_.locations.add({code_.symbols.add({module_id, position, position, name}), position});
  });
}

}  // namespace profgrind
