// A call graph without cycles, in which the calls into each function add up to its exact inclusive cost.
// docs/callgrind.md explains the encoding.
#pragma once

#include <vector>

#include "pgconvert/analysis/frame_tree.h"

namespace profgrind {

enum class VertexId : uint32_t {};
enum class CostId : uint32_t {};

struct CallGraph {
  // A function, or an artificial vertex that stands in for one. The first vertices are the functions, and
  // have the same ids.
  struct Vertex {
    enum class Role : uint8_t {
      function,
      root,       // calls the outermost frame of every stack
      recursion,  // is called where the function appears in a stack for the second time
      callee,     // takes the calls to the function that would close a cycle
      caller,     // makes one such call, in the function's frame
    };

    FunctionId function;
    Role role = Role::function;
    uint32_t number = 0;  // among the function's caller stand-ins, from 1
  };

  // A self cost, or the cost of a call.
  struct Entry {
    VertexId vertex;
    FrameId frame;    // where the cost arises; no_id in the root
    VertexId callee;  // no_id for a self cost
    CostId cost;
  };

  // Where calls form a cycle, the calls with the highest cost in `weight_value` are kept, and the others are
  // rerouted through stand-ins.
  CallGraph(const Profile& profile, const FrameTree& tree, bool has_calls, size_t weight_value);

  Table<VertexId, Vertex> vertices;
  std::vector<Entry> entries;  // by vertex, then by frame
  CostTable<CostId> costs;
};

}  // namespace profgrind
