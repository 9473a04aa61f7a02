// The top of a thread's stack, as the kernel copied it with a sample.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <utility>

namespace profgrind {

struct StackCopy {
  uint64_t start = 0;  // the sampled stack pointer
  std::string_view bytes;
  unsigned word_size = 8;
  // The kernel does not copy the red zone below the stack pointer. The unwinder can supply one word of it
  // here.
  std::optional<std::pair<uint64_t, uint64_t>> recovered = std::nullopt;  // address, value

  uint64_t end() const { return start + bytes.size(); }

  std::optional<uint64_t> word_at(uint64_t address) const {
    const uint64_t offset = address - start;
    if (offset >= bytes.size() || bytes.size() - offset < word_size) {
      return recovered && recovered->first == address ? std::optional(recovered->second) : std::nullopt;
    }
    return word_size == 8 ? load<uint64_t>(offset) : load<uint32_t>(offset);
  }

 private:
  template <class Word>
  Word load(uint64_t offset) const {
    Word word;
    std::memcpy(&word, bytes.data() + offset, sizeof word);
    return word;
  }
};

}  // namespace profgrind
