// What the reader and the writer of .pgdata agree on. docs/pgdata.md is the specification.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "model/profile.h"

namespace profgrind::pgdata {

inline constexpr std::string_view magic = "\x89PGDATA\n";
inline constexpr uint32_t format_version = 1;
inline constexpr size_t max_chunk_size = size_t{256} << 20;  // before and after decompression
// At any point of the file, what has been unpacked is at most `free_size` plus this many times what has been
// read.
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
};

// The columns of a samples section, in file order.
enum Column : uint8_t {
  // for each sample
  sample_thread,
  sample_time,
  sample_period,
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
  column_count,
};

// In node_callee. Higher numbers count through the symbols that the parent's location has called before.
enum Callee : uint8_t { new_symbol, known_symbol, first_repeated_callee };

}  // namespace profgrind::pgdata
