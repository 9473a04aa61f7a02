#include "tests/support/stepper.h"

#include "base/error.h"
#include "capture/mapped_files.h"
#include "capture/procfs/maps_text.h"
#include "capture/sampled_process.h"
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
  LiveProcess process_;
};

// The calls that have been made and have not returned.
class ShadowStack {
 public:
  void call(uint64_t sp, uint64_t return_address) { calls_.push_back({sp, return_address}); }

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
    if (!calls.agrees_with(frames, is_whole)) ++result.wrong[place];

    const std::optional<Instruction> next = decode_instruction(
        read_process_memory(tracee.pid(), {ip}, max_instruction_size), ip, architecture.instruction_set);
    if (next && next->kind == Instruction::Kind::call) calls.call(sp, ip + next->size);
    previous = registers;
  } while (++result.steps < most_steps && tracee.step());
  return result;
}

}  // namespace profgrind::testing
