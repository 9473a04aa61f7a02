#include "capture/start_up_frames.h"

#include "capture/procfs/live_process.h"

namespace profgrind {
namespace {

// The callers are _start and __libc_start_main, or clone and start_thread.
constexpr size_t most_callers = 2;
constexpr size_t bytes_to_read = 2048;

// The registers at the chain's last return address. Returns nothing if the thread's stack has changed since
// the sample.
std::optional<Registers> follow_chain(uint32_t tid, const Architecture& architecture,
                                      const Unwound& unwound) {
  Registers registers{};
  registers[architecture.fp] = unwound.chain_start;
  for (const uint64_t expected : unwound.chain_taken) {
    const uint64_t fp = registers[architecture.fp];
    const std::string bytes = read_process_memory(tid, {fp}, 2 * size_t{architecture.word_size});
    if (!Rule::frame_pointer(architecture)
             .apply(registers, {fp, bytes, architecture.word_size}, architecture) ||
        registers[architecture.ip] != expected) {
      return std::nullopt;
    }
  }
  return registers;
}

}  // namespace

bool StartUpFrames::complete(uint32_t tid, const ThreadState& thread, const Unwound& unwound,
                             ProcessCode& code, std::vector<UnwoundFrame>& frames) {
  const Architecture& architecture = thread.architecture;
  if (unwound.chain_taken.empty() || architecture.has_link()) return false;
  auto known = callers_.find(unwound.chain_taken.back());
  if (known == callers_.end()) {
    const std::optional<Registers> registers = follow_chain(tid, architecture, unwound);
    if (!registers) return false;
    const std::string stack = read_process_memory(tid, {(*registers)[architecture.sp]}, bytes_to_read);
    std::vector<UnwoundFrame> found;
    const bool is_whole =
        unwind({architecture, *registers, stack, false, {}}, code, found).end == StackEnd::entry_point;
    known = callers_.try_emplace(unwound.chain_taken.back()).first;
    if (is_whole && found.size() <= 1 + most_callers) {
      for (const UnwoundFrame& frame : std::span(found).subspan(1)) {
        known->second.push_back({frame.address, frame.is_call});
      }
    }
  }
  frames.insert(frames.end(), known->second.begin(), known->second.end());
  return !known->second.empty();
}

}  // namespace profgrind
