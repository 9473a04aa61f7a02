#include "pgconvert/analysis/call_graph.h"

#include <algorithm>
#include <numeric>

#include "base/flat_map.h"
#include "pgconvert/analysis/acyclic.h"

namespace profgrind {
namespace {

using Role = CallGraph::Vertex::Role;
using Entry = CallGraph::Entry;

class GraphBuilder {
 public:
  GraphBuilder(const Profile& profile, CallGraph& graph) : profile_(profile), graph_(graph) {
    for (const FunctionId function : profile.functions.ids()) graph.vertices.add({function});
  }

  void add_costs(const FrameTree& tree, bool has_calls) {
    const VertexId root = graph_.vertices.add({no_id<FunctionId>, Role::root});
    for (const FrameId frame : profile_.frames.ids()) {
      if (sample_count(tree.frame_self[frame]) == 0) continue;
      graph_.costs.add(add_entry(VertexId{index_of(profile_.frames[frame].function)}, frame, no_id<VertexId>),
                       tree.frame_self[frame]);
    }
    if (!has_calls) return;

    // Caches each function's last call site, since the next call usually comes from the same one.
    struct Callee {
      OncePerStack first;
      OncePerStack second;
      FrameId last_frame = no_id<FrameId>;
      CostId last_cost = no_id<CostId>;
    };
    Table<FunctionId, Callee> callees(profile_.functions.size());
    FlatMap<std::pair<FrameId, VertexId>, CostId> cost_ids;
    cost_ids.reserve(2 * profile_.frames.size());
    for (const NodeId id : tree.nodes.ids()) {
      const FrameTree::Node& node = tree.nodes[id];
      const FunctionId function = tree.function_of(id);
      const FrameId frame = node.parent == no_id<NodeId> ? no_id<FrameId> : tree.nodes[node.parent].frame();
      const auto cost_id_of = [&](VertexId callee) {
        return find_or_make(cost_ids, {frame, callee}, [&] {
          return add_entry(frame == no_id<FrameId> ? root : VertexId{index_of(tree.function_of(node.parent))},
                           frame, callee);
        });
      };
      Callee& callee = callees[function];
      if (callee.first.is_first(id, node.end)) {
        if (std::exchange(callee.last_frame, frame) != frame || callee.last_cost == no_id<CostId>) {
          callee.last_cost = cost_id_of(VertexId{index_of(function)});
        }
        tree.add_inclusive(id, graph_.costs, callee.last_cost);
      } else if (callee.second.is_first(id, node.end)) {
        tree.add_inclusive(id, graph_.costs, cost_id_of(stand_in(function, Role::recursion)));
      }
    }
  }

  // A call a -> b that would close a cycle becomes a -> b'callee and a'caller -> b.
  void break_cycles(size_t value) {
    FlatMap<std::pair<VertexId, VertexId>, VertexId> callers = choose_broken_calls(value);
    std::vector<Entry> added;
    for (Entry& entry : graph_.entries) {
      const auto broken = callers.find({entry.vertex, entry.callee});
      if (broken == callers.end()) continue;
      added.push_back({broken->second, entry.frame, entry.callee, entry.cost});
      entry.callee = stand_in(graph_.vertices[entry.callee].function, Role::callee);
    }
    graph_.entries.insert(graph_.entries.end(), added.begin(), added.end());
  }

  void sort_entries() {
    std::vector<FrameId> frames(profile_.frames.size());
    for (const FrameId id : profile_.frames.ids()) frames[index_of(id)] = id;
    std::ranges::sort(frames, {}, [&](FrameId id) {
      const Frame& frame = profile_.frames[id];
      return std::tuple(frame.function, frame.file != profile_.functions[frame.function].file, frame.file,
                        frame.line, frame.instruction.value);
    });
    Table<FrameId, uint32_t> ranks(frames.size());
    for (uint32_t i = 0; i < frames.size(); ++i) ranks[frames[i]] = i;
    std::ranges::sort(graph_.entries, {}, [&](const Entry& entry) {
      return std::tuple(entry.vertex, entry.frame == no_id<FrameId> ? 0 : ranks[entry.frame],
                        index_of(entry.callee) + 1);
    });
  }

 private:
  CostId add_entry(VertexId vertex, FrameId frame, VertexId callee) {
    const CostId cost{static_cast<uint32_t>(graph_.entries.size())};
    graph_.entries.push_back({vertex, frame, callee, cost});
    graph_.costs.resize(graph_.entries.size());
    return cost;
  }

  VertexId stand_in(FunctionId function, Role role) {
    return find_or_make(stand_ins_, {function, role}, [&] { return graph_.vertices.add({function, role}); });
  }

  // Keeps the heaviest calls. Each other call gets its own caller stand-in: one stack can hold two such calls
  // from the same function, and a shared stand-in would count that stack twice.
  FlatMap<std::pair<VertexId, VertexId>, VertexId> choose_broken_calls(size_t value) {
    std::vector<std::pair<int64_t, Edge>> weighted;
    FlatMap<std::pair<VertexId, VertexId>, size_t> indexes;
    indexes.reserve(graph_.entries.size());
    for (const Entry& entry : graph_.entries) {
      if (entry.callee == no_id<VertexId> || graph_.vertices[entry.callee].role != Role::function) continue;
      const size_t index = indexes.try_emplace({entry.vertex, entry.callee}, weighted.size()).first->second;
      if (index == weighted.size()) weighted.push_back({0, {index_of(entry.vertex), index_of(entry.callee)}});
      weighted[index].first += graph_.costs[entry.cost][value];
    }
    std::ranges::sort(weighted, {}, [](const auto& call) {
      return std::tuple(-call.first, call.second.from, call.second.to);
    });
    std::vector<Edge> edges(weighted.size());
    std::ranges::transform(weighted, edges.begin(), &std::pair<int64_t, Edge>::second);

    const std::vector<bool> kept = keep_acyclic(graph_.vertices.size(), edges);
    FlatMap<std::pair<VertexId, VertexId>, VertexId> callers;
    FlatMap<uint32_t, uint32_t> counts;
    for (size_t i = 0; i < edges.size(); ++i) {
      const auto [from, to] = edges[i];
      if (!kept[i]) {
        callers[{VertexId{from}, VertexId{to}}] =
            graph_.vertices.add({FunctionId{from}, Role::caller, ++counts[from]});
      }
    }
    return callers;
  }

  const Profile& profile_;
  CallGraph& graph_;
  FlatMap<std::pair<FunctionId, Role>, VertexId> stand_ins_;
};

}  // namespace

CallGraph::CallGraph(const Profile& profile, const FrameTree& tree, bool has_calls, size_t weight_value)
    : costs(tree.total.size(), 0) {
  GraphBuilder builder(profile, *this);
  builder.add_costs(tree, has_calls);
  builder.break_cycles(weight_value);
  builder.sort_entries();
}

}  // namespace profgrind
