#include "pgcollect/ptrace_source/stack_snapshot.h"

#include <algorithm>

#include "capture/procfs/live_process.h"
#include "unwind/stack_copy.h"

namespace profgrind {
namespace {

constexpr size_t longest_chain = 127;

// Follows frame pointers as the kernel does for perf events. The chain can lead to another stack, which the
// copy does not hold, as from a signal handler or from Go's system stack.
std::span<const uint64_t> follow_frame_pointers(uint32_t tid, const SampleRecord& sample,
                                                const MemoryMap& map, SampleStore& store) {
  const Architecture& architecture = *sample.architecture;
  const unsigned word = architecture.word_size;
  const std::span<uint64_t> chain = store.take_words(longest_chain);
  chain[0] = sample.registers[architecture.ip];
  size_t size = 1;
  StackCopy memory{sample.registers[architecture.sp], sample.stack, word};
  std::string elsewhere;
  for (uint64_t fp = sample.registers[architecture.fp]; size < chain.size() && map.stack_above(fp); ++size) {
    if (!memory.word_at(fp) || !memory.word_at(fp + word)) {
      elsewhere = read_process_memory(tid, {fp}, 1024);
      memory = {fp, elsewhere, word};
    }
    chain[size] = memory.word_at(fp + word).value_or(0);
    if (chain[size] == 0) break;
    fp = memory.word_at(fp).value_or(0);
  }
  return chain.first(size);
}

}  // namespace

SampleRecord take_snapshot(uint32_t tid, const Architecture& architecture,
                           std::span<const uint64_t> registers, const MemoryMap& map, SampleStore& store) {
  const uint64_t sp = registers[architecture.sp];
  const MemoryMap::StackExtent extent = map.stack_above(sp).value_or(MemoryMap::StackExtent{0, false});
  SampleRecord sample;
  sample.architecture = &architecture;
  sample.storage =
      store.reserve(registers.size_bytes() + extent.size + (longest_chain + 1) * sizeof(uint64_t));
  const std::span<uint64_t> stored = store.take_words(registers.size());
  std::ranges::copy(registers, stored.begin());
  sample.registers = stored;
  char* stack = reinterpret_cast<char*>(store.take_words((extent.size + 7) / 8).data());
  sample.stack = {stack, read_process_memory(tid, {sp}, {stack, extent.size})};
  sample.stack_fills_window = extent.is_cut;
  sample.callchain = follow_frame_pointers(tid, sample, map, store);
  return sample;
}

}  // namespace profgrind
