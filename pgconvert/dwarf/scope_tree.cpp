#include "pgconvert/dwarf/scope_tree.h"

#include "base/error.h"
#include "pgconvert/dwarf/die.h"

namespace profgrind {
namespace {

constexpr int max_depth = 2000;

class ScopeWalk {
 public:
  ScopeWalk(const ElfFile& file, std::span<const ElfAddress> addresses, bool enters_everything)
      : file_(file), addresses_(addresses), enters_everything_(enters_everything) {
    tree_.innermost.resize(addresses.size(), no_id<ScopeId>);
  }

  ScopeTree run(Dwarf_Die& root) {
    visit_children(root, no_id<ScopeId>, 0);
    return std::move(tree_);
  }

 private:
  void visit_children(Dwarf_Die& parent, ScopeId host, int depth) {
    if (depth == max_depth) throw Error("entries are nested too deeply");
    for_each_child(parent, [&](Dwarf_Die& die) { visit(die, host, depth + 1); });
  }

  void visit(Dwarf_Die& die, ScopeId host, int depth) {
    switch (dwarf_tag(&die)) {
      case DW_TAG_subprogram:
        if (const ScopeId scope = claim(die, no_id<ScopeId>); scope != no_id<ScopeId> || enters_everything_) {
          visit_children(die, scope, depth);
        }
        return;
      case DW_TAG_inlined_subroutine:
        if (host == no_id<ScopeId>) return;
        if (const ScopeId scope = claim(die, host); scope != no_id<ScopeId>) {
          visit_children(die, scope, depth);
        }
        return;
      case DW_TAG_lexical_block:
      case DW_TAG_try_block:
      case DW_TAG_catch_block:
      case DW_TAG_namespace:
      case DW_TAG_module:
        return visit_children(die, host, depth);
      case DW_TAG_class_type:
      case DW_TAG_structure_type:
      case DW_TAG_union_type:
      case DW_TAG_enumeration_type:
        if (enters_everything_) visit_children(die, no_id<ScopeId>, depth);
        return;
      case DW_TAG_invalid:
        return check_libdw(false);
      default:
        return;
    }
  }

  // Makes the entry the innermost scope of its addresses, if it has any.
  ScopeId claim(Dwarf_Die& die, ScopeId host) {
    if (dwarf_hasattr(&die, DW_AT_low_pc) == 0 && dwarf_hasattr(&die, DW_AT_ranges) == 0) {
      return no_id<ScopeId>;
    }
    ScopeId scope = no_id<ScopeId>;
    bool is_noted = host != no_id<ScopeId>;
    for_each_range(die, file_, [&](ElfRange range) {
      if (!std::exchange(is_noted, true)) tree_.copies.push_back({die, range.start});
      for_each_inside(addresses_, range, [&](size_t i) {
        if (scope == no_id<ScopeId>) scope = tree_.scopes.add({die, host});
        tree_.innermost[i] = scope;
      });
    });
    return scope;
  }

  const ElfFile& file_;
  std::span<const ElfAddress> addresses_;
  bool enters_everything_;
  ScopeTree tree_;
};

}  // namespace

ScopeTree find_scopes(Dwarf_Die root, const ElfFile& file, std::span<const ElfAddress> addresses) {
  // Most functions are direct children of their unit or namespace. gcc puts lambdas and nested functions
  // inside the function that defines them, and rustc puts methods inside their type.
  ScopeTree tree = ScopeWalk(file, addresses, false).run(root);
  if (std::ranges::count(tree.innermost, no_id<ScopeId>) == 0) return tree;
  return ScopeWalk(file, addresses, true).run(root);
}

}  // namespace profgrind
