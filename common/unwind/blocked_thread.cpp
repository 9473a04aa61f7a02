#include "unwind/blocked_thread.h"

#include <algorithm>

namespace profgrind {
namespace {

// These limit the work for one sample.
constexpr uint64_t farthest_search = 1 << 20;
constexpr size_t most_trials = 512;

// A stack address that looks like the function's frame record, and from which unwinding reaches the root. It
// may instead be a caller's record, or stale data from an earlier call.
struct Candidate {
  enum class Call { to_the_function, to_another_function, through_plt, through_pointer };

  uint64_t fp;
  Call call;
  std::vector<UnwoundFrame> callers;

  bool leads_through(const Candidate& outer) const {
    return callers.size() > outer.callers.size() &&
           std::equal(outer.callers.rbegin(), outer.callers.rend(), callers.rbegin());
  }
};

struct Function {
  const RuleCache* rules = nullptr;
  ElfAddress start;

  bool operator==(const Function&) const = default;
};

Function function_of(const UnwoundFrame& frame, ProcessCode& code) {
  const std::optional<ProcessCode::Place> place = code.find(frame.address);
  if (!place || place->rules == nullptr) return {};
  return {place->rules, place->rules->frame_at(place->offset, frame.is_call).function};
}

Candidate::Call classify_call(const UnwoundFrame& caller, Function callee, ProcessCode& code) {
  const std::optional<ProcessCode::Place> place = code.find(caller.address);
  if (caller.site == nullptr || caller.site->call.kind != Destination::Kind::direct || !place) {
    return Candidate::Call::through_pointer;
  }
  if (place->rules->is_in_plt(caller.site->call.address)) return Candidate::Call::through_plt;
  return callee == Function{place->rules, caller.site->call.address} ? Candidate::Call::to_the_function
                                                                     : Candidate::Call::to_another_function;
}

// After `alloca`, the frame may have any size. `candidates` are in the order of their addresses.
std::optional<uint64_t> choose_by_call(std::span<const Candidate> candidates, Function function,
                                       ProcessCode& code, const Architecture& architecture) {
  const auto proven = std::ranges::find(candidates, Candidate::Call::to_the_function, &Candidate::call);
  if (proven == candidates.end()) {
    // `main` and a thread's function are called through a pointer, but no other frame record lies above.
    const auto has_record = [&](const UnwoundFrame& frame) {
      return frame.site == nullptr || frame.site->rule.keeps_frame_pointer(architecture);
    };
    const bool is_outermost = !candidates.empty() &&
                              candidates[0].call != Candidate::Call::to_another_function &&
                              std::ranges::none_of(candidates[0].callers, has_record);
    return is_outermost ? std::optional(candidates[0].fp) : std::nullopt;
  }
  const auto is_rival = [&](const Candidate& other) {
    if (other.fp > proven->fp) return other.call == proven->call && !proven->leads_through(other);
    // The function may have called itself recursively through a pointer.
    return other.call == Candidate::Call::through_pointer && other.leads_through(*proven) &&
           function_of(other.callers[other.callers.size() - proven->callers.size() - 1], code) == function;
  };
  return std::ranges::none_of(candidates, is_rival) ? std::optional(proven->fp) : std::nullopt;
}

Unwound unwind_with_frame_pointer(ThreadState thread, uint64_t fp, ProcessCode& code,
                                  std::vector<UnwoundFrame>& frames) {
  Registers registers{};
  std::ranges::copy(thread.registers, registers.begin());
  registers[thread.architecture.fp] = fp;
  thread.registers = registers;
  return unwind(thread, code, frames);
}

// `frames` are the frames that were found without the frame pointer, and `sp` is the last one's stack
// pointer.
std::optional<uint64_t> recover_frame_pointer(const ThreadState& thread, ProcessCode& code,
                                              std::span<const UnwoundFrame> frames, uint64_t sp) {
  const std::optional<ProcessCode::Place> place = code.find(frames.back().address);
  if (!place || place->rules == nullptr) return std::nullopt;
  const FrameSize size = place->rules->frame_at(place->offset, frames.back().is_call).size;
  if (size.least == size.most) return sp + static_cast<uint64_t>(size.least);

  const Architecture& architecture = thread.architecture;
  const StackCopy stack{thread.registers[architecture.sp], thread.stack, architecture.word_size};
  const uint64_t last =
      std::min(sp + std::min(static_cast<uint64_t>(size.most), farthest_search), stack.end());
  const Function function = function_of(frames.back(), code);
  std::vector<Candidate> candidates;
  std::vector<UnwoundFrame> trial;
  size_t trials = 0;
  for (uint64_t fp = sp + static_cast<uint64_t>(size.least); fp <= last; fp += architecture.word_size) {
    if (!code.find({stack.word_at(fp + architecture.word_size).value_or(0)})) continue;
    if (++trials > most_trials) return std::nullopt;
    if (unwind_with_frame_pointer(thread, fp, code, trial).end != StackEnd::entry_point) continue;
    if (trial.size() <= frames.size()) continue;
    const std::span<const UnwoundFrame> callers = std::span(trial).subspan(frames.size());
    candidates.push_back({fp, classify_call(callers[0], function, code), {callers.begin(), callers.end()}});
  }
  if (size.most != FrameSize::unbounded && candidates.size() == 1) return candidates[0].fp;
  return choose_by_call(candidates, function, code, architecture);
}

}  // namespace

Unwound unwind_recovering_frame_pointer(const ThreadState& thread, ProcessCode& code,
                                        std::vector<UnwoundFrame>& frames) {
  const Unwound unwound = unwind(thread, code, frames);
  if (!unwound.sp_without_fp || thread.registers[thread.architecture.fp] != 0) return unwound;
  const std::optional<uint64_t> fp = recover_frame_pointer(thread, code, frames, *unwound.sp_without_fp);
  return fp ? unwind_with_frame_pointer(thread, *fp, code, frames) : Unwound{StackEnd::no_frame_pointer};
}

}  // namespace profgrind
