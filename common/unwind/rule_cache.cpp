#include "unwind/rule_cache.h"

#include "binary/aarch64_instruction.h"
#include "binary/plt.h"
#include "unwind/entry_path.h"
#include "unwind/go_frames.h"
#include "unwind/signal_trampoline.h"
#include "unwind/stack_starts.h"

namespace profgrind {

RuleCache::RuleCache(const ElfFile& file, const Architecture& architecture, FunctionFinder& functions)
    : file_(file),
      architecture_(architecture),
      functions_(functions),
      code_([&file](uint64_t start, size_t count) { return file.read_code({start}, count); }),
      call_frame_info_(file, architecture_) {}

Site RuleCache::derive(FileOffset offset, bool is_return_address) {
  // A call that does not return can be a segment's last instruction.
  const uint64_t step_back = is_return_address ? 1 : 0;
  const std::optional<ElfAddress> address = to_elf_address(file_.code_segments(), offset - step_back);
  if (!address) return {};
  const ElfAddress next = *address + step_back;
  const std::optional<Destination> call = is_return_address ? call_before(offset, next) : std::nullopt;
  const Site::Arrival arrival = call                ? Site::Arrival::after_call
                                : is_return_address ? Site::Arrival::impossible
                                                    : Site::Arrival::exact;

  const std::optional<Site> go_site = derive_go_site(file_, architecture_, next, arrival);
  Site site = go_site ? *go_site : Site{call_frame_info_.rule_at(*address), arrival};
  site.call = call.value_or(Destination());
  if (go_site && site.arrival != Site::Arrival::impossible) return site;

  if (site.rule.kind == Rule::Kind::none || architecture_.has_link()) {
    if (const std::optional<Rule> rule = signal_trampoline_rule(next.value, code_, architecture_)) {
      return {*rule, Site::Arrival::exact};
    }
  }
  if (site.rule.is_signal_frame) return {site.rule, Site::Arrival::exact};
  if (site.arrival == Site::Arrival::impossible) {
    // On aarch64, the unwind information of glibc's __startcontext ends the stack.
    const bool is_start =
        is_end_of_first_call(file_, next) ||
        (architecture_.has_link() && call_frame_info_.rule_at(next).kind == Rule::Kind::outermost);
    return is_start ? Site{{.kind = Rule::Kind::outermost}, Site::Arrival::exact} : Site();
  }
  // A call has overwritten the link register, whatever hand-written unwind information says.
  if (call && architecture_.has_link() && site.rule.kind != Rule::Kind::outermost &&
      !site.rule.restores(architecture_.link)) {
    site.rule = {};
  }
  if (site.rule.kind == Rule::Kind::none) {
    derive_from_code(site, offset, *address);
  } else {
    correct_rule(site, offset, *address);
  }
  return site;
}

std::optional<Destination> RuleCache::call_before(FileOffset offset, ElfAddress return_address) const {
  const size_t count = std::min<uint64_t>(offset.value, max_instruction_size);
  const std::string code = file_.read(offset - count, count);
  const size_t size = size_of_final_call(code, architecture_.instruction_set);
  if (size == 0) return std::nullopt;
  const std::string_view call = std::string_view(code).substr(code.size() - size);
  if (const auto target = direct_target(call, return_address - size, architecture_.instruction_set)) {
    return Destination{Destination::Kind::direct, *target};
  }
  const auto indirect = decode_instruction(call, return_address.value - size, architecture_.instruction_set);
  return Destination::of(indirect.value_or(Instruction()));
}

void RuleCache::derive_from_code(Site& site, FileOffset offset, ElfAddress address) {
  const bool is_return_address = site.arrival == Site::Arrival::after_call;
  const ElfAddress next = address + (is_return_address ? 1 : 0);
  site.lacks_unwind_info = true;
  site.may_be_entry = is_entry_code(file_, address);
  if (is_return_address && site.call.kind == Destination::Kind::unknown &&
      is_end_of_first_call(file_, next)) {
    site.may_be_entry = true;
    site.rule = {.kind = Rule::Kind::outermost};
    return;
  }
  const CodeSymbol function = site.may_be_entry ? CodeSymbol() : functions_.find(address);
  if (function.is_entry && function.start == function.owner) {
    site.rule =
        follow_from_entry({function.start, function.end}, next, is_return_address, code_, architecture_);
  }
  if (site.rule.keeps_frame_pointer(architecture_)) return;
  if (const Rule& to_return = return_paths(offset, is_return_address).certain;
      to_return.kind != Rule::Kind::none) {
    site.rule = to_return;
  }
}

// Deals with the places where unwind information is known to mislead.
void RuleCache::correct_rule(Site& site, FileOffset offset, ElfAddress address) {
  const bool is_return_address = site.arrival == Site::Arrival::after_call;
  if (site.rule.loads_stack_pointer(architecture_)) {
    site.caller = Site::Caller::unknown;
  } else if (site.rule.belongs_to_exception_unwinder(architecture_)) {
    // During its last two calls, the exception unwinder overwrites its saved registers with the handler's.
    if (return_paths(offset, is_return_address).calls_before_escape <= 1) site.caller = Site::Caller::unknown;
  } else if (!is_return_address && architecture_.has_link() && is_near_frame_change(address)) {
    // Before LLVM 15, unwind information for aarch64 holds only between the prologue and the epilogue.
    if (const Rule& by_code = return_paths(offset, false).certain; by_code.kind != Rule::Kind::none) {
      site.rule = by_code;
    }
  } else if (!is_return_address && site.rule.may_outlast_frame_pointer(architecture_)) {
    const Rule& by_code = return_paths(offset, false).certain;
    if (by_code.kind == Rule::Kind::simple && by_code.saved_count == 0) site.rule = by_code;
  }
}

const ReturnPaths& RuleCache::return_paths(FileOffset offset, bool is_return_address) {
  return find_or_make(return_paths_, {offset.value, is_return_address}, [&] {
    const std::optional<ElfAddress> address = to_elf_address(file_.code_segments(), offset);
    return address ? follow_to_return(address->value, is_return_address, code_, architecture_)
                   : ReturnPaths();
  });
}

RuleCache::FunctionFrame RuleCache::frame_at(FileOffset offset, bool is_call) {
  return find_or_make(frames_, {offset.value, is_call}, [&]() -> FunctionFrame {
    const std::optional<ElfAddress> address = to_elf_address(file_.code_segments(), offset);
    if (!address) return {};
    const CodeSymbol function = functions_.find(*address);
    const ElfAddress next = *address + (is_call ? 1 : 0);
    return {function.owner, find_frame_size({function.start, function.end}, next, code_, architecture_)};
  });
}

bool RuleCache::is_in_plt(ElfAddress address) const {
  const ElfSection* section = file_.code_section_at(address);
  return section != nullptr && is_plt_section(*section);
}

bool RuleCache::is_near_frame_change(ElfAddress address) const {
  constexpr uint64_t reach = 64;
  const std::string code = file_.read_code(address - reach, 2 * reach);
  for (size_t at = 0; at + a64::size <= code.size(); at += a64::size) {
    const Instruction instruction =
        decode_instruction(std::string_view(code).substr(at), 0, InstructionSet::aarch64)
            .value_or(Instruction());
    const bool steps_sp = instruction.base == aarch64.sp && instruction.base_change != 0;
    if (steps_sp || (instruction.written >> aarch64.sp & 1) != 0) return true;
  }
  return false;
}

}  // namespace profgrind
