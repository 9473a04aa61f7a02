// Restores the frames of functions that made a tail call, and so are no longer on the stack. A direct call,
// or one through the PLT or the GOT, identifies the first such function. A further function is added only if
// every chain of jumps that could lead to the callee passes through it next. An indirect jump could lead
// anywhere.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/flat_map.h"
#include "capture/module_catalog.h"
#include "capture/process_tracker.h"

namespace profgrind {

class TailCalls {
 public:
  TailCalls(const CodeTables& code, ModuleCatalog& modules) : code_(code), modules_(modules) {}

  // The frames between a call and the function in which the stack continues, outermost first. See
  // model/restored_frames.h for their locations. The result is valid until the next call.
  std::span<const LocationId> between(const LiveProcess& process, LocationId caller, Destination call,
                                      LocationId callee);
  // The function that the call entered, if that is certain and it makes no tail calls.
  std::optional<LocationId> only_callee(const LiveProcess& process, LocationId caller, Destination call);

 private:
  struct Chain {
    std::vector<LocationId> frames;
    bool depends_on_process = false;  // the result depends on which binary defines a symbol in the process
  };

  const CodeTables& code_;
  ModuleCatalog& modules_;
  FlatMap<std::pair<LocationId, SymbolId>, Chain> chains_;
  FlatMap<std::tuple<LocationId, SymbolId, ProcessId>, Chain> chains_by_process_;
};

}  // namespace profgrind
