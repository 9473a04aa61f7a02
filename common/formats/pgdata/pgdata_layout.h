// The constants and column layout of .pgdata, shared by its reader and writer. docs/pgdata.md is the
// specification.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/byte_reader.h"
#include "model/recording.h"

namespace profgrind::pgdata {

inline constexpr std::string_view magic = "\x89PGDATA\n";
inline constexpr uint32_t format_version = 2;
inline constexpr size_t max_chunk_size = size_t{256} << 20;  // before and after decompression
// Guards against decompression bombs. At any point in the file, the decompressed size is at most `free_size`
// plus `best_compression` times the compressed size.
inline constexpr size_t best_compression = 1000;
inline constexpr size_t free_size = size_t{16} << 20;
inline constexpr int window_log = 20;
inline constexpr uint64_t time_unit = 100'000;  // nanoseconds

enum class Section : uint8_t {
  recording = 1,
  modules = 2,
  threads = 3,
  samples = 4,
  jit_functions = 5,
  totals = 6,
  end = 7,
  overview = 8,
  processes = 9,
  last_known = processes,
};

// The columns of a samples section, in file order.
enum Column : uint8_t {
  // for each sample
  sample_thread,
  sample_time,
  sample_weight,
  sample_end,
  sample_known_stack,
  sample_new_nodes,
  // for each new stack node
  node_callee,
  node_known_symbol,
  node_call_site,
  node_leaf_site,
  // for each new location
  location_offset,
  // for each new symbol
  symbol_module,
  symbol_start,
  symbol_owner,
  symbol_name,
  // for each sample, where there are several events
  sample_event,
  // for each spread span
  sample_length,
  column_count,
};

// The codes in the column node_callee. Codes from `first_repeated_callee` on are indexes into the symbols
// that the parent's location has called before.
enum Callee : uint8_t { new_symbol, known_symbol, first_repeated_callee };

// The column sample_end holds a StackEnd plus `sample_kind_step` times one of these.
enum SampleKind : uint8_t {
  point,
  exact_span,   // its length equals its weight
  spread_span,  // its length is in the column sample_length
  sample_kind_count,
};
inline constexpr size_t sample_kind_step = 32;

// A weight is stored as its difference from the last one of the same event and kind.
using LastWeights = std::array<std::array<uint64_t, sample_kind_count>, most_events>;

// Reads a number that must be less than `count`.
template <class Code>
Code read_code(ByteReader& in, uint64_t count) {
  const uint64_t number = in.varint();
  if (number >= count) throw Error("a code or reference is out of range");
  return static_cast<Code>(number);
}

// Reads the number of a row that must exist already.
template <class Id, class Row>
Id read_id(ByteReader& in, const Table<Id, Row>& table) {
  return read_code<Id>(in, table.size());
}

}  // namespace profgrind::pgdata
