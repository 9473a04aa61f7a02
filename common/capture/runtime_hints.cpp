#include "capture/runtime_hints.h"

#include <algorithm>
#include <map>

#include "base/file.h"
#include "model/runtimes.h"

namespace profgrind {
namespace {

constexpr uint64_t fewest_samples = 50;

const Runtime* runtime_of(const Module& module) {
  const auto found = std::ranges::find_if(runtimes, [&](const Runtime& runtime) {
    return std::ranges::any_of(runtime.file_prefixes, [&](std::string_view prefix) {
      return !prefix.empty() && base_name(module.path).starts_with(prefix);
    });
  });
  return found != runtimes.end() ? &*found : nullptr;
}

Table<LocationId, uint8_t> find_named_jit_code(const Recording& recording) {
  const CodeTables& code = recording.code;
  std::multimap<std::pair<ModuleId, FileOffset>, LocationId> unnamed;
  for (const LocationId id : code.locations.ids()) {
    if (code.modules[code.module_of(id)].kind != ModuleKind::anonymous) continue;
    unnamed.emplace(std::pair(code.module_of(id), code.locations[id].offset), id);
  }
  Table<LocationId, uint8_t> is_named(code.locations.size());
  for (const JitFunction& function : recording.jit_functions) {
    for (auto at = unnamed.lower_bound({function.module, function.start});
         at != unnamed.end() && at->first < std::pair(function.module, function.start + function.size);
         at = unnamed.erase(at)) {
      is_named[at->second] = 1;
    }
  }
  return is_named;
}

// What is known about a stack from its frames, accumulated from the root.
struct StackFacts {
  const Runtime* runtime = nullptr;  // the innermost one
  bool is_interpreted = false;
  bool has_names = false;
};

}  // namespace

void add_runtime_hints(Recording& recording, const Table<StackId, uint32_t>& samples) {
  const CodeTables& code = recording.code;
  Table<ModuleId, const Runtime*> runtime_by_module;
  bool may_need_hint = false;
  for (const Module& module : code.modules) {
    const ModuleId id = runtime_by_module.add(runtime_of(module));
    may_need_hint |= runtime_by_module[id] != nullptr || module.kind == ModuleKind::anonymous;
  }
  if (!may_need_hint) return;

  const Table<LocationId, uint8_t> is_named = find_named_jit_code(recording);
  Table<StackId, StackFacts> facts;
  const Runtime* any_runtime = nullptr;  // assumed for a stack that is truncated before any runtime's frame
  std::map<std::pair<Limit::Kind, std::string_view>, uint64_t> counts;
  uint64_t total = 0;
  for (const StackId id : samples.ids()) {
    const auto& [parent, location] = code.stacks[id];
    const Symbol& symbol = code.symbols[code.locations[location].symbol];
    StackFacts& known = facts[facts.add(parent == no_id<StackId> ? StackFacts() : facts[parent])];
    if (const Runtime* runtime = runtime_by_module[symbol.module]) {
      any_runtime = known.runtime = runtime;
      known.is_interpreted |= !symbol.name.empty() && symbol.name == runtime->interpreter_loop;
    }
    known.has_names |= is_named[location] != 0;
    if (samples[id] == 0) continue;
    total += samples[id];
    const Runtime* runtime = known.runtime != nullptr ? known.runtime : any_runtime;
    const std::string_view name = runtime != nullptr ? runtime->name : "";
    if (code.modules[symbol.module].kind == ModuleKind::anonymous && is_named[location] == 0) {
      counts[{Limit::Kind::unnamed_jit_code, name}] += samples[id];
    } else if (known.is_interpreted && !known.has_names) {
      counts[{Limit::Kind::interpreted_code, name}] += samples[id];
    }
  }
  for (const auto& [key, count] : counts) {
    if (count >= std::max(total / 5, fewest_samples)) {
      recording.stats.limits.push_back({key.first, count, total, std::string(key.second)});
    }
  }
}

}  // namespace profgrind
