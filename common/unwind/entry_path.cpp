#include "unwind/entry_path.h"

#include <deque>
#include <optional>

namespace profgrind {
namespace {

using Kind = Instruction::Kind;

constexpr uint64_t longest_path_from_entry = 64 << 10;

// The effect of one path of instructions on the stack frame. Positions are relative to the CFA (canonical
// frame address), in two's complement.
class FrameState {
 public:
  explicit FrameState(const Architecture& architecture)
      : architecture_(&architecture), sp_(architecture.has_link() ? 0 : -uint64_t{architecture.word_size}) {}

  // Returns false if the instruction shows that the path has run past a call that never returns, and into
  // the prologue of another function.
  bool execute(const Instruction& instruction) {
    const uint64_t word = architecture_->word_size;
    const std::optional<uint64_t> place = position(instruction.base, instruction.amount);
    switch (instruction.kind) {
      case Kind::call:
        has_called_ = true;
        changed_ |= ~architecture_->callee_saved;
        return true;
      case Kind::push:
        sp_ = position(architecture_->sp, -word);
        save(instruction.subject, sp_);
        return !has_called_ || (instruction.subject != architecture_->fp && may_push_arguments());
      case Kind::leave:
        sp_ = fp_;
        restore(architecture_->fp, sp_);
        sp_ = position(architecture_->sp, word);
        return true;
      case Kind::pop:
        restore(instruction.subject, sp_);
        sp_ = position(architecture_->sp, word);
        return true;
      case Kind::copy: {
        const bool grows = instruction.subject == architecture_->sp &&
                           instruction.base == architecture_->sp &&
                           static_cast<int64_t>(instruction.amount) < 0;
        assign(instruction.subject, place);
        return !has_called_ || !grows || may_push_arguments();
      }
      case Kind::load:
      case Kind::store:
        access_memory(instruction, place);
        return !has_called_ || instruction.base != architecture_->sp ||
               static_cast<int64_t>(instruction.base_change) >= 0;
      default:
        forget(instruction.written);
        return true;
    }
  }

  Rule to_rule() const {
    const Architecture& architecture = *architecture_;
    // The stack pointer may have been moved in a loop, so the frame pointer is the better base.
    const bool uses_fp = !sp_ || has_frame_pointer();
    const std::optional<uint64_t> base = uses_fp ? fp_ : sp_;
    if (!base || -*base > INT32_MAX) return {};
    Rule rule = Rule::simple(uses_fp ? architecture.fp : architecture.sp, static_cast<int32_t>(-*base));
    for (uint8_t number = 0; number < architecture.ip; ++number) {
      const bool is_needed = number == architecture.fp || number == architecture.link;
      if (!is_needed && architecture.has_link()) continue;
      if (slots_[number] != 0 ? !rule.add_saved(number, slots_[number], architecture)
                              : is_needed && is_changed(number)) {
        return {};
      }
    }
    return rule;
  }

  bool has_frame_pointer() const { return fp_ == slots_[architecture_->fp] && fp_ != 0; }

 private:
  bool may_push_arguments() const { return architecture_->word_size == 4 || has_frame_pointer(); }
  bool is_changed(uint8_t number) const { return (changed_ >> number & 1) != 0; }

  std::optional<uint64_t> position(uint8_t number, uint64_t offset) const {
    if (number == architecture_->sp && sp_) return *sp_ + offset;
    if (number == architecture_->fp && fp_) return *fp_ + offset;
    return std::nullopt;
  }

  void assign(uint8_t number, std::optional<uint64_t> value) {
    if (number == architecture_->sp) sp_ = value;
    if (number == architecture_->fp) fp_ = value;
    if (number < architecture_->ip) changed_ |= 1U << number;
  }

  void forget(uint32_t registers) {
    for (uint8_t number = 0; number < architecture_->ip; ++number) {
      if ((registers >> number & 1) != 0) assign(number, std::nullopt);
    }
  }

  void save(uint8_t number, std::optional<uint64_t> place) {
    if (number >= architecture_->ip || number == architecture_->sp || !place) return;
    const bool matters = (architecture_->callee_saved >> number & 1) != 0 || number == architecture_->link;
    if (matters && !is_changed(number) && slots_[number] == 0) slots_[number] = *place;
  }

  void restore(uint8_t number, std::optional<uint64_t> place) {
    if (number >= architecture_->ip) return;
    assign(number, std::nullopt);
    if (slots_[number] == 0 || place != slots_[number]) return;
    slots_[number] = 0;
    changed_ &= ~(1U << number);
  }

  void access_memory(const Instruction& instruction, std::optional<uint64_t> place) {
    if (instruction.base_change != 0) {
      assign(instruction.base, position(instruction.base, instruction.base_change));
    }
    forget(instruction.written);
    for (const uint8_t number : {instruction.subject, instruction.second}) {
      if (instruction.kind == Kind::load) {
        restore(number, place);
      } else {
        save(number, place);
      }
      if (place) *place += architecture_->word_size;
    }
  }

  const Architecture* architecture_;
  std::optional<uint64_t> sp_;
  std::optional<uint64_t> fp_;
  std::array<uint64_t, aarch64.ip> slots_{};  // where each of the caller's registers is saved, or 0
  uint32_t changed_ = 0;                      // a bit for each register that no longer has the caller's value
  bool has_called_ = false;
};

// Once an x86 function has set the frame pointer, the frame pointer stays the same at all of its calls. So it
// is enough to decode only control flow, which is many times faster, and to assume that any other instruction
// may move the stack pointer.
std::optional<Instruction> decode_within_frame(std::string_view code, ElfAddress address,
                                               const Architecture& architecture) {
  const auto [kind, size] = classify_instruction(code, architecture.instruction_set);
  if (size == 0 || kind == Kind::push || kind == Kind::pop || kind == Kind::leave) {
    return decode_instruction(code, address.value, architecture.instruction_set);
  }
  Instruction instruction;
  instruction.size = static_cast<uint8_t>(size);
  instruction.kind = kind < Kind::copy ? kind : Kind::other;
  instruction.written = 1U << architecture.sp;
  if (kind == Kind::jump || kind == Kind::branch) {
    if (const auto target = direct_target(code.substr(0, size), address, architecture.instruction_set)) {
      instruction.target = target->value;
    }
  }
  return instruction;
}

}  // namespace

Rule follow_from_entry(ElfRange function, ElfAddress next, bool after_call, const CodeSource& code,
                       const Architecture& architecture) {
  if (next < function.start || next - function.start > longest_path_from_entry) return {};
  const std::string bytes =
      code(function.start.value, std::min(function.end - function.start, longest_path_from_entry));
  std::deque<std::pair<ElfAddress, FrameState>> paths{{function.start, FrameState(architecture)}};
  std::vector<bool> was_visited(bytes.size());
  while (!paths.empty()) {
    auto& [at, state] = paths.front();
    if (at == next) return state.to_rule();
    const uint64_t offset = at - function.start;
    if (offset >= bytes.size() || was_visited[offset]) {
      paths.pop_front();
      continue;
    }
    was_visited[offset] = true;

    const std::optional<Instruction> instruction =
        after_call && state.has_frame_pointer() && !architecture.has_link()
            ? decode_within_frame(std::string_view(bytes).substr(offset), at, architecture)
            : decode_instruction(std::string_view(bytes).substr(offset), at.value,
                                 architecture.instruction_set);
    if (!instruction || instruction->kind == Kind::ret || instruction->kind == Kind::trap ||
        !state.execute(*instruction) || (instruction->kind == Kind::jump && !instruction->target)) {
      paths.pop_front();
      continue;
    }
    const ElfAddress following = at + instruction->size;
    at =
        instruction->kind != Kind::call && instruction->target ? ElfAddress{*instruction->target} : following;
    if (instruction->kind == Kind::call) {
      // The callee may never return, so paths without calls are more reliable and are explored first.
      paths.push_back(paths.front());
      paths.pop_front();
    } else if (instruction->kind != Kind::jump && at != following) {
      paths.emplace_front(following, state);
    }
  }
  return {};
}

std::optional<uint64_t> frame_size_by_prologue(uint64_t address, const CodeSource& code) {
  constexpr uint64_t page = 4096;
  constexpr size_t opening_size = 4;
  for (uint64_t start = address - address % page; address - start < longest_path_from_entry; start -= page) {
    const std::string bytes = code(start, page + opening_size + max_instruction_size);
    if (bytes.empty()) break;
    for (size_t at = std::min({page, address - start, bytes.size()}); at-- > 0;) {
      // push %rbp, then either encoding of mov %rsp,%rbp
      const std::string_view rest = std::string_view(bytes).substr(at);
      if (!rest.starts_with("\x55\x48\x8b\xec") && !rest.starts_with("\x55\x48\x89\xe5")) continue;
      const Instruction next =
          decode_instruction(rest.substr(opening_size), 0, InstructionSet::x86_64).value_or(Instruction());
      const bool lowers_sp = next.kind == Kind::copy && next.subject == x86_64.sp && next.base == x86_64.sp;
      return lowers_sp ? std::optional(-next.amount) : std::nullopt;
    }
  }
  return std::nullopt;
}

}  // namespace profgrind
