#include "formats/pgdata/pgdata_stacks.h"

#include "model/limits.h"

namespace profgrind::pgdata {
namespace {

// Normally a caller's location is a call and a leaf's is not. The lowest bit marks the exceptions, such as
// the frames around a signal handler.
uint64_t site_code(uint64_t rank, bool is_call, bool is_leaf) {
  return rank << 1 | (is_call == is_leaf ? 1 : 0);
}

template <class List>
auto ranked(const List& list, uint64_t rank) {
  if (rank >= list.size()) throw Error("a table index is out of range");
  return list[rank];
}

}  // namespace

void StackEncoder::encode(StackId stack, ColumnWriters& columns) {
  stack_numbers_.resize(code_.stacks.size());
  unwritten_.clear();
  for (; stack != no_id<StackId> && stack_numbers_[stack] == 0; stack = code_.stacks[stack].parent) {
    unwritten_.push_back(stack);
  }
  const bool from_root = stack == no_id<StackId>;
  columns[sample_known_stack].varint(from_root ? 0 : stack_numbers_[stack]);
  columns[sample_new_nodes].varint(unwritten_.size());

  LocationId caller = from_root ? no_id<LocationId> : code_.stacks[stack].location;
  for (size_t i = unwritten_.size(); i-- > 0;) {
    const LocationId location = code_.stacks[unwritten_[i]].location;
    encode_callee(caller, code_.locations[location].symbol, columns);
    encode_site(location, i == 0, columns);
    stack_numbers_[unwritten_[i]] = ++stack_count_;
    caller = location;
  }
}

void StackEncoder::encode_callee(LocationId caller, SymbolId symbol_id, ColumnWriters& columns) {
  if (const auto rank = callee_ranks_.find({caller, symbol_id}); rank != callee_ranks_.end()) {
    return columns[node_callee].varint(first_repeated_callee + rank->second);
  }
  callee_ranks_[{caller, symbol_id}] = callee_counts_[caller]++;

  const auto [number, is_new] = symbol_numbers_.try_emplace(symbol_id, symbol_numbers_.size());
  columns[node_callee].varint(is_new ? new_symbol : known_symbol);
  if (!is_new) return columns[node_known_symbol].varint(number->second);

  const Symbol& symbol = code_.symbols[symbol_id];
  columns[symbol_module].varint(index_of(symbol.module));
  columns[symbol_start].signed_varint(symbol.start -
                                      std::exchange(last_symbol_starts_[symbol.module], symbol.start));
  columns[symbol_owner].signed_varint((symbol.owner - symbol.start) << 1 | (symbol.is_part ? 1 : 0));
  columns[symbol_name].c_string(symbol.name);
}

void StackEncoder::encode_site(LocationId location_id, bool is_leaf, ColumnWriters& columns) {
  const Location& location = code_.locations[location_id];
  ByteWriter& column = columns[is_leaf ? node_leaf_site : node_call_site];
  if (const auto rank = site_ranks_.find(location_id); rank != site_ranks_.end()) {
    return column.varint(site_code(rank->second, location.is_call, is_leaf));
  }
  site_ranks_[location_id] = ++site_counts_[{location.symbol, location.is_call}];
  column.varint(site_code(0, location.is_call, is_leaf));
  columns[location_offset].varint(location.offset - code_.symbols[location.symbol].start);
}

StackId StackDecoder::decode(ColumnReaders& columns) {
  const uint64_t known = columns[sample_known_stack].varint();
  uint64_t new_nodes = columns[sample_new_nodes].varint();
  if (known > code_.stacks.size() || (known == 0 && new_nodes == 0)) throw Error("a stack is undefined");

  check_depth(new_nodes);
  StackId stack = known == 0 ? no_id<StackId> : StackId{static_cast<uint32_t>(known - 1)};
  for (; new_nodes > 0; --new_nodes) {
    stack = code_.stacks.add({stack, decode_site(decode_callee(stack, columns), new_nodes == 1, columns)});
  }
  return stack;
}

SymbolId StackDecoder::decode_callee(StackId parent, ColumnReaders& columns) {
  List<SymbolId>& callees = parent == no_id<StackId> ? roots_ : callees_[code_.stacks[parent].location];
  const uint64_t code = columns[node_callee].varint();
  if (code >= first_repeated_callee) return ranked(callees, code - first_repeated_callee);
  return callees.emplace_back(code == new_symbol ? decode_symbol(columns)
                                                 : read_id(columns[node_known_symbol], code_.symbols));
}

SymbolId StackDecoder::decode_symbol(ColumnReaders& columns) {
  const ModuleId module = read_id(columns[symbol_module], code_.modules);
  FileOffset& start = last_symbol_starts_[module];
  start = start + columns[symbol_start].signed_varint();
  const auto owner = static_cast<int64_t>(columns[symbol_owner].signed_varint());
  sites_.add({});
  std::string name = checked_name(columns[symbol_name].c_string());
  const PseudoFrame pseudo =
      code_.modules[module].kind == ModuleKind::pseudo ? pseudo_frame_named(name) : PseudoFrame::none;
  return code_.symbols.add({.module = module,
                            .start = start,
                            .owner = start + static_cast<uint64_t>(owner >> 1),
                            .name = std::move(name),
                            .is_part = (owner & 1) != 0,
                            .pseudo = pseudo});
}

LocationId StackDecoder::decode_site(SymbolId symbol, bool is_leaf, ColumnReaders& columns) {
  const uint64_t code = columns[is_leaf ? node_leaf_site : node_call_site].varint();
  const bool is_call = ((code & 1) != 0) == is_leaf;
  List<LocationId>& sites = sites_[symbol][is_call ? 1 : 0];
  if (const uint64_t rank = code >> 1; rank != 0) return ranked(sites, rank - 1);

  const FileOffset offset = code_.symbols[symbol].start + columns[location_offset].varint();
  callees_.add({});
  return sites.emplace_back(code_.locations.add({symbol, offset, is_call}));
}

}  // namespace profgrind::pgdata
