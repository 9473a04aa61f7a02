#include "tests/support/stepper.h"

#include <set>

#include "base/error.h"
#include "capture/mapped_files.h"
#include "capture/procfs/maps_text.h"
#include "capture/sampled_process.h"
#include "capture/tail_calls.h"
#include "model/restored_frames.h"
#include "tests/support/workspace.h"

namespace profgrind::testing {
namespace {

class TracedCode {
 public:
  explicit TracedCode(Tracee& tracee)
      : pid_(tracee.pid()), is_emulated_(&tracee.architecture() == &aarch64) {}

  // Gives the name of the place, having read the mappings again if it is in a new one.
  std::string name_of(RuntimeAddress address) {
    if (process_.address_space.find(address) == nullptr) read_mappings(address);
    const Mapping& mapping = *process_.address_space.find(address);
    return fmt::format("{}+{:#x}", base_name(code_.modules[mapping.module].path),
                       mapping.offset_of(address).value);
  }

  // The functions that tail calls have removed above each frame, as the collector would restore them.
  std::vector<LocationId> restored_above(const std::vector<UnwoundFrame>& frames, size_t callee) {
    SampledProcess code(process_, catalog_, pid_);
    const UnwoundFrame& caller = frames[callee + 1];
    if (!caller.is_call || caller.site == nullptr || frames[callee].address.value == 0) return {};
    const std::span<const LocationId> restored = tail_calls_.between(
        process_, code.location_of(caller), caller.site->call, code.location_of(frames[callee]));
    return {restored.begin(), restored.end()};
  }

  // Whether the instruction is the restored frame's jump or, if that is unknown, lies in its function.
  bool is_at(LocationId restored, uint64_t instruction) {
    SampledProcess code(process_, catalog_, pid_);
    code.find({instruction});
    const LocationId actual = code.location_of({{instruction}});
    const Location& location = code_.locations[restored];
    return is_anywhere_in_function(code_, location) ? code_.locations[actual].symbol == location.symbol
                                                    : actual == restored;
  }

  StackEnd unwind(const Architecture& architecture, const Registers& registers,
                  std::vector<UnwoundFrame>& frames) {
    const std::string stack = read_process_memory(pid_, {registers[architecture.sp]}, 1 << 17);
    SampledProcess code(process_, catalog_, pid_);
    return profgrind::unwind({architecture, registers, stack, false, {}}, code, frames).end;
  }

 private:
  // The emulator maps none of the program's code as executable.
  void read_mappings(RuntimeAddress running) {
    for (ListedMapping& listed : parse_maps(read_file(fmt::format("/proc/{}/maps", pid_)))) {
      const bool is_running = running - listed.mapping.start < listed.mapping.size;
      if (!(is_emulated_ ? listed.mapping.inode != 0 || is_running : listed.is_executable)) continue;
      MappingRecord& found = listed.mapping;
      files_.open(pid_, found);
      process_.address_space.map(
          {found.start, found.start + found.size, found.offset, catalog_.module_of_file(found)});
    }
  }

  uint32_t pid_;
  bool is_emulated_;
  CodeTables code_;
  MappedFiles files_;
  ModuleCatalog catalog_{code_};
  TailCalls tail_calls_{code_, catalog_};
  LiveProcess process_;
};

// The calls that have been made and have not returned.
class ShadowStack {
 public:
  void call(uint64_t sp, uint64_t return_address) { calls_.push_back({sp, return_address, {}}); }
  void jump(uint64_t from) {
    if (!calls_.empty()) calls_.back().jumps.insert(from);
  }

  // Counts the restored frames, and says whether each of them did jump since the call that it follows.
  bool confirms_tail_calls(const std::vector<UnwoundFrame>& frames, TracedCode& code, size_t& count) const {
    for (size_t i = 1; i < frames.size() && i <= calls_.size(); ++i) {
      for (const LocationId restored : code.restored_above(frames, i - 1)) {
        ++count;
        if (std::ranges::none_of(calls_[calls_.size() - i].jumps,
                                 [&](uint64_t jump) { return code.is_at(restored, jump); })) {
          return false;
        }
      }
    }
    return true;
  }

  // A return, or an exception or longjmp that leaves several frames.
  void arrive(const Architecture& architecture, uint64_t sp, uint64_t ip) {
    const size_t before = calls_.size();
    while (!calls_.empty() && calls_.back().sp < sp + (architecture.has_link() ? 0 : 1)) calls_.pop_back();
    if (!calls_.empty() && calls_.back().sp == sp &&
        (calls_.back().address == ip || before - calls_.size() > 1)) {
      calls_.pop_back();
    }
  }

  bool agrees_with(const std::vector<UnwoundFrame>& frames, bool is_whole) const {
    for (size_t i = 1; i < frames.size() && i <= calls_.size(); ++i) {
      if (frames[i].address.value + (frames[i].is_call ? 1 : 0) != calls_[calls_.size() - i].address) {
        return false;
      }
    }
    return !is_whole || frames.size() > calls_.size();
  }

 private:
  struct Call {
    uint64_t sp;  // before the call
    uint64_t address;
    std::set<uint64_t> jumps;  // that have run since, outside any further call
  };

  std::vector<Call> calls_;
};

}  // namespace

Stepping step_through(Tracee& tracee, size_t most_steps) {
  const Architecture& architecture = tracee.architecture();
  TracedCode code(tracee);
  ShadowStack calls;
  Stepping result;
  std::vector<UnwoundFrame> frames;
  Registers previous{};
  do {
    const Registers registers = tracee.registers();
    const uint64_t ip = registers[architecture.ip];
    const uint64_t sp = registers[architecture.sp];
    const std::string place = code.name_of({ip});
    if (tracee.entered_handler()) {
      calls.call(previous[architecture.sp] - 1, previous[architecture.ip]);  // ends when sp is back
      calls.call(sp, registers[architecture.link]);
    }
    calls.arrive(architecture, sp, ip);

    const bool is_whole = code.unwind(architecture, registers, frames) == StackEnd::entry_point;
    if (!is_whole) ++result.truncated[place];
    if (!calls.agrees_with(frames, is_whole) || !calls.confirms_tail_calls(frames, code, result.restored)) {
      ++result.wrong[place];
    }

    const std::optional<Instruction> next = decode_instruction(
        read_process_memory(tracee.pid(), {ip}, max_instruction_size), ip, architecture.instruction_set);
    if (next && next->kind == Instruction::Kind::call) calls.call(sp, ip + next->size);
    if (next && (next->kind == Instruction::Kind::jump || next->kind == Instruction::Kind::branch)) {
      calls.jump(ip);
    }
    previous = registers;
  } while (++result.steps < most_steps && tracee.step());
  return result;
}

}  // namespace profgrind::testing
