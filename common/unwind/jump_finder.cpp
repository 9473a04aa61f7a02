#include "unwind/jump_finder.h"

namespace profgrind {
namespace {

using Kind = Instruction::Kind;

// A larger function is not decoded, and counts as one that may jump anywhere.
constexpr uint64_t largest_function = 256 << 10;
constexpr size_t longest_stub = 32;
constexpr uint8_t aarch64_veneer_register = 16;

}  // namespace

JumpTarget JumpFinder::resolve(Destination destination) {
  if (destination.kind == Destination::Kind::unknown) return {};
  ElfAddress address = destination.address;
  if (destination.kind == Destination::Kind::through_slot) {
    const SlotTarget target = slots_.target_of(address);
    if (target.address.value == 0) return {.symbol = target.symbol};
    address = target.address;
  }
  if (!to_file_offset(file_.code_segments(), address)) return {};
  if (!rules_.is_in_plt(address) && !rules_.architecture().has_link()) return {address};
  return find_or_make(stubs_, address.value, [&] { return resolve_stub(address); })
      .value_or(JumpTarget{address});
}

// Returns nothing if the code is an ordinary function.
std::optional<JumpTarget> JumpFinder::resolve_stub(ElfAddress stub) {
  const bool is_in_plt = rules_.is_in_plt(stub);
  const std::string code = file_.read_code(stub, longest_stub);
  for (size_t at = 0;;) {
    const std::optional<Instruction> instruction =
        decode_instruction(std::string_view(code).substr(at), stub.value + at, file_.instruction_set());
    if (!instruction) break;
    at += instruction->size;
    if (!is_in_plt) {
      // The linker adds a veneer where a call's target is out of reach.
      if (instruction->has_constant && instruction->subject == aarch64_veneer_register) break;
      return std::nullopt;
    }
    if (const std::optional<ElfAddress> slot = slots_.slot_in_stub(*instruction)) {
      return JumpTarget{.symbol = slots_.target_of(*slot).symbol, .stub = stub};
    }
    if (instruction->kind == Kind::jump) break;
  }
  return JumpTarget{.stub = stub};
}

const FunctionExits& JumpFinder::function_at(ElfAddress address) {
  return *find_or_make(by_address_, address.value, [&] {
    const CodeSymbol symbol = functions_.find(address);
    const auto [found, is_new] =
        by_start_.try_emplace(symbol.start, FunctionExits{symbol.start, symbol.owner, symbol.is_entry});
    if (is_new) found->second.exits = find_exits({symbol.start, symbol.end});
    return &found->second;
  });
}

std::vector<Exit> JumpFinder::find_exits(ElfRange function) {
  const Exit to_anywhere{};
  if (function.end <= function.start || function.end - function.start > largest_function) {
    return {to_anywhere};
  }
  const std::string code = file_.read_code(function.start, function.end - function.start);
  std::vector<Exit> exits;
  Kind last = Kind::other;
  for (std::string_view rest = code; !rest.empty();) {
    const ElfAddress address = function.start + (code.size() - rest.size());
    const auto [kind, size] = classify_instruction(rest, file_.instruction_set());
    if (size == 0) return {to_anywhere};  // data between the instructions
    const std::string_view bytes = rest.substr(0, size);
    rest.remove_prefix(size);
    if (kind != Kind::padding) last = kind;
    if (kind != Kind::jump && kind != Kind::branch && kind != Kind::call) continue;

    const std::optional<ElfAddress> target = direct_target(bytes, address, file_.instruction_set());
    if (kind == Kind::call) {
      // A retpoline calls into its own body, and there replaces the return address.
      if (target > address + size && target < function.end) exits.push_back(to_anywhere);
    } else if (target) {
      if (!function.contains(*target)) {
        exits.push_back({address, resolve({Destination::Kind::direct, *target})});
      }
    } else if (may_be_tail_call(address)) {
      const std::optional<Instruction> jump =
          decode_instruction(bytes, address.value, file_.instruction_set());
      exits.push_back({address, resolve(Destination::of(jump.value_or(Instruction())))});
    }
  }
  if (last != Kind::jump && last != Kind::ret && last != Kind::trap && last != Kind::call) {
    exits.push_back(to_anywhere);
  }
  return exits;
}

// An indirect jump that is made while the function still has its frame belongs to a `switch`.
bool JumpFinder::may_be_tail_call(ElfAddress jump) {
  const Architecture& architecture = rules_.architecture();
  const Rule rule = rules_.declared_rule(jump);
  // Unwind information for aarch64 may not describe the epilogue.
  return rule.kind != Rule::Kind::simple || architecture.has_link() ||
         rule.has_same_cfa(Rule::simple(architecture.sp, architecture.word_size));
}

}  // namespace profgrind
