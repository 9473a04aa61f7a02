#include "tests/support/stepper.h"

#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "elf/instruction.h"
#include "perf/address_space.h"
#include "perf/live_process.h"
#include "perf/module_catalog.h"
#include "pgcollect/mapped_files.h"
#include "pgcollect/running_process.h"
#include "unwind/unwinder.h"

namespace profgrind::testing {
namespace {

class Tracee : public ProcessCode {
 public:
  explicit Tracee(std::vector<std::string> command) {
    std::vector<char*> words(command.size() + 1);
    for (size_t i = 0; i < command.size(); ++i) words[i] = command[i].data();
    pid_ = fork();
    if (pid_ == 0) {
      ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
      execvp(words.front(), words.data());
      _exit(127);
    }
    if (!has_stopped()) throw Error("cannot trace {}", command.front());
  }
  Tracee(const Tracee&) = delete;
  Tracee& operator=(const Tracee&) = delete;
  ~Tracee() override {
    if (is_alive_ && kill(pid_, SIGKILL) == 0) has_stopped();
  }

  bool resume(__ptrace_request how) { return ptrace(how, pid_, nullptr, nullptr) == 0 && has_stopped(); }

  Registers registers() const {
    user_regs_struct r{};
    ptrace(PTRACE_GETREGS, pid_, nullptr, &r);
    return {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8,
            r.r9,  r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip};
  }

  // Gives the name of the place, having read the mappings again if it is in a new one.
  std::string name_of(RuntimeAddress address) {
    if (space_.find(address) == nullptr) read_mappings();
    const Mapping& mapping = *space_.find(address);
    return fmt::format("{}+{:#x}", base_name(profile_.modules[mapping.module].path),
                       mapping.offset_of(address).value);
  }

  std::optional<Place> find(RuntimeAddress address) override {
    const Mapping* mapping = space_.find(address);
    return mapping != nullptr
               ? std::optional(Place{catalog_.rules(mapping->module), mapping->offset_of(address)})
               : std::nullopt;
  }
  const ReturnPaths& live_return_paths(RuntimeAddress address, bool is_return_address) override {
    const auto code = [&](uint64_t start, size_t count) { return read({start}, count); };
    return paths_ = follow_to_return(address.value, is_return_address, code, x86_64);
  }
  std::string read(RuntimeAddress address, size_t count) const {
    return read_process_memory(static_cast<uint32_t>(pid_), address, count);
  }

 private:
  bool has_stopped() {
    int status = 0;
    return is_alive_ = waitpid(pid_, &status, 0) == pid_ && WIFSTOPPED(status);
  }

  void read_mappings() {
    for (Record& record : describe_process(static_cast<uint32_t>(pid_), 0)) {
      files_.attach_file(record);
      if (const auto* found = std::get_if<MappingRecord>(&record.body)) {
        space_.map(
            {found->start, found->start + found->size, found->offset, catalog_.module_of_file(*found)});
      }
    }
  }

  pid_t pid_;
  bool is_alive_ = false;
  Profile profile_;
  MappedFiles files_;
  ModuleCatalog catalog_{profile_};
  AddressSpace space_;
  ReturnPaths paths_;
};

}  // namespace

Stepping step_through(std::vector<std::string> command, bool from_start, size_t most_steps) {
  Tracee tracee(std::move(command));
  Stepping result;
  std::vector<std::pair<uint64_t, uint64_t>> calls;  // where the return address lies, and what it is
  std::vector<UnwoundFrame> frames;
  for (bool runs = from_start || tracee.resume(PTRACE_CONT); runs && result.steps < most_steps;
       ++result.steps) {
    const Registers registers = tracee.registers();
    const RuntimeAddress ip{registers[x86_64.ip]};
    const std::string place = tracee.name_of(ip);
    while (!calls.empty() && calls.back().first < registers[x86_64.sp]) calls.pop_back();

    const std::string stack = tracee.read({registers[x86_64.sp]}, 1 << 16);
    if (unwind({&x86_64, registers, stack, false, {}}, tracee, frames) != StackEnd::entry_point) {
      ++result.truncated[place];
    } else if (frames.size() <= calls.size()) {
      ++result.wrong[place];
    }
    for (size_t i = 1; i < frames.size() && i <= calls.size(); ++i) {
      if (frames[i].address.value + 1 != calls[calls.size() - i].second) ++result.wrong[place];
    }

    const std::optional<Instruction> next =
        decode_instruction(tracee.read(ip, max_instruction_size), ip.value, 8);
    if (next && next->kind == Instruction::Kind::call) {
      calls.emplace_back(registers[x86_64.sp] - 8, ip.value + next->size);
    }
    runs = tracee.resume(PTRACE_SINGLESTEP);
  }
  return result;
}

}  // namespace profgrind::testing
