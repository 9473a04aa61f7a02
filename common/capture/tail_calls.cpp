#include "capture/tail_calls.h"

#include <algorithm>

#include "binary/exports.h"
#include "binary/plt.h"

namespace profgrind {
namespace {

// A search that visits more functions than this gives up, and assumes that the callee can be reached.
constexpr size_t most_functions = 32;

// A function, or a piece of one. Without `code`, it may be any function.
struct Node {
  ModuleId module{};
  const FunctionExits* code = nullptr;
  bool is_callee = false;

  bool operator==(const Node&) const = default;
  bool is_known() const { return code != nullptr; }
};

constexpr Node any_function{};
constexpr Node the_callee{.is_callee = true};

// Follows jumps through the binaries of one process, towards one callee.
class JumpGraph {
 public:
  JumpGraph(const CodeTables& code, ModuleCatalog& modules, const LiveProcess& process, const Symbol& callee)
      : code_(code), modules_(modules), process_(process), callee_(callee) {}

  bool depends_on_process() const { return depends_on_process_; }

  std::vector<LocationId> find_chain(ModuleId module, const JumpTarget& call) {
    std::vector<Node> next = nodes_of(module, call);
    if (call.address) {
      // On x86, other instructions can end in bytes that look like a direct call. But such a false call is
      // very unlikely to point at the start of a function.
      if (!is_entry(next.front(), *call.address)) return {};
    } else {
      std::erase_if(next, [&](const Node& node) { return !may_reach_callee(node); });
    }
    std::vector<LocationId> frames;
    while (is_one_function(next) && chain_.size() < most_functions) {
      const Node node = next.front();
      // The pieces of a function make one frame, which is at the jump that leaves the last of them.
      if (!chain_.empty() && chain_.back().module == node.module &&
          chain_.back().code->owner == node.code->owner) {
        frames.pop_back();
      }
      chain_.push_back(node);
      next.clear();
      std::vector<std::optional<ElfAddress>> jumps;
      for (const Exit& exit : node.code->exits) {
        const size_t before = next.size();
        for (const Node& target : nodes_of(node.module, exit.target)) {
          if (may_reach_callee(target)) next.push_back(target);
        }
        if (next.size() != before) jumps.push_back(exit.jump);
      }
      frames.push_back(location_in(node, jumps.size() == 1 ? jumps.front() : std::nullopt));
    }
    return frames;
  }

  std::optional<LocationId> find_only_callee(ModuleId module, const JumpTarget& call) {
    if (!call.address) return std::nullopt;
    const Node node = node_at(module, *call.address);
    if (!is_entry(node, *call.address) || !node.code->exits.empty()) return std::nullopt;
    return location_in(node, std::nullopt);
  }

 private:
  static bool is_entry(const Node& node, ElfAddress address) {
    return node.is_known() && node.code->is_entry && node.code->start == address;
  }

  static bool is_one_function(const std::vector<Node>& nodes) {
    return !nodes.empty() && nodes.front().is_known() &&
           std::ranges::all_of(nodes, [&](const Node& node) { return node == nodes.front(); });
  }

  FileOffset offset_of(ModuleId module, ElfAddress address) const {
    return to_file_offset(code_.modules[module].segments, address).value_or(FileOffset());
  }

  bool is_callee(ModuleId module, ElfAddress start) const {
    const FileOffset offset = offset_of(module, start);
    return module == callee_.module && (offset == callee_.start || offset == callee_.owner);
  }

  LocationId location_in(const Node& node, std::optional<ElfAddress> jump) {
    return modules_.location(node.module, offset_of(node.module, jump.value_or(node.code->start)), !jump);
  }

  Node node_at(ModuleId module, ElfAddress address) {
    if (is_callee(module, address)) return the_callee;
    JumpFinder* jumps = modules_.jumps(module);
    if (jumps == nullptr) return any_function;
    const FunctionExits& function = jumps->function_at(address);
    if (is_callee(module, function.start) || is_callee(module, function.owner)) return the_callee;
    return function.is_entry ? Node{module, &function} : any_function;
  }

  // While a PLT stub binds its symbol, the stack continues in the PLT or in glibc's dynamic linker.
  bool may_be_binding(ModuleId module) {
    if (base_name(code_.modules[callee_.module].path).starts_with("ld-linux")) return true;
    const std::optional<ElfAddress> start = to_elf_address(code_.modules[module].segments, callee_.start);
    const ElfFile* file = modules_.file(module);
    const ElfSection* section =
        module == callee_.module && start && file != nullptr ? file->code_section_at(*start) : nullptr;
    return section != nullptr && is_plt_section(*section);
  }

  std::vector<Node> nodes_of(ModuleId module, const JumpTarget& target) {
    if (target.address) return {node_at(module, *target.address)};
    if (target.symbol.empty() || (target.stub && may_be_binding(module))) return {any_function};
    if (target.symbol == callee_.name) return {the_callee};
    std::vector<Node> nodes;
    add_definitions(callee_.module, target.symbol, nodes);
    if (std::ranges::any_of(nodes, [](const Node& node) { return !node.is_known(); })) return nodes;

    // The order in which the dynamic linker searches is not recorded, so every definition counts.
    depends_on_process_ = true;
    for (const auto& [end, mapping] : process_.address_space.mappings()) {
      if (mapping.module != callee_.module) add_definitions(mapping.module, target.symbol, nodes);
    }
    if (nodes.empty()) nodes.push_back(any_function);
    return nodes;
  }

  void add_definitions(ModuleId module, std::string_view symbol, std::vector<Node>& nodes) {
    if (code_.modules[module].kind != ModuleKind::file || !code_.modules[module].path.starts_with('/')) {
      return;
    }
    const ElfFile* file = modules_.file(module);
    if (file == nullptr) return nodes.push_back(any_function);
    for (const Export& found : find_exports(*file, symbol)) {
      nodes.push_back(found.is_ifunc ? any_function : node_at(module, found.address));
    }
  }

  // Ignores paths through a function that is already in the chain, since that function's frame shows the last
  // jump by which it was left.
  bool may_reach_callee(const Node& start) {
    std::vector<Node> seen = chain_;
    for (std::vector<Node> pending{start}; !pending.empty();) {
      const Node node = pending.back();
      pending.pop_back();
      if (!node.is_known() || seen.size() == chain_.size() + most_functions) return true;
      if (std::ranges::find(seen, node) != seen.end()) continue;
      seen.push_back(node);
      for (const Exit& exit : node.code->exits) {
        for (const Node& target : nodes_of(node.module, exit.target)) {
          if (!target.is_known()) return true;
          pending.push_back(target);
        }
      }
    }
    return false;
  }

  const CodeTables& code_;
  ModuleCatalog& modules_;
  const LiveProcess& process_;
  Symbol callee_;  // a copy, since the search adds symbols
  std::vector<Node> chain_;
  bool depends_on_process_ = false;
};

}  // namespace

std::span<const LocationId> TailCalls::between(const LiveProcess& process, LocationId caller,
                                               Destination call, LocationId callee) {
  if (call.kind == Destination::Kind::unknown) return {};
  const SymbolId symbol = code_.locations[callee].symbol;
  if (const Symbol& entered = code_.symbols[symbol];
      call.kind == Destination::Kind::direct && entered.module == code_.module_of(caller) &&
      to_file_offset(code_.modules[entered.module].segments, call.address) == entered.start) {
    return {};
  }
  const auto search = [&] {
    const ModuleId module = code_.module_of(caller);
    JumpFinder* jumps = modules_.jumps(module);
    if (jumps == nullptr) return Chain();
    JumpGraph graph(code_, modules_, process, code_.symbols[symbol]);
    std::vector<LocationId> frames = graph.find_chain(module, jumps->resolve(call));
    return Chain{std::move(frames), graph.depends_on_process()};
  };
  const Chain& chain = find_or_make(chains_, {caller, symbol}, search);
  if (!chain.depends_on_process) return chain.frames;
  return find_or_make(chains_by_process_, {caller, symbol, process.row}, search).frames;
}

std::optional<LocationId> TailCalls::only_callee(const LiveProcess& process, LocationId caller,
                                                 Destination call) {
  const ModuleId module = code_.module_of(caller);
  JumpFinder* jumps = modules_.jumps(module);
  if (jumps == nullptr) return std::nullopt;
  const Symbol nothing{no_id<ModuleId>, {}, {}, ""};
  return JumpGraph(code_, modules_, process, nothing).find_only_callee(module, jumps->resolve(call));
}

}  // namespace profgrind
