#include "unwind/call_frame_info.h"

#include <dwarf.h>

#include <algorithm>
#include <cstdlib>
#include <span>

#include "binary/unwind_entries.h"

namespace profgrind {
namespace {

using Operations = std::span<const Dwarf_Op>;

// Where a register was saved. It cannot be copied, because libdw's result may point into `storage_`.
class RegisterLocation {
 public:
  RegisterLocation(Dwarf_Frame* frame, int number) {
    if (dwarf_frame_register(frame, number, storage_.data(), &operations_, &count_) != 0) count_ = 0;
  }
  RegisterLocation(const RegisterLocation&) = delete;
  RegisterLocation& operator=(const RegisterLocation&) = delete;

  // Also true for "undefined", which libdw wrongly reports for an untouched rbx.
  bool is_unchanged() const { return count_ == 0; }

  bool is_undefined() const { return count_ == 0 && operations_ != nullptr; }

  std::optional<uint64_t> offset_from_cfa() const {
    const Operations found(operations_, count_);
    const bool is_offset =
        count_ == 2 && found[0].atom == DW_OP_call_frame_cfa && found[1].atom == DW_OP_plus_uconst;
    return is_offset ? std::optional(found[1].number) : std::nullopt;
  }

  Operations operations() const { return {operations_, count_}; }

 private:
  std::array<Dwarf_Op, 3> storage_{};
  Dwarf_Op* operations_ = nullptr;
  size_t count_ = 0;
};

Expression to_expression(Operations operations) {
  Expression expression;
  for (const Dwarf_Op& operation : operations) {
    expression.push_back({operation.atom, operation.number, operation.number2});
  }
  return expression;
}

Expression value_expression(Operations location) {
  if (location.back().atom == DW_OP_stack_value) return to_expression(location.first(location.size() - 1));
  Expression expression = to_expression(location);
  if (location.back().atom != DW_OP_regx) expression.push_back({DW_OP_deref});
  return expression;
}

std::optional<Rule> simple_rule(Dwarf_Frame* frame, Operations cfa, const Architecture& architecture) {
  const auto offset = static_cast<int64_t>(cfa[0].number2);
  if (cfa.size() != 1 || cfa[0].atom != DW_OP_bregx || cfa[0].number >= architecture.ip ||
      !std::in_range<int32_t>(offset) ||
      (!architecture.has_link() &&
       RegisterLocation(frame, architecture.ip).offset_from_cfa() != -uint64_t{architecture.word_size})) {
    return std::nullopt;
  }
  Rule rule = Rule::simple(static_cast<uint8_t>(cfa[0].number), static_cast<int32_t>(offset));
  for (uint8_t number = 0; number < architecture.ip; ++number) {
    // On aarch64, registers 2 to 28 are never needed to find a caller's frame.
    if (architecture.has_link() && number > 1 && number < architecture.fp) continue;
    const RegisterLocation saved(frame, number);
    const bool is_the_cfa = number == architecture.sp && saved.operations().size() == 2 &&
                            saved.operations()[1].atom == DW_OP_stack_value;
    if (saved.is_unchanged() || is_the_cfa) continue;
    const std::optional<uint64_t> slot = saved.offset_from_cfa();
    if (!slot || number == architecture.sp || !rule.add_saved(number, *slot, architecture)) {
      return std::nullopt;
    }
  }
  return rule;
}

// Returns null if the address has no entry, or a damaged one.
Dwarf_Frame* frame_at(Dwarf_CFI* section, const std::vector<ElfRange>& damaged, ElfAddress address) {
  const auto next = std::ranges::upper_bound(damaged, address, {}, &ElfRange::end);
  if (next != damaged.end() && next->contains(address)) return nullptr;
  Dwarf_Frame* frame = nullptr;
  return dwarf_cfi_addrframe(section, address.value, &frame) == 0 ? frame : nullptr;
}

}  // namespace

CallFrameInfo::CallFrameInfo(const ElfFile& file, const Architecture& architecture)
    : file_(file),
      architecture_(architecture),
      eh_frame_(dwarf_getcfi_elf(file.handle())),
      unread_debug_frame_(
          file.section(file.section(".debug_frame") != nullptr ? ".debug_frame" : ".zdebug_frame")) {}

Rule CallFrameInfo::rule_at(ElfAddress address) {
  Owner<Dwarf_Frame, free> frame(frame_at(eh_frame_.get(), file_.eh_frame_entries().damaged, address));
  if (!frame) frame.reset(frame_at(debug_frame(), damaged_in_debug_frame_, address));
  return frame ? translate(frame.get()) : Rule();
}

// Opening .debug_frame makes libdw read all debug sections, so it is put off until .eh_frame lacks an entry.
Dwarf_CFI* CallFrameInfo::debug_frame() {
  if (const ElfSection* section = std::exchange(unread_debug_frame_, nullptr)) {
    dwarf_.reset(dwarf_begin_elf(file_.handle(), DWARF_C_READ, nullptr));
    damaged_in_debug_frame_ = scan_debug_frame(file_, *section).damaged;
  }
  return dwarf_getcfi(dwarf_.get());
}

Rule CallFrameInfo::translate(Dwarf_Frame* frame) {
  bool is_signal_frame = false;
  const int column = dwarf_frame_info(frame, nullptr, nullptr, &is_signal_frame);
  if (column != (architecture_.has_link() ? architecture_.link : architecture_.ip)) return {};
  const RegisterLocation return_address(frame, column);
  if (architecture_.has_link() ? return_address.is_undefined() : return_address.is_unchanged()) {
    return {.kind = Rule::Kind::outermost};
  }

  Dwarf_Op* cfa = nullptr;
  size_t cfa_size = 0;
  if (dwarf_frame_cfa(frame, &cfa, &cfa_size) != 0 || cfa_size == 0) return {};
  // On aarch64, the rule of glibc's lazy-binding resolver is wrong: it omits the two words that the PLT
  // pushed.
  if (architecture_.has_link() && return_address.offset_from_cfa() == architecture_.word_size) return {};
  std::optional<Rule> rule = simple_rule(frame, {cfa, cfa_size}, architecture_);
  if (!rule) {
    GeneralRule& general = general_rules_.emplace_back();
    general.cfa = to_expression({cfa, cfa_size});
    for (uint8_t number = 0; number < architecture_.ip || number == column; ++number) {
      const RegisterLocation saved(frame, number);
      if (!saved.is_unchanged()) general.registers.emplace_back(number, value_expression(saved.operations()));
    }
    rule = {.kind = Rule::Kind::general, .general = &general};
  }
  rule->is_signal_frame = is_signal_frame;
  return *rule;
}

}  // namespace profgrind
