#include "unwind/unwinder.h"

#include <algorithm>

namespace profgrind {
namespace {

using Arrival = Site::Arrival;

// More than a 64 KiB window can hold. Only signal frames that form a loop get here.
constexpr size_t max_frames = 20'000;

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
  static constexpr Site some_call{{}, Arrival::after_call};
  static constexpr Site some_instruction{{}, Arrival::exact};
  const RuntimeAddress address{value};
  const uint64_t step_back = is_return_address ? 1 : 0;
  std::optional<ProcessCode::Place> place = code.find(address - step_back);
  if (!place) return std::nullopt;
  place->offset = place->offset + step_back;
  const Site& site = place->rules != nullptr ? place->rules->site_at(place->offset, is_return_address)
                     : is_return_address     ? some_call
                                             : some_instruction;
  if (is_return_address && site.arrival == Arrival::impossible) return std::nullopt;
  return Position{address, is_return_address, *place, &site};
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
    return result_;
  }

 private:
  StackEnd walk() {
    if (!enter(registers_[architecture_.ip], false)) return StackEnd::unmapped;
    while (here_.site->rule.kind != Rule::Kind::outermost) {
      if (frames_.size() == max_frames) return StackEnd::bad_return_address;
      if (const std::optional<StackEnd> end = step()) return *end;
    }
    return StackEnd::entry_point;
  }

  // Moves to the caller's frame, or says why it cannot.
  std::optional<StackEnd> step() {
    const Rule& rule = here_.site->rule;
    if (std::exchange(sp_is_vague_, false)) return step_without_sp(rule);
    if (here_.site->may_be_entry) {
      return step_by_instructions() ? std::optional(StackEnd::entry_point) : std::nullopt;
    }
    if (here_.site->is_switching_stacks) return StackEnd::no_unwind_info;
    if (rule.kind == Rule::Kind::none) return step_without_rule();
    if (rule.kind == Rule::Kind::general) {
      if (const std::optional<uint64_t> offset = rule.red_zone_offset(architecture_)) {
        return step_by_red_zone(rule, *offset);
      }
    }
    const std::optional<StackEnd> end = step_by(rule);
    if (!end) return end;
    if (*end != StackEnd::bad_return_address) return follow_callchain(rule, *end);
    // Hand-written unwind information is sometimes wrong.
    return step_by_instructions() ? end : std::nullopt;
  }

  const ReturnPaths& return_paths() {
    return here_.place.rules != nullptr
               ? here_.place.rules->return_paths(here_.place.offset, here_.is_return_address)
               : code_.live_return_paths(here_.address, here_.is_return_address, architecture_);
  }

  // Where the instructions allow several callers, the stack must rule out all but one.
  std::optional<StackEnd> step_by_instructions() {
    const ReturnPaths paths = return_paths();  // a copy: looking at callers can move the cached one
    if (paths.sure.kind != Rule::Kind::none) return step_by(paths.sure);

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

  std::optional<StackEnd> step_by(const Rule& rule) {
    if (rule.kind == Rule::Kind::simple) {
      const std::optional<Rule::Caller> caller = rule.find_caller(registers_, stack_, architecture_);
      if (!caller) return why_stack_ends();
      if (!enter_caller(*caller, rule)) return StackEnd::bad_return_address;
      rule.move_to(*caller, registers_, stack_, architecture_);
      return std::nullopt;
    }
    Registers caller = registers_;
    if (!rule.apply(caller, stack_, architecture_)) return why_stack_ends();
    if (!enter_caller({caller[architecture_.sp], caller[architecture_.ip]}, rule)) {
      return StackEnd::bad_return_address;
    }
    registers_ = caller;
    return std::nullopt;
  }

  StackEnd why_stack_ends() const {
    if (!thread_.stack_fills_window) return StackEnd::unreadable_stack;
    return thread_.trusts_frame_pointers ? StackEnd::no_frame_pointer : StackEnd::stack_window;
  }

  bool enter_caller(Rule::Caller caller, const Rule& rule) {
    // A signal handler may run on another stack, and vfork keeps its return address in a register.
    const uint64_t least_sp = registers_[architecture_.sp] + (here_.is_return_address ? 1 : 0);
    return (rule.is_signal_frame || caller.sp >= least_sp) && enter(caller.ip, !rule.is_signal_frame);
  }

  // OpenSSL's AVX2 SHA-2 keeps the stack pointer that it was entered with below the present one, where the
  // kernel copies nothing. The frame holds the original of that word: the first that points at a return
  // address.
  std::optional<StackEnd> step_by_red_zone(const Rule& rule, uint64_t offset) {
    constexpr uint64_t largest_frame = 4096;
    const uint64_t sp = registers_[architecture_.sp];
    for (uint64_t slot = sp; slot < sp + largest_frame; slot += architecture_.word_size) {
      const uint64_t word = stack_.word_at(slot).value_or(0);
      if (word <= slot || word >= sp + largest_frame) continue;
      stack_.recovered = {sp + offset, word};
      if (!step_by(rule)) return std::nullopt;
    }
    return StackEnd::unreadable_stack;
  }

  // Generated code, mostly. V8 keeps frame pointers, but not in every builtin; the JVM by default keeps none.
  std::optional<StackEnd> step_without_rule() {
    if (architecture_.has_link()) {
      // The return address of a leaf may be in the link register, where the stack shows no sign of it.
      const std::optional<StackEnd> end = step_by_instructions();
      if (!end) return end;
      return here_.is_return_address && owns_frame_pointer() ? step_without_sp({}) : StackEnd::no_unwind_info;
    }
    if (owns_frame_pointer()) {
      const Rule rule = Rule::frame_pointer(architecture_);
      const std::optional<StackEnd> end = step_by(rule);
      if (!end) return end;
      if (*end == StackEnd::no_frame_pointer) return follow_callchain(rule, *end);
    }
    const std::optional<StackEnd> end = step_by_instructions();
    return end == StackEnd::bad_return_address ? StackEnd::no_unwind_info : end;
  }

  // On aarch64, a frame pointer points anywhere into its frame, and so does not tell where the caller's
  // starts.
  std::optional<StackEnd> step_without_sp(const Rule& rule) {
    const bool has_rule = rule.kind != Rule::Kind::none;
    if (has_rule ? !rule.keeps_frame_pointer(architecture_) : !owns_frame_pointer()) {
      return StackEnd::no_unwind_info;
    }
    const Rule chosen = has_rule ? rule.by_frame_pointer(architecture_) : Rule::frame_pointer(architecture_);
    sp_is_vague_ = !has_rule;
    const std::optional<StackEnd> end = step_by(chosen);
    return end && *end != StackEnd::bad_return_address ? follow_callchain(chosen, *end) : end;
  }

  // If the frame pointer were a caller's, a return address would lie below where it points.
  bool owns_frame_pointer() {
    const uint64_t sp = registers_[architecture_.sp];
    const uint64_t fp = registers_[architecture_.fp];
    uint64_t end = std::min(fp, stack_.end());
    // Even trusted code may be interrupted while it sets its frame up or takes it down.
    if (thread_.trusts_frame_pointers) {
      end = std::min(end, sp + (here_.is_return_address ? 0 : 2 * architecture_.word_size));
    }
    for (uint64_t slot = sp; slot < end; slot += architecture_.word_size) {
      const uint64_t word = stack_.word_at(slot).value_or(0);
      // The JVM's adapters leave a copy of a frame's own return address in it. Compiled recursion looks the
      // same, but shows its return in its instructions.
      if (word == here_.address.value ? return_paths().sure.kind != Rule::Kind::none
                                      : locate(word, true).has_value()) {
        return false;
      }
    }
    return fp >= sp;
  }

  // Past the stack copy, the kernel's chain holds the callers for as long as each keeps a frame pointer.
  StackEnd follow_callchain(const Rule& rule, StackEnd otherwise) {
    if (!rule.keeps_frame_pointer(architecture_)) return otherwise;
    if (!here_.is_return_address && architecture_.has_link() && !has_set_frame_pointer(rule)) {
      return otherwise;
    }
    size_t index = 1;
    for (uint64_t fp = thread_.registers[architecture_.fp]; fp != registers_[architecture_.fp]; ++index) {
      const std::optional<uint64_t> next = stack_.word_at(fp);
      if (!next || *next <= fp) return otherwise;
      fp = *next;
    }
    for (const size_t first = index;
         index < thread_.callchain.size() && enter(thread_.callchain[index], true); ++index) {
      if (here_.site->rule.kind == Rule::Kind::outermost) return StackEnd::entry_point;
      const bool is_trusted = thread_.trusts_frame_pointers && here_.site->rule.kind == Rule::Kind::none;
      if (!is_trusted && !here_.site->rule.keeps_frame_pointer(architecture_)) {
        result_.chain_taken = thread_.callchain.subspan(first, index + 1 - first);
        result_.chain_start = registers_[architecture_.fp];
        break;
      }
    }
    return otherwise;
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
    here_ = *position;
    frames_.push_back(here_.frame());
    return true;
  }

  const ThreadState& thread_;
  const Architecture& architecture_;
  ProcessCode& code_;
  std::vector<UnwoundFrame>& frames_;
  Registers registers_{};
  StackCopy stack_;
  Position here_{};
  bool sp_is_vague_ = false;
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
  bool skips_caller = false;
  for (const uint64_t address : callchain) {
    const std::optional<Position> here = locate(code, address, !frames.empty());
    if (!here) break;
    if (skips_caller) frames.emplace_back();
    frames.push_back(here->frame());
    const Rule& rule = here->site->rule;
    if (rule.kind == Rule::Kind::outermost || here->site->may_be_entry) return StackEnd::entry_point;
    skips_caller =
        rule.kind != Rule::Kind::none && !rule.keeps_frame_pointer(here->place.rules->architecture());
  }
  return frames.empty() ? StackEnd::unmapped : StackEnd::no_frame_pointer;
}

}  // namespace profgrind
