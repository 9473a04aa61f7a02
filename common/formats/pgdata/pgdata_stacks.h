// Encodes and decodes the stacks in .pgdata. A stack node, location or symbol is defined where a sample first
// needs it, and is predicted from its caller: a call site nearly always reaches the function that it reached
// before.
#pragma once

#include <array>
#include <vector>

#include "base/byte_reader.h"
#include "base/byte_writer.h"
#include "base/flat_map.h"
#include "base/small_vector.h"
#include "formats/pgdata/pgdata_layout.h"

namespace profgrind::pgdata {

using ColumnWriters = std::array<ByteWriter, column_count>;
using ColumnReaders = std::array<ByteReader, column_count>;

class StackEncoder {
 public:
  explicit StackEncoder(const CodeTables& code) : code_(code) {}

  void encode(StackId stack, ColumnWriters& columns);
  void forget_stacks() { stack_numbers_ = {}; }

 private:
  void encode_callee(LocationId caller, SymbolId symbol, ColumnWriters& columns);
  void encode_site(LocationId location, bool is_leaf, ColumnWriters& columns);

  const CodeTables& code_;
  std::vector<StackId> unwritten_;

  // The file numbers stacks and symbols in the order of first use, which may differ from their order in the
  // tables.
  Table<StackId, uint32_t> stack_numbers_;  // from 1
  uint32_t stack_count_ = 0;
  FlatMap<SymbolId, uint32_t> symbol_numbers_;
  FlatMap<ModuleId, FileOffset> last_symbol_starts_;
  FlatMap<std::pair<LocationId, SymbolId>, uint32_t> callee_ranks_;
  FlatMap<LocationId, uint32_t> callee_counts_;
  FlatMap<LocationId, uint32_t> site_ranks_;
  FlatMap<std::pair<SymbolId, bool>, uint32_t> site_counts_;
};

class StackDecoder {
 public:
  explicit StackDecoder(CodeTables& code) : code_(code) {}

  // Adds what the stack defines to the tables. Throws Error on a reference to something undefined.
  StackId decode(ColumnReaders& columns);

 private:
  template <class Id>
  using List = SmallVector<Id, 2>;

  SymbolId decode_callee(StackId parent, ColumnReaders& columns);
  SymbolId decode_symbol(ColumnReaders& columns);
  LocationId decode_site(SymbolId symbol, bool is_leaf, ColumnReaders& columns);

  CodeTables& code_;
  FlatMap<ModuleId, FileOffset> last_symbol_starts_;
  List<SymbolId> roots_;
  Table<LocationId, List<SymbolId>> callees_;
  Table<SymbolId, std::array<List<LocationId>, 2>> sites_;  // index 0: exact addresses; index 1: calls
};

}  // namespace profgrind::pgdata
