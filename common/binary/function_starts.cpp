#include "binary/function_starts.h"

#include <algorithm>

#include "base/byte_reader.h"
#include "binary/aarch64_instruction.h"

namespace profgrind {
namespace {

using Kind = Instruction::Kind;

// Nearly every binary has a small gap of start-up code, which is not worth a scan of a large file.
constexpr uint64_t small_gap = 512;
constexpr uint64_t large_code = 4 << 20;
constexpr uint64_t most_x86_code = 16 << 20;
constexpr uint64_t most_code = 64 << 20;

}  // namespace

FunctionStarts::FunctionStarts(const ElfFile& file) : file_(file) {
  const auto is_huge = [](const Segment& segment) { return segment.size > most_x86_code; };
  if (is_x86(file.instruction_set()) && std::ranges::any_of(file.code_segments(), is_huge)) {
    padded_.emplace(file);
  }
}

bool FunctionStarts::is_start(ElfAddress address) {
  return padded_ ? padded_->is_start(address) : proven_.contains(address);
}

// This matches opcodes without decoding. A false match is harmless unless its 32 bits happen to give the
// address of an instruction that no code falls through into.
void FunctionStarts::scan_x86(std::string_view code, ElfAddress start, std::vector<Reference>& found) const {
  const auto first_segment = std::ranges::find(file_.program_headers(), PT_LOAD, &GElf_Phdr::p_type);
  const bool has_fixed_address = first_segment->p_vaddr != 0;
  for (size_t at = 1; at + 5 <= code.size(); ++at) {
    const auto before = static_cast<uint8_t>(code[at - 1]);
    const auto last = static_cast<uint8_t>(code[at]);  // the byte before a 32-bit operand
    const bool is_jump = last == 0xe9;
    const bool is_lea = before == 0x8d && (last & 0xc7) == 5 && file_.word_size() == 8;
    const bool is_constant =  // mov or push
        has_fixed_address &&
        ((last & 0xf8) == 0xb8 || last == 0x68 || (before == 0xc7 && (last & 0xf8) == 0xc0));
    if (last != 0xe8 && !is_jump && !is_lea && !is_constant) continue;
    const auto operand = static_cast<uint64_t>(int64_t{ByteReader(code.substr(at + 1)).native<int32_t>()});
    const ElfAddress target = is_constant ? ElfAddress{operand} : start + at + 5 + operand;
    if (target - start < code.size()) {
      found.push_back({target, is_jump ? std::optional(start + at) : std::nullopt});
    }
  }
}

void FunctionStarts::scan_aarch64(std::string_view code, ElfAddress start,
                                  std::vector<Reference>& found) const {
  std::array<uint64_t, a64::stack_pointer + 1> pages{};  // what adrp has put into each register
  ElfAddress at = start;
  for (ByteReader in(code); in.size() >= a64::size; at = at + a64::size) {
    const Instruction instruction = a64::decode(in.native<uint32_t>(), at.value);
    if (instruction.target && instruction.kind != Kind::branch) {
      found.push_back(
          {{*instruction.target}, instruction.kind == Kind::jump ? std::optional(at) : std::nullopt});
    } else if (instruction.has_constant && instruction.subject < pages.size()) {
      pages[instruction.subject] = instruction.amount;
    } else if (instruction.kind == Kind::copy && instruction.base < pages.size()) {
      const ElfAddress target{std::exchange(pages[instruction.base], 0) + instruction.amount};
      if (target - start < code.size()) found.push_back({target, std::nullopt});
    }
  }
}

const std::vector<FunctionStarts::Reference>& FunctionStarts::references() {
  if (references_) return *references_;
  std::vector<Reference>& found = references_.emplace();
  found.push_back({file_.entry(), std::nullopt});
  uint64_t budget = most_code;
  for (const Segment& segment : file_.code_segments()) {
    const std::string code = file_.read_code(segment.address, std::min(segment.size, budget));
    budget -= code.size();
    if (file_.instruction_set() == InstructionSet::aarch64) {
      scan_aarch64(code, segment.address, found);
    } else {
      scan_x86(code, segment.address, found);
    }
  }
  std::ranges::sort(found, {}, &Reference::target);
  return found;
}

std::vector<ElfAddress> FunctionStarts::find_starts(ElfRange gap) {
  const InstructionSet set = file_.instruction_set();
  const std::string code = file_.read_code(gap.start, std::min(gap.end - gap.start, most_code));
  std::vector<ElfAddress> starts{gap.start};
  std::vector<Reference> jumps;
  bool is_run_into = false;
  for (size_t at = 0; at < code.size();) {
    const auto [kind, size] = classify_instruction(std::string_view(code).substr(at), set);
    const ElfAddress address = gap.start + at;
    at += std::max<size_t>(size, 1);
    if (kind == Kind::padding) continue;
    // A call may be the last instruction of a function, if it never returns.
    if (std::exchange(is_run_into,
                      kind != Kind::ret && kind != Kind::jump && kind != Kind::trap && kind != Kind::call)) {
      continue;
    }
    for (const Reference& reference :
         std::span(std::ranges::lower_bound(references(), address, {}, &Reference::target),
                   std::ranges::upper_bound(references(), address, {}, &Reference::target))) {
      if (reference.jump) {
        jumps.push_back(reference);
      } else if (proven_.insert(address).second) {
        starts.push_back(address);
      }
    }
  }

  const auto function_of = [&](ElfAddress address) { return std::ranges::upper_bound(starts, address); };
  std::erase_if(jumps, [&](const Reference& reference) {
    const ElfAddress source = reference.jump.value_or(reference.target);
    return !gap.contains(source) || function_of(source) == function_of(reference.target);
  });
  for (const Reference& reference : jumps) {
    if (proven_.insert(reference.target).second) starts.push_back(reference.target);
  }
  std::ranges::sort(starts);
  return starts;
}

ElfRange FunctionStarts::narrow(ElfRange gap, ElfAddress address) {
  if (padded_ && gap.contains(address)) return padded_->around(gap, address);
  const auto is_large = [](const Segment& segment) { return segment.size > large_code; };
  if (!gap.contains(address) || file_.instruction_set() == InstructionSet::other ||
      (gap.end - gap.start < small_gap && std::ranges::any_of(file_.code_segments(), is_large))) {
    return gap;
  }
  std::vector<ElfAddress>& starts = starts_by_gap_[gap.start];
  if (starts.empty()) starts = find_starts(gap);
  const auto next = std::ranges::upper_bound(starts, address);
  return {*std::prev(next), next == starts.end() ? gap.end : *next};
}

}  // namespace profgrind
