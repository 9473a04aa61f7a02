// Chooses which edges to remove so that a graph has no cycle.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace profgrind {

struct Edge {
  uint32_t from;
  uint32_t to;
};

// Keeps each edge, in the order given, unless it closes a cycle with those kept before. Returns for each edge
// whether it is kept. In a huge, dense graph the searches would take quadratic time, so they have a budget;
// after that, an edge is kept only if it fits the order found so far.
std::vector<bool> keep_acyclic(uint32_t vertex_count, std::span<const Edge> edges);

}  // namespace profgrind
