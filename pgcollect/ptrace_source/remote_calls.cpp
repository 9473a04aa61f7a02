#include "pgcollect/ptrace_source/remote_calls.h"

#include <fmt/core.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include <csignal>
#include <filesystem>

#include "base/byte_reader.h"
#include "base/byte_writer.h"
#include "base/clock.h"
#include "capture/procfs/live_process.h"

namespace profgrind {
namespace {

constexpr size_t stub_size = 24;
constexpr size_t sigevent_size = 64;

// Unlike process_vm_writev, ptrace can write to code.
bool write_code(uint32_t tid, uint64_t address, std::string_view bytes) {
  for (ByteReader in(bytes); !in.empty(); address += sizeof(long)) {
    if (ptrace(PTRACE_POKETEXT, tid, address, in.native<long>()) != 0) return false;
  }
  return true;
}

bool write_data(uint32_t tid, uint64_t address, std::string bytes) {
  const iovec here{bytes.data(), bytes.size()};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is another process's.
  const iovec there{reinterpret_cast<void*>(address), bytes.size()};
  return process_vm_writev(static_cast<pid_t>(tid), &here, 1, &there, 1, 0) ==
         static_cast<ssize_t>(bytes.size());
}

// The id of the clock that counts a thread's CPU time, as pthread_getcpuclockid computes it.
uint64_t cpu_clock_of(uint64_t tid) {
  return ~tid << 3 | 6;
}

}  // namespace

std::optional<uint64_t> install_stub(uint32_t tid, const ThreadRegisters& registers, uint64_t vdso_end) {
  std::string stub(registers.call_stub());
  stub.resize(stub_size);
  const uint64_t address = vdso_end - stub_size;
  const std::string present = read_process_memory(tid, {address}, stub_size);
  const bool is_there =
      present == stub || (present == std::string(stub_size, '\0') && write_code(tid, address, stub));
  return is_there ? std::optional(address) : std::nullopt;
}

void remove_stub(uint32_t tid, uint64_t stub) {
  write_code(tid, stub, std::string(stub_size, '\0'));
}

bool Injection::prepare(const RemoteCall& call) {
  using Kind = RemoteCall::Kind;
  call_ = call;
  has_entered_call = false;
  const size_t word = original_.architecture().word_size;
  // The structure that the call points at, in the layout of the thread's word size.
  ByteWriter data;
  const auto add = [&](std::initializer_list<uint64_t> values, size_t width) {
    for (const uint64_t value : values) data.little_endian(value, width);
  };
  const auto address = [&] { return data_address(data.written().size()); };
  SystemCall number{};
  std::array<uint64_t, 4> arguments{};
  if (call.kind == Kind::ignore_signal || call.kind == Kind::restore_signal) {
    add({call.kind == Kind::ignore_signal ? 1U : 0U, 0, 0, 0, 0}, word);  // SIG_IGN or SIG_DFL
    number = SystemCall::rt_sigaction;
    arguments = {timer_signal, address(), 0, 8};
  } else if (call.kind == Kind::create_timer) {
    add({timer_cookie}, word);
    add({timer_signal, SIGEV_THREAD_ID, call.argument}, 4);
    data.bytes(std::string(sigevent_size - data.written().size(), '\0'));
    // The timer's id replaces the start of the structure.
    number = SystemCall::timer_create;
    arguments = {cpu_clock_of(call.argument), address(), address()};
  } else if (call.kind == Kind::start_timer) {
    add({timer_interval_ / second, timer_interval_ % second, timer_interval_ / second,
         timer_interval_ % second},
        word);
    number = SystemCall::timer_settime;
    arguments = {call.argument, 0, address()};
  } else if (call.kind == Kind::delete_timer) {
    number = SystemCall::timer_delete;
    arguments = {call.argument};
  } else {
    // Right after exec, the stack holds the number of arguments, then the arguments and the environment.
    std::error_code ignored;
    data.c_string(std::filesystem::read_symlink(fmt::format("/proc/{}/exe", tid_), ignored).native());
    const std::string count = read_process_memory(tid_, {original_.sp()}, word);
    if (count.size() != word) return false;
    const uint64_t words = original_.sp() + word;
    const uint64_t environment = words + (ByteReader(count).little_endian(word) + 1) * word;
    number = SystemCall::execve;
    arguments = {address(), words, environment};
  }
  std::string memory = data.written();
  memory.resize(original_.frame_address() - address());
  if (!write_data(tid_, address(), memory + original_.return_frame())) return false;
  original_.for_call(stub_, number, arguments).write(tid_);
  return true;
}

int64_t Injection::result() const {
  const std::optional<ThreadRegisters> registers = ThreadRegisters::read(tid_);
  const int64_t value = registers ? registers->call_result() : -ESRCH;
  if (value != 0 || call_.kind != RemoteCall::Kind::create_timer) return value;
  const std::string id = read_process_memory(tid_, {data_address(sigevent_size)}, 4);
  return id.size() == 4 ? ByteReader(id).native<int32_t>() : -EFAULT;
}

}  // namespace profgrind
