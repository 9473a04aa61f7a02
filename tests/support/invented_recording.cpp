#include "tests/support/invented_recording.h"

#include <random>

#include "formats/pgdata/pgdata_writer.h"
#include "model/stack_interner.h"

namespace profgrind::testing {
namespace {

LocationId invent_function(CodeTables& code, ModuleId module, const std::string& name) {
  const FileOffset start{16 * (code.symbols.size() + 1UL)};
  return code.locations.add(
      {code.symbols.add({module, start, start, name, false, pseudo_frame_named(name)}), start});
}

// Each stack is an earlier one with up to three more calls.
std::vector<StackId> invent_stacks(const RecordingShape& shape, std::mt19937& random, CodeTables& code) {
  const ModuleId program = code.modules.add({.path = "/no/such/program"});
  for (uint32_t i = 0; i < shape.functions; ++i) invent_function(code, program, "f" + std::to_string(i));
  const LocationId kernel = invent_function(code, code.modules.add({.kind = ModuleKind::pseudo}),
                                            std::string(name_of(PseudoFrame::kernel)));
  StackInterner interner(code.stacks);
  std::vector<StackId> stacks{interner.push(no_id<StackId>, LocationId{0})};
  while (stacks.size() < shape.stacks) {
    StackId stack = stacks[random() % stacks.size()];
    for (auto calls = 1 + random() % 3; calls > 0; --calls) {
      stack = interner.push(stack, LocationId{static_cast<uint32_t>(random() % shape.functions)});
    }
    stacks.push_back(stack);
  }
  for (size_t i = 1; i < stacks.size(); i += 8) stacks[i] = interner.push(stacks[i], kernel);
  return stacks;
}

}  // namespace

std::string invent_recording(const RecordingShape& shape) {
  constexpr int64_t interval = 1'000'000;
  std::mt19937 random(shape.seed);
  Recording recording;
  recording.info = {.command = {"./program"},
                    .events = {{"cpu-clock", value_type_of(ValueRole::cpu_time)}},
                    .frequency = 1000,
                    .includes_kernel = true,
                    .has_kernel_stacks = true};
  recording.info.add_wait_events();
  const std::vector<StackId> stacks = invent_stacks(shape, random, recording.code);
  PgdataWriter writer(recording);
  for (uint32_t i = 0; i < shape.threads; ++i) {
    if (i % 4 == 0) recording.processes.add({100 + i, "t" + std::to_string(i), {}, {"./program"}});
    const ThreadId thread = recording.threads.add({ProcessId{i / 4}, 100 + i, "t" + std::to_string(i)});
    uint64_t time = 0;
    for (uint32_t count = 0; count < shape.samples_per_thread;) {
      Sample sample{
          .time = time, .weight = interval, .stack = stacks[random() % stacks.size()], .thread = thread};
      if (random() % 20 == 0) {
        sample.event = 1;
        sample.length = 1 + random() % (30 * interval);
        sample.weight = static_cast<int64_t>(sample.length);
      } else {
        ++count;
      }
      writer.add(sample);
      if (sample.is_span()) writer.add({time, 1, 1, sample.stack, thread, sample.end, 2});
      time += static_cast<uint64_t>(sample.weight);
    }
    recording.stats.duration = std::max(recording.stats.duration, time);
  }
  return writer.take_last_chunk();
}

}  // namespace profgrind::testing
