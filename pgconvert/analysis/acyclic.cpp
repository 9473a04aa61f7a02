#include "pgconvert/analysis/acyclic.h"

#include <algorithm>

#include "base/small_vector.h"

namespace profgrind {
namespace {

using Neighbours = std::vector<SmallVector<uint32_t, 4>>;

// The reverse of depth-first finishing order: every edge outside a cycle points forward in it.
std::vector<uint32_t> first_ranks(uint32_t vertex_count, std::span<const Edge> edges) {
  Neighbours successors(vertex_count);
  for (size_t i = edges.size(); i-- > 0;) successors[edges[i].from].push_back(edges[i].to);
  std::vector<uint32_t> ranks(vertex_count);
  std::vector<bool> seen(vertex_count);
  std::vector<uint32_t> path;
  uint32_t next_rank = vertex_count;
  const auto search_from = [&](uint32_t start) {
    if (!seen[start]) path.push_back(start);
    while (!path.empty()) {
      seen[path.back()] = true;
      auto& rest = successors[path.back()];
      while (!rest.empty() && seen[rest.back()]) rest.pop_back();
      if (rest.empty()) {
        ranks[path.back()] = --next_rank;
        path.pop_back();
      } else {
        path.push_back(rest.back());
      }
    }
  };
  for (const Edge& edge : edges) search_from(edge.from);
  return ranks;
}

// Pearce and Kelly's incremental topological order. An edge that points forward costs nothing; for another,
// only the vertices ranked between its ends are searched and reordered.
class GrowingOrder {
 public:
  GrowingOrder(std::vector<uint32_t> ranks, size_t most_steps)
      : steps_left_(static_cast<int64_t>(most_steps)),
        ranks_(std::move(ranks)),
        successors_(ranks_.size()),
        predecessors_(ranks_.size()),
        visits_(ranks_.size()) {}

  bool try_add(Edge edge) {
    if (ranks_[edge.from] >= ranks_[edge.to]) {
      if (steps_left_ < 0 || !collect(edge.to, edge.from, successors_, after_)) return false;
      collect(edge.from, edge.to, predecessors_, before_);
      reorder();
    }
    successors_[edge.from].push_back(edge.to);
    predecessors_[edge.to].push_back(edge.from);
    return true;
  }

 private:
  // Collects the vertices that `start` reaches without passing the rank of `goal`. Returns false if `goal` is
  // reached.
  bool collect(uint32_t start, uint32_t goal, const Neighbours& neighbours, std::vector<uint32_t>& found) {
    const auto [lowest, highest] = std::minmax(ranks_[start], ranks_[goal]);
    found.assign(1, start);
    visits_[start] = ++visit_;
    for (size_t i = 0; i < found.size() && visits_[goal] != visit_; ++i) {
      steps_left_ -= static_cast<int64_t>(1 + neighbours[found[i]].size());
      for (const uint32_t next : neighbours[found[i]]) {
        if (visits_[next] == visit_ || ranks_[next] < lowest || ranks_[next] > highest) continue;
        visits_[next] = visit_;
        found.push_back(next);
      }
    }
    return visits_[goal] != visit_;
  }

  void reorder() {
    const auto rank = [&](uint32_t vertex) { return ranks_[vertex]; };
    std::ranges::sort(before_, {}, rank);
    std::ranges::sort(after_, {}, rank);
    const auto middle = static_cast<ptrdiff_t>(before_.size());
    before_.insert(before_.end(), after_.begin(), after_.end());
    std::vector<uint32_t> free_ranks(before_.size());
    std::ranges::transform(before_, free_ranks.begin(), rank);
    std::inplace_merge(free_ranks.begin(), free_ranks.begin() + middle, free_ranks.end());
    for (size_t i = 0; i < before_.size(); ++i) ranks_[before_[i]] = free_ranks[i];
  }

  int64_t steps_left_;
  std::vector<uint32_t> ranks_;
  Neighbours successors_;
  Neighbours predecessors_;
  std::vector<uint32_t> visits_;
  uint32_t visit_ = 0;
  std::vector<uint32_t> before_;
  std::vector<uint32_t> after_;
};

}  // namespace

std::vector<bool> keep_acyclic(uint32_t vertex_count, std::span<const Edge> edges) {
  GrowingOrder order(first_ranks(vertex_count, edges), 1'000'000 + 50 * edges.size());
  std::vector<bool> kept;
  kept.reserve(edges.size());
  for (const Edge& edge : edges) kept.push_back(order.try_add(edge));
  return kept;
}

}  // namespace profgrind
