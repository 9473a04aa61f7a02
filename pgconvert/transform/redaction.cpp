#include "pgconvert/transform/redaction.h"

#include <set>

#include "base/file.h"
#include "model/process_labels.h"

namespace profgrind {
namespace {

// Removes the unreferenced rows of one table. `for_each_reference` is run twice: to find the rows in use, and
// then to renumber the references. Returns the old id of each remaining row.
template <class Id, class Entry, class ForEachReference>
std::vector<Id> compact(Table<Id, Entry>& table, ForEachReference for_each_reference) {
  Table<Id, Id> new_ids(table.size(), no_id<Id>);
  for_each_reference([&](const Id& id) {
    if (id != no_id<Id>) new_ids[id] = id;
  });
  std::vector<Id> old_ids;
  old_ids.reserve(table.size());
  for (const Id id : table.ids()) {
    if (new_ids[id] == no_id<Id>) continue;
    new_ids[id] = Id{static_cast<uint32_t>(old_ids.size())};
    if (new_ids[id] != id) table[new_ids[id]] = std::move(table[id]);
    old_ids.push_back(id);
  }
  if (old_ids.size() == table.size()) return old_ids;
  table.resize(old_ids.size());
  for_each_reference([&](Id& id) { id = id == no_id<Id> ? id : new_ids[id]; });
  return old_ids;
}

// A stack node counts as referenced by its children, so unused nodes are first unlinked from their parents.
void drop_unreferenced_stacks(Profile& profile) {
  Table<StackId, StackNode>& stacks = profile.code.stacks;
  Table<StackId, uint8_t> is_used(stacks.size());
  for (const Row& row : profile.rows) is_used[row.stack] = 1;
  for (uint32_t index = stacks.size(); index-- > 0;) {
    StackId& parent = stacks[StackId{index}].parent;
    if (is_used[StackId{index}] == 0) parent = no_id<StackId>;
    if (parent != no_id<StackId>) is_used[parent] = 1;
  }
  compact(stacks, [&](auto visit) {
    for (Row& row : profile.rows) visit(row.stack);
    for (StackNode& node : stacks) visit(node.parent);
  });
}

void drop_unreferenced_locations(Profile& profile) {
  const std::vector<LocationId> old_ids = compact(profile.code.locations, [&](auto visit) {
    for (StackNode& node : profile.code.stacks) visit(node.location);
  });
  if (old_ids.size() == profile.symbolized.size()) return;
  auto symbolized = std::exchange(profile.symbolized, {});
  auto imported = std::exchange(profile.imported.locations, {});
  for (const LocationId old : old_ids) {
    profile.symbolized.add(std::move(symbolized[old]));
    if (index_of(old) < imported.size()) profile.imported.locations.add(std::move(imported[old]));
  }
}

// Older recordings do not store the command of each process. The name then shows whether it has called exec.
bool runs_command(const Process& process, const RecordingInfo& info) {
  if (process.pid != info.pid || info.command.empty()) return false;
  if (!process.command.empty()) return process.command == info.command;
  return base_name(info.command.front()).starts_with(program_name(process));
}

}  // namespace

// Each table is compacted after the tables that refer to it.
void drop_unreferenced(Profile& profile) {
  CodeTables& code = profile.code;
  drop_unreferenced_stacks(profile);
  drop_unreferenced_locations(profile);
  compact(profile.imported.mappings, [&](auto visit) {
    for (std::optional<ImportedLocation>& location : profile.imported.locations) {
      if (location) visit(location->mapping);
    }
  });
  compact(code.symbols, [&](auto visit) {
    for (Location& location : code.locations) visit(location.symbol);
  });
  compact(profile.frames, [&](auto visit) {
    for (SymbolizedLocation& location : profile.symbolized) std::ranges::for_each(location.frames, visit);
  });
  compact(profile.functions, [&](auto visit) {
    for (Frame& frame : profile.frames) visit(frame.function);
  });
  compact(profile.source_files, [&](auto visit) {
    for (Frame& frame : profile.frames) visit(frame.file);
    for (Function& function : profile.functions) visit(function.file);
  });
  compact(code.modules, [&](auto visit) {
    for (Symbol& symbol : code.symbols) visit(symbol.module);
    for (Function& function : profile.functions) visit(function.module);
  });
  compact(profile.threads, [&](auto visit) {
    for (Row& row : profile.rows) visit(row.thread);
  });
  const std::vector<ProcessId> old_ids = compact(profile.processes, [&](auto visit) {
    for (Thread& thread : profile.threads) visit(thread.process);
  });
  for (Process& process : profile.processes) {
    const auto found = std::ranges::lower_bound(old_ids, process.parent);
    const bool is_kept = found != old_ids.end() && *found == process.parent;
    process.parent = !is_kept ? no_id<ProcessId> : ProcessId{static_cast<uint32_t>(found - old_ids.begin())};
  }
}

void drop_other_commands(Profile& profile) {
  profile.imported.header.comments.clear();  // pgconvert itself stores the command there
  std::set<ProcessId> kept;
  for (const Row& row : profile.rows) kept.insert(profile.threads[row.thread].process);
  if (std::ranges::any_of(kept,
                          [&](ProcessId id) { return runs_command(profile.processes[id], profile.info); })) {
    return;
  }
  const Process only = kept.size() == 1 ? profile.processes[*kept.begin()] : Process();
  profile.info.command = only.command;
  profile.info.pid = profile.info.pid == 0 ? 0 : only.pid;
}

void drop_arguments(Profile& profile) {
  const auto keep_program = [](std::vector<std::string>& words) {
    if (words.empty()) return;
    words.resize(1);
    // A program that rewrites its title puts all of it into the first word: "postgres: alice shop idle".
    std::string& title = words.front();
    title.resize(std::min({title.size(), title.find(": "), title.find(" -")}));
  };
  keep_program(profile.info.command);
  for (Process& process : profile.processes) keep_program(process.command);
  profile.imported.header.comments.clear();
}

}  // namespace profgrind
