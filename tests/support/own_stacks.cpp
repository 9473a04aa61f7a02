#include "tests/support/own_stacks.h"

#include <unistd.h>

#include <random>

#include "base/clock.h"
#include "capture/mapped_files.h"
#include "capture/procfs/live_process.h"
#include "capture/procfs/running_process.h"
#include "tests/programs/spin.h"

namespace profgrind::testing {
namespace {

struct Descent {
  std::minstd_rand outer;
  std::minstd_rand inner;
  SampleStore& store;
  SampleRecord sample = {};
};

KEEP void copy_callers_stack(Descent& descent) {
  const Architecture& architecture = own_architecture;
  const auto sp = reinterpret_cast<uint64_t>(__builtin_dwarf_cfa());
  const std::string stack = read_process_memory(static_cast<uint32_t>(getpid()), {sp}, 64 << 10);
  SampleRecord& sample = descent.sample;
  sample.storage = descent.store.reserve(sizeof(Registers) + stack.size() + 8);
  const std::span<uint64_t> registers = descent.store.take_words(architecture.ip + 1U);
  std::ranges::fill(registers, 0);
  registers[architecture.ip] = reinterpret_cast<uint64_t>(__builtin_return_address(0));
  registers[architecture.sp] = sp;
  registers[architecture.fp] = *static_cast<const uint64_t*>(__builtin_frame_address(0));
  sample.architecture = &architecture;
  sample.registers = registers;
  sample.stack = descent.store.copy(stack);
  sample.period = second / 997;
}

template <int Number>
KEEP void descend(Descent& descent, int depth) {
  constexpr int varying_frames = 8;
  constexpr std::array callees{descend<0>, descend<1>, descend<2>, descend<3>};
  if (depth == 0) return copy_callers_stack(descent);
  callees[(depth > varying_frames ? descent.outer() : descent.inner()) / 7 % callees.size()](descent,
                                                                                             depth - 1);
}

}  // namespace

std::vector<Record> records_of_busy_threads(uint32_t thread_count, size_t rounds, int depth) {
  const auto pid = static_cast<uint32_t>(getpid());
  std::vector<Record> records = describe_process(pid, 0);
  MappedFiles files;
  for (Record& record : records) {
    if (auto* mapping = std::get_if<MappingRecord>(&record.body)) files.open(pid, *mapping);
  }
  SampleStore store;
  for (uint32_t i = 0; i < thread_count * rounds; ++i) {
    Descent descent{std::minstd_rand(i % thread_count + 1), std::minstd_rand(i + 1), store};
    descend<0>(descent, depth);
    records.push_back(
        {i * second / 997 / thread_count, pid, pid + i % thread_count, std::move(descent.sample)});
  }
  return records;
}

}  // namespace profgrind::testing
