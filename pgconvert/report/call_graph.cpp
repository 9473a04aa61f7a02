#include "pgconvert/report/call_graph.h"

#include <algorithm>
#include <numeric>

#include "base/flat_map.h"
#include "pgconvert/report/acyclic.h"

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
    for (const NodeId id : tree.nodes.ids()) {
      const FrameTree::Node& node = tree.nodes[id];
      const VertexId vertex{index_of(node.function)};
      charge(vertex, node.frame, no_id<VertexId>, tree.self[id]);
      if (!has_calls || node.appearance > 2) continue;
      if (node.parent == no_id<NodeId>) {
        charge(root, no_id<FrameId>, vertex, tree.inclusive[id]);
      } else {
        const FrameTree::Node& caller = tree.nodes[node.parent];
        const VertexId callee = node.appearance == 1 ? vertex : stand_in(node.function, Role::recursion);
        charge(VertexId{index_of(caller.function)}, caller.frame, callee, tree.inclusive[id]);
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
  void charge(VertexId vertex, FrameId place, VertexId callee, Costs costs) {
    if (sample_count(costs) == 0) return;
    const ChargeId id = find_or_make(charges_, {place, callee}, [&] {
      const ChargeId next{static_cast<uint32_t>(graph_.rows.size())};
      graph_.rows.push_back({vertex, place, callee, next});
      graph_.costs.resize(graph_.rows.size());
      return next;
    });
    graph_.costs.add(id, costs);
  }

  VertexId stand_in(FunctionId function, Role role) {
    return find_or_make(stand_ins_, {function, role}, [&] { return graph_.vertices.add({function, role}); });
  }

  // Keeps the heaviest calls. Each of the others gets a caller of its own: one stack can hold two of them
  // from the same function, and a shared stand-in would count it twice.
  FlatMap<std::pair<VertexId, VertexId>, VertexId> choose_broken_calls() {
    std::vector<std::pair<int64_t, Edge>> weighted;
    FlatMap<std::pair<VertexId, VertexId>, size_t> indexes;
    for (const Row& row : graph_.rows) {
      if (row.callee == no_id<VertexId> || graph_.vertices[row.callee].role != Role::function) continue;
      const size_t index = indexes.try_emplace({row.vertex, row.callee}, weighted.size()).first->second;
      if (index == weighted.size()) weighted.push_back({0, {index_of(row.vertex), index_of(row.callee)}});
      weighted[index].first += graph_.costs[row.charge].front();
    }
    std::ranges::stable_sort(weighted, std::greater(), &std::pair<int64_t, Edge>::first);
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
  FlatMap<std::pair<FrameId, VertexId>, ChargeId> charges_;
  FlatMap<std::pair<FunctionId, Role>, VertexId> stand_ins_;
};

}  // namespace

CallGraph::CallGraph(const Profile& profile, const FrameTree& tree, bool has_calls)
    : costs(tree.self.width(), 0) {
  GraphBuilder builder(profile, *this);
  builder.add_costs(tree, has_calls);
  builder.break_cycles();
  builder.sort_rows();
}

}  // namespace profgrind
