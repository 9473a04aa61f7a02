#include "pgconvert/analysis/call_graph.h"

#include <algorithm>
#include <numeric>

#include "base/flat_map.h"
#include "pgconvert/analysis/acyclic.h"

namespace profgrind {
namespace {

using Role = CallGraph::Vertex::Role;
using Row = CallGraph::Row;

class GraphBuilder {
 public:
  GraphBuilder(const Profile& profile, CallGraph& graph) : profile_(profile), graph_(graph) {
    for (const FunctionId function : profile.functions.ids()) graph.vertices.add({function});
  }

  void add_costs(const FrameTree& tree, bool has_calls) {
    const VertexId root = graph_.vertices.add({no_id<FunctionId>, Role::root});
    for (const FrameId frame : profile_.frames.ids()) {
      if (sample_count(tree.frame_self[frame]) == 0) continue;
      graph_.costs.add(add_row(VertexId{index_of(profile_.frames[frame].function)}, frame, no_id<VertexId>),
                       tree.frame_self[frame]);
    }
    if (!has_calls) return;

    // A function is mostly called from where it was called last.
    struct Callee {
      OncePerStack first;
      OncePerStack second;
      FrameId last_place = no_id<FrameId>;
      ChargeId last_charge = no_id<ChargeId>;
    };
    Table<FunctionId, Callee> callees(profile_.functions.size());
    FlatMap<std::pair<FrameId, VertexId>, ChargeId> charges;
    charges.reserve(2 * profile_.frames.size());
    for (const NodeId id : tree.nodes.ids()) {
      const FrameTree::Node& node = tree.nodes[id];
      const FunctionId function = tree.function_of(id);
      const FrameId place = node.parent == no_id<NodeId> ? no_id<FrameId> : tree.nodes[node.parent].frame();
      const auto charge_of = [&](VertexId callee) {
        return find_or_make(charges, {place, callee}, [&] {
          return add_row(place == no_id<FrameId> ? root : VertexId{index_of(tree.function_of(node.parent))},
                         place, callee);
        });
      };
      Callee& callee = callees[function];
      if (callee.first.is_first(id, node.end)) {
        if (std::exchange(callee.last_place, place) != place || callee.last_charge == no_id<ChargeId>) {
          callee.last_charge = charge_of(VertexId{index_of(function)});
        }
        tree.add_inclusive(id, graph_.costs, callee.last_charge);
      } else if (callee.second.is_first(id, node.end)) {
        tree.add_inclusive(id, graph_.costs, charge_of(stand_in(function, Role::recursion)));
      }
    }
  }

  // A call a -> b that must go becomes a -> b'callee and a'caller -> b.
  void break_cycles() {
    FlatMap<std::pair<VertexId, VertexId>, VertexId> callers = choose_broken_calls();
    std::vector<Row> added;
    for (Row& row : graph_.rows) {
      const auto broken = callers.find({row.vertex, row.callee});
      if (broken == callers.end()) continue;
      added.push_back({broken->second, row.place, row.callee, row.charge});
      row.callee = stand_in(graph_.vertices[row.callee].function, Role::callee);
    }
    graph_.rows.insert(graph_.rows.end(), added.begin(), added.end());
  }

  void sort_rows() {
    std::vector<FrameId> frames(profile_.frames.size());
    for (const FrameId id : profile_.frames.ids()) frames[index_of(id)] = id;
    std::ranges::sort(frames, {}, [&](FrameId id) {
      const Frame& frame = profile_.frames[id];
      return std::tuple(frame.function, frame.file != profile_.functions[frame.function].file, frame.file,
                        frame.line, frame.instruction.value);
    });
    Table<FrameId, uint32_t> ranks(frames.size());
    for (uint32_t i = 0; i < frames.size(); ++i) ranks[frames[i]] = i;
    std::ranges::sort(graph_.rows, {}, [&](const Row& row) {
      return std::tuple(row.vertex, row.place == no_id<FrameId> ? 0 : ranks[row.place],
                        index_of(row.callee) + 1);
    });
  }

 private:
  ChargeId add_row(VertexId vertex, FrameId place, VertexId callee) {
    const ChargeId charge{static_cast<uint32_t>(graph_.rows.size())};
    graph_.rows.push_back({vertex, place, callee, charge});
    graph_.costs.resize(graph_.rows.size());
    return charge;
  }

  VertexId stand_in(FunctionId function, Role role) {
    return find_or_make(stand_ins_, {function, role}, [&] { return graph_.vertices.add({function, role}); });
  }

  // Keeps the heaviest calls. Each of the others gets a caller of its own: one stack can hold two of them
  // from the same function, and a shared stand-in would count it twice.
  FlatMap<std::pair<VertexId, VertexId>, VertexId> choose_broken_calls() {
    std::vector<std::pair<int64_t, Edge>> weighted;
    FlatMap<std::pair<VertexId, VertexId>, size_t> indexes;
    indexes.reserve(graph_.rows.size());
    for (const Row& row : graph_.rows) {
      if (row.callee == no_id<VertexId> || graph_.vertices[row.callee].role != Role::function) continue;
      const size_t index = indexes.try_emplace({row.vertex, row.callee}, weighted.size()).first->second;
      if (index == weighted.size()) weighted.push_back({0, {index_of(row.vertex), index_of(row.callee)}});
      weighted[index].first += graph_.costs[row.charge].front();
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

CallGraph::CallGraph(const Profile& profile, const FrameTree& tree, bool has_calls)
    : costs(tree.total.size(), 0) {
  GraphBuilder builder(profile, *this);
  builder.add_costs(tree, has_calls);
  builder.break_cycles();
  builder.sort_rows();
}

}  // namespace profgrind
