#include "unwind/unwinder.h"

#include <algorithm>

#include "unwind/entry_path.h"

namespace profgrind {
namespace {

using Arrival = Site::Arrival;

// More frames than a 64 KiB stack copy can hold. Only a loop of signal frames reaches this limit.
constexpr size_t max_frames = 900'000;

// The result of one step towards the root: either the reason why the stack ends here, or `moved_to_caller`.
using Step = std::optional<StackEnd>;
constexpr Step moved_to_caller = std::nullopt;

struct Position {
  RuntimeAddress address;
  bool is_return_address;
  ProcessCode::Place place;
  const Site* site;

  UnwoundFrame frame() const {
    const bool is_call = site->arrival == Arrival::after_call;
    return {address - (is_call ? 1 : 0), is_call, place.rules != nullptr ? site : nullptr};
  }
};

std::optional<Position> locate(ProcessCode& code, uint64_t value, bool is_return_address) {
  static constexpr Site call_without_rules{{}, Arrival::after_call};
  static constexpr Site instruction_without_rules{{}, Arrival::exact};
  const RuntimeAddress address{value};
  const uint64_t step_back = is_return_address ? 1 : 0;
  std::optional<ProcessCode::Place> place = code.find(address - step_back);
  if (!place) return std::nullopt;
  place->offset = place->offset + step_back;
  const Site* site = is_return_address ? &call_without_rules : &instruction_without_rules;
  if (place->rules != nullptr) {
    site = code.is_read_only ? place->rules->known_site(place->offset, is_return_address)
                             : &place->rules->site_at(place->offset, is_return_address);
  }
  code.lacked_rules |= site == nullptr;
  if (site == nullptr || (is_return_address && site->arrival == Arrival::impossible)) return std::nullopt;
  return Position{address, is_return_address, *place, site};
}

class Walk {
 public:
  Walk(const ThreadState& thread, ProcessCode& code, std::vector<UnwoundFrame>& frames)
      : thread_(thread),
        architecture_(thread.architecture),
        code_(code),
        frames_(frames),
        stack_{thread.registers[architecture_.sp], thread.stack, architecture_.word_size} {
    std::ranges::copy(thread.registers, registers_.begin());
  }

  Unwound run() {
    result_.end = walk();
    if (result_.end != StackEnd::entry_point && registers_[architecture_.fp] == 0 && !frames_.empty() &&
        current_.site->rule.needs_frame_pointer(architecture_)) {
      result_.sp_without_fp = registers_[architecture_.sp];
    }
    return result_;
  }

 private:
  StackEnd walk() {
    if (!enter(registers_[architecture_.ip], false)) return StackEnd::unmapped;
    while (current_.site->rule.kind != Rule::Kind::outermost) {
      if (frames_.size() == max_frames) return StackEnd::bad_return_address;
      if (const Step result = step(); result != moved_to_caller) return *result;
    }
    return StackEnd::entry_point;
  }

  // Moves to the caller's frame, choosing the method by what is known about the current address.
  Step step() {
    const Rule& rule = current_.site->rule;
    if (std::exchange(is_sp_unknown_, false)) return step_without_sp(rule);
    if (current_.site->may_be_entry) {
      return step_by_instructions() == moved_to_caller ? moved_to_caller : StackEnd::entry_point;
    }
    if (current_.site->caller == Site::Caller::unknown) return StackEnd::no_unwind_info;
    if (current_.site->caller != Site::Caller::on_same_stack) return step_to_other_stack(rule);
    if (rule.kind == Rule::Kind::none) return step_without_rule();
    if (rule.kind == Rule::Kind::general) {
      if (const std::optional<uint64_t> offset = rule.red_zone_offset(architecture_)) {
        return step_by_red_zone(rule, *offset);
      }
    }
    const Step result = step_by(rule);
    if (result == moved_to_caller) return result;
    if (*result != StackEnd::bad_return_address) return follow_callchain(rule, *result);
    if (current_.site->lacks_unwind_info) return step_without_rule();
    // Hand-written unwind information is sometimes wrong.
    return step_by_instructions() == moved_to_caller ? moved_to_caller : result;
  }

  const ReturnPaths& return_paths() {
    return current_.place.rules != nullptr && !code_.is_read_only
               ? current_.place.rules->return_paths(current_.place.offset, current_.is_return_address)
               : code_.live_return_paths(current_.address, current_.is_return_address, architecture_);
  }

  // Uses rules derived from the machine code. If there are several, exactly one must lead to a plausible
  // caller.
  Step step_by_instructions() {
    const ReturnPaths paths = return_paths();  // copied, because locate() can rehash the cache
    if (paths.certain.kind != Rule::Kind::none) return step_by(paths.certain);

    const Rule* chosen = nullptr;
    uint64_t chosen_sp = 0;
    for (const Rule& rule : paths.possible) {
      Registers caller = registers_;
      if (!rule.apply(caller, stack_, architecture_) || !locate(caller[architecture_.ip], true)) continue;
      if (chosen != nullptr && chosen_sp != caller[architecture_.sp]) return StackEnd::no_unwind_info;
      if (chosen == nullptr) chosen = &rule;
      chosen_sp = caller[architecture_.sp];
    }
    return chosen != nullptr ? step_by(*chosen) : StackEnd::no_unwind_info;
  }

  Step step_by(const Rule& rule) {
    if (rule.kind == Rule::Kind::simple) {
      const std::optional<Rule::Caller> caller = rule.find_caller(registers_, stack_, architecture_);
      if (!caller) return why_stack_ends();
      if (!enter_caller(*caller, rule)) return StackEnd::bad_return_address;
      rule.move_to(*caller, registers_, stack_, architecture_);
      return moved_to_caller;
    }
    Registers caller = registers_;
    if (!rule.apply(caller, stack_, architecture_)) return why_stack_ends();
    if (!enter_caller({caller[architecture_.sp], caller[architecture_.ip]}, rule)) {
      return StackEnd::bad_return_address;
    }
    registers_ = caller;
    return moved_to_caller;
  }

  StackEnd why_stack_ends() const {
    if (has_left_stack_) return StackEnd::other_stack;
    if (!thread_.stack_fills_window) return StackEnd::unreadable_stack;
    return thread_.trusts_frame_pointers ? StackEnd::no_frame_pointer : StackEnd::stack_window;
  }

  bool enter_caller(Rule::Caller caller, const Rule& rule) {
    // A signal handler may run on another stack, and vfork keeps its return address in a register.
    const uint64_t least_sp = registers_[architecture_.sp] + (current_.is_return_address ? 1 : 0);
    const bool may_switch = rule.is_signal_frame || current_.site->caller != Site::Caller::on_same_stack;
    if (!may_switch && caller.sp < least_sp) return false;
    // A signal frame holds the processor's whole state, but is never this large. A larger step is a switch of
    // stacks.
    constexpr uint64_t largest_signal_frame = 32 << 10;
    has_left_stack_ |= may_switch && caller.sp - registers_[architecture_.sp] > largest_signal_frame;
    return current_.site->caller == Site::Caller::on_other_stack ? enter_by_frame_pointer(caller.ip)
                                                                 : enter(caller.ip, !rule.is_signal_frame);
  }

  // Moves to the caller whose return address is stored above the frame pointer.
  bool enter_by_frame_pointer(uint64_t address) {
    const bool skips_caller = current_.site->has_callers_frame_pointer;
    if (!enter(address, !current_.site->rule.is_signal_frame)) return false;
    if (skips_caller) frames_.insert(frames_.end() - 1, one_missing_frame);
    return true;
  }

  // The other stack is rarely part of the stack copy, but the kernel's callchain continues through it.
  Step step_to_other_stack(const Rule& rule) {
    const Step result = step_by(rule);
    return result == moved_to_caller ? result : follow_callchain(rule, StackEnd::other_stack);
  }

  // OpenSSL's AVX2 SHA-2 code saves its original stack pointer in the red zone, which the kernel does not
  // copy. The frame holds another copy of that value: the first word that points at a return address.
  Step step_by_red_zone(const Rule& rule, uint64_t offset) {
    constexpr uint64_t largest_frame = 4096;
    const uint64_t sp = registers_[architecture_.sp];
    for (uint64_t slot = sp; slot < sp + largest_frame; slot += architecture_.word_size) {
      const uint64_t word = stack_.word_at(slot).value_or(0);
      if (word <= slot || word >= sp + largest_frame) continue;
      stack_.recovered = {sp + offset, word};
      if (step_by(rule) == moved_to_caller) return moved_to_caller;
    }
    return StackEnd::unreadable_stack;
  }

  // Mostly for JIT code. V8 keeps frame pointers, though not in every builtin. By default the JVM keeps none.
  Step step_without_rule() {
    if (architecture_.has_link()) {
      // A leaf's return address may be only in the link register, so following the frame pointer could skip a
      // frame.
      const Step result = step_by_instructions();
      if (result == moved_to_caller) return result;
      return current_.is_return_address && owns_frame_pointer() ? step_without_sp({})
                                                                : StackEnd::no_unwind_info;
    }
    if (owns_frame_pointer()) {
      const Rule rule = Rule::frame_pointer(architecture_);
      const Step result = step_by(rule);
      if (result == moved_to_caller) return result;
      if (*result == StackEnd::no_frame_pointer) return follow_callchain(rule, *result);
    }
    const Step result = step_by_instructions();
    if (result == moved_to_caller || step_by_doubtful_frame_pointer() == moved_to_caller) {
      return moved_to_caller;
    }
    return result == StackEnd::bad_return_address ? StackEnd::no_unwind_info : result;
  }

  // There is a return address between the stack pointer and the frame pointer. Either it is left over from an
  // earlier call, or the frame pointer belongs to a caller. Unless the prologue shows which, a placeholder
  // marks the frames that may have been skipped.
  Step step_by_doubtful_frame_pointer() {
    if (!is_chain_intact()) return StackEnd::no_unwind_info;
    const bool is_own = current_.place.rules == nullptr && matches_prologue();
    const Step result = step_by(Rule::frame_pointer(architecture_));
    if (result == moved_to_caller && !is_own) frames_.insert(frames_.end() - 1, missing_frames);
    return result;
  }

  // Whether the frame pointer leads to two return addresses in a row, which an ordinary value would not.
  bool is_chain_intact() {
    uint64_t least = registers_[architecture_.sp];
    uint64_t fp = registers_[architecture_.fp];
    for (int link = 0; link < 2; ++link) {
      if (fp < least || !locate(stack_.word_at(fp + architecture_.word_size).value_or(0), true)) return false;
      least = fp + architecture_.word_size;
      fp = stack_.word_at(fp).value_or(0);
    }
    return true;
  }

  bool matches_prologue() {
    if (architecture_.instruction_set != InstructionSet::x86_64) return false;
    const std::optional<uint64_t> size = frame_size_by_prologue(current_.address.value, code_.live_code());
    if (!size) return false;
    // The JVM's interpreter enlarges the frame of its caller, which then differs from what its own code says.
    const auto with_record = static_cast<int32_t>(*size + 2 * uint64_t{architecture_.word_size});
    return *size == registers_[architecture_.fp] - registers_[architecture_.sp] ||
           return_paths().certain.has_same_cfa(Rule::simple(architecture_.sp, with_record));
  }

  // On aarch64, a frame pointer can point anywhere in its frame, so after following one the stack pointer is
  // unknown. From then on, only frame pointers can be followed.
  Step step_without_sp(const Rule& rule) {
    const bool has_rule = rule.kind != Rule::Kind::none;
    if (has_rule ? !rule.keeps_frame_pointer(architecture_) : !owns_frame_pointer()) {
      return StackEnd::no_unwind_info;
    }
    const Rule chosen = has_rule ? rule.by_frame_pointer(architecture_) : Rule::frame_pointer(architecture_);
    is_sp_unknown_ = !has_rule;
    const Step result = step_by(chosen);
    if (result == moved_to_caller || result == StackEnd::bad_return_address) return result;
    return follow_callchain(chosen, *result);
  }

  // Whether the current function has set the frame pointer itself. If a caller had set it, there would be a
  // return address between the stack pointer and the frame pointer.
  bool owns_frame_pointer() {
    const uint64_t sp = registers_[architecture_.sp];
    const uint64_t fp = registers_[architecture_.fp];
    uint64_t end = std::min(fp, stack_.end());
    // Even code that is trusted to keep frame pointers may be interrupted in its prologue or epilogue.
    if (thread_.trusts_frame_pointers) {
      end = std::min(end, sp + (current_.is_return_address ? 0 : 2 * architecture_.word_size));
    }
    for (uint64_t slot = sp; slot < end; slot += architecture_.word_size) {
      const uint64_t word = stack_.word_at(slot).value_or(0);
      // The JVM's adapters leave a copy of a frame's own return address in the frame. Recursion in compiled
      // code looks the same, but there the instructions lead to a return.
      if (word == current_.address.value ? return_paths().certain.kind != Rule::Kind::none
                                         : locate(word, true).has_value()) {
        return false;
      }
    }
    return fp >= sp;
  }

  // Continues beyond the stack copy with the kernel's callchain, as long as each function keeps a frame
  // pointer. Returns `fallback` unless the entry point is reached.
  StackEnd follow_callchain(const Rule& rule, StackEnd fallback) {
    if (!rule.keeps_frame_pointer(architecture_)) return fallback;
    if (!current_.is_return_address && architecture_.has_link() && !has_set_frame_pointer(rule)) {
      return fallback;
    }
    size_t index = 1;
    for (uint64_t fp = thread_.registers[architecture_.fp]; fp != registers_[architecture_.fp]; ++index) {
      const std::optional<uint64_t> next = stack_.word_at(fp);
      if (!next || (*next <= fp && *next != registers_[architecture_.fp])) return fallback;
      fp = *next;
    }
    for (const size_t first = index;
         index < thread_.callchain.size() && enter_by_frame_pointer(thread_.callchain[index]); ++index) {
      if (current_.site->rule.kind == Rule::Kind::outermost) return StackEnd::entry_point;
      const bool is_trusted = current_.site->has_callers_frame_pointer ||
                              (thread_.trusts_frame_pointers && current_.site->rule.kind == Rule::Kind::none);
      if (!is_trusted && !current_.site->rule.keeps_frame_pointer(architecture_)) {
        result_.chain_taken = thread_.callchain.subspan(first, index + 1 - first);
        result_.chain_start = registers_[architecture_.fp];
        break;
      }
    }
    return fallback;
  }

  bool has_set_frame_pointer(const Rule& rule) const {
    const auto cfa = [&](const Rule& by) {
      return registers_[by.cfa_register] + static_cast<uint64_t>(by.cfa_offset);
    };
    return cfa(rule) == cfa(rule.by_frame_pointer(architecture_));
  }

  std::optional<Position> locate(uint64_t value, bool is_return_address) {
    std::optional<Position> found = profgrind::locate(code_, value, is_return_address);
    // Pointer authentication signs a return address in the bits that the kernel's address size leaves free.
    for (const unsigned bits : {48U, 42U, 39U}) {
      if (found || !architecture_.has_link() || !is_return_address) break;
      found = profgrind::locate(code_, value & ((uint64_t{1} << bits) - 1), true);
    }
    return found;
  }

  bool enter(uint64_t address, bool is_return_address) {
    const std::optional<Position> position = locate(address, is_return_address);
    if (!position) return false;
    current_ = *position;
    frames_.push_back(current_.frame());
    return true;
  }

  const ThreadState& thread_;
  const Architecture& architecture_;
  ProcessCode& code_;
  std::vector<UnwoundFrame>& frames_;
  Registers registers_{};
  StackCopy stack_;
  Position current_{};
  bool is_sp_unknown_ = false;
  bool has_left_stack_ = false;  // unwinding has moved off the stack that was sampled
  Unwound result_{};
};

}  // namespace

Unwound unwind(const ThreadState& thread, ProcessCode& code, std::vector<UnwoundFrame>& frames) {
  frames.clear();
  return Walk(thread, code, frames).run();
}

StackEnd unwind_callchain(std::span<const uint64_t> callchain, ProcessCode& code,
                          std::vector<UnwoundFrame>& frames) {
  frames.clear();
  std::optional<UnwoundFrame> skipped;
  bool is_return_address = false;
  for (const uint64_t address : callchain) {
    const std::optional<Position> here = locate(code, address, is_return_address);
    if (!here) break;
    if (skipped) frames.push_back(*std::exchange(skipped, std::nullopt));
    frames.push_back(here->frame());
    const Rule& rule = here->site->rule;
    if (rule.kind == Rule::Kind::outermost || here->site->may_be_entry) return StackEnd::entry_point;
    const bool is_chained =
        rule.kind == Rule::Kind::none || rule.keeps_frame_pointer(here->place.rules->architecture());
    is_return_address = !is_chained || !rule.is_signal_frame;
    if (!is_chained) skipped = missing_frames;
    if (here->site->has_callers_frame_pointer) skipped = one_missing_frame;
  }
  return frames.empty() ? StackEnd::unmapped : StackEnd::no_frame_pointer;
}

}  // namespace profgrind
