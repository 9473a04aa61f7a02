#include "unwind/call_frame_info.h"

#include <dwarf.h>

namespace profgrind {
namespace {

using Column = CfiRow::Column;

// An undefined register keeps its value too, since no caller can depend on it.
bool is_kept(const Column& column) {
  return column.kind == Column::Kind::unchanged || column.kind == Column::Kind::undefined;
}

Expression value_of(const Column& column) {
  if (column.kind == Column::Kind::in_register) return {{DW_OP_regx, column.number}};
  Expression expression{{DW_OP_call_frame_cfa}};
  if (column.kind == Column::Kind::at_offset || column.kind == Column::Kind::is_offset) {
    expression.push_back({DW_OP_plus_uconst, column.number});
  } else {
    const Expression rest = parse_expression(column.expression);
    expression.insert(expression.end(), rest.begin(), rest.end());
  }
  if (column.kind == Column::Kind::at_offset || column.kind == Column::Kind::at_expression) {
    expression.push_back({DW_OP_deref});
  }
  return expression;
}

bool is_saved_at(const Column& column, uint64_t offset) {
  return column.kind == Column::Kind::at_offset && column.number == offset;
}

std::optional<Rule> simple_rule(const CfiRow& row, const Architecture& architecture) {
  const auto offset = static_cast<int64_t>(row.cfa_offset);
  if (!row.cfa_expression.empty() || row.cfa_register >= architecture.ip || !std::in_range<int32_t>(offset) ||
      (!architecture.has_link() &&
       !is_saved_at(row.columns[architecture.ip], -uint64_t{architecture.word_size}))) {
    return std::nullopt;
  }
  Rule rule = Rule::simple(static_cast<uint8_t>(row.cfa_register), static_cast<int32_t>(offset));
  for (uint8_t number = 0; number < architecture.ip; ++number) {
    // On aarch64, registers 2 to 28 are never needed to find a caller's frame.
    if (architecture.has_link() && number > 1 && number < architecture.fp) continue;
    const Column& saved = row.columns[number];
    const bool is_the_cfa =
        number == architecture.sp && saved.kind == Column::Kind::is_offset && saved.number == 0;
    if (is_kept(saved) || is_the_cfa) continue;
    if (saved.kind != Column::Kind::at_offset || number == architecture.sp ||
        !rule.add_saved(number, saved.number, architecture)) {
      return std::nullopt;
    }
  }
  return rule;
}

}  // namespace

Rule CallFrameInfo::rule_at(ElfAddress address) {
  const Rule rule = rule_from(file_.eh_frame(), address);
  if (rule.kind != Rule::Kind::none) return rule;
  if (!debug_frame_) debug_frame_.emplace(file_, UnwindEntries::Section::debug_frame);
  return rule_from(*debug_frame_, address);
}

Rule CallFrameInfo::rule_from(UnwindEntries& entries, ElfAddress address) {
  const UnwindEntry* entry = entries.last_before(address);
  const uint8_t return_column = architecture_.has_link() ? architecture_.link : architecture_.ip;
  if (entry == nullptr || !entry->range.contains(address) || entry->common->return_column != return_column) {
    return {};
  }
  const std::optional<CfiRow> row = find_cfi_row(*entry, address);
  Rule rule = row ? translate(*row, return_column) : Rule();
  rule.is_signal_frame =
      entry->common->is_signal_frame && (rule.kind == Rule::Kind::simple || rule.kind == Rule::Kind::general);
  return rule;
}

Rule CallFrameInfo::translate(const CfiRow& row, uint8_t return_column) {
  const Column& return_address = row.columns[return_column];
  if (architecture_.has_link() ? return_address.kind == Column::Kind::undefined : is_kept(return_address)) {
    return {.kind = Rule::Kind::outermost};
  }
  if (row.cfa_expression.empty() && row.cfa_register == no_register) return {};
  // On aarch64, the rule of glibc's lazy-binding resolver is wrong: it omits the two words that the PLT
  // pushed.
  if (architecture_.has_link() && is_saved_at(return_address, architecture_.word_size)) return {};
  if (const std::optional<Rule> rule = simple_rule(row, architecture_)) return *rule;

  GeneralRule& general = general_rules_.emplace_back();
  general.cfa = row.cfa_expression.empty() ? Expression{{DW_OP_bregx, row.cfa_register, row.cfa_offset}}
                                           : parse_expression(row.cfa_expression);
  for (uint8_t number = 0; number < architecture_.ip || number == return_column; ++number) {
    if (!is_kept(row.columns[number])) general.registers.emplace_back(number, value_of(row.columns[number]));
  }
  return {.kind = Rule::Kind::general, .general = &general};
}

}  // namespace profgrind
