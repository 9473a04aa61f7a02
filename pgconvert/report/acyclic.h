// Chooses the edges that must go for a graph to have no cycle.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace profgrind {

struct Edge {
  uint32_t from;
  uint32_t to;
};

// Keeps each edge, in the order given, unless it closes a cycle with those kept before. Gives for each edge
// whether it is kept.
std::vector<bool> keep_acyclic(uint32_t vertex_count, std::span<const Edge> edges);

}  // namespace profgrind
