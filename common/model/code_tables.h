// The code that samples refer to. A stack is a chain of locations, a location lies in a symbol, and a symbol
// belongs to a module. Recordings and profiles both have these tables.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/table.h"
#include "model/address.h"
#include "model/build_identity.h"
#include "model/pseudo_frame.h"

namespace profgrind {

enum class ModuleId : uint32_t {};
enum class SymbolId : uint32_t {};
enum class LocationId : uint32_t {};
enum class StackId : uint32_t {};

// The numbers are stored in .pgdata.
enum class ModuleKind : uint8_t {
  file,
  vdso,
  anonymous,  // one process's generated code; offsets into it are runtime addresses
  pseudo,     // holds the pseudo-frames
  kernel,     // the kernel image or a kernel module; offsets are just function numbers
};

// A program, a library or another source of code.
struct Module {
  ModuleKind kind = ModuleKind::file;
  std::string path = {};
  BuildIdentity identity = {};
  std::vector<Segment> segments = {};  // empty if the file could not be read while recording
  bool had_symtab = false;             // the file was not stripped, so a debug file has no better names
};

// A contiguous piece of one function, as the symbol table described it while recording.
struct Symbol {
  ModuleId module{};
  FileOffset start;
  FileOffset owner;      // the start of the function; differs from `start` for .cold and other pieces
  std::string name;      // the linkage name; empty where no symbol covers the code
  bool is_part = false;  // a .part piece, which its own function reaches by a call
  PseudoFrame pseudo = PseudoFrame::none;

  // The file could not be read when the code was sampled.
  bool is_unresolved() const { return start.value == 0 && name.empty(); }
};

struct Location {
  SymbolId symbol{};
  FileOffset offset;
  bool is_call = false;  // `offset` is a return address minus 1: the last byte of a call
};

// Stacks form a tree, so that they share their common callers.
struct StackNode {
  StackId parent{};  // no_id at a root; otherwise lower than this node's id
  LocationId location{};
};

struct CodeTables {
  Table<ModuleId, Module> modules;
  Table<SymbolId, Symbol> symbols;
  Table<LocationId, Location> locations;
  Table<StackId, StackNode> stacks;

  ModuleId module_of(LocationId location) const { return symbols[locations[location].symbol].module; }
  PseudoFrame pseudo_frame_of(LocationId location) const {
    return symbols[locations[location].symbol].pseudo;
  }
};

}  // namespace profgrind
