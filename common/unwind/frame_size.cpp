#include "unwind/frame_size.h"

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

namespace profgrind {
namespace {

using Kind = Instruction::Kind;
// Not set before the prologue has set the frame pointer, and after the epilogue has restored it.
using SizeIfSet = std::optional<FrameSize>;

constexpr uint64_t largest_function_to_size = 256 << 10;
constexpr int64_t largest_step = INT32_MAX;

FrameSize grown(FrameSize size, int64_t least, int64_t most) {
  if (std::min(least, most) < -largest_step || std::max(least, most) > largest_step) return {};
  return {std::max<int64_t>(size.least + least, 0),
          size.most == FrameSize::unbounded ? size.most : size.most + most};
}

SizeIfSet size_after(const Instruction& instruction, SizeIfSet size, const Architecture& architecture) {
  const auto writes = [&](uint8_t number) { return (instruction.written >> number & 1) != 0; };
  const auto amount = static_cast<int64_t>(instruction.amount);
  const auto negated = static_cast<int64_t>(-instruction.amount);
  const bool is_copy = instruction.kind == Kind::copy;
  if (is_copy && instruction.subject == architecture.fp && instruction.base == architecture.sp) {
    return grown({0, 0}, amount, amount);
  }
  if (!size || instruction.kind == Kind::call) return size;
  if (writes(architecture.fp)) return std::nullopt;
  const int64_t word = architecture.word_size;
  if (instruction.kind == Kind::push) return grown(*size, word, word);
  if (instruction.kind == Kind::pop) return grown(*size, -word, -word);
  if (instruction.base == architecture.sp && instruction.base_change != 0) {
    const auto step = static_cast<int64_t>(-instruction.base_change);
    return grown(*size, step, step);
  }
  if (!writes(architecture.sp)) return size;
  if (is_copy && instruction.base == architecture.sp) return grown(*size, negated, negated);
  if (is_copy && instruction.base == architecture.fp) return grown({0, 0}, negated, negated);
  if (instruction.kind != Kind::other) return FrameSize();
  // The remaining cases are `and` with a mask, and the subtraction of a register.
  return instruction.has_constant && amount < 0 ? grown(*size, 0, negated) : FrameSize{size->least};
}

// A data-flow analysis that computes, for each instruction, the bounds that hold on all paths to it.
class FrameSizeFlow {
 public:
  FrameSizeFlow(ElfAddress start, std::string code, const Architecture& architecture)
      : start_(start), code_(std::move(code)), architecture_(architecture) {}

  FrameSize size_at(uint64_t wanted) {
    spread(0, std::nullopt);
    // Code that no direct jump reaches is assumed to hold the cases of a `switch`.
    for (uint64_t offset = 0; at_indirect_jump_ && offset < wanted && !sizes_.contains(wanted);) {
      if (!sizes_.contains(offset)) spread(offset, at_indirect_jump_);
      const std::string_view rest = std::string_view(code_).substr(offset);
      offset += std::max<size_t>(instruction_size(rest, architecture_.instruction_set), 1);
    }
    return sizes_[wanted].value_or(FrameSize());
  }

 private:
  // Returns whether `known` has changed. That happens at most three times, so the analysis terminates on
  // loops.
  static bool widen(SizeIfSet& known, SizeIfSet other) {
    if (!other || known == other) return false;
    const SizeIfSet wider = known ? FrameSize{other->least < known->least ? 0 : known->least} : other;
    return std::exchange(known, wider) != wider;
  }

  void spread(uint64_t first, SizeIfSet first_size) {
    for (std::vector<std::pair<uint64_t, SizeIfSet>> pending{{first, first_size}}; !pending.empty();) {
      const auto [offset, arriving] = pending.back();
      pending.pop_back();
      if (offset > code_.size()) continue;
      const auto [known, is_new] = sizes_.try_emplace(offset, arriving);
      if (!is_new && !widen(known->second, arriving)) continue;
      const std::optional<Instruction> instruction = decode_instruction(
          std::string_view(code_).substr(offset), start_.value + offset, architecture_.instruction_set);
      if (!instruction || instruction->kind == Kind::ret || instruction->kind == Kind::trap) continue;

      const SizeIfSet size = size_after(*instruction, known->second, architecture_);
      if (instruction->kind == Kind::jump && !instruction->target) widen(at_indirect_jump_, size);
      if (instruction->kind != Kind::call && instruction->target) {
        pending.emplace_back(*instruction->target - start_.value, size);
      }
      if (instruction->kind != Kind::jump) pending.emplace_back(offset + instruction->size, size);
    }
  }

  ElfAddress start_;
  std::string code_;
  const Architecture& architecture_;
  std::map<uint64_t, SizeIfSet> sizes_;  // by offset into the function
  SizeIfSet at_indirect_jump_;
};

}  // namespace

FrameSize find_frame_size(ElfRange function, ElfAddress next, const CodeSource& code,
                          const Architecture& architecture) {
  if (function.end - function.start > largest_function_to_size) return {};
  std::string bytes = code(function.start.value, function.end - function.start);
  if (next - function.start > bytes.size()) return {};
  return FrameSizeFlow(function.start, std::move(bytes), architecture).size_at(next - function.start);
}

}  // namespace profgrind
