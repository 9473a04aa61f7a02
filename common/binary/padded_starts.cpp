#include "binary/padded_starts.h"

#include <algorithm>

namespace profgrind {
namespace {

constexpr uint64_t scanned_block_size = 2048;
constexpr uint64_t most_scanned_blocks = 512;  // in each direction
constexpr size_t look_behind = 256;
constexpr size_t function_alignment = 16;
constexpr char int3 = '\xcc';

// Whether the bytes may end in an instruction that is the last of its function.
bool may_end_function(std::string_view before, InstructionSet set) {
  if (before.ends_with(int3) || before.ends_with('\xc3') || before.ends_with("\x0f\x0b")) return true;
  for (const size_t size : {5U, 2U, 3U, 6U}) {
    if (size > before.size()) continue;
    const auto [kind, decoded_size] = classify_instruction(before.substr(before.size() - size), set);
    if (decoded_size == size && (kind == Instruction::Kind::jump || kind == Instruction::Kind::call)) {
      return true;
    }
  }
  return false;
}

// Whether a conditional branch may lead to the end of the bytes. A compiler can put the prologue after an
// early return that needs no frame.
bool may_branch_to_end(std::string_view before) {
  const auto byte = [&](size_t from_end) { return static_cast<uint8_t>(before[before.size() - from_end]); };
  for (size_t distance = 1; distance + 6 <= before.size(); ++distance) {
    if (byte(distance + 1) == distance && distance < 128 && (byte(distance + 2) & 0xf0) == 0x70) return true;
    if (byte(distance + 4) == distance && (byte(distance + 5) & 0xf0) == 0x80 && byte(distance + 6) == 0x0f) {
      return true;
    }
  }
  return false;
}

bool follows_padding(std::string_view before, std::string_view after, InstructionSet set) {
  // int3 before ud2 is a deliberate crash within a function.
  if (!before.ends_with("\xcc\xcc") || after.starts_with(int3) || after.starts_with("\x0f\x0b")) return false;
  // A short run of 0xcc bytes may be part of a constant, so it counts only after the end of a function.
  const std::string_view code = before.substr(0, before.find_last_not_of(int3) + 1);
  return before.size() - code.size() > sizeof(uint64_t) || may_end_function(code, set);
}

}  // namespace

const std::vector<ElfAddress>& PaddedStarts::starts_in_block(uint64_t block) {
  const auto [found, is_new] = by_block_.try_emplace(block);
  std::vector<ElfAddress>& starts = found->second;
  if (!is_new) return starts;
  const ElfAddress origin = ElfAddress{block * scanned_block_size} - look_behind;
  const std::string bytes = file_.read_code(origin, look_behind + scanned_block_size + max_instruction_size);
  const std::string_view code = bytes;
  const size_t end = std::min(code.size(), look_behind + scanned_block_size);
  const auto before = [&](size_t at) { return code.substr(at - look_behind, look_behind); };
  const InstructionSet set = file_.instruction_set();

  for (size_t at = look_behind; at < end; at += function_alignment) {
    if (follows_padding(before(at), code.substr(at), set)) starts.push_back(origin + at);
  }
  const std::string_view prologue = file_.word_size() == 8 ? "\x55\x48\x89\xe5" : "\x55\x89\xe5";
  for (size_t at = code.find(prologue, look_behind); at < end; at = code.find(prologue, at + 1)) {
    if (code[at - 1] == int3 || (may_end_function(before(at), set) && !may_branch_to_end(before(at)))) {
      starts.push_back(origin + at);
    }
  }
  std::ranges::sort(starts);
  return starts;
}

bool PaddedStarts::is_start(ElfAddress address) {
  return std::ranges::binary_search(starts_in_block(address.value / scanned_block_size), address);
}

ElfRange PaddedStarts::around(ElfRange gap, ElfAddress address) {
  const uint64_t own = address.value / scanned_block_size;
  ElfRange function = gap;
  for (uint64_t back = 0; back < most_scanned_blocks && back <= own - gap.start.value / scanned_block_size;
       ++back) {
    const std::vector<ElfAddress>& starts = starts_in_block(own - back);
    if (const auto next = std::ranges::upper_bound(starts, address); next != starts.begin()) {
      function.start = std::max(gap.start, *std::prev(next));
      break;
    }
  }
  for (uint64_t block = own; block < own + most_scanned_blocks && block <= gap.end.value / scanned_block_size;
       ++block) {
    const std::vector<ElfAddress>& starts = starts_in_block(block);
    if (const auto next = std::ranges::upper_bound(starts, address); next != starts.end()) {
      function.end = std::min(gap.end, *next);
      break;
    }
  }
  return function;
}

}  // namespace profgrind
