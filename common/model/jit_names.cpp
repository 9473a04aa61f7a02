#include "model/jit_names.h"

#include <algorithm>
#include <map>

#include "model/limits.h"
#include "model/stack_interner.h"

namespace profgrind {
namespace {

using Candidates = std::vector<const JitFunction*>;  // in the order of announcement

bool have_one_name(std::span<const JitFunction* const> functions) {
  return std::ranges::all_of(
      functions, [&](const JitFunction* other) { return other->name == functions.front()->name; });
}

// The name of the last function that had certainly been loaded at that time. It is empty if a function with
// another name may have replaced that one by then.
std::string_view name_at(const Candidates& candidates, uint64_t time) {
  size_t first = 0;
  size_t last = 0;
  for (size_t i = 0; i < candidates.size(); ++i) {
    if (candidates[i]->loaded_before <= time) first = i;
    if (candidates[i]->loaded_after <= time) last = i;
  }
  last = std::max(first, last);
  const bool is_sure = have_one_name(std::span(candidates).subspan(first, last - first + 1));
  return is_sure ? std::string_view(candidates[first]->name) : std::string_view();
}

class JitNamer {
 public:
  explicit JitNamer(CodeTables& code) : code_(code), stacks_(code.stacks) {}

  void run(std::vector<JitFunction>& functions, std::span<Sample> samples) {
    std::map<std::pair<ModuleId, FileOffset>, std::vector<LocationId>> locations;
    for (const LocationId id : code_.locations.ids()) {
      const ModuleId module = code_.module_of(id);
      if (code_.modules[module].kind != ModuleKind::anonymous) continue;
      module_ = std::min(module_, module);
      locations[{module, code_.locations[id].offset}].push_back(id);
      candidates_[id];
    }
    std::ranges::sort(functions, {}, &JitFunction::sequence);
    size_t candidate_count = 0;
    for (const JitFunction& function : functions) {
      const auto end =
          locations.lower_bound({function.module, std::max(function.start, function.start + function.size)});
      for (auto at = locations.lower_bound({function.module, function.start}); at != end; ++at) {
        for (const LocationId id : at->second) candidates_[id].push_back(&function);
        check_limit(++candidate_count, most_rows, "overlaps of JIT functions with sampled addresses");
      }
    }
    std::erase_if(candidates_, [&](const auto& entry) {
      const auto& [id, candidates] = entry;
      const bool has_one_name = have_one_name(candidates);
      code_.locations[id].symbol =
          symbol(has_one_name && !candidates.empty() ? candidates.front()->name : "");
      return has_one_name;
    });
    if (!candidates_.empty()) restack(samples);
  }

 private:
  SymbolId symbol(std::string_view name) {
    const std::string key(name);
    return find_or_make(symbols_, key, [&] { return code_.symbols.add({module_, {}, {}, key}); });
  }

  void restack(std::span<Sample> samples) {
    Table<StackId, uint8_t> depends_on_time;
    for (const StackNode& node : code_.stacks) {
      depends_on_time.add(candidates_.contains(node.location) ||
                          (node.parent != no_id<StackId> && depends_on_time[node.parent] != 0));
    }
    std::vector<LocationId> frames;
    for (Sample& sample : samples) {
      StackId stack = sample.stack;
      for (; stack != no_id<StackId> && depends_on_time[stack] != 0; stack = code_.stacks[stack].parent) {
        frames.push_back(code_.stacks[stack].location);
      }
      for (; !frames.empty(); frames.pop_back()) {
        stack = stacks_.push(stack, location_at(frames.back(), sample.time));
      }
      sample.stack = stack;
    }
  }

  LocationId location_at(LocationId id, uint64_t time) {
    const auto found = candidates_.find(id);
    if (found == candidates_.end()) return id;
    Location location = code_.locations[id];
    location.symbol = symbol(name_at(found->second, time));
    return find_or_make(timed_locations_, {id, location.symbol},
                        [&] { return code_.locations.add(location); });
  }

  CodeTables& code_;
  StackInterner stacks_;
  ModuleId module_ = no_id<ModuleId>;
  std::map<LocationId, Candidates> candidates_;
  FlatMap<std::string, SymbolId> symbols_;
  FlatMap<std::pair<LocationId, SymbolId>, LocationId> timed_locations_;
};

}  // namespace

void name_generated_code(Recording& recording, std::span<Sample> samples) {
  JitNamer(recording.code).run(recording.jit_functions, samples);
}

}  // namespace profgrind
