// The tree of calls between functions. Its branches are worked out on demand, since few are ever shown.
#pragma once

#include <vector>

#include "model/function_paths.h"
#include "pgconvert/analysis/report.h"

namespace profgrind {

class CallTree {
 public:
  enum class Direction : uint8_t { to_callees, to_callers };

  struct Branch {
    // One sampled path that belongs to a branch. `at` is the node that the branch has reached, and `leaf` is
    // the path whose self cost it contributes.
    struct Member {
      FunctionPathId at;
      FunctionPathId leaf;
    };

    FunctionId function{};
    Cost cost = {};
    int64_t weight = 0;  // like the inclusive cost, but in a comparison, opposite changes do not cancel
    bool has_children = false;
    std::vector<Member> members = {};
  };

  CallTree(const Report& report, Direction direction);

  // Both return the heaviest first, and leave out branches without a cost.
  std::vector<Branch> roots() const;
  std::vector<Branch> children(const Branch& parent) const;

 private:
  std::vector<Branch> callees_of(FunctionPathId parent) const;
  std::vector<Branch> group_by_function(const std::vector<Branch::Member>& members) const;
  void sort(std::vector<Branch>& branches) const;

  struct PathTotals {
    int64_t inclusive = 0;
    int64_t weight = 0;
    FunctionPathId first_child = no_id<FunctionPathId>;
    FunctionPathId next_sibling = no_id<FunctionPathId>;
  };

  const FunctionNames& names_;
  Direction direction_;
  FunctionPaths paths_;
  Table<FunctionPathId, int64_t> self_;
  Table<FunctionPathId, PathTotals> totals_;
};

}  // namespace profgrind
