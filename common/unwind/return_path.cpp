#include "unwind/return_path.h"

#include <dwarf.h>

#include <algorithm>
#include <deque>

#include "base/flat_map.h"
#include "binary/instruction.h"
#include "unwind/signal_trampoline.h"

namespace profgrind {
namespace {

using Kind = Instruction::Kind;

constexpr size_t instruction_budget = 4096;
constexpr size_t read_size = 1024;
constexpr std::string_view push_slot_opcode = "\xff\x35";
constexpr size_t push_slot_size = 6;

// On aarch64:
constexpr uint8_t veneer_register = 16;                         // and 17: linkers' stubs jump through them
constexpr std::string_view resolver_push = "\xf0\x7b\xbf\xa9";  // stp x16, x30, [sp, #-16]!

// A symbolic value, relative to the registers at the start of the search: either register + offset, or the
// word in memory at that address plus an addend.
struct Value {
  uint8_t base = no_register;
  bool is_loaded = false;
  uint64_t offset = 0;
  uint64_t addend = 0;

  bool operator==(const Value&) const = default;
  bool is_address() const { return base != no_register && !is_loaded; }
  Value plus(uint64_t amount) const {
    if (base == no_register) return {};
    return is_loaded ? Value{base, true, offset, addend + amount} : Value{base, false, offset + amount};
  }
  // An unknown value becomes 0, so unwinding fails if a later frame depends on it.
  Expression expression() const {
    if (base == no_register) return {{DW_OP_lit0}};
    Expression result{{DW_OP_bregx, base, offset}};
    if (is_loaded) result.insert(result.end(), {{DW_OP_deref}, {DW_OP_plus_uconst, addend}});
    return result;
  }
};

struct Path {
  uint64_t address = 0;
  std::array<Value, aarch64.ip> registers;
  std::vector<std::pair<Value, Value>> stores;  // place, value
  bool passed_call = false;
  uint32_t calls = 0;  // since the start
  Kind previous = Kind::other;
  bool previous_used_slot = false;

  Value load(Value place) const {
    if (!place.is_address()) return {};
    const auto stored = std::ranges::find(stores, place, &std::pair<Value, Value>::first);
    return stored != stores.end() ? stored->second : Value{place.base, true, place.offset};
  }
  void store(Value place, Value value) {
    std::erase_if(stores, [&](const auto& old) { return old.first == place; });
    stores.emplace_back(place, value);
  }
};

class Search {
 public:
  Search(const CodeSource& code, const Architecture& architecture)
      : code_(code), architecture_(architecture) {}

  ReturnPaths run(uint64_t start, bool after_call) {
    Path first{.address = start,
               .registers = {},
               .stores = {},
               .passed_call = after_call,
               .previous = after_call ? Kind::call : Kind::other};
    for (uint8_t number = 0; number < architecture_.ip; ++number) first.registers[number].base = number;
    if (architecture_.has_link() && after_call) first.registers[architecture_.link] = {};
    if (!architecture_.has_link() && code_(start - push_slot_size, 2) == push_slot_opcode) {
      first.previous = Kind::push;
      first.previous_used_slot = true;
    }
    paths_.push_back(first);
    result_.certain = explore();
    if (result_.certain.kind != Rule::Kind::none) return std::move(result_);

    for (const Path& path : std::exchange(computed_jumps_, {})) {
      finish(path, 0);
      if (rule_.kind != Rule::Kind::none) {
        result_.possible.push_back(std::exchange(rule_, {}));
      }
      paths_.push_back(path);
    }
    while (!paths_.empty() && explore().kind == Rule::Kind::none) {
      paths_.assign(computed_jumps_.begin(), computed_jumps_.end());
      computed_jumps_.clear();
    }
    if (rule_.kind != Rule::Kind::none) result_.possible.push_back(rule_);
    return std::move(result_);
  }

 private:
  Rule explore() {
    while (!paths_.empty() && rule_.kind == Rule::Kind::none) {
      Path path = std::move(paths_.front());
      paths_.pop_front();
      while (step(path)) {
      }
    }
    return rule_;
  }

  // Returns false if the path has ended or has been queued for later.
  bool step(Path& path) {
    if (visited_.size() == instruction_budget || !visited_.try_emplace(path.address).second) return false;
    const std::optional<Instruction> instruction = decode(path.address);
    if (!instruction || has_left_function(path, *instruction)) return false;
    path.address += instruction->size;

    switch (instruction->kind) {
      case Kind::trap:
        return false;
      case Kind::ret:
        if (architecture_.has_link() && instruction->base != no_register) {
          path.registers[architecture_.link] = path.registers[instruction->base];
        }
        finish(path, 0);
        return false;
      case Kind::jump:
        if (instruction->slot || (architecture_.has_link() && (instruction->base & ~1) == veneer_register)) {
          finish_tail_call(path);
          return false;
        }
        if (!instruction->target) {
          note_escape(path);
          computed_jumps_.push_back(path);
          return false;
        }
        path.address = *instruction->target;
        break;
      case Kind::branch:
        paths_.push_front(path);
        paths_.front().address = instruction->target.value_or(path.address);
        paths_.front().previous = Kind::branch;
        break;
      case Kind::call:
        // The callee may never return, so paths without calls are more reliable and are explored first.
        forget(path, ~architecture_.callee_saved);
        path.passed_call = true;
        ++path.calls;
        path.previous = Kind::call;
        paths_.push_back(path);
        return false;
      default:
        execute(path, *instruction);
    }
    if (instruction->kind != Kind::padding) path.previous = instruction->kind;
    path.previous_used_slot = instruction->slot.has_value();
    return true;
  }

  // A call that never returns is followed by padding and then by the next function.
  bool has_left_function(const Path& path, const Instruction& instruction) const {
    if (path.previous == Kind::call) {
      const bool saves_register = instruction.kind == Kind::push && architecture_.word_size == 8;
      const bool pads = instruction.kind == Kind::padding && (path.address + instruction.size) % 16 == 0;
      if (instruction.kind == Kind::landing || saves_register || pads) return true;
    }
    if (path.passed_call && instruction.kind == Kind::store && architecture_.has_link() &&
        (instruction.subject == architecture_.link || instruction.second == architecture_.link)) {
      return true;
    }
    return path.passed_call && instruction.kind == Kind::copy && instruction.subject == architecture_.fp &&
           instruction.base == architecture_.sp && path.previous == Kind::push;
  }

  void execute(Path& path, const Instruction& instruction) const {
    Value& sp = path.registers[architecture_.sp];
    const auto value_of = [&](uint8_t number) {
      return number == no_register ? Value() : path.registers[number];
    };
    const auto pop_into = [&](uint8_t number) {
      const Value popped = path.load(sp);
      sp = sp.plus(architecture_.word_size);
      if (number != no_register) path.registers[number] = popped;
    };
    const Value place = value_of(instruction.base).plus(instruction.amount);
    switch (instruction.kind) {
      case Kind::push:
        path.store(sp.plus(-uint64_t{architecture_.word_size}), value_of(instruction.subject));
        sp = sp.plus(-uint64_t{architecture_.word_size});
        return;
      case Kind::pop:
        return pop_into(instruction.subject);
      case Kind::leave:
        sp = path.registers[architecture_.fp];
        return pop_into(architecture_.fp);
      case Kind::copy:
        path.registers[instruction.subject] = place;
        return;
      case Kind::load:
      case Kind::store:
        return access_memory(path, instruction, place);
      default:
        forget(path, instruction.written);
    }
  }

  void access_memory(Path& path, const Instruction& instruction, Value place) const {
    Value& base = path.registers[instruction.base];
    base = base.plus(instruction.base_change);
    forget(path, instruction.written);
    for (const uint8_t number : {instruction.subject, instruction.second}) {
      if (number != no_register && instruction.kind == Kind::load) {
        path.registers[number] = path.load(place);
      } else if (number != no_register && place.is_address()) {
        path.store(place, path.registers[number]);
      }
      place = place.plus(architecture_.word_size);
    }
  }

  void note_escape(const Path& path) {
    result_.calls_before_escape = std::min(result_.calls_before_escape, path.calls);
  }

  void forget(Path& path, uint32_t registers) const {
    for (uint8_t number = 0; number < architecture_.ip; ++number) {
      if ((registers >> number & 1) != 0) path.registers[number] = {};
    }
  }

  // A jump through a GOT slot is a tail call. The header of a lazy PLT pushes one slot and jumps through the
  // next, to a resolver that pops both that word and the relocation index.
  void finish_tail_call(const Path& path) {
    constexpr uint64_t resolver_size = 20;
    const bool is_resolver = architecture_.has_link()
                                 ? code_(path.address - resolver_size, resolver_push.size()) == resolver_push
                                 : path.previous == Kind::push && path.previous_used_slot;
    finish(path, is_resolver ? 2 : 0);
  }

  void finish(const Path& path, uint64_t words_to_drop) {
    const Value slot = path.registers[architecture_.sp].plus(words_to_drop * architecture_.word_size);
    const bool is_overwritten =
        architecture_.has_link()
            ? path.registers[architecture_.link].base == no_register
            : slot.is_address() && path.load(slot) != Value{slot.base, true, slot.offset};
    if (slot.base != architecture_.sp && slot.base != architecture_.fp) note_escape(path);
    if (slot.base == no_register || is_overwritten) return;

    const Value cfa = slot.plus(architecture_.has_link() ? 0 : architecture_.word_size);
    GeneralRule general{cfa.expression(), {}};
    if (!architecture_.has_link()) {
      general.registers.emplace_back(architecture_.ip, slot.expression()).second.push_back({DW_OP_deref});
    }
    bool is_simple = cfa.is_address() && std::in_range<int32_t>(static_cast<int64_t>(cfa.offset));
    rule_ = Rule::simple(cfa.base, static_cast<int32_t>(cfa.offset));
    for (uint8_t number = 0; number < architecture_.ip; ++number) {
      const Value value = path.registers[number];
      const bool matters = (architecture_.callee_saved >> number & 1) != 0 || number == architecture_.link;
      if (!matters || number == architecture_.sp || value == Value{number}) continue;
      general.registers.emplace_back(number, value.expression());
      is_simple &= value == Value{cfa.base, true, value.offset} &&
                   rule_.add_saved(number, value.offset - cfa.offset, architecture_);
    }
    if (is_simple) return;
    rule_ = {.kind = Rule::Kind::general,
             .general = result_.storage.emplace_back(std::make_shared<GeneralRule>(general)).get()};
  }

  std::optional<Instruction> decode(uint64_t address) {
    if (address < window_start_ || address - window_start_ + max_instruction_size > window_.size()) {
      window_start_ = address;
      window_ = code_(address, read_size);
    }
    return decode_instruction(std::string_view(window_).substr(address - window_start_), address,
                              architecture_.instruction_set);
  }

  const CodeSource& code_;
  const Architecture& architecture_;
  std::deque<Path> paths_;
  std::vector<Path> computed_jumps_;  // each is positioned just after its jump
  FlatMap<uint64_t, bool> visited_;
  uint64_t window_start_ = 0;
  std::string window_;
  Rule rule_;  // of the path that has just returned
  ReturnPaths result_;
};

}  // namespace

ReturnPaths follow_to_return(uint64_t start, bool after_call, const CodeSource& code,
                             const Architecture& architecture) {
  if (const std::optional<Rule> rule = signal_trampoline_rule(start, code, architecture)) {
    ReturnPaths paths;
    paths.certain = *rule;
    return paths;
  }
  return Search(code, architecture).run(start, after_call);
}

}  // namespace profgrind
